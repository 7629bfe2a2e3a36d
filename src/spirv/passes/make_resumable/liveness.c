/* Finds the variables that are live where a shader resumes. A variable counts as a whole: only a store to all
 * of it ends its life. Each function is summed up for its callers, which come after it. */
#include "spirv/passes/make_resumable/liveness.h"

#include "spirv/ir/flow.h"

enum {
    MAX_GROUPS = 1 << 22, /* for all the blocks of a shader: 64 MiB */
};

typedef struct Summary {
    Group *from_start;
    Group *from_resuming; /* anywhere; NULL unless it is a routine */
} Summary;

typedef struct Analysis {
    ResumablePass *pass;
    Module *module;
    IdMap numbers; /* by variable, plus 1 */
    WordList variables;
    uint32_t private_count;
    IdMap summaries; /* by function */
    size_t groups_left;

    /* Of the function in hand. */
    size_t width;
    Group *at_blocks; /* `width` groups for the start of each */
    Group *state;
} Analysis;

static void number_variable(Analysis *analysis, uint32_t id)
{
    word_list_append(analysis->module->context, &analysis->variables, &id, 1);
    id_map_set_word(analysis->module->context, &analysis->numbers, id, (uint32_t)analysis->variables.count);
}

/* These two do nothing for what is no variable that we follow. */
static void note_overwrite(const Analysis *analysis, uint32_t variable)
{
    uint32_t number = id_map_word(&analysis->numbers, variable);
    if (number-- && number < analysis->variables.count) {
        analysis->state[number / GROUP_LENGTH].read &= ~(UINT64_C(1) << (number % GROUP_LENGTH));
        analysis->state[number / GROUP_LENGTH].kept &= ~(UINT64_C(1) << (number % GROUP_LENGTH));
    }
}

static void note_read(const Analysis *analysis, uint32_t pointer)
{
    if (module_type_of(analysis->module, pointer)->opcode != SpvOpTypePointer)
        return;
    uint32_t number = id_map_word(&analysis->numbers, pointer_root(analysis->module, pointer)->result);
    if (number-- && number < analysis->variables.count)
        set_read(analysis->state, number);
}

static void step_back_over_call(const Analysis *analysis, const Instruction *call, const Group *callee)
{
    for (size_t i = 1, number = analysis->private_count; i < call->count; i++, number++)
        if (!has_bit(callee[number / GROUP_LENGTH].kept, number))
            note_overwrite(analysis, call->operands[i]);

    for (size_t first = 0; first < analysis->private_count; first += GROUP_LENGTH) {
        size_t left = analysis->private_count - first;
        uint64_t others = left < GROUP_LENGTH ? UINT64_MAX << left : 0;
        const Group effect = callee[first / GROUP_LENGTH];
        Group *group = &analysis->state[first / GROUP_LENGTH];
        group->read = (group->read & (effect.kept | others)) | (effect.read & ~others);
        group->kept &= effect.kept | others;
    }

    for (size_t i = 1, number = analysis->private_count; i < call->count; i++, number++)
        if (has_bit(callee[number / GROUP_LENGTH].read, number))
            note_read(analysis, call->operands[i]);
}

/* `resumed` is a call that resumes its callee, or NULL. */
static void step_back(const Analysis *analysis, const Instruction *instruction, const Instruction *resumed)
{
    uint32_t opcode = instruction->opcode;
    const Summary *callee =
        opcode == SpvOpFunctionCall ? id_map_get(&analysis->summaries, operand(instruction, 0)) : NULL;
    if (callee) {
        step_back_over_call(analysis, instruction,
                            instruction == resumed ? callee->from_resuming : callee->from_start);
        return;
    }
    bool writes = opcode == SpvOpStore || opcode == SpvOpCopyMemory || opcode == SpvOpRayQueryInitializeKHR;
    if (writes)
        note_overwrite(analysis, operand(instruction, 0));
    for (uint32_t i = writes; i < instruction->count && !derives_pointer(instruction); i++)
        if (instruction->kinds[i] == OPERAND_ID)
            note_read(analysis, instruction->operands[i]);
}

