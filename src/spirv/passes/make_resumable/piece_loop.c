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

/* Has the piece in hand set `next` instead of branching. */
static void choose_next_piece(Loop *loop)
{
    Module *module = loop->module;
    const Routine *routine = loop->routine;
    const Piece *piece = &routine->pieces[loop->piece];
    Instruction *branch = block_terminator(piece->last);
    const Cursor at = cursor_before(module, branch);
    uint32_t target = build_target(loop, at, branch);
    if (piece->site) {
        uint32_t resumed = piece_to_resume(loop->pass, routine, loop->piece);
        uint32_t flag = build_flag(loop, at);
        target = build_uint_select(at, flag, declare_uint(module, routine->piece_count + resumed), target);
        if (loop->pass->suspension->frames && resumed != loop->piece)
            build_store(cursor_after(module, routine->pieces[resumed].first->instructions.first),
                        loop->pass->suspension->flag, declare_bool(module, false));
    }
    if (target) {
        build_store(at, loop->next, target);
        instruction_rewrite(module, branch, SpvOpBranch, branch->operands, 1);
    }
}

/* Returns the empty block after the last piece. */
static Block *guard_pieces(const Loop *loop, Block *guard)
{
    Module *module = loop->module;
    for (uint32_t i = 0; i < loop->routine->piece_count; i++) {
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
    Block *body_end = guard_pieces(loop, body);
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
    Function *function = loop->routine->function;
    Block *first = function->first_block;
    Block *start = block_create(module, function, first);
    instruction_remove(module, first->instructions.last);
    const Cursor at = cursor_in_block(module, first);
    build_store(at, loop->next, declare_uint(module, 0));
    if (!loop->pass->suspension->frames) {
        build_branch(at, start);
        return start;
    }
    Block *restore = block_create(module, function, first);
    build_selection(at, build_flag(loop, at), restore, start);
    build_restore(loop->pass, loop->routine, cursor_in_block(module, restore), loop->next);
    build_branch(cursor_in_block(module, restore), start);
    return start;
}

void build_piece_loop(const ResumablePass *pass, Routine *routine)
{
    Module *module = pass->module;
    Loop loop = {pass, module, routine,
                 .next = declare_local(module, routine->function, declare_type(module, TYPE_UINT))};
    for (; loop.piece < routine->piece_count; loop.piece++)
        choose_next_piece(&loop);
    Block *start = build_start(&loop);
    const Cursor at =
        cursor_in_block(module, loop.repeats ? repeat_pieces(&loop, start) : guard_pieces(&loop, start));
    if (pass->suspension->frames)
        build_save(pass, routine, at, loop.next);
    build_any_return(at, routine->function);
}
