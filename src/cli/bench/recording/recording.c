#include "cli/bench/recording/recording.h"

#include "cli/bench/recording/frame.h"
#include "cli/common/command.h"

#include <stdlib.h>

static const struct {
    enum provider provider;
    bool ray_tracing;
    enum figure first_figure, last_figure;
} subjects[] = {
    {PROVIDER_DRIVER, false, FIGURE_RECORDING, FIGURE_RECORDING_RAY_TRACING},
    {PROVIDER_LAYER, false, FIGURE_RECORDING, FIGURE_RECORDING},
    {PROVIDER_LAYER, true, FIGURE_RECORDING_RAY_TRACING, FIGURE_RECORDING_RAY_TRACING},
};

struct samples {
    struct frame *frame; /* null where the subject is not measured */
    double *seconds;     /* for one draw or dispatch, from each command buffer */
    uint32_t count, capacity;
};

static int compare_doubles(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* The difference is smaller than the drift of a processor's speed, so the subjects take turns with each
 * command buffer, and turns at going first. */
static void record_all(struct samples samples[LENGTH(subjects)], uint32_t total)
{
    for (uint32_t done = 0, turn = 0; done < total; done += FRAME_COMMANDS, turn++) {
        uint32_t count = total - done < FRAME_COMMANDS ? total - done : FRAME_COMMANDS;
        for (size_t i = 0; i < LENGTH(subjects); i++) {
            struct samples *own = &samples[(turn + i) % LENGTH(subjects)];
            if (!own->frame)
                continue;
            own->seconds = grow(own->seconds, own->count, &own->capacity, sizeof(*own->seconds));
            own->seconds[own->count++] = frame_record(own->frame, count) / count;
        }
    }
}

/* Adds to each subject's `seconds` its median. A subject without a device is left out. */
static void measure_round(const struct physical_device *const devices[LENGTH(subjects)], size_t first_created,
                          const struct settings *settings, double seconds[LENGTH(subjects)])
{
    struct samples samples[LENGTH(subjects)] = {0};
    for (size_t place = 0; place < LENGTH(subjects); place++) {
        size_t i = (first_created + place) % LENGTH(subjects);
        if (devices[i])
            samples[i].frame = frame_create(devices[i], subjects[i].ray_tracing);
    }

    for (struct repetition repetition = {.run_limits = settings->run_limits}; repetition_next(&repetition);)
        record_all(samples, settings->draws);

    for (size_t i = 0; i < LENGTH(subjects); i++) {
        if (samples[i].frame)
            frame_destroy(samples[i].frame);
        if (!samples[i].seconds)
            continue;
        qsort(samples[i].seconds, samples[i].count, sizeof(*samples[i].seconds), compare_doubles);
        seconds[i] += samples[i].seconds[samples[i].count / 2];
        free(samples[i].seconds);
    }
}

void measure_recording(const char *device_choice, const struct settings *settings,
                       const bool providers[PROVIDER_COUNT], struct results results[PROVIDER_COUNT])
{
    struct instance instances[PROVIDER_COUNT] = {0};
    for (enum provider provider = 0; provider < PROVIDER_COUNT; provider++)
        if (providers[provider])
            instances[provider] = instance_create(provider);

    const struct physical_device *devices[LENGTH(subjects)] = {0};
    for (size_t i = 0; i < LENGTH(subjects); i++) {
        enum provider provider = subjects[i].provider;
        if (!providers[provider])
            continue;
        const struct physical_device *device = instance_choose_device(&instances[provider], device_choice);
        if (device->taken_over == (provider == PROVIDER_LAYER))
            devices[i] = device;
    }

    /* Of equal devices on lavapipe, the one that is created first records 2% faster. */
    const size_t rounds = LENGTH(subjects);
    double seconds[LENGTH(subjects)] = {0};
    for (size_t round = 0; round < rounds; round++)
        measure_round(devices, round, settings, seconds);

    for (size_t i = 0; i < LENGTH(subjects); i++) {
        if (seconds[i] == 0)
            continue;
        for (enum figure figure = subjects[i].first_figure; figure <= subjects[i].last_figure; figure++)
            results[subjects[i].provider].figures[figure] =
                1e3 * settings->draws * seconds[i] / (double)rounds;
    }
    for (enum provider provider = 0; provider < PROVIDER_COUNT; provider++)
        if (providers[provider])
            instance_destroy(&instances[provider]);
}