static Group *at_block(const Analysis *analysis, const Block *block)
{
    return &analysis->at_blocks[block->index * analysis->width];
}

/* Returns whether `into` has grown. */
static bool unite(const Analysis *analysis, Group *into, const Group *from)
{
    bool has_grown = false;
    for (size_t i = 0; i < analysis->width; i++) {
        has_grown |= (from[i].read & ~into[i].read) || (from[i].kept & ~into[i].kept);
        into[i] = (Group){into[i].read | from[i].read, into[i].kept | from[i].kept};
    }
    return has_grown;
}

/* Leaves in `state` what holds at the start of the block. */
static void step_back_over_block(const Analysis *analysis, const Block *block, const Instruction *resumed)
{
    uint32_t end = block_terminator(block)->opcode;
    for (size_t i = 0; i < analysis->width; i++)
        analysis->state[i] = (Group){.kept = end == SpvOpReturn || end == SpvOpReturnValue ? UINT64_MAX : 0};
    uint32_t cursor = 0;
    for (const Block *next; (next = block_next_successor(analysis->module, block, &cursor));)
        unite(analysis, analysis->state, at_block(analysis, next));
    for (const Instruction *each = block->instructions.last; each; each = each->previous)
        step_back(analysis, each, resumed);
}

static void solve(const Analysis *analysis, const Function *function)
{
    const Block **blocks =
        context_allocate(analysis->module->context, function->block_count * sizeof(Block *));
    size_t count = 0;
    for (const Block *block = function->first_block; block && blocks; block = block->next)
        blocks[count++] = block;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (size_t i = count; i--;) {
            step_back_over_block(analysis, blocks[i], NULL);
            has_grown |= unite(analysis, at_block(analysis, blocks[i]), analysis->state);
        }
    }
}

/* By piece: the first piece that control can come to from there or from any later one. */
static uint32_t *find_earliest_reached(const Analysis *analysis, const Routine *routine)
{
    uint32_t *earliest =
        context_allocate(analysis->module->context, (routine->piece_count + 1) * sizeof *earliest);
    if (!earliest)
        return NULL;
    earliest[routine->piece_count] = routine->piece_count;
    for (uint32_t i = routine->piece_count; i--;) {
        earliest[i] = earliest[i + 1] < i ? earliest[i + 1] : i;
        uint32_t cursor = 0;
        for (const Block *next;
             (next = block_next_successor(analysis->module, routine->pieces[i].last, &cursor));)
            if (routine->piece_of_block[next->index] < earliest[i])
                earliest[i] = routine->piece_of_block[next->index];
    }
    for (uint32_t i = 0; i < routine->piece_count; i++)
        earliest[i] = earliest[earliest[i]];
    return earliest;
}

/* Adds to `used` the routine's own variables that a piece names. */
static void note_locals_in_piece(const Analysis *analysis, const Piece *piece, Group *used)
{
    for (const Instruction *each = piece->first->instructions.first;
         each && each->list->block != piece->last->next; each = function_next(each)) {
        for (uint32_t i = 0; i < each->count; i++) {
            uint32_t number =
                each->kinds[i] == OPERAND_ID ? id_map_word(&analysis->numbers, each->operands[i]) : 0;
            if (number-- && number < analysis->variables.count)
                set_read(used, number);
        }
    }
}

/* A local variable that is filled in part by part looks live from the function's start. But it holds nothing
 * before control has come to a piece that names it. */
