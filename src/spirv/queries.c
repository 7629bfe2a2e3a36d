/* Numbers the ray queries. Each variable that is used takes a run of indices into the library's array of
 * states, and a pointer to queries becomes arithmetic on them, folded wherever it is constant. */
#include "spirv/lowering.h"

/* A sum or product. Among the globals it is one of specialization constants. */
static Number combine(Lowering *lowering, Section section, uint32_t opcode, Number left, Number right)
{
    if (!left.id && !right.id) {
        uint64_t value =
            opcode == SpvOpIAdd ? (uint64_t)left.value + right.value : (uint64_t)left.value * right.value;
        return (Number){.value = value < UINT32_MAX ? (uint32_t)value : UINT32_MAX};
    }
    Writer *writer = &lowering->writer;
    uint32_t type = writer_basic_type(writer, TYPE_UINT);
    uint32_t operands[] = {opcode, number_id(lowering, left), number_id(lowering, right)};
    if (section == SECTION_GLOBALS)
        return (Number){.id = writer_define(writer, section, SpvOpSpecConstantOp, type, operands, 3)};
    return (Number){.id = writer_compute(writer, opcode, type, operands + 1, 2)};
}

static Number queries_in(const Lowering *lowering, uint32_t type)
{
    return kind_of_type(lowering, type) == KIND_QUERIES ? lowering->facts[type].number : (Number){0};
}

static uint32_t pointee_of(const Lowering *lowering, uint32_t pointer)
{
    return word_of(module_definition(&lowering->module, module_type_of(&lowering->module, pointer)), 3);
}

Number queries_in_array(Lowering *lowering, Instruction array)
{
    const Module *module = &lowering->module;
    Number length = {0};
    if (!module_constant(module, word_of(array, 3), &length.value)) {
        length.id = word_of(array, 3);
        Instruction type = module_definition(module, module_type_of(module, length.id));
        if (type.opcode != SpvOpTypeInt || type.words[2] != 32)
            job_refuse(&lowering->job, "the array of ray queries %%%u has no 32-bit length", array.words[1]);
    }
    return combine(lowering, SECTION_GLOBALS, SpvOpIMul, length, queries_in(lowering, array.words[2]));
}

static Number place_variable(Lowering *lowering, uint32_t variable)
{
    Facts *facts = &lowering->facts[variable];
    if (!facts->placed) {
        facts->placed = true;
        facts->number = lowering->query_count;
        lowering->query_count = combine(lowering, SECTION_GLOBALS, SpvOpIAdd, lowering->query_count,
                                        queries_in(lowering, pointee_of(lowering, variable)));
        if (lowering->query_count.value > MAX_QUERIES)
            job_refuse(&lowering->job, "the module has more than %d ray queries", MAX_QUERIES);
    }
    return facts->number;
}

static bool is_one_query(const Lowering *lowering, uint32_t type)
{
    return module_definition(&lowering->module, type).opcode == SpvOpTypeRayQueryKHR;
}

/* A query is a handle, as in HLSL: assigning it gives the same state a second name. */
static bool is_alias(const Lowering *lowering, uint32_t pointer)
{
    return module_definition(&lowering->module, pointer).opcode == SpvOpVariable &&
           lowering->facts[pointer].assigned && is_one_query(lowering, pointee_of(lowering, pointer));
}

/* The variable becomes a uint. An alias keeps there the index that it names, at first one of its own. The
 * others stay only for the sake of interfaces and debug information. */
void lower_query_variable(Lowering *lowering, Instruction variable, Section section)
{
    Writer *writer = &lowering->writer;
    uint32_t id = variable.words[2];
    uint32_t storage = variable.words[3];
    uint32_t uint_type = writer_basic_type(writer, TYPE_UINT);
    uint32_t type = writer_define(writer, SECTION_GLOBALS, SpvOpTypePointer, 0, OPERANDS(storage, uint_type));
    uint32_t initial = is_alias(lowering, id) ? number_id(lowering, place_variable(lowering, id)) : 0;
    writer_emit(writer, section, SpvOpVariable, (const uint32_t[]){type, id, storage, initial},
                initial ? 4 : 3);
}

static Number locate(Lowering *lowering, uint32_t pointer, uint32_t steps)
{
    if (kind_of_value(lowering, pointer) != KIND_QUERY_POINTER)
        job_refuse(&lowering->job, "%%%u is not a pointer to a ray query", pointer);
    if (!pointer_steps_allowed(lowering, steps, pointer))
        return (Number){0};

    Instruction definition = module_definition(&lowering->module, pointer);
    if (is_alias(lowering, pointer))
        return (Number){.id = writer_compute(&lowering->writer, SpvOpLoad,
                                             writer_basic_type(&lowering->writer, TYPE_UINT), &pointer, 1)};
    if (definition.opcode == SpvOpVariable)
        return place_variable(lowering, pointer);
    if (!derives_pointer(definition))
        return (Number){.id = unwrap(lowering, pointer)};

    Number index = locate(lowering, definition.words[3], steps + 1);
    uint32_t type = pointee_of(lowering, definition.words[3]);
    for (uint32_t i = 4; i < definition.count && job_ok(&lowering->job); i++) {
        Instruction array = module_definition(&lowering->module, type);
        if (array.opcode != SpvOpTypeArray)
            job_refuse(&lowering->job, "access chain %%%u indexes into a ray query", pointer);
        type = word_of(array, 2);
        Number offset = combine(lowering, SECTION_FUNCTIONS, SpvOpIMul,
                                number_from(lowering, definition.words[i]), queries_in(lowering, type));
        index = combine(lowering, SECTION_FUNCTIONS, SpvOpIAdd, index, offset);
    }
    return index;
}

uint32_t query_index(Lowering *lowering, uint32_t pointer)
{
    return number_id(lowering, locate(lowering, pointer, 0));
}

void load_queries(Lowering *lowering, Instruction load)
{
    Writer *writer = &lowering->writer;
    if (is_one_query(lowering, load.words[1])) {
        uint32_t index = query_index(lowering, load.words[3]);
        writer_emit(writer, SECTION_FUNCTIONS, SpvOpCompositeConstruct,
                    OPERANDS(load.words[1], load.words[2], index));
    } else {
        /* Harmless, since an array can be neither stored nor taken apart. */
        writer_emit(writer, SECTION_FUNCTIONS, SpvOpUndef, load.words + 1, 2);
    }
}

void assign_query(Lowering *lowering, Instruction instruction)
{
    uint32_t target = instruction.words[1];
    uint32_t source = instruction.words[2];
    bool is_copy = instruction.opcode == SpvOpCopyMemory;
    if (!is_alias(lowering, target))
        job_refuse(&lowering->job, "%%%u is assigned to, but is no variable of a single ray query", target);
    if (!is_one_query(lowering,
                      is_copy ? pointee_of(lowering, source) : module_type_of(&lowering->module, source)))
        job_refuse(&lowering->job, "%%%u is not a ray query", source);
    uint32_t index = is_copy ? query_index(lowering, source) : unwrap(lowering, source);
    writer_emit(&lowering->writer, SECTION_FUNCTIONS, SpvOpStore, OPERANDS(target, index));
}
