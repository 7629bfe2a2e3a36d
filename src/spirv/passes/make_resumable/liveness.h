/* What liveness.c finds, and saved.c makes lists of. */
#ifndef COPPICE_SPIRV_LIVENESS_H
#define COPPICE_SPIRV_LIVENESS_H

#include "spirv/passes/make_resumable/routine.h"

enum {
    GROUP_LENGTH = 64
};

/* What may happen to the present values of 64 variables, from some point until the function returns. */
typedef struct Group {
    uint64_t read;
    uint64_t kept; /* not overwritten */
} Group;

static inline bool has_bit(uint64_t bits, size_t number)
{
    return (bits >> (number % GROUP_LENGTH)) & 1;
}

static inline void set_read(Group *groups, size_t number)
{
    groups[number / GROUP_LENGTH].read |= UINT64_C(1) << (number % GROUP_LENGTH);
}

/* Variables are numbered: the Private ones that are written, then a function's parameters, then its own.
 * A short struct has a number for each member, and so stands in these lists as many times. */
typedef struct Numbering {
    IdMap numbers;     /* by variable: its first, plus 1 */
    WordList privates; /* by number */
} Numbering;

typedef struct SiteLiveness {
    const Group *resuming; /* for a call, before it */
    const Group *after;
} SiteLiveness;

typedef struct Liveness {
    WordList locals;     /* whose numbers follow the Private variables' */
    const Group *at_any; /* of its sites, on resuming */
    SiteLiveness *sites; /* by piece */
} Liveness;

/* Gives each routine its `liveness`. */
Numbering find_liveness(ResumablePass *pass);

#endif
