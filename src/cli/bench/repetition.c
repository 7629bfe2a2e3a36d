#include "cli/bench/repetition.h"

#include "cli/common/command.h"
#include "os/clock.h"

#define MIN_RUNS 3

/* A GPU that has had no work for a while runs several times slower at first. */
#define IDLE_SECONDS 0.1
#define WARM_UP_SECONDS 0.7

struct run_limits run_limits_with_defaults(struct run_limits run_limits, bool on_cpu)
{
    if (run_limits.runs == 0)
        run_limits.runs = on_cpu ? 3 : 100;
    if (run_limits.seconds == 0)
        run_limits.seconds = on_cpu ? 1.5 : 0.25;
    return run_limits;
}

bool repetition_next(struct repetition *repetition)
{
    static double last_busy;
    bool once = repetition->run_limits.runs == 1;
    if (!repetition->begun) {
        repetition->begun = true;
        repetition->counted = once;
        return true;
    }
    if (once)
        return false;

    double now = os_clock_seconds();
    if (repetition->start == 0)
        repetition->start = now - last_busy > IDLE_SECONDS ? now + WARM_UP_SECONDS : now;
    last_busy = now;
    if (now < repetition->start)
        return true;
    if (repetition->counted == repetition->run_limits.runs ||
        (repetition->counted >= MIN_RUNS && now - repetition->start > repetition->run_limits.seconds))
        return false;
    repetition->counted++;
    return true;
}
