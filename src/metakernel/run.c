#include "metakernel/run.h"

#include "metakernel/schedule.h"

#include <inttypes.h>
#include <string.h>

typedef struct Interpreter {
    GrlContext *context;
    GrlSchedule *schedule;
    uint32_t statements;
} Interpreter;

/* One call of a metakernel. Its registers are its own. */
typedef struct Frame {
    uint64_t locals[GRL_MAX_PARAMETERS + GRL_MAX_NESTING];
    GrlValue registers[GRL_REGISTER_COUNT];
} Frame;

static GrlValue evaluate(const Interpreter *interpreter, const Frame *frame, const GrlExpression *expression)
{
    if (!expression)
        return (GrlValue){0};
    switch (expression->kind) {
    case GRL_LOCAL:
        return (GrlValue){.number = frame->locals[expression->value]};
    case GRL_REGISTER:
        return frame->registers[expression->value];
    case GRL_OPERATION: {
        GrlValue left = evaluate(interpreter, frame, expression->operands[0]);
        GrlValue right = evaluate(interpreter, frame, expression->operands[1]);
        return grl_schedule_operation(interpreter->schedule, expression->position,
                                      (uint32_t)expression->value, left, right);
    }
    case GRL_CHOICE: {
        GrlValue condition = evaluate(interpreter, frame, expression->operands[0]);
        if (!condition.source)
            return evaluate(interpreter, frame, expression->operands[condition.number ? 1 : 2]);
        GrlValue yes = evaluate(interpreter, frame, expression->operands[1]);
        GrlValue no = evaluate(interpreter, frame, expression->operands[2]);
        return grl_schedule_choice(interpreter->schedule, expression->position, condition, yes, no);
    }
    default:
        return (GrlValue){.number = expression->value};
    }
}

static void check_widths(GrlContext *context, GrlPosition position, const GrlDeclaration *target,
                         const uint64_t *arguments)
{
    for (uint32_t i = 0; i < target->signature->count; i++) {
        const GrlParameter *parameter = &target->signature->parameters[i];
        if (parameter->width == GRL_DWORD && arguments[i] > UINT32_MAX)
            grl_fail(context, position, "'%s' of '%s' is a dword, but is given %" PRIu64, parameter->name,
                     target->full_name, arguments[i]);
    }
}

static void evaluate_arguments(const Interpreter *interpreter, const Frame *frame,
                               const GrlStatement *statement, uint64_t *arguments)
{
    for (uint32_t i = 0; i < statement->target->signature->count; i++)
        arguments[i] = evaluate(interpreter, frame, statement->bound[i]).number;
    check_widths(interpreter->context, statement->position, statement->target, arguments);
}

static void run_dispatch(const Interpreter *interpreter, const Frame *frame, const GrlStatement *statement)
{
    GrlValue dimensions[3];
    for (int i = 0; i < 3; i++) {
        if (statement->kind == GRL_DISPATCH_INDIRECT)
            dimensions[i] = frame->registers[GRL_DIMENSION_REGISTER + i];
        else
            dimensions[i] = statement->values[i] ? evaluate(interpreter, frame, statement->values[i])
                                                 : (GrlValue){.number = 1};
        /* Its arguments need make no sense then: one may be `count - 1`. */
        if (!dimensions[i].source && dimensions[i].number == 0)
            return;
    }

    uint64_t arguments[GRL_MAX_PARAMETERS] = {0};
    evaluate_arguments(interpreter, frame, statement, arguments);
    GrlDispatch dispatch = {.name = statement->target->full_name, .kernel = statement->target->kernel};
    for (uint32_t i = 0; i < dispatch.kernel->signature.count; i++) {
        const GrlParameter *parameter = &dispatch.kernel->signature.parameters[i];
        uint32_t halves[] = {(uint32_t)arguments[i], (uint32_t)(arguments[i] >> 32)};
        memcpy(dispatch.push + parameter->offset, halves, parameter->width);
    }
    grl_schedule_dispatch(interpreter->schedule, statement->position, &dispatch, dimensions);
}

static void run_block(Interpreter *interpreter, Frame *frame, const GrlStatement *block);

