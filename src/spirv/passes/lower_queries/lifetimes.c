/* A variable is live where a later operation may read its state. Two conflict if one is operated on while the
 * other is live.
 *
 * A function's queries conflict with those that are live around each call of it, and its parameters stand for
 * other variables at each. So this works on the control flow graph with all calls expanded. */
#include "spirv/ir/flow.h"
#include "spirv/passes/lower_queries/queries.h"

/* Expanding calls can take exponential time, so the steps are limited: some 10 ms of them, and more in
 * proportion to the module. Past a limit no slot is shared. */
enum {
    BASE_STEPS = 1 << 18,
    STEPS_PER_ID = 16,
    MAX_CALL_DEPTH = 64
};

typedef enum Direction {
    FORWARD,
    BACKWARD
} Direction;

typedef struct Node {
    struct Edge *edges[2];              /* by Direction */
    const QueryVariable *variable;      /* which an operation here works on, if any */
    bool resets;                        /* the operation needs nothing of the variable's earlier state */
    struct Node *next_operation;        /* on the same variable */
    const QueryVariable *reached_by[2]; /* by Direction: the last whose search came here */
    struct Node *next_reached;
} Node;

typedef struct Edge {
    Node *to;
    struct Edge *next;
} Edge;

typedef struct Graph {
    const QueryPass *pass;
    Module *module;
    Conflicts conflicts;
    Node **operations; /* by variable: the first of a list */
    IdMap arguments;   /* the variable that each parameter stands for, in the calls being expanded */
    IdMap query_free;  /* the functions that are known to touch no query, with their callees */
    uint32_t use_count, steps_left;
} Graph;

static bool take_step(Graph *graph)
{
    graph->steps_left -= graph->steps_left != 0;
    return graph->steps_left && context_ok(graph->module->context);
}

static size_t bit_of(Conflicts conflicts, uint32_t a, uint32_t b)
{
    return a < b ? (size_t)a * conflicts.count + b : (size_t)b * conflicts.count + a;
}

bool variables_conflict(Conflicts conflicts, const QueryVariable *a, const QueryVariable *b)
{
    size_t bit = bit_of(conflicts, a->index, b->index);
    return !conflicts.bits || ((conflicts.bits[bit / 8] >> (bit % 8)) & 1);
}

static void add_conflict(Graph *graph, uint32_t a, uint32_t b)
{
    size_t bit = bit_of(graph->conflicts, a, b);
    graph->conflicts.bits[bit / 8] |= (uint8_t)(1u << (bit % 8));
}

static void add_edge(Graph *graph, Node *from, Node *to)
{
    Edge *pair = context_allocate(graph->module->context, 2 * sizeof *pair);
    if (!pair || !from || !to)
        return;
    pair[FORWARD] = (Edge){to, from->edges[FORWARD]};
    pair[BACKWARD] = (Edge){from, to->edges[BACKWARD]};
    from->edges[FORWARD] = &pair[FORWARD];
    to->edges[BACKWARD] = &pair[BACKWARD];
}

static Node *add_operation(Graph *graph, Node *previous, const QueryVariable *variable, bool resets)
{
    Node *node = variable ? context_allocate(graph->module->context, sizeof *node) : NULL;
    if (!node)
        return previous;
    *node =
        (Node){.variable = variable, .resets = resets, .next_operation = graph->operations[variable->index]};
    graph->operations[variable->index] = node;
    add_edge(graph, previous, node);
    return node;
}

/* NULL if the pointer was selected or loaded. Its variable then conflicts with all others already. */
static QueryVariable *variable_of(Graph *graph, uint32_t pointer)
{
    graph->use_count++;
    const Instruction *root = pointer_root(graph->module, pointer);
    return id_map_get(root->opcode == SpvOpVariable ? &graph->pass->variables : &graph->arguments,
                      root->result);
}

static bool is_one_query(const QueryVariable *variable)
{
    return variable && !variable->length.id && variable->length.value == 1;
}

/* Whatever loads, stores or selects a query makes a name for it that we cannot follow. */
static void note_escapes(Graph *graph, const Instruction *instruction)
{
    for (uint32_t i = 0; i < instruction->count; i++) {
        if (!is_pointer_use(instruction, i) || !is_query_pointer(graph->pass, instruction->operands[i]))
            continue;
        const QueryVariable *variable = variable_of(graph, instruction->operands[i]);
        for (uint32_t other = 0; variable && other < graph->conflicts.count && take_step(graph); other++)
            add_conflict(graph, variable->index, other);
    }
}

static Node *expand_function(Graph *graph, const Function *function, Node *entry, uint32_t depth);

