#include "spirv/passes/optimize/graph.h"

#include "spirv/ir/flow.h"

static void *allocate(Optimizer *optimizer, size_t count, size_t size)
{
    return allocate_from(optimizer->context, &optimizer->graph_scratch, count, size);
}

Node *node_of(const Graph *graph, uint32_t label)
{
    Node *node = node_defining(graph, label);
    return node && label_of(node) == label ? node : NULL;
}

static void refuse(const Graph *graph)
{
    context_refuse(graph->optimizer->context, "its control flow is not structured");
}

static Node *target_of(const Graph *graph, const Instruction *instruction, uint32_t index)
{
    Node *target = node_of(graph, operand(instruction, index));
    if (!target || target == graph->nodes)
        refuse(graph);
    return target;
}

static Node **take_edges(const Graph *graph, Node *few[2], uint32_t count)
{
    return count <= 2 ? few : allocate(graph->optimizer, count, sizeof(Node *));
}

static void read_edges(const Graph *graph, Node *node)
{
    const Instruction *last = terminator_of(node), *merge = last->previous;
    const bool branches = last->opcode >= SpvOpBranch && last->opcode <= SpvOpSwitch;
    node->successors = take_edges(graph, node->few_successors, last->opcode == SpvOpSwitch ? last->count : 2);
    for (uint32_t i = last->opcode != SpvOpBranch; branches && node->successors && i < last->count; i++) {
        Node *target = last->kinds[i] == OPERAND_ID ? target_of(graph, last, i) : NULL;
        if (target && target->mark != label_of(node)) {
            target->mark = label_of(node);
            target->predecessor_count++;
            node->successors[node->successor_count++] = target;
        }
    }
    if (merge->opcode == SpvOpSelectionMerge || merge->opcode == SpvOpLoopMerge)
        node->merge = target_of(graph, merge, 0);
    if (merge->opcode == SpvOpLoopMerge)
        node->continue_target = target_of(graph, merge, 1);
}

static void find_reached(const Graph *graph, Node **stack)
{
    uint32_t count = 0;
    graph->nodes->is_reached = true;
    for (stack[count++] = graph->nodes; count;) {
        Node *node = stack[--count];
        read_edges(graph, node);
        for (uint32_t i = 0; i < node->successor_count; i++) {
            if (!node->successors[i]->is_reached)
                stack[count++] = node->successors[i];
            node->successors[i]->is_reached = true;
        }
    }
}

/* Leaves the label, and a terminator that branches to `target` unless that is NULL. */
static void empty_block(const Graph *graph, Node *node, const Node *target)
{
    Module *module = graph->optimizer->module;
    Instruction *last = terminator_of(node);
    while (after_label(node->block) != last)
        instruction_remove(module, after_label(node->block));
    if (target)
        instruction_rewrite(module, last, SpvOpBranch, OPERANDS(label_of(target)));
    else if (last->opcode != SpvOpUnreachable)
        instruction_rewrite(module, last, SpvOpUnreachable, NULL, 0);
}

static void keep_named_blocks(const Graph *graph, Node *header)
{
    Node *target = header->continue_target;
    if (header->merge->is_merge || (target && target->is_continue_target))
        refuse(graph);
    header->merge->is_merge = true;
    if (!header->merge->is_reached && !header->merge->is_continue_target)
        empty_block(graph, header->merge, NULL);
    if (!target)
        return;
    target->is_continue_target = true;
    if (!target->is_reached && context_ok(graph->optimizer->context)) {
        empty_block(graph, target, header);
        read_edges(graph, target);
    }
}

/* What a depth-first search visits first comes last in the order. NULL for a step that the node lacks. */
static Node *next_to_visit(const Node *node, uint32_t step)
{
    if (step < 2)
        return step == 0 ? node->merge : node->continue_target;
    return node->successors[node->successor_count + 1 - step];
}

/* Reverse postorder. A node's `position` counts its steps, from 1. */
static void sort_nodes(Graph *graph, Node **stack)
{
    uint32_t count = 0;
    graph->order += graph->node_count;
    graph->nodes->position = 1;
    for (stack[count++] = graph->nodes; count;) {
        Node *node = stack[count - 1];
        if (node->position > node->successor_count + 2) {
            *--graph->order = stack[--count];
            graph->count++;
            continue;
        }
        Node *next = next_to_visit(node, node->position++ - 1);
        if (next && !next->position) {
            next->position = 1;
            stack[count++] = next;
        }
    }
}

