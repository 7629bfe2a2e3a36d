#include "spirv/module.h"

#include <string.h>

typedef struct Grammar {
    uint32_t id_words; /* a bit per word; the top two repeat for all later words */
    uint8_t least_words;
    uint8_t result_word; /* 0: no result; 1: a result; 2: a type, then a result */
} Grammar;

static Grammar grammar_of(uint32_t opcode)
{
    static const Grammar table[] = {
#include "spirv_grammar.inc"
    };
    if (opcode == OP_RAY_QUERY_GET_VERTEX_POSITIONS)
        return table[SpvOpRayQueryGetIntersectionTKHR];
    return opcode < LENGTH_OF(table) ? table[opcode] : (Grammar){0};
}

bool opcode_is_known(uint32_t opcode)
{
    return grammar_of(opcode).least_words != 0;
}

bool word_is_id(Instruction instruction, uint32_t index)
{
    if (instruction.opcode == SpvOpSpecConstantOp) {
        /* Past the nested opcode, the words are that instruction's own, one place late. */
        if (index > 3)
            return word_of(instruction, 3) != SpvOpSpecConstantOp &&
                   word_is_id((Instruction){.opcode = word_of(instruction, 3)}, index - 1);
    }
    return grammar_of(instruction.opcode).id_words >> (index < 32 ? index : 30 + index % 2) & 1;
}

uint32_t result_of(Instruction instruction)
{
    uint32_t index = grammar_of(instruction.opcode).result_word;
    return index ? word_of(instruction, index) : 0;
}

const char *string_of(Instruction instruction, uint32_t index)
{
    if (index >= instruction.count)
        return "";
    const char *text = (const char *)&instruction.words[index];
    return memchr(text, 0, (instruction.count - index) * sizeof(uint32_t)) ? text : "";
}

static Instruction instruction_at(const Module *module, const uint32_t *words)
{
    size_t left = module->code.count - (size_t)(words - module->code.words);
    uint32_t count = left ? words[0] >> SpvWordCountShift : 0;
    if (count == 0 || count > left)
        return (Instruction){.words = words};
    return (Instruction){words, count, words[0] & SpvOpCodeMask};
}

Instruction module_first(const Module *module)
{
    return instruction_at(module, module->code.words + HEADER_WORDS);
}

Instruction module_next(const Module *module, Instruction previous)
{
    return instruction_at(module, previous.words + previous.count);
}

void module_check_end(Job *job, const Module *module, Instruction last)
{
    size_t offset = (size_t)(last.words - module->code.words);
    if (offset < module->code.count)
        job_refuse(job, "the instruction at word %zu has a length of %u, with %zu words left", offset,
                   last.words[0] >> SpvWordCountShift, module->code.count - offset);
}

Instruction module_definition(const Module *module, uint32_t id)
{
    if (id >= module->bound || !module->definitions[id])
        return (Instruction){0};
    return instruction_at(module, module->code.words + module->definitions[id]);
}

uint32_t module_type_of(const Module *module, uint32_t id)
{
    Instruction definition = module_definition(module, id);
    return grammar_of(definition.opcode).result_word == 1 ? 0 : word_of(definition, 1);
}

bool module_constant(const Module *module, uint32_t id, uint32_t *value)
{
    Instruction definition = module_definition(module, id);
    *value = word_of(definition, 3);
    return (definition.opcode == SpvOpConstant || definition.opcode == SpvOpConstantNull) &&
           module_definition(module, word_of(definition, 1)).opcode == SpvOpTypeInt &&
           word_of(definition, 4) == 0;
}

bool module_open(Job *job, Module *module, SpirvWords code)
{
    if (code.count < HEADER_WORDS)
        job_refuse(job, "%zu words are too few for a SPIR-V header", code.count);
    else if (code.words[0] != SpvMagicNumber)
        job_refuse(job, "the magic number is 0x%08x, which is not SPIR-V's", code.words[0]);
    else
        *module = (Module){.code = code, .version = code.words[1], .bound = code.words[3]};
    return job_ok(job);
}

static void check_ids(Job *job, const Module *module, Instruction instruction, uint32_t offset)
{
    /* The grammar cannot tell the ids among the later words of these two from their literals. */
    uint32_t count = instruction.opcode == SpvOpSwitch    ? 3
                     : instruction.opcode == SpvOpExtInst ? 4
                                                          : instruction.count;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t id = word_of(instruction, i);
        if ((id == 0 || id >= module->bound) && word_is_id(instruction, i))
            job_refuse(job, "the instruction at word %u has id %u, outside the bound of %u", offset, id,
                       module->bound);
    }
}

/* An instruction newer than our grammar has a result if it starts with a type and an unused id. */
static void guess_definition(Module *module, Instruction instruction, uint32_t offset)
{
    uint32_t type = module_definition(module, word_of(instruction, 1)).opcode;
    uint32_t id = word_of(instruction, 2);
    if (type >= SpvOpTypeBool && type <= SpvOpTypePointer && id && id < module->bound &&
        !module->definitions[id])
        module->definitions[id] = offset;
}

static void index_instruction(Job *job, Module *module, Instruction instruction)
{
    uint32_t offset = (uint32_t)(instruction.words - module->code.words);
    if (instruction.count < grammar_of(instruction.opcode).least_words)
        job_refuse(job, "the instruction at word %u is too short for opcode %u", offset, instruction.opcode);
    check_ids(job, module, instruction, offset);
    if (!job_ok(job))
        return;

    uint32_t id = result_of(instruction);
    Instruction earlier = module_definition(module, id);
    if (!opcode_is_known(instruction.opcode))
        guess_definition(module, instruction, offset);
    else if (earlier.count && opcode_is_known(earlier.opcode))
        job_refuse(job, "%%%u is defined twice", id);
    else if (id)
        module->definitions[id] = offset;
}

bool module_index(Job *job, Module *module)
{
    if (module->version < 0x10000 || module->version > VERSION_1_6)
        job_refuse(job, "the version is 0x%08x, and only SPIR-V 1.0 to 1.6 is known", module->version);
    if (module->bound == 0 || module->bound > MAX_ID_BOUND)
        job_refuse(job, "the id bound is %u, not between 1 and %d", module->bound, MAX_ID_BOUND);
    if (module->code.count > MAX_MODULE_WORDS)
        job_refuse(job, "the module has %zu words, over the limit of %d", module->code.count,
                   MAX_MODULE_WORDS);
    module->definitions = job_allocate(job, module->bound * sizeof(uint32_t));
    if (!module->definitions)
        return false;

    bool in_function = false;
    Instruction each = module_first(module);
    for (; each.count && job_ok(job); each = module_next(module, each)) {
        index_instruction(job, module, each);
        if (each.opcode == SpvOpFunction || each.opcode == SpvOpFunctionEnd) {
            if (in_function == (each.opcode == SpvOpFunction))
                job_refuse(job, "OpFunction and OpFunctionEnd do not pair up");
            in_function = !in_function;
        }
    }
    module_check_end(job, module, each);
    if (in_function)
        job_refuse(job, "the module ends inside a function");
    return job_ok(job);
}
