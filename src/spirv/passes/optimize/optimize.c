/* The order of the passes. */
#include "spirv/passes/optimize/optimize.h"

#include "spirv/ir/read.h"
#include "spirv/ir/write.h"
#include "spirv/passes/lower_ray_stage/stage.h"
#include "spirv/passes/optimize/optimizer.h"
#include "spirv/passes/passes.h"

/* Untuned. */
enum {
    /* An index may be found constant only when another variable has been promoted. */
    MAX_ROUNDS = 4,
    /* Inlining may copy this many instructions, and so many more for each of the module's. */
    FREE_COPIES = 1 << 17,
    COPIES_FOR_AN_INSTRUCTION = 4,
};

/* Takes the variables out of memory. */
static void convert_to_ssa(Optimizer *optimizer, Function *function)
{
    for (uint32_t round = 0; round < MAX_ROUNDS && context_ok(optimizer->context); round++) {
        split_variables(optimizer, function);
        bool has_changed = promote_variables(optimizer, function);
        for (uint32_t depth = 0; depth < MAX_ROUNDS && unroll_loops(optimizer, function); depth++)
            has_changed = true;
        if (!has_changed)
            break;
        simplify(optimizer, function, QUICKLY);
    }
    remove_dead_code(optimizer, function);
}

/* These gain most once all shaders are in one function, so they wait until inlining is over. */
static void finish_function(Optimizer *optimizer, Function *function)
{
    propagate_constants(optimizer, function);
    merge_blocks(optimizer, function);
    simplify(optimizer, function, THOROUGHLY);
    if (hoist_common_code(optimizer, function)) {
        simplify(optimizer, function, QUICKLY);
        repair_uses(optimizer, function);
    }
    remove_dead_code(optimizer, function);
    sink_common_code(optimizer, function);
    flatten_selections(optimizer, function);
    merge_blocks(optimizer, function);
    simplify(optimizer, function, THOROUGHLY);
    remove_dead_code(optimizer, function);
    close_continue_constructs(optimizer, function);
}

static void optimize_functions(Optimizer *optimizer)
{
    const WordList functions = find_callees(optimizer);
    inline_functions(optimizer, &functions, convert_to_ssa);
    if (!context_ok(optimizer->context))
        return;
    localize_variables(optimizer);
    for (Function *function = optimizer->module->first_function; function; function = function->next) {
        if (callee_of(optimizer, function)->is_entry_point)
            convert_to_ssa(optimizer, function);
        finish_function(optimizer, function);
    }
    if (optimizer->module->first_function != optimizer->module->last_function)
        keep_reached_functions(optimizer);
}

static void optimize_module(Module *module)
{
    Optimizer optimizer = open_optimizer(module);
    const size_t wanted = FREE_COPIES + COPIES_FOR_AN_INSTRUCTION * check_module(module);
    const size_t spare_ids = MAX_ID_BOUND - module->bound;
    module->will_be_renumbered = true;
    optimizer.copy_budget = wanted < spare_ids ? wanted : spare_ids;
    if (!context_ok(module->context))
        return;
    index_declarations(&optimizer);
    optimize_functions(&optimizer);
    if (!context_ok(module->context))
        return;
    detach_raw_chain_indices(module); /* its variables have been promoted like any others */
    /* New variables have the types of the values that they hold. Older modules lack OpCopyLogical. */
    if (module->version >= VERSION_1_4)
        strip_local_layouts(module);
    remove_dead_globals(&optimizer);
    compact_ids(&optimizer);
}

void optimize_result(Context *context)
{
    SpirvResult *result = context->result, optimized = {0};
    Context own = {context->allocator, &optimized, .status = SPIRV_LOWERED};
    Module *module =
        context_ok(context) ? module_read(&own, (SpirvWords){result->words, result->count}) : NULL;
    if (module) {
        optimize_module(module);
        module_write(module);
    }
    context_release(&own);
    if (own.status == SPIRV_OUT_OF_MEMORY)
        context->status = own.status;
    else if (!optimized.words)
        return;
    context_free_result(context->allocator, result->words);
    result->words = optimized.words;
    result->count = optimized.count;
}
