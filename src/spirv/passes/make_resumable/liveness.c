/* Finds the variables that are live where a shader resumes. A variable or a member counts as a whole: only a
 * store to all of it ends its life. Each function is summed up for its callers, which come after it. */
#include "spirv/passes/make_resumable/liveness.h"

#include "spirv/ir/flow.h"
#include "spirv/ir/word_copies.h"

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
    IdMap summaries;  /* by function */
    IdMap use_counts; /* by id */
    size_t groups_left;

    /* Of the function in hand. */
    size_t width;
    Group *at_blocks; /* `width` groups for the start of each */
    Group *state;
} Analysis;

static uint32_t count_numbers(const Module *module, uint32_t variable)
{
    const Instruction *type = module_pointee_of(module, variable);
    return type->opcode == SpvOpTypeStruct && type->count &&
                   words_in_type(module, type->result) <= MAX_UNROLLED_VARIABLE_WORDS
               ? type->count
               : 1;
}

static void number_variable(Analysis *analysis, uint32_t id)
{
    Context *context = analysis->module->context;
    id_map_set_word(context, &analysis->numbers, id, (uint32_t)analysis->variables.count + 1);
    for (uint32_t i = count_numbers(analysis->module, id); i--;)
        word_list_append(context, &analysis->variables, &id, 1);
}

/* The numbers that a pointer reaches. It has none unless we follow its variable. */
typedef struct Range {
    size_t first, count;
    bool is_whole; /* it points to all of them */
} Range;

static Range range_of(const Analysis *analysis, uint32_t pointer)
{
    if (module_type_of(analysis->module, pointer)->opcode != SpvOpTypePointer)
        return (Range){0};
    PointerPath path;
    pointer_path(analysis->module, pointer, &path);
    const WordList *variables = &analysis->variables;
    Range range = {id_map_word(&analysis->numbers, path.root->result) - 1u, 0, !path.step_count};
    while (range.first + range.count < variables->count &&
           variables->words[range.first + range.count] == path.root->result)
        range.count++;
    const Instruction *step = path.step_count ? path.steps[path.step_count - 1] : NULL;
    uint32_t member;
    if (range.count > 1 && step && module_constant(analysis->module, operand(step, 1), &member) &&
        member < range.count)
        return (Range){range.first + member, 1, path.step_count == 1 && step->count == 2};
    return range;
}

static void note_overwrite(const Analysis *analysis, Range range)
{
    for (size_t number = range.first; range.is_whole && number < range.first + range.count; number++) {
        analysis->state[number / GROUP_LENGTH].read &= ~(UINT64_C(1) << (number % GROUP_LENGTH));
        analysis->state[number / GROUP_LENGTH].kept &= ~(UINT64_C(1) << (number % GROUP_LENGTH));
    }
}

static void note_read(const Analysis *analysis, Range range)
{
    for (size_t i = 0; i < range.count; i++)
        set_read(analysis->state, range.first + i);
}

static void step_back_over_arguments(const Analysis *analysis, const Instruction *call, const Group *callee,
                                     bool notes_reads)
{
    const Instruction *parameter = module_definition(analysis->module, operand(call, 0));
    size_t number = analysis->private_count;
    for (uint32_t i = 1; (parameter = parameter->next) && i < call->count; i++) {
        const Range argument = range_of(analysis, call->operands[i]);
        const uint32_t count = parameter->opcode == SpvOpFunctionParameter
                                   ? count_numbers(analysis->module, parameter->result)
                                   : 0;
        const bool fits = argument.is_whole && argument.count == count;
        for (uint32_t k = 0; k < count; k++, number++) {
            const Range part = {argument.first + (fits ? k : 0), fits ? 1 : argument.count, fits};
            if (notes_reads && has_bit(callee[number / GROUP_LENGTH].read, number))
                note_read(analysis, part);
            else if (!notes_reads && !has_bit(callee[number / GROUP_LENGTH].kept, number))
                note_overwrite(analysis, part);
        }
    }
}

static void step_back_over_call(const Analysis *analysis, const Instruction *call, const Group *callee)
{
    step_back_over_arguments(analysis, call, callee, false);
    for (size_t first = 0; first < analysis->private_count; first += GROUP_LENGTH) {
        size_t left = analysis->private_count - first;
        uint64_t others = left < GROUP_LENGTH ? UINT64_MAX << left : 0;
        const Group effect = callee[first / GROUP_LENGTH];
        Group *group = &analysis->state[first / GROUP_LENGTH];
        group->read = (group->read & (effect.kept | others)) | (effect.read & ~others);
        group->kept &= effect.kept | others;
    }
    step_back_over_arguments(analysis, call, callee, true);
}

/* glslang passes a struct by copying it to a local variable. That reads only the members that the copy has
 * read. False unless `store` and the load before it are such a copy. */
static bool step_back_over_copy(const Analysis *analysis, const Instruction *store)
{
    const Instruction *load = store->previous;
    if (store->opcode != SpvOpStore || !load || load->opcode != SpvOpLoad ||
        operand(store, 1) != load->result || id_map_word(&analysis->use_counts, load->result) != 1 ||
        module_definition(analysis->module, operand(store, 0))->opcode != SpvOpVariable)
        return false;
    const Range to = range_of(analysis, operand(store, 0)), from = range_of(analysis, operand(load, 0));
    if (to.count < 2 || to.first < analysis->private_count || !from.is_whole || from.count != to.count)
        return false;
    for (size_t i = 0; i < to.count; i++) {
        const bool is_read = has_bit(analysis->state[(to.first + i) / GROUP_LENGTH].read, to.first + i);
        note_overwrite(analysis, (Range){to.first + i, 1, true});
        note_read(analysis, (Range){from.first + i, is_read, true});
    }
    return true;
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
        note_overwrite(analysis, range_of(analysis, operand(instruction, 0)));
    for (uint32_t i = writes; i < instruction->count && !derives_pointer(instruction); i++)
        if (instruction->kinds[i] == OPERAND_ID)
            note_read(analysis, range_of(analysis, instruction->operands[i]));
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
    for (const Instruction *each = block->instructions.last; each; each = each->previous) {
        if (step_back_over_copy(analysis, each))
            each = each->previous;
        else
            step_back(analysis, each, resumed);
    }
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
            const Range range =
                each->kinds[i] == OPERAND_ID ? range_of(analysis, each->operands[i]) : (Range){0};
            for (size_t k = 0; k < range.count; k++)
                set_read(used, range.first + k);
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

    if (!context_ok(context))
        return;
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
    note_overwrite(analysis, range_of(analysis, id_map_word(&analysis->pass->suspension->filled, id)));
    id_map_set(context, &analysis->summaries, id, summary);
}

Numbering find_liveness(ResumablePass *pass)
{
    Module *module = pass->module;
    Analysis analysis = {pass, module, .groups_left = MAX_GROUPS};
    for (const Instruction *each = module_first_in_blocks(module); each; each = module_next_in_blocks(each))
        for (uint32_t i = 0; i < each->count; i++)
            if (each->kinds[i] == OPERAND_ID)
                id_map_set_word(module->context, &analysis.use_counts, each->operands[i],
                                id_map_word(&analysis.use_counts, each->operands[i]) + 1);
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
