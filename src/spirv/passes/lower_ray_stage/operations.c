#include "spirv/passes/lower_ray_stage/stage.h"

#include <string.h>

static void require_stage(const StagePass *pass, bool is_allowed, const char *instruction)
{
    if (!is_allowed)
        context_refuse(pass->module->context, "%s is not allowed in this stage", instruction);
}

static uint32_t build_uint(Cursor at, uint32_t id)
{
    return uint_id(at.module, build_uint_from(at, id));
}

/* For a variable that resolve_payload_locations has not found. If that can be the incoming one, its words are
 * in the frame's tail. The call counts as one of a word, so that there is a tail. */
static uint32_t build_call_without_payload(StagePass *pass, Cursor at, const char *request,
                                           const uint32_t *arguments, size_t count)
{
    const bool passes_on =
        !pass->incoming && (pass->model == SpvExecutionModelCallableKHR || !strcmp(request, "request_trace"));
    if (passes_on)
        build_tail_copy(pass, at, false);
    call_runtime(pass, at, request, TYPE_VOID, arguments, count);
    if (passes_on)
        build_tail_copy(pass, at, true);
    return 1;
}

void build_shader_call(StagePass *pass, Cursor at, const char *request, const uint32_t *arguments,
                       size_t count, uint32_t payload)
{
    uint32_t location, words;
    if (module_constant(pass->module, payload, &location)) {
        words = build_call_without_payload(pass, at, request, arguments, count);
    } else {
        words = build_pass_words(pass, at, "payload", payload);
        call_runtime(pass, at, request, TYPE_VOID, arguments, count);
        build_take_words(pass, at, "payload", payload);
    }
    if (words > pass->result.outgoing_words)
        pass->result.outgoing_words = words;
}

bool may_trace(SpvExecutionModel model)
{
    return model == SpvExecutionModelRayGenerationKHR || model == SpvExecutionModelClosestHitKHR ||
           model == SpvExecutionModelMissKHR;
}

void build_trace(StagePass *pass, Cursor at, const Instruction *trace, uint32_t first)
{
    uint32_t arguments[TRACE_PAYLOAD];
    for (uint32_t i = 0; i < TRACE_PAYLOAD; i++) {
        const uint32_t id = operand(trace, first + i);
        arguments[i] = i >= TRACE_FLAGS && i <= TRACE_MISS_INDEX ? build_uint(at, id) : id;
    }
    build_shader_call(pass, at, "request_trace", arguments, TRACE_PAYLOAD,
                      operand(trace, first + TRACE_PAYLOAD));
}

static void lower_callable(StagePass *pass, Cursor at, const Instruction *execute)
{
    require_stage(
        pass, pass->model != SpvExecutionModelAnyHitKHR && pass->model != SpvExecutionModelIntersectionKHR,
        "OpExecuteCallableKHR");
    pass->result.executes_callables = true;
    build_shader_call(pass, at, "request_callable", OPERANDS(build_uint(at, operand(execute, 0))),
                      operand(execute, 1));
}

static void lower_report(StagePass *pass, Cursor at, Instruction *report)
{
    Module *module = pass->module;
    require_stage(pass, pass->model == SpvExecutionModelIntersectionKHR, "OpReportIntersectionKHR");
    if (!pass->result.run_any_hit)
        pass->result.run_any_hit = module_new_id(module);
    build_pass_attributes(pass, at, pass->attributes);
    uint32_t any_hit = call_runtime(pass, at, "begin_report", TYPE_UVEC2,
                                    OPERANDS(operand(report, 0), build_uint(at, operand(report, 1))));
    build_value(at, SpvOpFunctionCall, declare_type(module, TYPE_VOID),
                OPERANDS(pass->result.run_any_hit, any_hit));
    instruction_rewrite(module, report, SpvOpFunctionCall, OPERANDS(import(pass, "end_report")));
    build_new_tmax(pass, cursor_after(module, report));
}

/* The NV forms end no block, so make_resumable adds their returns. */
static void lower_verdict(StagePass *pass, Cursor at, const Instruction *verdict)
{
    bool ignores =
        verdict->opcode == SpvOpIgnoreIntersectionKHR || verdict->opcode == SpvOpIgnoreIntersectionNV;
    require_stage(pass, pass->model == SpvExecutionModelAnyHitKHR,
                  ignores ? "OpIgnoreIntersectionKHR" : "OpTerminateRayKHR");
    call_runtime(pass, at, "end_any_hit", TYPE_VOID, OPERANDS(declare_bool(at.module, ignores)));
    if (!verdict->next)
        build_any_return(at, verdict->list->function);
}

static void lower_instruction(StagePass *pass, Instruction *instruction)
{
    const Cursor at = cursor_before(pass->module, instruction);
    switch (instruction->opcode) {
    case SpvOpTraceRayKHR:
        require_stage(pass, may_trace(pass->model), "OpTraceRayKHR");
        build_trace(pass, at, instruction, 0);
        break;
    case SpvOpExecuteCallableKHR:
        lower_callable(pass, at, instruction);
        break;
    case SpvOpIgnoreIntersectionKHR:
    case SpvOpTerminateRayKHR:
    case SpvOpIgnoreIntersectionNV:
    case SpvOpTerminateRayNV:
        lower_verdict(pass, at, instruction);
        break;
    case SpvOpReportIntersectionKHR:
        lower_report(pass, at, instruction);
        return;
    default:
        /* All the shaders of a ray run in one invocation, but scope Invocation allows no memory semantics.
         * This is the next narrowest. */
        replace_scopes(pass->module, instruction, SpvScopeShaderCallKHR, SpvScopeSubgroup);
        return;
    }
    instruction_remove(pass->module, instruction);
}

void lower_ray_operations(StagePass *pass)
{
    Module *module = pass->module;
    for (Instruction *each = module_first_in_blocks(module); each && context_ok(module->context);
         each = module_next_in_blocks(each)) {
        const HitInstruction *hit = find_hit_instruction(each->opcode);
        if (hit)
            lower_hit_instruction(pass, each, hit);
        else
            lower_instruction(pass, each);
    }
}
