/* Cuts a routine into pieces. A selection or loop that has no site, and is left only through its merge block
 * or by a return, stays whole. */
#include "spirv/ir/flow.h"
#include "spirv/passes/make_resumable/routine.h"

typedef struct Node {
    Block *block;
    uint32_t position; /* in the order */
    uint32_t step;     /* of the search: 0 until it has come here */
    uint32_t successor;
    struct Node *parent;
    Block *last;      /* itself, or the end of the whole construct that it starts; NULL within one */
    uint32_t entries; /* the branches to it from outside whole constructs */
} Node;

typedef struct Cutter {
    const ResumablePass *pass;
    Module *module;
    Function *function;
    Node *nodes; /* by block index */
    Node **order;
    uint32_t count;
} Cutter;

bool is_site(const ResumablePass *pass, const Instruction *instruction)
{
    if (instruction->opcode != SpvOpFunctionCall ||
        !id_map_word(&pass->may_set_flag, operand(instruction, 0)))
        return false;
    uint32_t next = instruction->next ? instruction->next->opcode : SpvOpNop;
    return pass->suspension->frames || (next != SpvOpReturn && next != SpvOpReturnValue);
}

/* Each site comes to end a block. Going backward, no instruction is moved twice. */
static void split_at_sites(ResumablePass *pass, Function *function)
{
    Module *module = pass->module;
    for (Block *block = function->first_block->next, *next; block; block = next) {
        next = block->next;
        for (Instruction *each = block->instructions.last, *previous; each->previous; each = previous) {
            previous = each->previous;
            if (!is_site(pass, each))
                continue;
            block_split_after(module, each);
            if (resumed_callee(pass, each))
                block_split_after(module, previous);
            id_map_set(module->context, &pass->sites, each->result, each);
        }
    }
}

static const Instruction *site_of(const Cutter *cutter, const Block *block)
{
    const Instruction *call = block_terminator(block)->previous;
    return call ? id_map_get(&cutter->pass->sites, call->result) : NULL;
}

static Node *node_with_label(const Cutter *cutter, uint32_t label)
{
    const Block *block = block_with_label(cutter->module, cutter->function, label);
    return block ? &cutter->nodes[block->index] : NULL;
}

/* The merge block and the continue target are searched first, so that they come after the construct's body.
 */
static Block *next_to_search(const Cutter *cutter, Node *node)
{
    const Instruction *merge = block_merge(node->block);
    uint32_t step = node->step++;
    if (merge && (step == 1 || (step == 2 && merge->opcode == SpvOpLoopMerge)))
        return block_with_label(cutter->module, cutter->function, operand(merge, step - 1));
    return block_next_successor(cutter->module, node->block, &node->successor);
}

/* In reverse postorder each construct is one run of blocks. */
static void sort_blocks(Cutter *cutter, Node **order_end)
{
    Node *node = &cutter->nodes[cutter->function->first_block->next->index];
    *node = (Node){cutter->function->first_block->next, .step = 1};
    cutter->order = order_end;
    while (node) {
        Block *next = next_to_search(cutter, node);
        if (!next) {
            *--cutter->order = node;
            node = node->parent;
        } else if (next == cutter->function->first_block) {
            context_refuse(cutter->module->context, "a function branches to its first block");
        } else if (!cutter->nodes[next->index].step) {
            cutter->nodes[next->index] = (Node){next, .step = 1, .parent = node};
            node = &cutter->nodes[next->index];
        }
    }
    cutter->count = (uint32_t)(order_end - cutter->order);
}

static void relink_blocks(const Cutter *cutter)
{
    Function *function = cutter->function;
    for (const Block *block = function->first_block->next; block; block = block->next)
        for (Instruction *each = block->instructions.first; each && !cutter->nodes[block->index].step;
             each = each->next)
            instruction_remove(cutter->module, each);

    function->last_block = function->first_block;
    for (uint32_t i = 0; i < cutter->count; i++) {
        cutter->order[i]->position = i;
        function->last_block = function->last_block->next = cutter->order[i]->block;
    }
    function->last_block->next = NULL;
}

