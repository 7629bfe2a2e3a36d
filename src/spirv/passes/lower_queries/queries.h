/* What the files of lower_queries share. The traversal keeps its state in arrays, and a slot is an index into
 * them. Each variable that is used takes a run of slots, and a pointer to queries becomes arithmetic on
 * those. */
#ifndef COPPICE_SPIRV_QUERIES_H
#define COPPICE_SPIRV_QUERIES_H

#include "spirv/passes/lower_queries/lower_queries.h"
#include "spirv/passes/lower_queries/traversal.h"
#include "spirv/passes/opaque.h"

enum {
    /* An arbitrary bound, far above the 48 queries that fit on NVIDIA's driver. */
    MAX_SLOTS = 4096
};

/* The payload of the first two is a slot. */
extern const OpaqueKind ray_query_kind, ray_query_pointer_kind, ray_query_array_kind;

typedef struct QueryVariable {
    const Instruction *definition;
    uint32_t index; /* among the variables that are used */
    Uint length;    /* in queries */
    Uint first_slot;
    uint32_t level, stride; /* as in QueryPlace */
    bool is_alias;          /* it is assigned to, and so holds the slot of the query that it names */
    struct QueryVariable *next;
} QueryVariable;

typedef struct QueryPass {
    OpaquePass opaque;
    Traversal traversal;
    IdMap lengths;   /* a Uint for each type of queries */
    IdMap variables; /* a QueryVariable for each that is used */
    QueryVariable *first_variable, *last_variable;
    uint32_t variable_count;
    Uint slot_count;
    IdMap searching; /* for each fused Proceed, a bool variable: its step has no answer yet */
} QueryPass;

static inline bool is_query_pointer(const QueryPass *pass, uint32_t id)
{
    return opaque_kind_of_value(&pass->opaque, id) == &ray_query_pointer_kind;
}

/* types.c: gives each type its kind. */
void classify_query_types(QueryPass *pass);
Uint queries_in_type(const QueryPass *pass, uint32_t type);

/* lifetimes.c: which variables must not share a slot. */
typedef struct Conflicts {
    uint32_t count; /* of variables */
    uint8_t *bits;  /* a square matrix; NULL if every pair conflicts */
} Conflicts;

Conflicts find_conflicts(const QueryPass *pass);
bool variables_conflict(Conflicts conflicts, const QueryVariable *a, const QueryVariable *b);

/* slots.c */
void assign_slots(QueryPass *pass, const QueryPlan *plan);
/* The slot of the first query that a pointer leads to. */
uint32_t build_slot(QueryPass *pass, Cursor at, uint32_t pointer);

/* fuse.c: makes each loop over candidates that allows it take one step of the traversal at a time. */
void fuse_loops(QueryPass *pass);

/* operations.c: the instructions of SPV_KHR_ray_query that work on a query, which is their first operand. */
bool is_query_operation(uint32_t opcode);
void lower_query_operation(QueryPass *pass, Instruction *instruction);

#endif
