/* Turns local variables that are only loaded and stored into SSA values. Phis may stand at the iterated
 * dominance frontier of the stores (Cytron et al. 1991, "Efficiently Computing Static Single Assignment Form
 * and the Control Dependence Graph"), but one is made only when a load needs it. A load looks for its value
 * up the dominator tree, so a variable costs nothing in the shaders that do not touch it. */
#include "spirv/passes/lower_queries/effects.h"
#include "spirv/passes/optimize/graph.h"

typedef struct Access {
    struct Access *next;
    Instruction *instruction;
    uint32_t value; /* of a load, once it is known */
} Access;

typedef struct Variable {
    Access *first, *last; /* in the graph's order */
    bool escapes;
} Variable;

typedef struct Frontier {
    struct Frontier *next;
    const Node *node;
} Frontier;

/* What a block has of the variable in hand. */
typedef struct State {
    uint32_t variable; /* the rest is stale for any other */
    uint32_t at_start; /* 0 until it is known */
    uint32_t stored;   /* last, or 0 */
    bool may_need_phi;
} State;

typedef struct Promoter {
    Graph graph;
    Optimizer *optimizer;
    Frontier **frontiers; /* by position */
    State *states;        /* likewise */
    const Instruction *variable, *type;
    bool has_failed; /* it must stay in memory */
} Promoter;

static void find_frontiers(const Promoter *promoter)
{
    for (uint32_t i = 0; i < promoter->graph.count; i++) {
        const Node *join = promoter->graph.order[i];
        for (uint32_t j = 0; j < join->predecessor_count; j++) {
            for (const Node *each = join->predecessors[j]; each && each != join->dominator;
                 each = each->dominator) {
                Frontier **list = &promoter->frontiers[each->position];
                Frontier *added = *list && (*list)->node == join
                                      ? NULL
                                      : allocate_scratch(promoter->optimizer, 1, sizeof *added);
                if (!added)
                    break;
                *added = (Frontier){*list, join};
                *list = added;
            }
        }
    }
}

static State *state_of(const Promoter *promoter, const Node *node)
{
    State *state = &promoter->states[node->position];
    if (state->variable != promoter->variable->result)
        *state = (State){.variable = promoter->variable->result};
    return state;
}

static const Node *node_with(const Promoter *promoter, const Instruction *instruction)
{
    return &promoter->graph.nodes[instruction->list->block->index];
}

/* The stack has the positions of the blocks that store. */
static void mark_joins(const Promoter *promoter)
{
    WordList *stack = &promoter->optimizer->stack;
    while (stack->count) {
        for (const Frontier *each = promoter->frontiers[stack->words[--stack->count]]; each;
             each = each->next) {
            State *state = state_of(promoter, each->node);
            if (!state->may_need_phi && !state->stored)
                push(promoter->optimizer, each->node->position);
            state->may_need_phi = true;
        }
    }
}

/* It goes on the stack, to get its operands. SwiftShader crashes where a pointer can come from two branches.
 */
static uint32_t add_phi(Promoter *promoter, const Node *node)
{
    promoter->has_failed |= !is_basic_type(promoter->type);
    if (promoter->has_failed)
        return 0;
    const uint32_t phi =
        build_value(cursor_after(promoter->optimizer->module, node->block->instructions.first), SpvOpPhi,
                    promoter->type->result, NULL, 0);
    copy_precision(promoter->optimizer, promoter->variable->result, phi);
    push(promoter->optimizer, node->position);
    return phi;
}

static uint32_t value_at_start(Promoter *promoter, const Node *node)
{
    const Node *top = node;
    uint32_t value = 0;
    for (; !value; top = top->dominator) {
        const State *state = state_of(promoter, top);
        if (state->at_start || state->may_need_phi)
            value = state->at_start ? state->at_start : add_phi(promoter, top);
        else if (top->dominator)
            value = state_of(promoter, top->dominator)->stored;
        else if (top->is_reached && promoter->variable->count > 1)
            value = operand(promoter->variable, 1);
        else
            value = declare_undefined(promoter->optimizer, promoter->type->result);
        if (!value && (state->may_need_phi || !top->dominator))
            return 0;
    }
    for (; node != top; node = node->dominator)
        state_of(promoter, node)->at_start = value;
    return value;
}

