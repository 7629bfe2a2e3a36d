#include "spirv/ir/word_copies.h"
#include "spirv/passes/lower_ray_stage/stage.h"

#include <string.h>

uint32_t import(StagePass *pass, const char *name)
{
    for (const Import *each = pass->result.imports; each; each = each->next)
        if (!strcmp(each->name, name))
            return each->id;
    Import *added = context_allocate(pass->module->context, sizeof *added);
    if (!added)
        return 0;
    *added = (Import){name, module_new_id(pass->module), pass->result.imports};
    pass->result.imports = added;
    return added->id;
}

uint32_t call_runtime(StagePass *pass, Cursor at, const char *name, BasicType result,
                      const uint32_t *arguments, size_t count)
{
    uint32_t call[1 + MAX_RUNTIME_ARGUMENTS] = {import(pass, name)};
    for (size_t i = 0; i < count; i++)
        call[1 + i] = arguments[i];
    return build_value(at, SpvOpFunctionCall, declare_type(at.module, result), call, 1 + count);
}

/* Each variable has one function for each direction, however many sites there are. */
static uint32_t build_copy_call(StagePass *pass, Cursor at, const char *array, uint32_t variable,
                                CopyDirection direction)
{
    Module *module = pass->module;
    if (!variable)
        return 0;
    const Instruction *definition = module_definition(module, variable);
    if (definition->opcode != SpvOpVariable || operand(definition, 0) != SpvStorageClassPrivate)
        context_refuse(module->context, "%%%u is no variable of a payload, of callable data or of attributes",
                       variable);
    IdMap *functions = direction == TO_WORDS ? &pass->passing_functions : &pass->taking_functions;
    uint32_t function = id_map_word(functions, variable);
    if (!function) {
        function =
            build_copy_function(module, &(WordCursor){.array = import(pass, array)}, variable, direction);
        id_map_set_word(module->context, functions, variable, function);
        id_map_set_word(module->context, &pass->filled, function, direction == FROM_WORDS ? variable : 0);
    }
    build_value(at, SpvOpFunctionCall, declare_type(module, TYPE_VOID), &function, 1);
    return words_in_type(module, module_pointee_of(module, variable)->result);
}

uint32_t build_pass_words(StagePass *pass, Cursor at, const char *array, uint32_t variable)
{
    return build_copy_call(pass, at, array, variable, TO_WORDS);
}

uint32_t build_take_words(StagePass *pass, Cursor at, const char *array, uint32_t variable)
{
    return build_copy_call(pass, at, array, variable, FROM_WORDS);
}

static void note_attribute_words(StagePass *pass, uint32_t words)
{
    if (words > pass->result.attribute_words)
        pass->result.attribute_words = words;
}

void build_pass_attributes(StagePass *pass, Cursor at, uint32_t variable)
{
    note_attribute_words(pass, build_pass_words(pass, at, "attributes", variable));
}

void build_take_attributes(StagePass *pass, Cursor at, uint32_t variable)
{
    note_attribute_words(pass, build_take_words(pass, at, "attributes", variable));
}
