#include "spirv/passes/optimize/optimizer.h"

#include <string.h>

enum {
    FIRST_SCRATCH_SIZE = 65536
};

void forget_notes(Optimizer *optimizer)
{
    for (size_t i = 0; i < optimizer->noted.count; i++)
        id_map_set(optimizer->context, &optimizer->notes, optimizer->noted.words[i], NULL);
    optimizer->noted.count = 0;
}

bool begin_pass(Optimizer *optimizer)
{
    forget_notes(optimizer);
    optimizer->scratch.used = optimizer->stack.count = 0;
    return context_ok(optimizer->context);
}

/* Memory that has become too small stays in the arena, so what the pass has there stays valid. */
void *allocate_from(Context *context, Scratch *scratch, size_t count, size_t size)
{
    size = (count * size / sizeof(uint64_t) + 1) * sizeof(uint64_t);
    if (size > scratch->size - scratch->used) {
        scratch->size += scratch->size / 2 + size + FIRST_SCRATCH_SIZE;
        scratch->bytes = context_allocate(context, scratch->size);
        scratch->used = 0;
    }
    if (!context_ok(context))
        return NULL;
    scratch->used += size;
    return memset(scratch->bytes + scratch->used - size, 0, size);
}

void set_note(Optimizer *optimizer, uint32_t id, void *note)
{
    if (!id)
        return;
    if (!note_of(optimizer, id))
        word_list_append(optimizer->context, &optimizer->noted, &id, 1);
    id_map_set(optimizer->context, &optimizer->notes, id, context_ok(optimizer->context) ? note : NULL);
}
