/* A routine's words in the frame follow those of all the routines that it calls: first where to resume, then
 * the variables. */
#include "spirv/ir/word_copies.h"
#include "spirv/passes/make_resumable/routine.h"

static WordCursor open_frame(const ResumablePass *pass, const Routine *routine, Cursor at)
{
    WordCursor words = word_cursor_open(at, pass->suspension->frames, pass->suspension->frame_index, 1);
    for (uint32_t i = 0; i < routine->piece_count; i++) {
        const Routine *callee = resumed_callee(pass, routine->pieces[i].site);
        if (callee && callee->frame_end > words.word)
            words.word = callee->frame_end;
    }
    return words;
}

/* With one site there is nothing to remember. */
static bool has_one_site(const Routine *routine, uint32_t *site_piece)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < routine->piece_count; i++) {
        count += routine->pieces[i].site != NULL;
        *site_piece = routine->pieces[i].site ? i : *site_piece;
    }
    return count == 1;
}

void build_restore(const ResumablePass *pass, const Routine *routine, Cursor at, uint32_t next)
{
    WordCursor words = open_frame(pass, routine, at);
    uint32_t site_piece = 0;
    if (has_one_site(routine, &site_piece))
        build_store(at, next, declare_uint(at.module, piece_to_resume(pass, routine, site_piece)));
    else
        build_copy(at, &words, next, FROM_WORDS);
    for (size_t i = 0; i < routine->saved.count; i++)
        build_copy(at, &words, routine->saved.words[i], FROM_WORDS);
}

void build_save(const ResumablePass *pass, Routine *routine, Cursor at, uint32_t next)
{
    WordCursor words = open_frame(pass, routine, at);
    uint32_t site_piece = 0;
    if (!has_one_site(routine, &site_piece)) {
        const uint32_t difference[] = {build_load(at, next), declare_uint(at.module, routine->piece_count)};
        build_store_words(at, &words,
                          build_value(at, SpvOpISub, declare_type(at.module, TYPE_UINT), difference, 2));
    }
    for (size_t i = 0; i < routine->saved.count; i++)
        build_copy(at, &words, routine->saved.words[i], TO_WORDS);
    routine->frame_end = words.word;
}