static void run_metakernel(Interpreter *interpreter, const GrlDeclaration *metakernel,
                           const uint64_t *arguments)
{
    Frame frame = {0};
    for (uint32_t i = 0; i < metakernel->signature->count; i++)
        frame.locals[i] = arguments[i];
    for (int i = 0; i < 3; i++)
        frame.registers[GRL_DIMENSION_REGISTER + i].number = 1;
    run_block(interpreter, &frame, metakernel->body);
}

static void run_call(Interpreter *interpreter, const Frame *frame, const GrlStatement *statement)
{
    uint64_t arguments[GRL_MAX_PARAMETERS] = {0};
    evaluate_arguments(interpreter, frame, statement, arguments);
    run_metakernel(interpreter, statement->target, arguments);
}

static void run_repeat(Interpreter *interpreter, Frame *frame, const GrlStatement *statement)
{
    uint64_t count = evaluate(interpreter, frame, statement->values[0]).number;
    if (count > GRL_MAX_REPEATS)
        grl_fail(interpreter->context, statement->position,
                 "this would repeat %" PRIu64 " times, and the limit is %d", count, GRL_MAX_REPEATS);
    for (uint64_t i = 0; i < count && statement->body && !interpreter->context->failed; i++) {
        frame->locals[statement->index] = i;
        run_block(interpreter, frame, statement->body);
    }
}

static void run_statement(Interpreter *interpreter, Frame *frame, const GrlStatement *statement)
{
    switch (statement->kind) {
    case GRL_DISPATCH:
    case GRL_DISPATCH_INDIRECT:
        run_dispatch(interpreter, frame, statement);
        break;
    case GRL_CALL:
        run_call(interpreter, frame, statement);
        break;
    case GRL_WAIT_IDLE:
        grl_schedule_wait(interpreter->schedule);
        break;
    case GRL_ASSIGN:
        frame->registers[statement->index] = evaluate(interpreter, frame, statement->values[0]);
        break;
    case GRL_STORE:
        evaluate(interpreter, frame, statement->values[0]);
        break;
    case GRL_IF: {
        bool taken = evaluate(interpreter, frame, statement->values[0]).number;
        run_block(interpreter, frame, taken ? statement->body : statement->otherwise);
        break;
    }
    case GRL_REPEAT:
        run_repeat(interpreter, frame, statement);
        break;
    case GRL_DEFINE:
        break;
    }
}

static void run_block(Interpreter *interpreter, Frame *frame, const GrlStatement *block)
{
    for (const GrlStatement *statement = block; statement && !interpreter->context->failed;
         statement = statement->next) {
        if (++interpreter->statements > GRL_MAX_STATEMENTS)
            grl_fail(interpreter->context, statement->position, "more than %d statements have run",
                     GRL_MAX_STATEMENTS);
        run_statement(interpreter, frame, statement);
    }
}

bool grl_run(GrlContext *context, const GrlProgram *program, const GrlRecorder *recorder, uint32_t count,
             const GrlCall *calls)
{
    GrlSchedule *schedules = grl_allocate(context, count * sizeof *schedules);
    for (uint32_t i = 0; schedules && i < count && !context->failed; i++) {
        const GrlDeclaration *metakernel = grl_find(program, NULL, calls[i].metakernel);
        if (!metakernel || metakernel->kind != GRL_METAKERNEL)
            return grl_fail(context, (GrlPosition){0}, "there is no metakernel '%s'", calls[i].metakernel);
        if (calls[i].argument_count != metakernel->signature->count)
            return grl_fail(context, metakernel->position, "'%s' takes %u arguments, but is given %u",
                            metakernel->full_name, metakernel->signature->count, calls[i].argument_count);
        check_widths(context, metakernel->position, metakernel, calls[i].arguments);
        schedules[i] = (GrlSchedule){.context = context, .program = program, .recorder = recorder};
        run_metakernel(&(Interpreter){.context = context, .schedule = &schedules[i]}, metakernel,
                       calls[i].arguments);
    }
    return !context->failed && (count == 0 || grl_schedule_record(schedules, count));
}
