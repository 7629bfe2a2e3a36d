/* What the files of make_resumable share.
 *
 * A site is a call that may set the flag, and a routine is a function with a site. Structured control flow
 * cannot be entered in the middle, so a routine is cut into pieces, which all stand in one loop:
 *
 *     next = flag ? the piece in the frame : 0;
 *     do {
 *         if (next == 0) { piece 0; call a setter; save what is live here; return; }
 *         if (next == 1) { restore that; flag = false; piece 1; next = ...; }
 *         if (next == 2) { if (flag) restore; call a routine; if (flag) { save; return; } next = 3; }
 *     } while (next < piece_count);
 *
 * Its returns stay as they are. A routine resumes after a call of a setter, but at a call of another routine.
 *
 * If that would take too much code, a site only sets `next` to piece_count plus the piece to resume. Then all
 * that is live at any site is restored before the loop and saved after it, and the root saves the Private
 * variables. A shader that is never resumed leaves its loop in the same way.
 */
#ifndef COPPICE_SPIRV_ROUTINE_H
#define COPPICE_SPIRV_ROUTINE_H

#include "spirv/ir/annotations.h"
#include "spirv/ir/build.h"
#include "spirv/passes/make_resumable/make_resumable.h"

/* A list of what is saved has each variable followed by the index of a member, or by this. */
#define WHOLE_VARIABLE UINT32_MAX

/* A run of blocks that is entered at the first and left at the last, or by a return. */
typedef struct Piece {
    Block *first, *last;
    const Instruction *site; /* that it ends with, if any */
    WordList saved;          /* at that site */
    WordList targets;        /* the pieces that it may choose next */
} Piece;

typedef struct Routine {
    Function *function; /* its first block holds only the variables, and is in no piece */
    Piece *pieces;
    uint32_t piece_count;
    uint32_t *piece_of_block;
    struct Liveness *liveness;
    WordList saved;                  /* for all sites at once */
    uint32_t site_count, last_site;  /* the second is a piece */
    uint32_t frame_start, frame_end; /* of its own words */
} Routine;

typedef struct ResumablePass {
    Module *module;
    const Suspension *suspension;
    DecorationIndex decorations;
    WordList functions; /* callees first */
    IdMap may_set_flag; /* by function */
    IdMap routines;     /* by function */
    IdMap sites;        /* by result */
    IdMap demoted;      /* by value */
    IdMap live_queries;
    bool saves_at_sites, saves_much;
    WordList continuations; /* as in Frame */
} ResumablePass;

/* The routine that a site calls, if the shader resumes by calling it again. */
static inline Routine *resumed_callee(const ResumablePass *pass, const Instruction *site)
{
    return site && pass->suspension->frames ? id_map_get(&pass->routines, operand(site, 0)) : NULL;
}

/* pieces.c */
bool is_site(const ResumablePass *pass, const Instruction *instruction);
void cut_into_pieces(ResumablePass *pass, Routine *routine);

/* Where a routine goes on that was suspended at the end of a piece. What follows a site is always the next
 * piece. */
static inline uint32_t piece_to_resume(const ResumablePass *pass, const Routine *routine, uint32_t piece)
{
    return resumed_callee(pass, routine->pieces[piece].site) ? piece : piece + 1;
}

/* demote.c: these turn values into variables. */
void demote_phis(ResumablePass *pass, Function *function);
void demote_values_between_pieces(ResumablePass *pass, const Routine *routine);

/* narrow.c: types of 8 and 16 bits that the module can only store. */
uint32_t declare_widened(Module *module, const Instruction *type);
uint32_t build_change_of_width(Cursor at, const Instruction *type, uint32_t value);
/* No instruction converts a matrix, so these are loaded and stored by columns. */
void split_narrow_matrices(Module *module, Function *function);

/* saved.c: fills in each `saved`, `live_queries`, `saves_at_sites` and `saves_much`. */
void find_saved_variables(ResumablePass *pass);

/* frames.c: the first comes before the others, and after the routines that this one calls are complete. */
void place_in_frame(const ResumablePass *pass, Routine *routine);
uint32_t build_resumed_piece(const ResumablePass *pass, const Routine *routine, Cursor at);
void build_restore(const ResumablePass *pass, const Routine *routine, Cursor at, const WordList *saved);
void build_save(const ResumablePass *pass, Routine *routine, Cursor at, uint32_t resumed_piece,
                const WordList *saved);

/* continuations.c: false if the root must stay one function. Otherwise it is complete. */
bool split_off_continuations(ResumablePass *pass, Routine *root);

/* piece_order.c: moves each piece before its targets, and returns their order. NULL if they form a cycle. */
const uint32_t *sort_pieces(Context *context, const Routine *routine);

/* piece_loop.c */
void build_piece_loop(const ResumablePass *pass, Routine *routine);

#endif
