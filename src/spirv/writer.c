#include "spirv/writer.h"

#include <string.h>

uint32_t writer_new_id(Writer *writer)
{
    if (writer->bound >= MAX_ID_BOUND)
        job_refuse(writer->job, "the lowered module needs more than %d ids", MAX_ID_BOUND);
    return writer->bound++;
}

/* An instruction is its opcode, then a head of type and result where it has them, then operands. */
static void append(Writer *writer, WordList *list, uint32_t opcode, const uint32_t *head, size_t head_count,
                   const uint32_t *operands, size_t count)
{
    size_t total = 1 + head_count + count;
    if (total > UINT16_MAX)
        job_refuse(writer->job, "an instruction with opcode %u would exceed 65535 words", opcode);
    uint32_t first = (uint32_t)total << SpvWordCountShift | opcode;
    word_list_append(writer->job, list, &first, 1);
    word_list_append(writer->job, list, head, head_count);
    word_list_append(writer->job, list, operands, count);
}

void writer_emit(Writer *writer, Section section, uint32_t opcode, const uint32_t *operands, size_t count)
{
    append(writer, &writer->sections[section], opcode, NULL, 0, operands, count);
}

void writer_copy(Writer *writer, Section section, Instruction instruction)
{
    word_list_append(writer->job, &writer->sections[section], instruction.words, instruction.count);
}

uint32_t writer_define(Writer *writer, Section section, uint32_t opcode, uint32_t type,
                       const uint32_t *operands, size_t count)
{
    uint32_t head[] = {type, writer_new_id(writer)};
    append(writer, &writer->sections[section], opcode, type ? head : head + 1, type ? 2 : 1, operands, count);
    return head[1];
}

uint32_t writer_compute(Writer *writer, uint32_t opcode, uint32_t type, const uint32_t *operands,
                        size_t count)
{
    return writer_define(writer, SECTION_FUNCTIONS, opcode, type, operands, count);
}

/* The first instruction of `list` with this opcode and, from word `first` on, these operands. */
static const uint32_t *find(const Writer *writer, const WordList *list, uint32_t opcode, size_t first,
                            const uint32_t *operands, size_t count)
{
    if (!job_ok(writer->job))
        return NULL; /* the list may end in half an instruction */
    uint32_t wanted = (uint32_t)(first + count) << SpvWordCountShift | opcode;
    for (size_t at = 0; at < list->count; at += list->words[at] >> SpvWordCountShift) {
        const uint32_t *words = &list->words[at];
        if (words[0] == wanted && (!count || !memcmp(words + first, operands, count * sizeof *words)))
            return words;
    }
    return NULL;
}

bool writer_has_capability(const Writer *writer, uint32_t capability)
{
    return find(writer, &writer->sections[SECTION_CAPABILITIES], SpvOpCapability, 1, &capability, 1);
}

void writer_capability(Writer *writer, uint32_t capability)
{
    if (!writer_has_capability(writer, capability))
        writer_emit(writer, SECTION_CAPABILITIES, SpvOpCapability, &capability, 1);
}

void writer_extension(Writer *writer, const char *name)
{
    uint32_t words[32] = {0};
    size_t length = strnlen(name, sizeof words - 1);
    memcpy(words, name, length);
    size_t count = length / sizeof *words + 1;
    if (!find(writer, &writer->sections[SECTION_EXTENSIONS], SpvOpExtension, 1, words, count))
        writer_emit(writer, SECTION_EXTENSIONS, SpvOpExtension, words, count);
}

uint32_t writer_import(Writer *writer, Instruction import)
{
    const uint32_t *name = import.words + 2;
    size_t count = import.count - 2;
    const uint32_t *found = find(writer, &writer->sections[SECTION_IMPORTS], import.opcode, 2, name, count);
    return found ? found[1] : writer_define(writer, SECTION_IMPORTS, import.opcode, 0, name, count);
}

bool type_is_unique(uint32_t opcode)
{
    return section_of(opcode) == SECTION_BASICS || opcode == SpvOpTypeFunction;
}

void writer_adopt_type(Writer *writer, Instruction type)
{
    word_list_append(writer->job, &writer->unique_types, type.words, type.count);
}