static bool can_stay_whole(const Cutter *cutter, const Node *header, const Node *merge)
{
    for (uint32_t i = header->position; i < merge->position; i++) {
        const Block *block = cutter->order[i]->block;
        if (site_of(cutter, block))
            return false;
        uint32_t cursor = 0;
        for (const Block *next; (next = block_next_successor(cutter->module, block, &cursor));) {
            uint32_t position = cutter->nodes[next->index].position;
            if (position < header->position || position > merge->position)
                return false;
        }
    }
    return header->position < merge->position;
}

static void retarget(Instruction *instruction, uint32_t from, uint32_t to)
{
    for (uint32_t i = 0; instruction && i < instruction->count; i++)
        if (instruction->kinds[i] == OPERAND_ID && instruction->operands[i] == from)
            instruction->operands[i] = to;
}

/* The old merge block may start a piece, so the construct gets a new one. */
static Block *close_construct(const Cutter *cutter, const Node *header, const Node *merge)
{
    Block *last = block_create(cutter->module, cutter->function, cutter->order[merge->position - 1]->block);
    uint32_t label = block_label(merge->block);
    if (!last)
        return NULL;
    build_statement(cursor_in_block(cutter->module, last), SpvOpBranch, &label, 1);
    retarget(block_merge(header->block), label, block_label(last));
    for (uint32_t i = header->position; i < merge->position; i++)
        retarget(block_terminator(cutter->order[i]->block), label, block_label(last));
    return last;
}

static void find_whole_constructs(const Cutter *cutter)
{
    for (uint32_t i = 0; i < cutter->count && context_ok(cutter->module->context);) {
        Node *node = cutter->order[i++];
        Instruction *declaration = block_merge(node->block);
        const Node *merge = declaration ? node_with_label(cutter, operand(declaration, 0)) : NULL;
        node->last = node->block;
        if (merge && merge->step && can_stay_whole(cutter, node, merge)) {
            node->last = close_construct(cutter, node, merge);
            i = merge->position;
        } else if (declaration) {
            instruction_remove(cutter->module, declaration);
        }
        uint32_t cursor = 0;
        for (const Block *next;
             node->last && (next = block_next_successor(cutter->module, node->last, &cursor));)
            cutter->nodes[next->index].entries++;
    }
}

static bool continues_piece(const Cutter *cutter, const Piece *piece, const Node *node,
                            const Instruction *site)
{
    const Instruction *branch = block_terminator(piece->last);
    return !piece->site && !resumed_callee(cutter->pass, site) && node->entries == 1 &&
           branch->opcode == SpvOpBranch && operand(branch, 0) == block_label(node->block);
}

static void gather_pieces(const Cutter *cutter, Routine *routine)
{
    Piece *piece = NULL;
    for (Block *block = cutter->function->first_block->next; block; block = block->next) {
        const Node *node = &cutter->nodes[block->index];
        if (node->last) {
            const Instruction *site = site_of(cutter, block);
            if (!piece || !continues_piece(cutter, piece, node, site)) {
                piece = &routine->pieces[routine->piece_count++];
                piece->first = block;
            }
            piece->last = node->last;
            piece->site = site;
        }
        routine->piece_of_block[block->index] = routine->piece_count - 1;
    }
}

void cut_into_pieces(ResumablePass *pass, Routine *routine)
{
    Module *module = pass->module;
    Context *context = module->context;
    Function *function = routine->function;
    if (!context_ok(context) ||
        !block_split_after(module, cursor_at_function_start(module, function).before->previous))
        return;
    split_at_sites(pass, function);

    /* Each block may start a construct, which then gets one more. */
    size_t count = function->block_count;
    Cutter cutter = {pass, module, function, .nodes = context_allocate(context, 2 * count * sizeof(Node))};
    Node **order = context_allocate(context, count * sizeof(Node *));
    routine->pieces = context_allocate(context, count * sizeof *routine->pieces);
    routine->piece_of_block = context_allocate(context, 2 * count * sizeof *routine->piece_of_block);
    if (!context_ok(context))
        return;
    sort_blocks(&cutter, order + count);
    relink_blocks(&cutter);
    find_whole_constructs(&cutter);
    if (context_ok(context))
        gather_pieces(&cutter, routine);
}