static void fill_phi(Promoter *promoter, const Node *node)
{
    Optimizer *optimizer = promoter->optimizer;
    uint32_t *operands = allocate_scratch(optimizer, node->predecessor_count, 2 * sizeof *operands);
    if (!operands)
        return;
    for (size_t i = 0; i < node->predecessor_count; i++) {
        const Node *from = node->predecessors[i];
        const uint32_t stored = state_of(promoter, from)->stored;
        operands[2 * i] = stored ? stored : value_at_start(promoter, from);
        operands[2 * i + 1] = label_of(from);
    }
    instruction_rewrite(optimizer->module, after_label(node->block), SpvOpPhi, operands,
                        2 * (size_t)node->predecessor_count);
}

static void find_loaded_values(Promoter *promoter, Access *accesses)
{
    WordList *stack = &promoter->optimizer->stack;
    bool crosses_blocks = false;
    for (Access *each = accesses; each; each = each->next) {
        const Node *node = node_with(promoter, each->instruction);
        State *state = state_of(promoter, node);
        if (each->instruction->opcode == SpvOpStore) {
            push(promoter->optimizer, node->position);
            state->stored = operand(each->instruction, 1);
        }
        each->value = state->stored;
        crosses_blocks |= !each->value;
    }
    if (crosses_blocks)
        mark_joins(promoter);
    stack->count = 0;
    for (Access *each = accesses; each && !promoter->has_failed; each = each->next)
        if (!each->value)
            each->value = value_at_start(promoter, node_with(promoter, each->instruction));
    while (stack->count && context_ok(promoter->optimizer->context))
        fill_phi(promoter, promoter->graph.order[stack->words[--stack->count]]);
}

static bool promote(Promoter *promoter, Instruction *variable, Access *accesses)
{
    Module *module = promoter->optimizer->module;
    promoter->variable = variable;
    promoter->type = module_pointee_of(module, variable->result);
    promoter->has_failed = false;
    find_loaded_values(promoter, accesses);
    if (promoter->has_failed)
        return false;
    for (const Access *each = accesses; each; each = each->next) {
        if (each->instruction->opcode == SpvOpLoad)
            turn_into_copy(promoter->optimizer, each->instruction, each->value);
        else
            instruction_remove(module, each->instruction);
    }
    instruction_remove(module, variable);
    return true;
}

static void note_uses(Optimizer *optimizer, Instruction *user)
{
    for (uint32_t i = 0; i < user->count; i++) {
        Variable *variable = user->kinds[i] == OPERAND_ID ? note_of(optimizer, user->operands[i]) : NULL;
        if (!variable)
            continue;
        variable->escapes |= !is_plain_access(user, i);
        Access *access = variable->escapes ? NULL : allocate_scratch(optimizer, 1, sizeof *access);
        if (!access)
            continue;
        access->instruction = user;
        *(variable->last ? &variable->last->next : &variable->first) = access;
        variable->last = access;
    }
}

static bool is_candidate(const Optimizer *optimizer, const Instruction *variable)
{
    const Instruction *type = module_pointee_of(optimizer->module, variable->result);
    return (is_basic_type(type) || is_pointer_type(type->opcode)) &&
           is_plain_variable(optimizer, variable->result);
}

bool promote_variables(Optimizer *optimizer, Function *function)
{
    if (!begin_pass(optimizer))
        return false;
    Instruction *first = after_label(function->first_block);
    while (first->opcode == SpvOpVariable && !is_candidate(optimizer, first))
        first = first->next;
    if (first->opcode != SpvOpVariable)
        return false;
    Promoter promoter = {.graph = build_graph(optimizer, function), .optimizer = optimizer};
    promoter.frontiers = allocate_scratch(optimizer, promoter.graph.count, sizeof(Frontier *));
    promoter.states = allocate_scratch(optimizer, promoter.graph.count, sizeof(State));
    for (const Instruction *each = first; each->opcode == SpvOpVariable; each = each->next)
        if (is_candidate(optimizer, each))
            set_note(optimizer, each->result, allocate_scratch(optimizer, 1, sizeof(Variable)));
    if (!context_ok(optimizer->context))
        return false;
    find_frontiers(&promoter);
    for (Instruction *each = first; each; each = function_next(each))
        note_uses(optimizer, each);
    bool has_changed = false;
    for (Instruction *each = first; each->opcode == SpvOpVariable && context_ok(optimizer->context);
         each = each->next) {
        const Variable *variable = note_of(optimizer, each->result);
        has_changed |= variable && !variable->escapes && promote(&promoter, each, variable->first);
    }
    keep_graph(&promoter.graph);
    return has_changed;
}