static void sum_up_resuming(const Analysis *analysis, const Routine *routine, Group *sum)
{
    const ResumablePass *pass = analysis->pass;
    const uint32_t *earliest = find_earliest_reached(analysis, routine);
    Group *used = context_allocate(pass->module->context, analysis->width * sizeof *used);
    SiteLiveness *sites = context_allocate(pass->module->context, routine->piece_count * sizeof *sites);
    routine->liveness->sites = sites;
    if (!sites)
        return;
    for (size_t i = 0; i < analysis->variables.count; i++)
        if (i < analysis->private_count ||
            module_definition(pass->module, analysis->variables.words[i])->opcode != SpvOpVariable)
            set_read(used, i);

    for (uint32_t i = 0, noted = 0; i < routine->piece_count; i++) {
        const Piece *piece = &routine->pieces[i];
        while (noted < routine->piece_count && earliest[noted] <= i)
            note_locals_in_piece(analysis, &routine->pieces[noted++], used);
        Group *resuming =
            piece->site ? context_allocate(pass->module->context, analysis->width * sizeof *resuming) : NULL;
        if (!resuming)
            continue;
        const Group *live = at_block(analysis, routine->pieces[i + 1].first);
        sites[i] = (SiteLiveness){resuming, live};
        if (resumed_callee(pass, piece->site)) {
            step_back_over_block(analysis, piece->last, piece->site);
            live = analysis->state;
        }
        for (size_t k = 0; k < analysis->width; k++)
            resuming[k] = (Group){live[k].read & used[k].read, live[k].kept};
        unite(analysis, sum, resuming);
    }
}

static void analyse_function(Analysis *analysis, uint32_t id)
{
    Context *context = analysis->module->context;
    const Function *function = module_function(analysis->module, id);
    Routine *routine = id_map_get(&analysis->pass->routines, id);
    analysis->variables.count = analysis->private_count;
    for (const Instruction *each = function->header.first; each; each = function_next(each))
        if (each->opcode == SpvOpFunctionParameter || (routine && each->opcode == SpvOpVariable))
            number_variable(analysis, each->result);

    analysis->width = analysis->variables.count / GROUP_LENGTH + 1;
    size_t rows = (size_t)function->block_count + 2;
    if (rows > analysis->groups_left / analysis->width)
        context_refuse(context, "its blocks times its variables exceed %d", MAX_GROUPS * GROUP_LENGTH);
    analysis->groups_left -= rows * analysis->width;
    Group *groups = context_allocate(context, rows * analysis->width * sizeof *groups);
    Summary *summary = context_allocate(context, sizeof *summary);
    if (!summary)
        return;
    analysis->state = groups + analysis->width;
    analysis->at_blocks = groups + 2 * analysis->width;
    solve(analysis, function);
    *summary = (Summary){at_block(analysis, function->first_block), routine ? groups : NULL};
    if (routine && (routine->liveness = context_allocate(context, sizeof(Liveness)))) {
        routine->liveness->at_any = summary->from_resuming;
        for (size_t i = analysis->private_count; i < analysis->variables.count; i++)
            word_list_append(context, &routine->liveness->locals, &analysis->variables.words[i], 1);
        sum_up_resuming(analysis, routine, summary->from_resuming);
    }
    analysis->state = summary->from_start;
    note_overwrite(analysis, id_map_word(&analysis->pass->suspension->filled, id));
    id_map_set(context, &analysis->summaries, id, summary);
}

Numbering find_liveness(ResumablePass *pass)
{
    Module *module = pass->module;
    Analysis analysis = {pass, module, .groups_left = MAX_GROUPS};
    const IdMap written = find_written_variables(module);
    for (const Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next)
        if (each->opcode == SpvOpVariable && operand(each, 0) == SpvStorageClassPrivate &&
            id_map_word(&written, each->result))
            number_variable(&analysis, each->result);
    analysis.private_count = (uint32_t)analysis.variables.count;
    for (size_t i = 0; i < pass->functions.count && context_ok(module->context); i++)
        analyse_function(&analysis, pass->functions.words[i]);
    analysis.variables.count = analysis.private_count;
    return (Numbering){analysis.numbers, analysis.variables};
}