static Node *expand_call(Graph *graph, const Instruction *call, Node *previous, uint32_t depth)
{
    Context *context = graph->module->context;
    uint32_t id = operand(call, 0);
    if (id_map_word(&graph->query_free, id))
        return previous;

    const Function *callee = module_function(graph->module, id);
    uint32_t use_count = graph->use_count;
    uint32_t i = 1;
    for (const Instruction *each = callee->header.first; each; each = each->next)
        if (each->opcode == SpvOpFunctionParameter && is_query_pointer(graph->pass, operand(call, i++)))
            id_map_set(context, &graph->arguments, each->result, variable_of(graph, operand(call, i - 1)));
    Node *exit = expand_function(graph, callee, previous, depth + 1);
    id_map_set_word(context, &graph->query_free, id, use_count == graph->use_count);
    return exit;
}

/* Returns the node that control has come to after the instruction. */
static Node *expand_instruction(Graph *graph, const Instruction *instruction, Node *previous, uint32_t depth)
{
    if (instruction->opcode == SpvOpFunctionCall)
        return expand_call(graph, instruction, previous, depth);
    if (is_query_operation(instruction->opcode)) {
        const QueryVariable *variable = variable_of(graph, operand(instruction, 0));
        bool resets = instruction->opcode == SpvOpRayQueryInitializeKHR && is_one_query(variable);
        return add_operation(graph, previous, variable, resets);
    }
    note_escapes(graph, instruction);
    return previous;
}

/* Returns the node at which it returns. */
static Node *expand_function(Graph *graph, const Function *function, Node *entry, uint32_t depth)
{
    if (depth == MAX_CALL_DEPTH)
        graph->steps_left = 0;
    Node *nodes = take_step(graph)
                      ? context_allocate(graph->module->context, (function->block_count + 1) * sizeof *nodes)
                      : NULL;
    if (!nodes)
        return entry;
    Node *exit = &nodes[function->block_count];
    add_edge(graph, entry, &nodes[0]);
    for (const Block *block = function->first_block; block; block = block->next) {
        Node *node = &nodes[block->index];
        for (const Instruction *each = block->instructions.first; each && take_step(graph);
             each = each->next) {
            node = expand_instruction(graph, each, node, depth);
            if (each->opcode == SpvOpReturn || each->opcode == SpvOpReturnValue)
                add_edge(graph, node, exit);
        }
        uint32_t position = 0;
        for (const Block *next;
             (next = block_next_successor(graph->module, block, &position)) && take_step(graph);)
            add_edge(graph, node, &nodes[next->index]);
    }
    return exit;
}

/* Marks what control can reach from the variable's operations, or reach them from. Going backward it stops at
 * a reset. Returns the marked nodes as a list. */
static Node *search(Graph *graph, const QueryVariable *variable, Direction direction)
{
    Node *first = NULL;
    Node **end = &first;
    for (Node *each = graph->operations[variable->index]; each; each = each->next_operation) {
        each->reached_by[direction] = variable;
        *end = each;
        end = &each->next_reached;
    }
    *end = NULL;
    for (const Node *node = first; node; node = node->next_reached) {
        if (direction == BACKWARD && node->variable == variable && node->resets)
            continue;
        for (const Edge *edge = node->edges[direction]; edge && take_step(graph); edge = edge->next) {
            if (edge->to->reached_by[direction] == variable)
                continue;
            edge->to->reached_by[direction] = variable;
            *end = edge->to;
            end = &edge->to->next_reached;
            *end = NULL;
        }
    }
    return first;
}

/* No one operation resets an array, so it is live from its first operation. A single query that may be used
 * before it is initialized is live from the start, where its state says that it has ended. */
static void add_conflicts_of(Graph *graph, const QueryVariable *variable)
{
    if (!is_one_query(variable))
        search(graph, variable, FORWARD);
    for (const Node *node = search(graph, variable, BACKWARD); node; node = node->next_reached)
        if (node->variable && (is_one_query(variable) || node->reached_by[FORWARD] == variable))
            add_conflict(graph, variable->index, node->variable->index);
}

Conflicts find_conflicts(const QueryPass *pass)
{
    Module *module = pass->opaque.module;
    uint32_t count = pass->variable_count;
    if (count < 2 || count > MAX_SLOTS)
        return (Conflicts){0};
    Graph graph = {pass,
                   module,
                   {count, context_allocate(module->context, (size_t)count * count / 8 + 1)},
                   .operations = context_allocate(module->context, count * sizeof(Node *)),
                   .steps_left = BASE_STEPS + STEPS_PER_ID * module->bound};
    for (const Instruction *each = module->sections[SECTION_ENTRY_POINTS].first; each; each = each->next)
        if (each->opcode == SpvOpEntryPoint)
            expand_function(&graph, module_function(module, operand(each, 1)), NULL, 0);
    for (const QueryVariable *each = pass->first_variable; each && take_step(&graph); each = each->next)
        add_conflicts_of(&graph, each);
    return take_step(&graph) ? graph.conflicts : (Conflicts){0};
}