static void arrange_blocks(const Graph *graph)
{
    for (const Node *node = graph->nodes; node < graph->nodes + graph->node_count; node++)
        while (!node->position && node->block->instructions.first)
            instruction_remove(graph->optimizer->module, node->block->instructions.first);
    for (uint32_t i = 0; i < graph->count; i++) {
        Node *node = graph->order[i];
        node->position = i;
        node->block->next = i + 1 < graph->count ? graph->order[i + 1]->block : NULL;
        graph->function->last_block = node->block;
        node->predecessors = take_edges(graph, node->few_predecessors, node->predecessor_count);
        node->predecessor_count = node->mark = 0;
    }
    for (uint32_t i = 0; i < graph->count && context_ok(graph->optimizer->context); i++) {
        for (uint32_t j = 0; j < graph->order[i]->successor_count; j++) {
            Node *successor = graph->order[i]->successors[j];
            successor->predecessors[successor->predecessor_count++] = graph->order[i];
        }
    }
}

static Node *common_dominator(Node *a, Node *b)
{
    while (a != b) {
        if (a->position > b->position)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

/* Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". Structured control flow is reducible, so
 * back edges do not count and one round does. */
static void find_dominators(const Graph *graph)
{
    for (uint32_t i = 1; i < graph->count; i++) {
        Node *node = graph->order[i];
        uint32_t back_edges = 0;
        for (uint32_t j = node->predecessor_count; j--;) {
            Node *from = node->predecessors[j];
            if (from->position >= i)
                back_edges++;
            else if (from->is_reached)
                node->dominator = node->dominator ? common_dominator(node->dominator, from) : from;
        }
        if (back_edges != (node->continue_target != NULL) || node->is_reached != (node->dominator != NULL)) {
            refuse(graph);
            return;
        }
    }
    for (uint32_t i = graph->count; i--;) {
        Node *node = graph->order[i];
        node->dominated_count += node->is_reached;
        if (node->dominator) {
            node->tree_start = node->dominator->dominated_count + 1; /* so far from its dominator's */
            node->dominator->dominated_count += node->dominated_count;
        }
    }
    for (uint32_t i = 1; i < graph->count; i++)
        if (graph->order[i]->dominator)
            graph->order[i]->tree_start += graph->order[i]->dominator->tree_start;
}

static void find_constructs(const Graph *graph)
{
    Node *header = NULL;
    bool is_in_continue_construct = false;
    for (uint32_t i = 0; i < graph->count; i++) {
        Node *node = graph->order[i];
        if (node->is_merge) {
            if (!header || header->merge != node) {
                refuse(graph);
                return;
            }
            for (uint32_t j = 0; j < node->predecessor_count; j++)
                header->has_conditional_exit |= node->predecessors[j] != header &&
                                                terminator_of(node->predecessors[j])->opcode != SpvOpBranch;
            is_in_continue_construct = header->is_in_continue_construct;
            header = header->header;
        }
        is_in_continue_construct |= node->is_continue_target && node->continue_target != node;
        node->is_in_continue_construct = is_in_continue_construct;
        node->header = header;
        node->depth = header ? header->depth + 1 : 0;
        header = node->merge ? node : header;
    }
    if (header)
        refuse(graph);
}

static void analyze(Graph *graph, Node **stack)
{
    const Context *context = graph->optimizer->context;
    find_reached(graph, stack);
    for (Node *node = graph->nodes; node < graph->nodes + graph->node_count && context_ok(context); node++)
        if (node->merge)
            keep_named_blocks(graph, node);
    if (!context_ok(context))
        return;
    sort_nodes(graph, stack);
    arrange_blocks(graph);
    if (!context_ok(context))
        return;
    find_dominators(graph);
    find_constructs(graph);
    fit_phis(graph);
}

Graph build_graph(Optimizer *optimizer, Function *function)
{
    Graph graph = {.optimizer = optimizer, .function = function};
    if (!begin_pass(optimizer))
        return graph;
    const Graph *kept = optimizer->kept_graph;
    optimizer->kept_graph = NULL;
    if (kept && kept->function == function) {
        for (uint32_t i = 0; i < kept->count; i++)
            kept->order[i]->mark = 0;
        return *kept;
    }
    optimizer->graph_scratch.used = 0;
    for (Block *block = function->first_block; block; block = block->next)
        block->index = graph.node_count++;
    function->block_count = graph.node_count;
    graph.nodes = allocate(optimizer, graph.node_count, sizeof *graph.nodes);
    graph.order = allocate(optimizer, graph.node_count, sizeof(Node *));
    Node **stack = allocate(optimizer, graph.node_count, sizeof(Node *));
    if (!stack)
        return graph;
    for (Block *block = function->first_block; block; block = block->next) {
        graph.nodes[block->index].block = block;
        graph.nodes[block->index].label = block_label(block);
    }
    analyze(&graph, stack);
    graph.count = context_ok(optimizer->context) ? graph.count : 0;
    return graph;
}

void keep_graph(const Graph *graph)
{
    Graph *kept = graph->optimizer->kept_graph = allocate(graph->optimizer, 1, sizeof *kept);
    if (kept)
        *kept = *graph;
}
