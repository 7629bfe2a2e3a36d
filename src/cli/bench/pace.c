#include "cli/bench/pace.h"

#include "cli/common/command.h"
#include "os/clock.h"

#define LEAST_RUNS 3

/* A GPU that has had no work for a while runs several times slower at first. */
#define IDLE_SECONDS 0.1
#define WARM_UP_SECONDS 0.2

struct effort suit_effort(struct effort effort, bool on_cpu)
{
    if (effort.runs == 0)
        effort.runs = on_cpu ? 3 : 100;
    if (effort.seconds == 0)
        effort.seconds = on_cpu ? 1.5 : 0.25;
    return effort;
}

bool pace_next(struct pace *pace)
{
    static double last_busy;
    bool once = pace->effort.runs == 1;
    if (!pace->begun) {
        pace->begun = true;
        pace->counted = once;
        return true;
    }
    if (once)
        return false;

    double now = os_clock_seconds();
    if (pace->start == 0)
        pace->start = now - last_busy > IDLE_SECONDS ? now + WARM_UP_SECONDS : now;
    last_busy = now;
    if (now < pace->start)
        return true;
    if (pace->counted == pace->effort.runs ||
        (pace->counted >= LEAST_RUNS && now - pace->start > pace->effort.seconds))
        return false;
    pace->counted++;
    return true;
}
