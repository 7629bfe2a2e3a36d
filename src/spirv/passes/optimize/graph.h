/* A function's control flow graph, with its dominators and structured constructs. */
#ifndef COPPICE_SPIRV_GRAPH_H
#define COPPICE_SPIRV_GRAPH_H

#include "spirv/passes/optimize/optimizer.h"

typedef struct Node Node;
struct Node {
    Block *block;
    uint32_t label;
    Node **successors, **predecessors;             /* each once */
    Node *few_successors[2], *few_predecessors[2]; /* what those usually point to */
    uint32_t successor_count, predecessor_count;
    uint32_t position; /* in the graph's order */

    Node *dominator;                      /* the immediate one, if it is reached and not the first */
    uint32_t tree_start, dominated_count; /* its subtree, in a preorder of the dominator tree */

    Node *merge, *continue_target; /* if it is a header */
    Node *header;                  /* of the innermost construct around it, not counting its own */
    uint32_t depth;                /* how many are around it */
    bool is_merge, is_continue_target, is_in_continue_construct;
    bool has_conditional_exit; /* a conditional branch other than its own leads to its merge block */

    bool is_reached;
    uint32_t mark; /* 0 when a pass gets it, and for that to use */
};

typedef struct Graph {
    Optimizer *optimizer;
    Function *function;
    Node *nodes; /* by a block's index */
    uint32_t node_count;
    Node **order;   /* each construct's blocks together, and only back edges lead to an earlier one */
    uint32_t count; /* 0 after a failure */
} Graph;

/* Begins a pass, and clears up after those that changed branches. The blocks are put in the graph's order.
 * Unreachable ones are removed, or emptied if a merge instruction names them. Each phi gets one value for
 * each predecessor, which is undefined for a new one. */
Graph build_graph(Optimizer *optimizer, Function *function);
/* For a pass that has changed no block, branch or merge instruction, and has left the phis fitting. The next
 * build_graph() for that function then returns this graph. So no pass may change those without calling it. */
void keep_graph(const Graph *graph);

/* NULL unless the graph has a block with that label. */
Node *node_of(const Graph *graph, uint32_t label);
/* NULL unless one of the graph's blocks defines the value. */
static inline Node *node_defining(const Graph *graph, uint32_t id)
{
    const Instruction *definition = id_map_get(&graph->optimizer->module->definitions, id);
    const InstructionList *list = definition ? definition->list : NULL;
    return list && list->function == graph->function && list->block && list->block->index < graph->node_count
               ? &graph->nodes[list->block->index]
               : NULL;
}

static inline bool dominates(const Node *a, const Node *b)
{
    return b->tree_start - a->tree_start < a->dominated_count;
}

static inline uint32_t label_of(const Node *node)
{
    return node->label;
}

/* A walk from here may go on while it meets OpPhi, since a terminator ends it. */
static inline Instruction *after_label(const Block *block)
{
    return block->instructions.first->next;
}

static inline Instruction *terminator_of(const Node *node)
{
    return node->block->instructions.last;
}

/* Whether it starts an if and an else, and these two are all that lead to its merge block. */
static inline bool has_two_arms(const Node *node)
{
    return node->merge && terminator_of(node)->opcode == SpvOpBranchConditional && !node->continue_target &&
           node->successor_count == 2 && node->successors[0]->header == node &&
           node->successors[1]->header == node && node->successors[0]->predecessor_count == 1 &&
           node->successors[1]->predecessor_count == 1 && node->merge->predecessor_count == 2 &&
           node->merge->dominator == node && !node->merge->continue_target;
}

/* edges.c */
void fit_phis(const Graph *graph);
/* Ends a block with a plain branch instead. An OpSelectionMerge goes too. */
void set_branch(Optimizer *optimizer, Block *block, uint32_t target);
/* As block_split_after, but phis follow. */
Block *split_block(Optimizer *optimizer, Instruction *last);

/* number_values.c: a table starts with the optimizer alone. */
enum {
    VALUE_BUCKET_BITS = 10
};

typedef struct ValueTable {
    Optimizer *optimizer;
    struct ValueEntry *buckets[1 << VALUE_BUCKET_BITS];
    struct ValueEntry *last, *spare;
    uint32_t effect_count;
} ValueTable;

/* It must be shown every instruction, in the graph's order. 0 if it knows no equal value. */
uint32_t find_equal(ValueTable *table, const Node *node, const Instruction *instruction);

/* fold_branches.c: returns the only successor that can follow, if that is known. */
Node *fold_branch(const Graph *graph, const Node *node);

#endif
