/* Lists the variables that are saved, and decides where: at each site, or once for all sites of a routine. */
#include "spirv/ir/flow.h"
#include "spirv/ir/words.h"
#include "spirv/passes/make_resumable/liveness.h"

/* Saving at each site may take more words than saving once would: this many, and one for so many of the
 * shader's ids. A word costs about seven ids, so a large shader grows by a tenth at most. */
enum {
    FREE_SITE_WORDS = 64,
    IDS_PER_SITE_WORD = 64,
};

typedef struct Lister {
    ResumablePass *pass;
    Numbering numbering;
    IdMap after_return; /* by routine: the Private variables that some caller then reads */
    uint64_t site_words;
} Lister;

static bool holds_queries(const Module *module, uint32_t variable)
{
    const Instruction *type = module_pointee_of(module, variable);
    while (type->opcode == SpvOpTypeArray && operand(type, 0) < type->result)
        type = module_definition(module, operand(type, 0));
    return type->opcode == SpvOpTypeRayQueryKHR;
}

/* `first` is the number of the first variable. */
static void list_live(const Lister *lister, WordList *saved, const WordList *variables, size_t first,
                      const Group *live)
{
    ResumablePass *pass = lister->pass;
    for (size_t i = 0; i < variables->count; i++) {
        uint32_t variable = variables->words[i];
        if (!has_bit(live[(first + i) / GROUP_LENGTH].read, first + i) ||
            module_definition(pass->module, variable)->opcode != SpvOpVariable)
            continue;
        uint32_t member = (uint32_t)(first + i) + 1 - id_map_word(&lister->numbering.numbers, variable);
        if (!member && (i + 1 == variables->count || variables->words[i + 1] != variable))
            member = WHOLE_VARIABLE;
        if (holds_queries(pass->module, variable))
            id_map_set_word(pass->module->context, &pass->live_queries, variable, true);
        else
            word_list_append(pass->module->context, saved, OPERANDS(variable, member));
    }
}

static uint64_t count_words(const Module *module, const WordList *saved)
{
    uint64_t words = 0;
    for (size_t i = 0; i + 1 < saved->count; i += 2) {
        const Instruction *type = module_pointee_of(module, saved->words[i]);
        const uint32_t member = saved->words[i + 1];
        words += words_in_type(module, member == WHOLE_VARIABLE ? type->result : operand(type, member));
    }
    return words;
}

static size_t private_width(const Lister *lister)
{
    return lister->numbering.privates.count / GROUP_LENGTH + 1;
}

static Group *after_return(Lister *lister, const Routine *routine)
{
    Context *context = lister->pass->module->context;
    uint32_t id = routine->function->header.first->result;
    if (!id_map_get(&lister->after_return, id))
        id_map_set(context, &lister->after_return, id,
                   context_allocate(context, private_width(lister) * sizeof(Group)));
    return id_map_get(&lister->after_return, id);
}

/* The callee may read them through its parameters. */
static void note_private_arguments(const Lister *lister, const Instruction *call, Group *live)
{
    for (uint32_t i = 1; i < call->count; i++) {
        uint32_t root = pointer_root(lister->pass->module, call->operands[i])->result;
        const WordList *privates = &lister->numbering.privates;
        for (size_t number = id_map_word(&lister->numbering.numbers, root) - 1u;
             number < privates->count && privates->words[number] == root; number++)
            set_read(live, number);
    }
}

/* Private variables are saved only by the innermost site, so its routine's callers must have been listed. */
static void list_at_site(Lister *lister, const Routine *routine, uint32_t index)
{
    ResumablePass *pass = lister->pass;
    Piece *piece = &routine->pieces[index];
    const SiteLiveness *site = &routine->liveness->sites[index];
    const WordList *privates = &lister->numbering.privates;
    const Routine *callee = resumed_callee(pass, piece->site);
    const Group *outer = after_return(lister, routine);
    Group *live = callee ? after_return(lister, callee)
                         : context_allocate(pass->module->context, private_width(lister) * sizeof *live);
    if (!context_ok(pass->module->context))
        return;
    for (size_t i = 0; i < private_width(lister); i++)
        live[i].read |= site->after[i].read | (site->after[i].kept & outer[i].read);
    if (callee)
        note_private_arguments(lister, piece->site, live);
    else
        list_live(lister, &piece->saved, privates, 0, live);
    list_live(lister, &piece->saved, &routine->liveness->locals, privates->count, site->resuming);
    lister->site_words += count_words(pass->module, &piece->saved);
}

/* Returns how many words that is. */
static uint64_t list_for_all_sites(const Lister *lister)
{
    const ResumablePass *pass = lister->pass;
    const WordList *privates = &lister->numbering.privates;
    uint64_t words = 0;
    for (size_t i = 0; i < pass->functions.count && context_ok(pass->module->context); i++) {
        Routine *routine = id_map_get(&pass->routines, pass->functions.words[i]);
        if (!routine)
            continue;
        const Liveness *liveness = routine->liveness;
        if (pass->functions.words[i] == pass->suspension->root)
            list_live(lister, &routine->saved, privates, 0, liveness->at_any);
        list_live(lister, &routine->saved, &liveness->locals, privates->count, liveness->at_any);
        words += count_words(pass->module, &routine->saved);
    }
    return words;
}

void find_saved_variables(ResumablePass *pass)
{
    Lister lister = {pass, .numbering = find_liveness(pass)};
    const uint64_t most_words =
        list_for_all_sites(&lister) + FREE_SITE_WORDS + pass->module->bound / IDS_PER_SITE_WORD;
    for (size_t i = pass->functions.count; i-- && context_ok(pass->module->context);) {
        const Routine *routine = id_map_get(&pass->routines, pass->functions.words[i]);
        for (uint32_t k = 0; routine && k < routine->piece_count && lister.site_words <= most_words; k++)
            if (routine->pieces[k].site)
                list_at_site(&lister, routine, k);
    }
    pass->saves_at_sites = lister.site_words <= most_words;
    pass->saves_much = lister.site_words > FREE_SITE_WORDS;
}
