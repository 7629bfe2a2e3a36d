#include "metakernel/schedule.h"

#include <inttypes.h>
#include <string.h>

/* An instruction for the register kernel, before it is given a place in memory. */
typedef struct GrlPending {
    const struct GrlPending *previous;
    const struct GrlStep *step;
    uint32_t index;
    uint32_t operation;
    GrlValue operands[2];
} GrlPending;

typedef struct GrlStep {
    struct GrlStep *next;
    uint32_t phase;
    GrlDispatch dispatch;
    /* For the register kernel: its last instruction, and where the first was put. */
    const GrlPending *instructions;
    uint64_t address;
} GrlStep;

static bool recorder_failed(const GrlSchedule *schedule)
{
    return grl_fail(schedule->context, (GrlPosition){0}, "the recorder failed");
}

static GrlValue known(uint64_t number)
{
    return (GrlValue){.number = number};
}

void grl_schedule_wait(GrlSchedule *schedule)
{
    schedule->waiting = true;
}

static GrlStep *add_step(GrlSchedule *schedule, const GrlDispatch *dispatch)
{
    GrlStep *step = grl_allocate(schedule->context, sizeof *step);
    if (!step)
        return NULL;
    step->dispatch = *dispatch;
    if (schedule->last) {
        step->phase = schedule->last->phase + schedule->waiting;
        schedule->last->next = step;
    } else {
        schedule->first = step;
    }
    schedule->last = step;
    schedule->waiting = false;
    return step;
}

/* Arithmetic joins the latest register step however long ago that was, since its operands are there or
 * earlier. So only a load or a store that follows a dispatch or a wait_idle costs a new one. */
static GrlValue add_instruction(GrlSchedule *schedule, GrlPosition position, uint32_t operation,
                                GrlValue left, GrlValue right, bool in_order)
{
    if (!schedule->registers || (in_order && (schedule->last != schedule->registers || schedule->waiting))) {
        GrlDispatch dispatch = {
            .name = "metakernel.registers",
            .kernel = grl_find_kernel(schedule->program, GRL_REGISTER_KERNEL),
            .groups = {1, 1, 1},
        };
        if (!dispatch.kernel)
            grl_fail(schedule->context, position, "the library lacks " GRL_REGISTER_KERNEL);
        schedule->registers = add_step(schedule, &dispatch);
    }
    GrlStep *step = schedule->registers;
    GrlPending *pending = grl_allocate(schedule->context, sizeof *pending);
    if (!step || !pending)
        return known(0);
    const GrlPending *previous = step->instructions;
    *pending = (GrlPending){previous, step, previous ? previous->index + 1 : 0, operation, {left, right}};
    if (pending->index == GRL_MAX_INSTRUCTIONS)
        grl_fail(schedule->context, position, "more than %d register operations in a row",
                 GRL_MAX_INSTRUCTIONS);
    step->instructions = pending;
    return (GrlValue){.source = pending};
}

GrlValue grl_schedule_operation(GrlSchedule *schedule, GrlPosition position, uint32_t operation,
                                GrlValue left, GrlValue right)
{
    bool touches_memory = operation >= GRL_LOAD_DWORD;
    if (operation >= GRL_DIVIDE && operation <= GRL_CEIL_DIV && !right.source && right.number == 0)
        grl_fail(schedule->context, position, "division by zero");
    if (touches_memory || left.source || right.source)
        return add_instruction(schedule, position, operation, left, right, touches_memory);
    return known(grl_apply(operation, left.number, right.number));
}

GrlValue grl_schedule_choice(GrlSchedule *schedule, GrlPosition position, GrlValue condition, GrlValue yes,
                             GrlValue no)
{
    if (!condition.source)
        return condition.number ? yes : no;
    GrlValue taken = grl_schedule_operation(schedule, position, GRL_NOT_EQUAL, condition, known(0));
    GrlValue difference = grl_schedule_operation(schedule, position, GRL_SUBTRACT, yes, no);
    difference = grl_schedule_operation(schedule, position, GRL_MULTIPLY, difference, taken);
    return grl_schedule_operation(schedule, position, GRL_ADD, no, difference);
}

