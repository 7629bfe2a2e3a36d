/* Where no piece is reached both from the start and from a site, or from two sites, what follows each site
 * becomes a function of its own. Shaders from one template often end alike, and equal functions are merged
 * when they are linked. Their lanes then resume together, and the driver compiles that code once. */
#include "spirv/ir/flow.h"
#include "spirv/passes/make_resumable/routine.h"
#include "spirv/passes/uniformity.h"

/* A value that is the same in all lanes of one shader need not be so beside those of another. And a ray
 * query's slots go by its variable, which therefore cannot be copied. */
static bool may_resume_beside_others(const ResumablePass *pass)
{
    for (const Instruction *each = pass->module->sections[SECTION_CAPABILITIES].first; each;
         each = each->next) {
        const uint32_t capability = operand(each, 0);
        if (is_subgroup_capability(capability) || capability == SpvCapabilityRayQueryKHR)
            return false;
    }
    for (const Instruction *each = module_first_in_blocks(pass->module); each;
         each = module_next_in_blocks(each))
        if (indexes_descriptors_uniformly(pass->module, &pass->decorations, each))
            return false;
    return true;
}

/* By piece: 1 if the start leads to it, or 2 and more for each site in turn. NULL if it is not just one. */
static const uint32_t *find_regions(const ResumablePass *pass, const Routine *root)
{
    uint32_t *regions = context_allocate(pass->module->context, root->piece_count * sizeof *regions);
    uint32_t last_region = 1;
    if (regions)
        regions[0] = last_region;
    for (uint32_t i = 0; regions && i < root->piece_count; i++) {
        const Piece *piece = &root->pieces[i];
        if (!regions[i] || resumed_callee(pass, piece->site))
            return NULL;
        const uint32_t region = piece->site ? ++last_region : regions[i];
        uint32_t cursor = 0;
        for (const Block *next; (next = block_next_successor(pass->module, piece->last, &cursor));) {
            uint32_t *target = &regions[root->piece_of_block[next->index]];
            if (*target && *target != region)
                return NULL;
            *target = region;
        }
    }
    return regions;
}

static Function *add_empty_function(Module *module, const Function *original)
{
    const Cursor at = cursor_after_functions(module);
    build_function_start(module, module_new_id(module), 0);
    build_statement(at, SpvOpBranch, OPERANDS(block_label(original->first_block)));
    build_statement(at, SpvOpFunctionEnd, NULL, 0);
    if (!context_ok(module->context))
        return NULL;
    module->last_function->block_count = original->block_count; /* as the blocks keep their indices */
    return module->last_function;
}

static void move_piece(Routine *to, Piece piece)
{
    Function *function = to->function;
    function->last_block->next = piece.first;
    function->last_block = piece.last;
    piece.last->next = NULL;
    for (Block *block = piece.first; block; block = block->next) {
        block->instructions.function = function;
        to->piece_of_block[block->index] = to->piece_count;
    }
    to->pieces[to->piece_count++] = (Piece){.first = piece.first, .last = piece.last};
}

/* It gets a copy of each local variable that it uses. `copies` may hold those of other functions. */
static void copy_locals(Module *module, const DecorationIndex *decorations, Function *function, IdMap *copies)
{
    for (Instruction *each = function->first_block->next->instructions.first;
         each && context_ok(module->context); each = function_next(each)) {
        for (uint32_t i = 0; i < each->count; i++) {
            const uint32_t id = each->operands[i];
            const Instruction *variable = module_definition(module, id);
            if (each->kinds[i] != OPERAND_ID || variable->opcode != SpvOpVariable ||
                !variable->list->function)
                continue;
            const Instruction *copy = module_definition(module, id_map_word(copies, id));
            if (!copy->list || copy->list->function != function) {
                uint32_t local = declare_local(module, function, module_pointee_of(module, id)->result);
                id_map_set_word(module->context, copies, id, local);
                if (find_decoration(decorations, id, SpvDecorationAliasedPointer) ||
                    find_decoration(decorations, id, SpvDecorationRestrictPointer))
                    build_decoration(module, SpvOpDecorate, OPERANDS(local, SpvDecorationAliasedPointer));
            }
            each->operands[i] = id_map_word(copies, id);
        }
    }
}

/* The number that is stored says where to resume, so the frame needs no word for that. */
static void end_run(ResumablePass *pass, Routine *root, const Piece *piece, const Function *continuation)
{
    Module *module = pass->module;
    const uint32_t number = module_new_id(module);
    word_list_append(module->context, &pass->continuations,
                     OPERANDS(continuation->header.first->result, number));
    instruction_remove(module, block_terminator(piece->last));
    Cursor at = cursor_in_block(module, piece->last);
    build_save(pass, root, at, 0, &piece->saved);
    build_store(at, pass->suspension->current_function, number);
    build_statement(at, SpvOpReturn, NULL, 0);

    at = cursor_after(module, piece[1].first->instructions.first);
    build_restore(pass, root, at, &piece->saved);
    build_store(at, pass->suspension->flag, declare_bool(module, false));
}

bool split_off_continuations(ResumablePass *pass, Routine *root)
{
    Module *module = pass->module;
    Context *context = module->context;
    const uint32_t *regions =
        pass->saves_at_sites && may_resume_beside_others(pass) ? find_regions(pass, root) : NULL;
    if (!regions)
        return false;
    place_in_frame(pass, root);
    const uint32_t run_count = root->site_count + 1;
    root->site_count = 1;
    Routine *runs = context_allocate(context, run_count * sizeof *runs);
    for (uint32_t i = 0; runs && i < root->piece_count; i++)
        runs[regions[i] - 1].piece_count++;
    for (uint32_t i = 0; runs && i < run_count; i++)
        runs[i] = (Routine){i ? add_empty_function(module, root->function) : root->function,
                            context_allocate(context, runs[i].piece_count * sizeof(Piece)),
                            .piece_of_block = root->piece_of_block};
    for (uint32_t i = 0; runs && context_ok(context) && i < root->piece_count; i++)
        if (root->pieces[i].site)
            end_run(pass, root, &root->pieces[i], runs[regions[i + 1] - 1].function);
    if (!runs || !context_ok(context))
        return true;

    root->function->last_block = root->function->first_block;
    for (uint32_t i = 0; i < root->piece_count; i++)
        move_piece(&runs[regions[i] - 1], root->pieces[i]);
    const DecorationIndex decorations = index_decorations(module);
    IdMap copies = {0};
    for (uint32_t i = 0; i < run_count && context_ok(context); i++) {
        if (i)
            copy_locals(module, &decorations, runs[i].function, &copies);
        build_piece_loop(pass, &runs[i]);
    }
    return true;
}
