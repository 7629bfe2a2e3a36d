#include "spirv/ir/flow.h"
#include "spirv/passes/make_resumable/routine.h"

static void add_if_routine(ResumablePass *pass, uint32_t id)
{
    Context *context = pass->module->context;
    Function *function = module_function(pass->module, id);
    bool has_site = false;
    for (const Instruction *each = function->header.first; each; each = function_next(each)) {
        has_site |= is_site(pass, each);
        if (each->opcode == SpvOpFunctionCall && id_map_word(&pass->may_set_flag, operand(each, 0)))
            id_map_set_word(context, &pass->may_set_flag, id, true);
    }
    Routine *routine = has_site ? context_allocate(context, sizeof *routine) : NULL;
    if (!routine)
        return;
    routine->function = function;
    id_map_set(context, &pass->routines, id, routine);
    split_narrow_matrices(pass->module, function);
    demote_phis(pass, function);
    cut_into_pieces(pass, routine);
    if (context_ok(context))
        demote_values_between_pieces(pass, routine);
}

Frame make_resumable(Module *module, const Suspension *suspension)
{
    Context *context = module->context;
    ResumablePass pass = {module, suspension, index_decorations(module),
                          .functions = functions_callees_first(module, suspension->root)};
    for (size_t i = 0; i < LENGTH_OF(suspension->setters); i++)
        id_map_set_word(context, &pass.may_set_flag, suspension->setters[i], suspension->setters[i] != 0);
    for (size_t i = 0; i < pass.functions.count && context_ok(context); i++)
        add_if_routine(&pass, pass.functions.words[i]);

    const Routine *root = id_map_get(&pass.routines, suspension->root);
    if (root && suspension->frames && context_ok(context))
        find_saved_variables(&pass);
    for (size_t i = 0; i < pass.functions.count && context_ok(context); i++) {
        Routine *routine = id_map_get(&pass.routines, pass.functions.words[i]);
        if (routine && (routine != root || !split_off_continuations(&pass, routine)))
            build_piece_loop(&pass, routine);
    }
    return (Frame){root ? root->frame_end : 0, pass.live_queries, pass.continuations};
}
