/* A routine's words in the frame follow those of all the routines that it calls: first where to resume, then
 * the variables. Its sites share those words. */
#include "spirv/ir/word_copies.h"
#include "spirv/passes/make_resumable/routine.h"

void place_in_frame(const ResumablePass *pass, Routine *routine)
{
    routine->frame_start = 1;
    for (uint32_t i = 0; i < routine->piece_count; i++) {
        const Routine *callee = resumed_callee(pass, routine->pieces[i].site);
        if (callee && callee->frame_end > routine->frame_start)
            routine->frame_start = callee->frame_end;
        if (routine->pieces[i].site) {
            routine->site_count++;
            routine->last_site = i;
        }
    }
}

static WordCursor open_frame(const ResumablePass *pass, Cursor at, uint32_t word)
{
    return word_cursor_open(at, pass->suspension->frames, pass->suspension->frame_index, word);
}

/* A function costs the driver more than code in place, but many shaders can share it, which saves ids. */
static void copy_saved(const ResumablePass *pass, Cursor at, WordCursor *words, const WordList *saved,
                       CopyDirection direction)
{
    for (size_t i = 0; i + 1 < saved->count; i += 2) {
        const uint32_t variable = saved->words[i], member = saved->words[i + 1];
        const uint32_t type = operand(module_pointee_of(at.module, variable), member);
        if (member != WHOLE_VARIABLE)
            build_copy(at, words, build_part_pointer(at, variable, type, declare_uint(at.module, member)),
                       direction);
        else if (pass->saves_much)
            build_copy_by_call(at, words, variable, direction);
        else
            build_copy(at, words, variable, direction);
    }
}

/* With one site there is nothing to remember. */
uint32_t build_resumed_piece(const ResumablePass *pass, const Routine *routine, Cursor at)
{
    if (routine->site_count == 1)
        return declare_uint(at.module, piece_to_resume(pass, routine, routine->last_site));
    WordCursor words = open_frame(pass, at, routine->frame_start);
    return build_load_words(at, &words, declare_type(at.module, TYPE_UINT));
}

void build_restore(const ResumablePass *pass, const Routine *routine, Cursor at, const WordList *saved)
{
    WordCursor words = open_frame(pass, at, routine->frame_start + (routine->site_count != 1));
    copy_saved(pass, at, &words, saved, FROM_WORDS);
}

void build_save(const ResumablePass *pass, Routine *routine, Cursor at, uint32_t resumed_piece,
                const WordList *saved)
{
    WordCursor words = open_frame(pass, at, routine->frame_start);
    if (routine->site_count != 1)
        build_store_words(at, &words, resumed_piece);
    copy_saved(pass, at, &words, saved, TO_WORDS);
    if (words.word > routine->frame_end)
        routine->frame_end = words.word;
}
