/* A site that returns has no branch to the piece after it. So a loop that traces in each iteration is no
 * cycle of pieces, and in another order they need no loop. This is Kahn's topological sort. */
#include "spirv/passes/make_resumable/routine.h"

static void relink_pieces(const Routine *routine, const uint32_t *order)
{
    Function *function = routine->function;
    function->last_block = function->first_block;
    for (uint32_t i = 0; i < routine->piece_count; i++) {
        function->last_block->next = routine->pieces[order[i]].first;
        function->last_block = routine->pieces[order[i]].last;
    }
    function->last_block->next = NULL;
}

const uint32_t *sort_pieces(Context *context, const Routine *routine)
{
    const Piece *pieces = routine->pieces;
    uint32_t *order = context_allocate(context, routine->piece_count * sizeof *order);
    uint32_t *entries = context_allocate(context, routine->piece_count * sizeof *entries);
    if (!context_ok(context))
        return NULL;
    for (uint32_t i = 0; i < routine->piece_count; i++)
        for (size_t k = 0; k < pieces[i].targets.count; k++)
            entries[pieces[i].targets.words[k]]++;

    uint32_t count = 0;
    for (uint32_t i = 0; i < routine->piece_count; i++)
        if (!entries[i])
            order[count++] = i;
    for (uint32_t i = 0; i < count; i++) {
        const WordList *targets = &pieces[order[i]].targets;
        for (size_t k = 0; k < targets->count; k++)
            if (!--entries[targets->words[k]])
                order[count++] = targets->words[k];
    }
    if (count < routine->piece_count)
        return NULL;
    relink_pieces(routine, order);
    return order;
}
