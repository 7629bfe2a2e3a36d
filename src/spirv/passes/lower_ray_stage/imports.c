#include "spirv/ir/words.h"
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

uint32_t build_pass_words(StagePass *pass, Cursor at, const char *array, uint32_t variable)
{
    WordCursor words = {.array = import(pass, array)};
    if (variable)
        build_save_variable(at, &words, variable);
    return words.word;
}

uint32_t build_take_words(StagePass *pass, Cursor at, const char *array, uint32_t variable)
{
    WordCursor words = {.array = import(pass, array)};
    if (variable)
        build_restore_variable(at, &words, variable);
    return words.word;
}