uint32_t writer_unique_type(Writer *writer, uint32_t opcode, const uint32_t *operands, size_t count)
{
    const uint32_t *found = find(writer, &writer->unique_types, opcode, 2, operands, count);
    if (found)
        return found[1];
    uint32_t id = writer_define(writer, section_of(opcode), opcode, 0, operands, count);
    append(writer, &writer->unique_types, opcode, &id, 1, operands, count);
    return id;
}

static uint32_t declare_basic_type(Writer *writer, BasicType type)
{
    static const struct {
        uint32_t opcode;
        BasicType element;
        uint32_t length;
    } composites[TYPE_COUNT] = {
        [TYPE_BVEC2] = {SpvOpTypeVector, TYPE_BOOL, 2},  [TYPE_UVEC2] = {SpvOpTypeVector, TYPE_UINT, 2},
        [TYPE_VEC2] = {SpvOpTypeVector, TYPE_FLOAT, 2},  [TYPE_VEC3] = {SpvOpTypeVector, TYPE_FLOAT, 3},
        [TYPE_MAT4X3] = {SpvOpTypeMatrix, TYPE_VEC3, 4},
    };
    switch (type) {
    case TYPE_VOID:
        return writer_unique_type(writer, SpvOpTypeVoid, NULL, 0);
    case TYPE_BOOL:
        return writer_unique_type(writer, SpvOpTypeBool, NULL, 0);
    case TYPE_UINT:
        return writer_unique_type(writer, SpvOpTypeInt, OPERANDS(32, 0));
    case TYPE_FLOAT:
        return writer_unique_type(writer, SpvOpTypeFloat, OPERANDS(32));
    default: {
        uint32_t element = writer_basic_type(writer, composites[type].element);
        return writer_unique_type(writer, composites[type].opcode,
                                  OPERANDS(element, composites[type].length));
    }
    }
}

uint32_t writer_basic_type(Writer *writer, BasicType type)
{
    if (!writer->basic_types[type])
        writer->basic_types[type] = declare_basic_type(writer, type);
    return writer->basic_types[type];
}

uint32_t writer_constant(Writer *writer, uint32_t value)
{
    uint32_t uncached = 0;
    uint32_t *id = value < LENGTH_OF(writer->small_constants) ? &writer->small_constants[value] : &uncached;
    if (!*id)
        *id = writer_define(writer, SECTION_BASICS, SpvOpConstant, writer_basic_type(writer, TYPE_UINT),
                            &value, 1);
    return *id;
}

Section section_of(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpCapability:
        return SECTION_CAPABILITIES;
    case SpvOpExtension:
        return SECTION_EXTENSIONS;
    case SpvOpExtInstImport:
        return SECTION_IMPORTS;
    case SpvOpMemoryModel:
    case SpvOpSamplerImageAddressingModeNV:
        return SECTION_MEMORY_MODEL;
    case SpvOpEntryPoint:
        return SECTION_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
        return SECTION_MODES_AND_SOURCES;
    case SpvOpName:
    case SpvOpMemberName:
        return SECTION_NAMES;
    case SpvOpModuleProcessed:
        return SECTION_PROCESSES;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
    case SpvOpDecorationGroup:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        return SECTION_DECORATIONS;
    case SpvOpTypeVoid:
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return SECTION_BASICS;
    default:
        return SECTION_GLOBALS;
    }
}

void writer_finish(Writer *writer, const Module *original)
{
    size_t total = HEADER_WORDS;
    for (Section section = 0; section < SECTION_COUNT; section++)
        total += writer->sections[section].count;
    WordList all = {.words = job_allocate(writer->job, total * sizeof(uint32_t)), .capacity = total};
    if (!all.words)
        return;

    word_list_append(writer->job, &all,
                     OPERANDS(SpvMagicNumber, original->version, original->code.words[2], writer->bound, 0));
    for (Section section = 0; section < SECTION_COUNT; section++)
        word_list_append(writer->job, &all, writer->sections[section].words, writer->sections[section].count);
    writer->job->result->words = all.words;
    writer->job->result->count = all.count;
}

void writer_free(Writer *writer)
{
    for (Section section = 0; section < SECTION_COUNT; section++)
        job_free(writer->job, writer->sections[section].words);
    job_free(writer->job, writer->unique_types.words);
}