/* Where Z is 1, spreads X over the fewest layers that hold it. Fewer groups than layers are surplus. */
static void fold(GrlSchedule *schedule, GrlPosition position, GrlValue groups[3])
{
    GrlValue flat = grl_schedule_operation(schedule, position, GRL_EQUAL, groups[2], known(1));
    if (!flat.source && !flat.number)
        return;
    GrlValue layers =
        grl_schedule_operation(schedule, position, GRL_CEIL_DIV, groups[0], known(GRL_MAX_GROUPS));
    GrlValue width = grl_schedule_operation(schedule, position, GRL_CEIL_DIV, groups[0], layers);
    groups[0] = grl_schedule_choice(schedule, position, flat, width, groups[0]);
    groups[2] = grl_schedule_choice(schedule, position, flat, layers, groups[2]);
}

/* The device cannot report a count beyond the limit, so it clamps it. */
static uint64_t fill_slot(GrlSchedule *schedule, GrlPosition position, const GrlValue groups[3])
{
    void *host;
    uint64_t slot;
    if (!schedule->recorder->space(schedule->recorder->user, 3 * sizeof(uint32_t), &host, &slot))
        return recorder_failed(schedule);
    for (size_t i = 0; i < 3; i++) {
        GrlValue count =
            grl_schedule_operation(schedule, position, GRL_MIN, groups[i], known(GRL_MAX_GROUPS));
        ((uint32_t *)host)[i] = (uint32_t)count.number;
        if (count.source)
            add_instruction(schedule, position, GRL_STORE_DWORD, known(slot + i * sizeof(uint32_t)), count,
                            false);
    }
    return slot;
}

void grl_schedule_dispatch(GrlSchedule *schedule, GrlPosition position, const GrlDispatch *dispatch,
                           const GrlValue dimensions[3])
{
    GrlValue groups[3];
    for (int i = 0; i < 3; i++) {
        groups[i] = dimensions[i];
        if (!groups[i].source && groups[i].number == 0)
            return;
    }
    fold(schedule, position, groups);

    GrlDispatch sized = *dispatch;
    for (int i = 0; i < 3; i++) {
        if (groups[i].number > GRL_MAX_GROUPS)
            grl_fail(schedule->context, position,
                     "'%s' would have %" PRIu64 " groups in %c, and the limit is %d", dispatch->name,
                     groups[i].number, "XYZ"[i], GRL_MAX_GROUPS);
        sized.groups[i] = (uint32_t)groups[i].number;
    }
    if (groups[0].source || groups[1].source || groups[2].source)
        sized.slot = fill_slot(schedule, position, groups);
    /* Loads and stores are done before any later dispatch starts. */
    if (schedule->last == schedule->registers)
        schedule->waiting = true;
    add_step(schedule, &sized);
}

static bool upload_instructions(const GrlRecorder *recorder, GrlStep *step)
{
    uint32_t count = step->instructions->index + 1;
    void *host;
    if (!recorder->space(recorder->user, count * sizeof(struct GrlInstruction), &host, &step->address))
        return false;
    for (const GrlPending *pending = step->instructions; pending; pending = pending->previous) {
        struct GrlInstruction instruction = {.operation = pending->operation};
        for (uint32_t i = 0; i < 2; i++) {
            const GrlPending *source = pending->operands[i].source;
            instruction.operands[i] = source ? source->step->address + source->index * sizeof instruction
                                             : pending->operands[i].number;
            instruction.references |= source ? 1u << i : 0;
        }
        ((struct GrlInstruction *)host)[pending->index] = instruction;
    }
    memcpy(step->dispatch.push, &step->address, sizeof step->address);
    memcpy(step->dispatch.push + sizeof step->address, &count, sizeof count);
    return true;
}

static bool record_step(const GrlRecorder *recorder, GrlStep *step)
{
    if (step->instructions && !upload_instructions(recorder, step))
        return false;
    return recorder->dispatch(recorder->user, &step->dispatch);
}

bool grl_schedule_record(GrlSchedule *schedules, uint32_t count)
{
    const GrlRecorder *recorder = schedules->recorder;
    for (uint32_t phase = 0;; phase++) {
        bool any = false, indirect = false;
        for (uint32_t i = 0; i < count; i++) {
            for (const GrlStep *step = schedules[i].first; step && step->phase == phase; step = step->next) {
                any = true;
                indirect |= step->dispatch.slot != 0;
            }
        }
        if (!any)
            return true;
        if (phase > 0)
            recorder->barrier(recorder->user, indirect);
        for (GrlSchedule *schedule = schedules; schedule < schedules + count; schedule++)
            for (; schedule->first && schedule->first->phase == phase;
                 schedule->first = schedule->first->next)
                if (!record_step(recorder, schedule->first))
                    return recorder_failed(schedule);
    }
}
