#include "spirv/ir/words.h"

enum {
    /* Of types. An arbitrary bound on our recursion. */
    MAX_NESTING = 64
};

static bool is_composite(const Instruction *type)
{
    return type->opcode == SpvOpTypeVector || type->opcode == SpvOpTypeMatrix ||
           type->opcode == SpvOpTypeArray || type->opcode == SpvOpTypeStruct;
}

/* UINT32_MAX for an array of unknown length. */
static uint32_t part_count(const Module *module, const Instruction *type)
{
    uint32_t length = operand(type, 1);
    if (type->opcode == SpvOpTypeStruct)
        return type->count;
    return type->opcode != SpvOpTypeArray || module_constant(module, length, &length) ? length : UINT32_MAX;
}

static uint32_t part_type(const Instruction *type, uint32_t index)
{
    return operand(type, type->opcode == SpvOpTypeStruct ? index : 0);
}

/* 0 for what is no scalar. */
static uint32_t scalar_bits(const Instruction *type)
{
    switch (type->opcode) {
    case SpvOpTypeBool:
        return 32;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return operand(type, 0) <= 64 && operand(type, 0) % 8 == 0 ? operand(type, 0) : 0;
    case SpvOpTypePointer:
        return operand(type, 0) == SpvStorageClassPhysicalStorageBuffer ? 64 : 0;
    default:
        return 0;
    }
}

typedef struct Size {
    uint64_t words;
    uint32_t widest_bits;
} Size;

/* An empty struct counts as a word, so that the limit on words also limits the time. */
static Size measure(const Module *module, uint32_t id, uint32_t depth)
{
    const Instruction *type = module_definition(module, id);
    uint32_t bits = scalar_bits(type);
    if (bits || !is_composite(type) || depth == MAX_NESTING)
        return (Size){bits ? (bits + 31) / 32 : NOT_PLAIN, bits};

    uint32_t count = part_count(module, type);
    Size size = {.words = count == 0};
    for (uint32_t i = 0; i < count && size.words < NOT_PLAIN; i++) {
        const Size part = measure(module, part_type(type, i), depth + 1);
        size.words += part.words;
        size.widest_bits = part.widest_bits > size.widest_bits ? part.widest_bits : size.widest_bits;
        if (type->opcode != SpvOpTypeStruct) {
            size.words *= count;
            break;
        }
    }
    size.words = size.words < NOT_PLAIN ? size.words : NOT_PLAIN;
    return size;
}

uint32_t words_in_type(const Module *module, uint32_t type)
{
    return (uint32_t)measure(module, type, 0).words;
}

uint32_t scalar_bytes_in_type(const Module *module, uint32_t type)
{
    uint32_t bits = measure(module, type, 0).widest_bits;
    return bits ? bits / 8 : sizeof(uint32_t);
}

WordCursor word_cursor_open(Cursor at, uint32_t array, uint32_t row_function, uint32_t word)
{
    uint32_t uint_type = declare_type(at.module, TYPE_UINT);
    return (WordCursor){array, row_function, word,
                        .row = row_function ? build_value(at, SpvOpFunctionCall, uint_type, &row_function, 1)
                                            : 0,
                        .pointer_type = declare_pointer(at.module, SpvStorageClassPrivate, uint_type)};
}

static uint32_t build_next_pointer(Cursor at, WordCursor *words)
{
    uint32_t index = uint_id(at.module, build_uint_operation(at, SpvOpIAdd, (Uint){.id = words->offset},
                                                             (Uint){.value = words->word++}));
    const uint32_t chain[] = {words->array, words->row ? words->row : index, index};
    return build_value(at, SpvOpAccessChain, words->pointer_type, chain, words->row ? 3 : 2);
}

static void store_word(Cursor at, WordCursor *words, uint32_t word)
{
    build_store(at, build_next_pointer(at, words), word);
}

static uint32_t load_word(Cursor at, WordCursor *words)
{
    return build_load(at, build_next_pointer(at, words));
}

static uint32_t scalars_in_word(const Instruction *narrow)
{
    return scalar_bits(narrow) == 8 ? 4 : 2;
}

/* A vector of a narrow scalar that fills a word. Unlike an integer of its width, it needs no further
 * capability. */
static uint32_t declare_word_vector(Module *module, const Instruction *scalar)
{
    return declare_unique(module, SpvOpTypeVector, OPERANDS(scalar->result, scalars_in_word(scalar)));
}

static void store_scalar(Cursor at, WordCursor *words, const Instruction *type, uint32_t value)
{
    Module *module = at.module;
    uint32_t uint_type = declare_type(module, TYPE_UINT);
    uint32_t bits = scalar_bits(type);
    if (bits > 32) {
        uint32_t pair = build_bitcast(at, declare_type(module, TYPE_UVEC2), value);
        for (uint32_t i = 0; i < 2; i++)
            store_word(at, words, build_value(at, SpvOpCompositeExtract, uint_type, OPERANDS(pair, i)));
        return;
    }
    if (type->opcode == SpvOpTypeBool) {
        value = build_uint_select(at, value, declare_uint(module, 1), declare_uint(module, 0));
    } else if (bits < 32) {
        value = build_value(at, SpvOpCompositeConstruct, declare_word_vector(module, type),
                            (const uint32_t[]){value, value, value, value}, scalars_in_word(type));
    }
    store_word(at, words, build_bitcast(at, uint_type, value));
}

static uint32_t load_scalar(Cursor at, WordCursor *words, const Instruction *type)
{
    Module *module = at.module;
    uint32_t bits = scalar_bits(type);
    uint32_t value = load_word(at, words);
    if (type->opcode == SpvOpTypeBool) {
        return build_comparison(at, SpvOpINotEqual, value, declare_uint(module, 0));
    }
    if (bits < 32) {
        value = build_bitcast(at, declare_word_vector(module, type), value);
        return build_value(at, SpvOpCompositeExtract, type->result, OPERANDS(value, 0));
    }
    if (bits > 32) {
        uint32_t high = load_word(at, words);
        value =
            build_value(at, SpvOpCompositeConstruct, declare_type(module, TYPE_UVEC2), OPERANDS(value, high));
    }
    return build_bitcast(at, type->result, value);
}

void build_store_words(Cursor at, WordCursor *words, uint32_t value)
{
    const Instruction *type = module_type_of(at.module, value);
    if (scalar_bits(type)) {
        store_scalar(at, words, type, value);
        return;
    }
    uint32_t count = part_count(at.module, type);
    words->word += count == 0;
    for (uint32_t i = 0; i < count && context_ok(at.module->context); i++)
        build_store_words(at, words,
                          build_value(at, SpvOpCompositeExtract, part_type(type, i), OPERANDS(value, i)));
}

uint32_t build_load_words(Cursor at, WordCursor *words, uint32_t type_id)
{
    Context *context = at.module->context;
    const Instruction *type = module_definition(at.module, type_id);
    if (scalar_bits(type))
        return load_scalar(at, words, type);
    uint32_t count = part_count(at.module, type);
    words->word += count == 0;
    WordList parts = {0};
    for (uint32_t i = 0; i < count && context_ok(context); i++)
        word_list_append(context, &parts, &(uint32_t){build_load_words(at, words, part_type(type, i))}, 1);
    return build_value(at, SpvOpCompositeConstruct, type_id, parts.words, parts.count);
}
