/* Sorts the steps of one call into phases, which are the stretches between barriers, and gathers its
 * register arithmetic into as few dispatches as it can. */
#ifndef COPPICE_METAKERNEL_SCHEDULE_H
#define COPPICE_METAKERNEL_SCHEDULE_H

#include "metakernel/run.h"

/* A number that the host knows, or else the result of an instruction on the device. */
typedef struct GrlValue {
    uint64_t number;
    const struct GrlPending *source;
} GrlValue;

/* Zero but for its first three fields, it is empty. */
typedef struct GrlSchedule {
    GrlContext *context;
    const GrlProgram *program;
    const GrlRecorder *recorder;
    struct GrlStep *first;
    struct GrlStep *last;
    struct GrlStep *registers; /* The latest dispatch of the register kernel. */
    bool waiting;              /* The next step starts a new phase. */
} GrlSchedule;

void grl_schedule_wait(GrlSchedule *schedule);
/* Computes on the host if it can. */
GrlValue grl_schedule_operation(GrlSchedule *schedule, GrlPosition position, uint32_t operation,
                                GrlValue left, GrlValue right);
GrlValue grl_schedule_choice(GrlSchedule *schedule, GrlPosition position, GrlValue condition, GrlValue yes,
                             GrlValue no);
/* Fills in the groups or the slot. The dispatch is indirect only if a dimension is on the device. */
void grl_schedule_dispatch(GrlSchedule *schedule, GrlPosition position, const GrlDispatch *dispatch,
                           const GrlValue dimensions[3]);

/* Hands the steps of all the schedules, of which there is at least one, to their recorder. */
bool grl_schedule_record(GrlSchedule *schedules, uint32_t count);

#endif
