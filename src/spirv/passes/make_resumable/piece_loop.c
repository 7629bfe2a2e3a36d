/* Puts a routine's pieces into their loop, as routine.h shows it. Without a branch backward, it runs only
 * once and is left out. */
#include "spirv/ir/flow.h"
#include "spirv/passes/make_resumable/routine.h"

typedef struct Loop {
    const ResumablePass *pass;
    Module *module;
    Routine *routine;
    uint32_t next;  /* the variable */
    uint32_t piece; /* in hand */
    bool repeats;
    const uint32_t *order; /* of the pieces, or NULL if it is unchanged */
} Loop;

static uint32_t build_flag(const Loop *loop, Cursor at)
{
    return build_value(at, SpvOpLoad, declare_type(at.module, TYPE_BOOL), &loop->pass->suspension->flag, 1);
}

static void build_branch(Cursor at, const Block *target)
{
    build_statement(at, SpvOpBranch, OPERANDS(block_label(target)));
}

static void build_selection(Cursor at, uint32_t condition, const Block *then, const Block *merge)
{
    build_statement(at, SpvOpSelectionMerge, OPERANDS(block_label(merge), SpvSelectionControlMaskNone));
    build_statement(at, SpvOpBranchConditional, OPERANDS(condition, block_label(then), block_label(merge)));
}

/* The constant that is the number of a piece. */
static uint32_t declare_target(Loop *loop, uint32_t label)
{
    const Block *block = block_with_label(loop->module, loop->routine->function, label);
    uint32_t piece = block ? loop->routine->piece_of_block[block->index] : 0;
    if (!block)
        context_refuse(loop->module->context, "a branch leads to no block of its function");
    word_list_append(loop->module->context, &loop->routine->pieces[loop->piece].targets, &piece, 1);
    loop->repeats |= piece <= loop->piece;
    return declare_uint(loop->module, piece);
}

static uint32_t build_switch_target(Loop *loop, Cursor at, const Instruction *branch)
{
    uint32_t selector = operand(branch, 0);
    const Instruction *type = module_type_of(at.module, selector);
    uint32_t width = operand(type, 0) > 32 ? 2 : 1;
    uint32_t target = declare_target(loop, operand(branch, 1));
    for (uint32_t i = 2; i + width < branch->count; i += width + 1) {
        uint32_t literal =
            declare_global(at.module, SpvOpConstant, type->result, &branch->operands[i], width);
        uint32_t matches = build_comparison(at, SpvOpIEqual, selector, literal);
        target = build_uint_select(at, matches, declare_target(loop, branch->operands[i + width]), target);
    }
    return target;
}

/* 0 if the piece ends the function. */
static uint32_t build_target(Loop *loop, Cursor at, const Instruction *branch)
{
    if (branch->opcode == SpvOpSwitch)
        return build_switch_target(loop, at, branch);
    if (branch->opcode == SpvOpBranch)
        return declare_target(loop, operand(branch, 0));
    if (branch->opcode != SpvOpBranchConditional)
        return 0;
    uint32_t if_true = declare_target(loop, operand(branch, 1));
    return build_uint_select(at, operand(branch, 0), if_true, declare_target(loop, operand(branch, 2)));
}

/* Ends a block with what suspends the routine at the piece in hand. */
static void build_suspension(const Loop *loop, Block *block)
{
    const Cursor at = cursor_in_block(loop->module, block);
    uint32_t resumed = declare_uint(loop->module, piece_to_resume(loop->pass, loop->routine, loop->piece));
    build_save(loop->pass, loop->routine, at, resumed, &loop->routine->pieces[loop->piece].saved);
    build_any_return(at, loop->routine->function);
}

/* Splits a block after `last`, and returns an empty block that runs in between if the flag is set. */
static Block *insert_if_flag(const Loop *loop, Instruction *last, Block **rest)
{
    Block *head = last->list->block;
    *rest = block_split_after(loop->module, last);
    Block *then = block_create(loop->module, loop->routine->function, head);
    if (!then)
        return NULL;
    instruction_remove(loop->module, head->instructions.last);
    const Cursor at = cursor_in_block(loop->module, head);
    build_selection(at, build_flag(loop, at), then, *rest);
    return then;
}

static void suspend_at_call(const Loop *loop, Piece *piece)
{
    Block *restore = insert_if_flag(loop, piece->last->instructions.first, &piece->last);
    if (!restore)
        return;
    const Cursor at = cursor_in_block(loop->module, restore);
    build_restore(loop->pass, loop->routine, at, &piece->saved);
    build_branch(at, piece->last);
    build_suspension(loop, insert_if_flag(loop, block_terminator(piece->last)->previous, &piece->last));
}

static void suspend_at_setter(const Loop *loop, const Piece *piece)
{
    instruction_remove(loop->module, block_terminator(piece->last));
    build_suspension(loop, piece->last);
    build_restore(loop->pass, loop->routine, cursor_after(loop->module, piece[1].first->instructions.first),
                  &piece->saved);
}

