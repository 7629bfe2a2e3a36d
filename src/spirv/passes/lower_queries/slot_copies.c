/* Gives each constant slot a copy of its own of the traversal's functions.
 *
 * NVIDIA's compiler optimizes functions before it inlines them. Unless all calls pass the same slot, it then
 * keeps a query's state in many more registers, and a path tracer runs at half the speed. */
#include "spirv/ir/annotations.h"
#include "spirv/ir/build.h"
#include "spirv/passes/lower_queries/traversal.h"

#include <string.h>

enum {
    /* A copy adds some 40 KB to the module, and no more queries than this stay in registers anyway. */
    MAX_COPIED_SLOTS = 4
};

/* A function of the traversal that takes a slot, and the one that serves each slot. */
typedef struct Versions {
    const Function *original;
    uint32_t functions[MAX_COPIED_SLOTS];
    bool is_original_taken;
} Versions;

typedef struct SlotCopies {
    Module *module;
    DecorationIndex decorations, names;
    IdMap versions; /* by original and by copy */
    IdMap slots;    /* by parameter: the slot that it holds, plus 1 */
    IdMap new_ids;  /* of the copy that is being made */
    WordList to_visit, operands;
} SlotCopies;

/* The traversal names its slots `q`, and passes them first. */
static void find_functions(SlotCopies *pass, const Traversal *traversal)
{
    Context *context = pass->module->context;
    const DecorationIndex names = index_section(traversal->module, SECTION_NAMES);
    for (const Function *each = traversal->module->first_function; each; each = each->next) {
        const Instruction *first = each->header.first, *parameter = first->next;
        const Decoration *name = parameter ? decorations_of(&names, parameter->result) : NULL;
        const uint32_t id = id_map_word(&traversal->linker.new_ids, first->result);
        if (!name || strcmp(operand_string(name->instruction, 1), "q") != 0 ||
            !module_function(pass->module, id))
            continue;
        Versions *versions = context_allocate(context, sizeof *versions);
        if (!versions)
            return;
        versions->original = module_function(pass->module, id);
        id_map_set(context, &pass->versions, id, versions);
    }
}

/* The ids that `function` defines become their new ones. */
static Instruction *copy_instruction(SlotCopies *pass, const Function *function, const Instruction *original)
{
    Module *module = pass->module;
    pass->operands.count = 0;
    for (uint32_t i = 0; i < original->count; i++) {
        uint32_t word = original->operands[i];
        const InstructionList *list = module_definition(module, word)->list;
        if (original->kinds[i] == OPERAND_ID && list && list->function == function)
            word = id_map_word(&pass->new_ids, word);
        word_list_append(module->context, &pass->operands, &word, 1);
    }
    return instruction_create(module, original->opcode, original->type,
                              id_map_word(&pass->new_ids, original->result), pass->operands.words,
                              pass->operands.count);
}

static void copy_annotations(SlotCopies *pass, const Function *function, const Decoration *first)
{
    for (const Decoration *each = first; each; each = each->next) {
        Instruction *copy = copy_instruction(pass, function, each->instruction);
        if (copy)
            instruction_insert(each->instruction->list, NULL, copy);
    }
}

static uint32_t copy_function(SlotCopies *pass, const Function *function)
{
    Module *module = pass->module;
    const uint32_t original = function->header.first->result;
    for (const Instruction *each = function->header.first; each; each = function_next(each))
        if (each->result)
            id_map_set_word(module->context, &pass->new_ids, each->result, module_new_id(module));
    for (const Instruction *each = function->header.first; each; each = function_next(each)) {
        Instruction *copy = copy_instruction(pass, function, each);
        if (!copy)
            return original;
        module_append_code(module, copy);
        copy_annotations(pass, function,
                         each->result ? decorations_of(&pass->decorations, each->result) : NULL);
    }
    build_statement(cursor_after_functions(module), SpvOpFunctionEnd, NULL, 0);
    copy_annotations(pass, function, decorations_of(&pass->names, original));
    return id_map_word(&pass->new_ids, original);
}

static uint32_t version_for(SlotCopies *pass, Versions *versions, uint32_t slot)
{
    Context *context = pass->module->context;
    if (versions->functions[slot])
        return versions->functions[slot];
    const uint32_t id = versions->is_original_taken ? copy_function(pass, versions->original)
                                                    : versions->original->header.first->result;
    versions->is_original_taken = true;
    versions->functions[slot] = id;
    if (context_ok(context)) {
        id_map_set(context, &pass->versions, id, versions);
        id_map_set_word(context, &pass->slots, module_definition(pass->module, id)->next->result, slot + 1);
        word_list_append(context, &pass->to_visit, &id, 1);
    }
    return id;
}

static void redirect_calls(SlotCopies *pass, const Function *function)
{
    for (Instruction *each = function->header.first; each; each = function_next(each)) {
        Versions *versions =
            each->opcode == SpvOpFunctionCall ? id_map_get(&pass->versions, operand(each, 0)) : NULL;
        uint32_t slot = 0;
        if (!versions)
            continue;
        if (!module_constant(pass->module, operand(each, 1), &slot))
            slot = id_map_word(&pass->slots, operand(each, 1)) - 1;
        if (slot < MAX_COPIED_SLOTS)
            each->operands[0] = version_for(pass, versions, slot);
    }
}

void copy_traversal_for_slots(const Traversal *traversal)
{
    Module *module = traversal->linker.target;
    SlotCopies pass = {module, index_decorations(module), .names = index_section(module, SECTION_NAMES)};
    find_functions(&pass, traversal);
    for (const Function *each = module->first_function; each; each = each->next)
        word_list_append(module->context, &pass.to_visit, &each->header.first->result,
                         !id_map_get(&pass.versions, each->header.first->result));
    for (size_t i = 0; i < pass.to_visit.count && context_ok(module->context); i++)
        redirect_calls(&pass, module_function(module, pass.to_visit.words[i]));
}
