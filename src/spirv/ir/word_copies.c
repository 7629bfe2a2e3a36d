#include "spirv/ir/word_copies.h"

enum {
    MAX_UNROLLED_PART_WORDS = 16 /* untuned: of an array within a longer variable */
};

static uint32_t words_behind(const Module *module, uint32_t pointer)
{
    return words_in_type(module, module_pointee_of(module, pointer)->result);
}

static bool check_plain(const Module *module, uint32_t variable)
{
    if (words_behind(module, variable) == NOT_PLAIN)
        context_refuse(module->context,
                       "a payload, an attribute or a value that outlasts a shader call is opaque, has no "
                       "known size or exceeds %d words",
                       MAX_VALUE_WORDS);
    return context_ok(module->context);
}

static void copy_whole(Cursor at, WordCursor *words, uint32_t pointer, CopyDirection direction)
{
    if (direction == TO_WORDS)
        build_store_words(at, words, build_load(at, pointer));
    else
        build_store(at, pointer, build_load_words(at, words, module_pointee_of(at.module, pointer)->result));
}

static void copy_in_parts(Module *module, WordCursor *words, uint32_t pointer, CopyDirection direction);

static void copy_elements(Module *module, WordCursor *words, uint32_t pointer, CopyDirection direction)
{
    const Cursor at = cursor_after_functions(module);
    const Instruction *array = module_pointee_of(module, pointer);
    const uint32_t uint_type = declare_type(module, TYPE_UINT), index_after = module_new_id(module);
    const uint32_t before = block_label(module->last_function->last_block), header = module_new_id(module);
    const uint32_t body = module_new_id(module), test = module_new_id(module), merge = module_new_id(module);
    const uint32_t stride = words_in_type(module, operand(array, 0)), total = words_behind(module, pointer);

    build_statement(at, SpvOpBranch, &header, 1);
    build_instruction(at, SpvOpLabel, 0, header, NULL, 0);
    const Uint index = {.id = build_value(at, SpvOpPhi, uint_type,
                                          OPERANDS(declare_uint(module, 0), before, index_after, test))};
    build_statement(at, SpvOpLoopMerge, OPERANDS(merge, test, SpvLoopControlDontUnrollMask));
    build_statement(at, SpvOpBranch, &body, 1);

    build_instruction(at, SpvOpLabel, 0, body, NULL, 0);
    WordCursor element = *words;
    const Uint offset = build_uint_operation(at, SpvOpIMul, index, (Uint){.value = stride});
    element.offset = build_uint_operation(at, SpvOpIAdd, offset, (Uint){.id = words->offset}).id;
    copy_in_parts(module, &element, build_part_pointer(at, pointer, operand(array, 0), index.id), direction);
    build_statement(at, SpvOpBranch, &test, 1);

    build_instruction(at, SpvOpLabel, 0, test, NULL, 0);
    build_instruction(at, SpvOpIAdd, uint_type, index_after, OPERANDS(index.id, declare_uint(module, 1)));
    uint32_t goes_on =
        build_comparison(at, SpvOpULessThan, index_after, declare_uint(module, total / stride));
    build_statement(at, SpvOpBranchConditional, OPERANDS(goes_on, header, merge));
    build_instruction(at, SpvOpLabel, 0, merge, NULL, 0);
    words->word += total;
}

static void copy_in_parts(Module *module, WordCursor *words, uint32_t pointer, CopyDirection direction)
{
    const Cursor at = cursor_after_functions(module);
    const Instruction *type = module_pointee_of(module, pointer);
    if (!context_ok(module->context))
        return;
    const bool is_long = words_behind(module, pointer) > MAX_UNROLLED_PART_WORDS;
    if (is_long && type->opcode == SpvOpTypeArray) {
        copy_elements(module, words, pointer, direction);
    } else if (is_long && type->opcode == SpvOpTypeStruct) {
        for (uint32_t i = 0; i < type->count; i++)
            copy_in_parts(module, words,
                          build_part_pointer(at, pointer, type->operands[i], declare_uint(module, i)),
                          direction);
    } else {
        copy_whole(at, words, pointer, direction);
    }
}

static bool is_local(const Module *module, uint32_t variable)
{
    return operand(module_type_of(module, variable), 0) == SpvStorageClassFunction;
}

uint32_t build_copy_function(Module *module, WordCursor *words, uint32_t variable, CopyDirection direction)
{
    if (!check_plain(module, variable))
        return 0;
    const Cursor at = cursor_after_functions(module);
    uint32_t function = module_new_id(module);
    uint32_t parameter = build_function_start(
        module, function, is_local(module, variable) ? module_definition(module, variable)->type : 0);
    uint32_t pointer = parameter ? parameter : variable;
    WordCursor own = word_cursor_open(at, words->array, words->row_function, words->word);
    if (words_behind(module, variable) > MAX_UNROLLED_VARIABLE_WORDS)
        copy_in_parts(module, &own, pointer, direction);
    else
        copy_whole(at, &own, pointer, direction);
    build_function_end(module);
    words->word = own.word;
    return function;
}

void build_copy_by_call(Cursor at, WordCursor *words, uint32_t variable, CopyDirection direction)
{
    Module *module = at.module;
    const uint32_t call[] = {build_copy_function(module, words, variable, direction), variable};
    build_value(at, SpvOpFunctionCall, declare_type(module, TYPE_VOID), call,
                is_local(module, variable) ? 2 : 1);
}

void build_copy(Cursor at, WordCursor *words, uint32_t variable, CopyDirection direction)
{
    if (words_behind(at.module, variable) <= MAX_UNROLLED_VARIABLE_WORDS)
        copy_whole(at, words, variable, direction);
    else
        build_copy_by_call(at, words, variable, direction);
}