/* Has the piece in hand set `next` instead of branching. */
static void choose_next_piece(Loop *loop)
{
    Module *module = loop->module;
    const Routine *routine = loop->routine;
    Piece *piece = &routine->pieces[loop->piece];
    const bool is_at_setter =
        piece->site && loop->pass->suspension->frames && !resumed_callee(loop->pass, piece->site);
    if (is_at_setter)
        build_store(cursor_after(module, piece[1].first->instructions.first), loop->pass->suspension->flag,
                    declare_bool(module, false));
    if (is_at_setter && loop->pass->saves_at_sites)
        suspend_at_setter(loop, piece);
    else if (piece->site && loop->pass->saves_at_sites)
        suspend_at_call(loop, piece);
    if (!context_ok(module->context))
        return;

    Instruction *branch = block_terminator(piece->last);
    const Cursor at = cursor_before(module, branch);
    uint32_t target = build_target(loop, at, branch);
    if (piece->site && !loop->pass->saves_at_sites) {
        uint32_t exit =
            declare_uint(module, routine->piece_count + piece_to_resume(loop->pass, routine, loop->piece));
        target = is_at_setter ? exit : build_uint_select(at, build_flag(loop, at), exit, target);
    }
    if (target) {
        build_store(at, loop->next, target);
        instruction_rewrite(module, branch, SpvOpBranch, branch->operands, 1);
    }
}

static uint32_t piece_at(const Loop *loop, uint32_t position)
{
    return loop->order ? loop->order[position] : position;
}

/* Returns the empty block after the first `count` pieces. */
static Block *guard_pieces(const Loop *loop, Block *guard, uint32_t count)
{
    Module *module = loop->module;
    for (uint32_t position = 0; position < count; position++) {
        const uint32_t i = piece_at(loop, position);
        const Piece *piece = &loop->routine->pieces[i];
        Block *merge = block_create(module, loop->routine->function, piece->last);
        const Cursor at = cursor_in_block(module, guard);
        uint32_t next = build_load(at, loop->next);
        build_selection(at, build_comparison(at, SpvOpIEqual, next, declare_uint(module, i)), piece->first,
                        merge);
        Instruction *branch = block_terminator(piece->last);
        if (branch->opcode == SpvOpBranch)
            branch->operands[0] = block_label(merge);
        guard = merge;
    }
    return guard;
}

/* Returns the empty block after the loop. */
static Block *repeat_pieces(const Loop *loop, Block *header)
{
    Module *module = loop->module;
    Function *function = loop->routine->function;
    Block *body = block_create(module, function, header);
    Block *body_end = guard_pieces(loop, body, loop->routine->piece_count);
    Block *test = block_create(module, function, body_end);
    Block *merge = block_create(module, function, test);

    Cursor at = cursor_in_block(module, header);
    build_statement(at, SpvOpLoopMerge,
                    OPERANDS(block_label(merge), block_label(test), SpvLoopControlMaskNone));
    build_branch(at, body);
    build_branch(cursor_in_block(module, body_end), test);
    at = cursor_in_block(module, test);
    uint32_t next = build_load(at, loop->next);
    uint32_t goes_on =
        build_comparison(at, SpvOpULessThan, next, declare_uint(module, loop->routine->piece_count));
    build_statement(at, SpvOpBranchConditional, OPERANDS(goes_on, block_label(header), block_label(merge)));
    return merge;
}

/* Returns the empty block that the first piece follows. */
static Block *build_start(const Loop *loop)
{
    Module *module = loop->module;
    const ResumablePass *pass = loop->pass;
    Block *first = loop->routine->function->first_block;
    const Cursor at = cursor_before(module, first->instructions.last);
    uint32_t piece = declare_uint(module, 0);
    if (pass->suspension->frames && loop->routine->site_count) {
        uint32_t resumed = build_resumed_piece(pass, loop->routine, at);
        piece = build_uint_select(at, build_flag(loop, at), resumed, piece);
    }
    build_store(at, loop->next, piece);

    Block *start = NULL;
    if (pass->suspension->frames && !pass->saves_at_sites) {
        const Cursor restore = cursor_in_block(module, insert_if_flag(loop, at.before->previous, &start));
        build_restore(pass, loop->routine, restore, &loop->routine->saved);
        build_branch(restore, start);
    } else {
        start = block_split_after(module, at.before->previous);
    }
    if (start)
        instruction_remove(module, start->instructions.last);
    return start;
}

void build_piece_loop(const ResumablePass *pass, Routine *routine)
{
    Module *module = pass->module;
    Loop loop = {pass, module, routine,
                 .next = declare_local(module, routine->function, declare_type(module, TYPE_UINT))};
    place_in_frame(pass, routine);
    for (; loop.piece < routine->piece_count && context_ok(module->context); loop.piece++)
        choose_next_piece(&loop);
    if (pass->saves_at_sites && loop.repeats) {
        loop.order = sort_pieces(module->context, routine);
        loop.repeats = !loop.order;
    }
    Block *start = build_start(&loop);
    if (!context_ok(module->context))
        return;
    if (pass->saves_at_sites && !loop.repeats) {
        /* Whatever has not returned is on its way to the last piece. */
        const uint32_t last = routine->piece_count - 1;
        build_branch(cursor_in_block(module, guard_pieces(&loop, start, last)),
                     routine->pieces[piece_at(&loop, last)].first);
        return;
    }
    const Cursor at =
        cursor_in_block(module, loop.repeats ? repeat_pieces(&loop, start)
                                             : guard_pieces(&loop, start, routine->piece_count));
    if (pass->suspension->frames && !pass->saves_at_sites) {
        const uint32_t difference[] = {build_load(at, loop.next), declare_uint(module, routine->piece_count)};
        build_save(pass, routine, at,
                   build_value(at, SpvOpISub, declare_type(module, TYPE_UINT), difference, 2),
                   &routine->saved);
    }
    build_any_return(at, routine->function);
}
