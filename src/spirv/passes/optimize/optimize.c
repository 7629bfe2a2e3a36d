/* The order of the passes. */
#include "spirv/passes/optimize/optimize.h"

#include "spirv/ir/read.h"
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

static bool unroll_nested_loops(Optimizer *optimizer, Function *function)
{
    uint32_t depth = 0;
    while (depth < MAX_ROUNDS && unroll_loops(optimizer, function))
        depth++;
    return depth;
}

/* Takes the variables out of memory. */
static void convert_to_ssa(Optimizer *optimizer, Function *function)
{
    for (uint32_t round = 0; round < MAX_ROUNDS && context_ok(optimizer->context); round++) {
        split_variables(optimizer, function);
        const bool has_promoted = promote_variables(optimizer, function);
        if (!unroll_nested_loops(optimizer, function) && !has_promoted)
            break;
        simplify(optimizer, function, QUICKLY);
    }
}

/* Loops that are in SSA form already are unrolled first, which spares their arrays a round. An entry point
 * waits for its Private variables. */
static void follow_inlining(Optimizer *optimizer, Function *function)
{
    unroll_nested_loops(optimizer, function);
    simplify(optimizer, function, QUICKLY);
    if (callee_of(optimizer, function)->is_entry_point)
        return;
    convert_to_ssa(optimizer, function);
    remove_dead_code(optimizer, function);
}

/* These gain most once all shaders are in one function, so they wait until inlining is over. */
static void finish_function(Optimizer *optimizer, Function *function)
{
    propagate_constants(optimizer, function);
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
    inline_functions(optimizer, &functions, follow_inlining);
    if (!context_ok(optimizer->context))
        return;
    localize_variables(optimizer);
    for (Function *function = optimizer->module->first_function; function; function = function->next) {
        merge_blocks(optimizer, function);
        if (callee_of(optimizer, function)->is_entry_point)
            convert_to_ssa(optimizer, function);
        finish_function(optimizer, function);
    }
    if (optimizer->module->first_function != optimizer->module->last_function)
        keep_reached_functions(optimizer);
}

/* Returns false if the module is refused. */
static bool start(Optimizer *optimizer)
{
    Module *module = optimizer->module;
    const size_t wanted = FREE_COPIES + COPIES_FOR_AN_INSTRUCTION * check_module(module);
    const size_t spare_ids = MAX_ID_BOUND - module->bound;
    optimizer->copy_budget = wanted < spare_ids ? wanted : spare_ids;
    module->will_be_renumbered = true;
    if (context_ok(module->context))
        index_declarations(optimizer);
    return context_ok(module->context);
}

void optimize_module(Module *module)
{
    module_settle(module);
    Optimizer optimizer = open_optimizer(module);
    if (start(&optimizer))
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

/* The passes that move code between branches wait for the whole, in which many branches are gone. */
void optimize_library(Module *module, WordList exports)
{
    Optimizer optimizer = open_optimizer(module);
    optimizer.exports = exports;
    if (!start(&optimizer))
        return;
    const WordList functions = find_callees(&optimizer);
    inline_functions(&optimizer, &functions, follow_inlining);
    /* An index into a Private array may be a constant only now. */
    for (Function *function = module->first_function; function; function = function->next)
        convert_to_ssa(&optimizer, function);
    split_private_variables(&optimizer);
    localize_variables(&optimizer);
    for (Function *function = module->first_function; function; function = function->next) {
        convert_to_ssa(&optimizer, function);
        simplify(&optimizer, function, THOROUGHLY);
        merge_blocks(&optimizer, function);
        simplify(&optimizer, function, THOROUGHLY);
        remove_dead_code(&optimizer, function);
        close_continue_constructs(&optimizer, function);
    }
    remove_dead_globals(&optimizer);
    compact_ids(&optimizer);
}
