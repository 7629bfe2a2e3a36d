/* Functions and all that they refer to, in a form that can be linked any number of times without parsing, and
 * that takes little more memory than its SPIR-V.
 *
 * It is a run of parts: a capability, an extension, a declaration or a function. Each comes after those that
 * it refers to, unless types form a cycle. A part is a PartHeader, and then SPIR-V: the definition, its
 * decorations and its name. An OpCopyLogical has one more word, the type of its operand. */
#ifndef COPPICE_SPIRV_PACK_H
#define COPPICE_SPIRV_PACK_H

#include "spirv/ir/module.h"

typedef enum PartHeader {
    PART_RESULT,      /* or 0 */
    PART_NAME_OFFSET, /* from the header's end */
    PART_LENGTH,      /* likewise */
    PART_HEADER_WORDS,
} PartHeader;

typedef struct PackedCode {
    const uint32_t *words;
    const uint32_t *id_bits; /* for each word, whether it is an id */
    size_t count;
    uint32_t bound;
    bool has_queries;
} PackedCode;

static inline size_t id_bits_length(size_t count)
{
    return (count + 31) / 32;
}

/* The result is in the module's arena. `imports` are ids that the module uses but does not define. */
PackedCode pack_functions(Module *module, const uint32_t *roots, size_t root_count, const WordList *imports);

typedef struct PackedLink {
    Context *context; /* has the memory that is needed only for a while */
    Module *target;
    const PackedCode *code;
    uint32_t *new_ids; /* by the code's id: 0, but for the imports */
    /* Only code of one group shares functions and Private variables. It must never run at the same time. */
    uint32_t group;
    const uint32_t *bindings; /* NULL, or the number to give each binding */
    uint32_t binding_count;
    size_t position; /* starts at 0 */
} PackedLink;

/* Adds the parts that no earlier call has brought, and fills in `new_ids`. Functions stay packed in the
 * target, where no pass sees them, unless the code has ray queries.
 *
 * An import that has no new id gets one, for the caller to define. If the part that uses it was there
 * already, it is left at 0.
 *
 * It stops after the function `last`, unless that is 0, and can then be called for the rest. */
void link_packed(PackedLink *link, uint32_t last);

#endif
