/* Turns ray queries into calls of the traversal, which keeps the state of each in a slot of its arrays. */
#ifndef COPPICE_SPIRV_LOWER_QUERIES_H
#define COPPICE_SPIRV_LOWER_QUERIES_H

#include "spirv/ir/module.h"

/* The slots of a variable. */
typedef struct QueryPlace {
    uint32_t variable;
    uint32_t first_slot, length;
    bool outlasts_call;     /* to another shader */
    uint32_t level, stride; /* a function, or 0: its result times `stride` is added */
    struct QueryPlace *next;
} QueryPlace;

typedef struct QueryPlan {
    QueryPlace *places;
    uint32_t slot_count;
} QueryPlan;

/* The slots that lower_queries would choose, in a module without specialization constants. */
QueryPlan plan_queries(Module *module);

/* `plan` may be NULL. It follows lower_descriptors. */
void lower_queries(Module *module, SpirvTraceLibrary library, const QueryPlan *plan);

#endif
