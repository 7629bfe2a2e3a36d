/* A shader takes its inputs from the runtime when it starts, and gives its payload back when it ends. One
 * that can be suspended does so in its entry point, so that no path of one run meets that of another. Any
 * other gets a wrapper for it. */
#include "spirv/ir/flow.h"
#include "spirv/passes/lower_ray_stage/mappings.h"
#include "spirv/passes/make_resumable/make_resumable.h"

/* The names in frames.glsl for the shaders of one part of the stack. */
typedef struct FrameNames {
    const char *frames, *frame_index, *copy_tail, *end;
} FrameNames;

static const FrameNames raygen_names = {"raygen_frames", "raygen_frame", NULL, "end_raygen"};
static const FrameNames hit_names = {"hit_frames", "hit_frame", "copy_hit_tail", "end_hit_shader"};
static const FrameNames callable_names = {"callable_frames", "callable_frame", "copy_callable_tail", NULL};

/* NULL for the stages that run within the traversal. */
static const FrameNames *frame_names_of(SpvExecutionModel model)
{
    switch (model) {
    case SpvExecutionModelRayGenerationKHR:
        return &raygen_names;
    case SpvExecutionModelClosestHitKHR:
    case SpvExecutionModelMissKHR:
        return &hit_names;
    case SpvExecutionModelCallableKHR:
        return &callable_names;
    default:
        return NULL;
    }
}

static bool is_terminator(uint32_t opcode)
{
    return (opcode >= SpvOpBranch && opcode <= SpvOpUnreachable) || opcode == SpvOpIgnoreIntersectionKHR ||
           opcode == SpvOpTerminateRayKHR;
}

/* What the changes to control flow rely on. */
static void check_functions(const Module *module)
{
    for (const Function *function = module->first_function; function; function = function->next) {
        if (!function->first_block)
            context_refuse(module->context, "a function has no blocks");
        const Instruction *type = module_definition(module, operand(function->header.first, 1));
        uint32_t parameter_count = 0;
        for (const Instruction *each = function->header.first; each; each = function_next(each)) {
            parameter_count += each->opcode == SpvOpFunctionParameter;
            if (is_terminator(each->opcode) != (each->list->block && !each->next))
                context_refuse(module->context, "a block does not end with its only terminator");
        }
        if (type->count != 1 + parameter_count)
            context_refuse(module->context, "a function's parameters do not fit its type");
    }
}

void build_tail_copy(StagePass *pass, Cursor at, bool is_saving)
{
    const FrameNames *names = frame_names_of(pass->model);
    if (names && names->copy_tail)
        call_runtime(pass, at, names->copy_tail, TYPE_VOID, OPERANDS(declare_bool(at.module, is_saving)));
}

static void build_inputs(StagePass *pass, Cursor at)
{
    build_built_ins(pass, at, true);
    if (pass->record_address)
        build_store(at, pass->record_address,
                    call_runtime(pass, at, "shader_record_address", TYPE_UVEC2, NULL, 0));
    if (pass->model != SpvExecutionModelIntersectionKHR)
        build_take_attributes(pass, at, pass->attributes);
    pass->result.incoming_words = build_take_words(pass, at, "payload", pass->incoming);
}

static void extend_entry_point(StagePass *pass)
{
    Module *module = pass->module;
    Function *entry = module_function(module, pass->result.entry);
    pass->result.root = pass->result.entry;
    const Cursor start = cursor_at_function_start(module, entry);
    build_inputs(pass, start);
    build_tail_copy(pass, start, true);
    for (const Block *block = entry->first_block; block; block = block->next) {
        if (block_terminator(block)->opcode != SpvOpReturn)
            continue;
        const Cursor end = cursor_before(module, block_terminator(block));
        build_tail_copy(pass, end, false);
        build_pass_words(pass, end, "payload", pass->incoming);
        if (frame_names_of(pass->model)->end)
            call_runtime(pass, end, frame_names_of(pass->model)->end, TYPE_VOID, NULL, 0);
    }
}

static void build_wrapper(StagePass *pass)
{
    Module *module = pass->module;
    RayStage *result = &pass->result;
    result->root = module_new_id(module);
    result->run_entry = frame_names_of(pass->model) ? module_new_id(module) : 0;
    build_function_start(module, result->root, 0);
    build_function_end(module);
    if (!context_ok(module->context))
        return;
    const Cursor at = cursor_at_function_start(module, module->last_function);
    build_inputs(pass, at);
    build_value(at, SpvOpFunctionCall, declare_type(module, TYPE_VOID),
                result->run_entry ? &result->run_entry : &result->entry, 1);
    build_pass_words(pass, at, "payload", pass->incoming);
}

static Suspension describe_suspension(StagePass *pass)
{
    const FrameNames *names = frame_names_of(pass->model);
    uint32_t flag = import(pass, "suspended");
    /* These end early, and still give back their payload. */
    if (!names)
        return (Suspension){
            pass->result.entry, flag,
            .setters = {import(pass, pass->result.run_any_hit ? "end_report" : "end_any_hit")}};

    Suspension suspension = {pass->result.entry, flag, .setters = {import(pass, "request_trace")}};
    suspension.setters[1] = import(pass, "request_callable");
    suspension.setters[2] = pass->result.has_hit_objects ? import(pass, "request_execution") : 0;
    suspension.frames = import(pass, names->frames);
    suspension.frame_index = import(pass, names->frame_index);
    suspension.current_function = import(pass, "current_shader");
    suspension.filled = pass->filled;
    return suspension;
}

RayStage lower_ray_stage(Module *module, const StageHeaps *heaps)
{
    const Instruction *entry_point = module->sections[SECTION_ENTRY_POINTS].first;
    StagePass pass = {module, operand(entry_point, 0), .decorations = index_decorations(module)};
    check_functions(module);
    if (!context_ok(module->context))
        return pass.result;

    pass.result.ray_flags = find_ray_flags(module);
    make_interface_private(&pass);
    declare_hit_objects(&pass);
    if (heaps->heaps)
        apply_mappings(&pass, heaps);
    address_blocks(&pass);
    lower_ray_operations(&pass);
    pass.result.entry = operand(entry_point, 1);
    if (pass.result.outgoing_words && frame_names_of(pass.model))
        extend_entry_point(&pass);
    else
        build_wrapper(&pass);
    const Suspension suspension = describe_suspension(&pass);
    pass.result.frame = make_resumable(module, &suspension);
    reset_small_locals(module);
    detach_raw_chain_indices(module);
    if (!context_ok(module->context))
        return pass.result;
    /* This runs whenever the root is entered. */
    const Cursor at = cursor_at_function_start(module, module_function(module, pass.result.root));
    build_private_resets(at);
    build_built_ins(&pass, at, false);
    /* A continuation restores all the other Private variables that it reads. */
    const WordList *continuations = &pass.result.frame.continuations;
    for (size_t i = 0; i < continuations->count && context_ok(module->context); i += 2)
        build_built_ins(
            &pass, cursor_at_function_start(module, module_function(module, continuations->words[i])), false);
    return pass.result;
}
