/* Finds a shader's number by its hash without a branch, so that lanes with different shaders stay together.
 * It is a binary search in a constant table: the high words of the hashes, their low words, and the numbers.
 */
#include "spirv/ray_pipeline/pipeline.h"

/* Untuned. A few comparisons are cheaper than a table, and a driver may keep one in each invocation's private
 * memory. */
enum {
    MIN_TABLE_SHADERS = 8,
    MAX_TABLE_SHADERS = 256,
};

typedef enum Column {
    HIGH_WORDS,
    LOW_WORDS,
    NUMBERS,
    COLUMN_COUNT,
} Column;

typedef struct Table {
    uint32_t variable, word_pointer, length;
} Table;

static uint64_t hash_at(const Pipeline *pipeline, const WordList *places, size_t row)
{
    return pipeline->shaders[places->words[row]].shader->hash;
}

static Table declare_table(const Pipeline *pipeline, const WordList *places)
{
    Module *module = pipeline->module;
    const uint32_t length = (uint32_t)places->count, uint_type = declare_type(module, TYPE_UINT);
    uint32_t words[COLUMN_COUNT * MAX_TABLE_SHADERS];
    for (uint32_t i = 0; i < length; i++) {
        words[HIGH_WORDS * length + i] = declare_uint(module, (uint32_t)(hash_at(pipeline, places, i) >> 32));
        words[LOW_WORDS * length + i] = declare_uint(module, (uint32_t)hash_at(pipeline, places, i));
        words[NUMBERS * length + i] = declare_uint(module, pipeline->shaders[places->words[i]].number);
    }
    uint32_t type = declare_global(module, SpvOpTypeArray, 0,
                                   OPERANDS(uint_type, declare_uint(module, COLUMN_COUNT * length)));
    uint32_t content =
        declare_global(module, SpvOpConstantComposite, type, words, (size_t)COLUMN_COUNT * length);
    uint32_t variable =
        declare_global(module, SpvOpVariable, declare_pointer(module, SpvStorageClassPrivate, type),
                       OPERANDS(SpvStorageClassPrivate, content));
    build_decoration(module, SpvOpDecorate, OPERANDS(variable, SpvDecorationNonWritable));
    return (Table){variable, declare_pointer(module, SpvStorageClassPrivate, uint_type), length};
}

static uint32_t build_entry(Cursor at, const Table *table, Column column, Uint row)
{
    const Uint index = build_uint_operation(at, SpvOpIAdd, row, (Uint){.value = column * table->length});
    return build_load(at, build_value(at, SpvOpAccessChain, table->word_pointer,
                                      OPERANDS(table->variable, uint_id(at.module, index))));
}

bool suits_number_table(const Pipeline *pipeline, const WordList *places)
{
    for (size_t i = 1; i < places->count; i++)
        if (hash_at(pipeline, places, i - 1) >> 32 == hash_at(pipeline, places, i) >> 32)
            return false;
    return places->count >= MIN_TABLE_SHADERS && places->count <= MAX_TABLE_SHADERS;
}

void build_number_look_up(const Pipeline *pipeline, const WordList *places, uint32_t low, uint32_t high,
                          uint32_t variable)
{
    const Cursor at = cursor_after_functions(pipeline->module);
    const Table table = declare_table(pipeline, places);
    Uint row = {0};
    for (uint32_t left = table.length; left > 1; left -= left / 2) {
        const Uint middle = build_uint_operation(at, SpvOpIAdd, row, (Uint){.value = left / 2});
        uint32_t is_below =
            build_comparison(at, SpvOpULessThan, high, build_entry(at, &table, HIGH_WORDS, middle));
        uint32_t first = uint_id(at.module, row);
        row = (Uint){.id = build_uint_select(at, is_below, first, uint_id(at.module, middle))};
    }
    uint32_t has_high = build_comparison(at, SpvOpIEqual, high, build_entry(at, &table, HIGH_WORDS, row));
    uint32_t has_low = build_comparison(at, SpvOpIEqual, low, build_entry(at, &table, LOW_WORDS, row));
    uint32_t is_found = build_comparison(at, SpvOpLogicalAnd, has_high, has_low);
    uint32_t number = build_entry(at, &table, NUMBERS, row);
    build_store(at, variable, build_uint_select(at, is_found, number, build_load(at, variable)));
}
