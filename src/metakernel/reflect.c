#include "metakernel/reflect.h"

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.h>
#include <string.h>

/* The header defines it inline; this makes the one definition that an unoptimised build calls. */
extern void SpvHasResultAndType(SpvOp opcode, bool *hasResult, bool *hasResultType);

enum {
    HEADER_WORDS = 5,
    /* SPIR-V's universal limit on the id bound. */
    MAX_IDS = 1 << 22
};

/* An instruction, by its first word. It lies wholly inside the module, or is NULL. */
typedef const uint32_t *Instruction;

typedef struct Reflection {
    GrlContext *context;
    GrlKernel *kernel;
    GrlPosition position;
    Instruction first;
    Instruction code; /* The first function. */
    Instruction end;
    uint32_t bound;
    Instruction *definitions;
    /* The kernel's arrays, while they grow. */
    GrlSpecializationConstant *constants;
    GrlAccess *accesses;
} Reflection;

static uint32_t length(Instruction instruction)
{
    return instruction ? instruction[0] >> SpvWordCountShift : 0;
}

/* 0, which is no id, past the end. */
static uint32_t word(Instruction instruction, uint32_t index)
{
    return instruction && index < length(instruction) ? instruction[index] : 0;
}

static SpvOp opcode(Instruction instruction)
{
    return (SpvOp)(word(instruction, 0) & SpvOpCodeMask);
}

static const char *string(Instruction instruction, uint32_t index)
{
    bool whole = index < length(instruction) &&
                 memchr(instruction + index, 0, (length(instruction) - index) * sizeof(uint32_t));
    return whole ? (const char *)(instruction + index) : "";
}

/* The definition of the id in word `index`. Only an earlier one counts, so no walk can go in circles. */
static Instruction operand(const Reflection *reflection, Instruction instruction, uint32_t index)
{
    uint32_t id = word(instruction, index);
    Instruction definition = id < reflection->bound ? reflection->definitions[id] : NULL;
    bool declared_forward = opcode(instruction) == SpvOpTypeStruct;
    return definition && (definition < instruction || declared_forward) ? definition : NULL;
}

/* The name or decoration whose first `count` operands are these. */
static Instruction annotation(const Reflection *reflection, SpvOp wanted, uint32_t count, const uint32_t *key)
{
    for (Instruction at = reflection->first; at < reflection->code; at += length(at))
        if (opcode(at) == wanted && length(at) > count && memcmp(at + 1, key, count * sizeof *key) == 0)
            return at;
    return NULL;
}

static const char *name_of(const Reflection *reflection, uint32_t id)
{
    return string(annotation(reflection, SpvOpName, 1, &id), 2);
}

static const char *member_name(const Reflection *reflection, Instruction type, uint32_t member)
{
    return string(annotation(reflection, SpvOpMemberName, 2, (uint32_t[]){word(type, 1), member}), 3);
}

static bool is_pointer(Instruction type, SpvStorageClass storage)
{
    return opcode(type) == SpvOpTypePointer && word(type, 2) == (uint32_t)storage;
}

static bool is_integer(Instruction type)
{
    return opcode(type) == SpvOpTypeInt && word(type, 2) == 32;
}

static GrlWidth width_of(const Reflection *reflection, Instruction type)
{
    if (is_integer(type))
        return GRL_DWORD;
    bool pair =
        opcode(type) == SpvOpTypeVector && word(type, 3) == 2 && is_integer(operand(reflection, type, 2));
    return pair || is_pointer(type, SpvStorageClassPhysicalStorageBuffer) ? GRL_QWORD : GRL_ANY_WIDTH;
}

static bool reflect_parameters(const Reflection *reflection, Instruction block)
{
    GrlKernel *kernel = reflection->kernel;
    for (uint32_t i = 0; i + 2 < length(block); i++) {
        uint32_t key[] = {word(block, 1), i, SpvDecorationOffset};
        GrlParameter parameter = {
            .name = member_name(reflection, block, i),
            .width = width_of(reflection, operand(reflection, block, i + 2)),
            .offset = word(annotation(reflection, SpvOpMemberDecorate, 3, key), 4),
        };
        if (parameter.width == GRL_ANY_WIDTH)
            return grl_fail(reflection->context, reflection->position,
                            "push constant '%s' is not a uint, a uvec2 or a buffer reference",
                            parameter.name);
        if (i == GRL_MAX_PARAMETERS || parameter.offset > GRL_MAX_PUSH_SIZE - parameter.width)
            return grl_fail(reflection->context, reflection->position,
                            "push constant '%s' lies beyond %d bytes", parameter.name, GRL_MAX_PUSH_SIZE);
        kernel->signature.parameters[i] = parameter;
        kernel->signature.count = i + 1;
        if (parameter.offset + parameter.width > kernel->push_size)
            kernel->push_size = parameter.offset + parameter.width;
    }
    return true;
}

/* Returns `array`, or a copy of it, with room for one more element. Its capacity is a power of two. */
static void *grow(GrlContext *context, void *array, uint32_t count, size_t element_size)
{
    if (count & (count - 1))
        return array;
    void *grown = grl_allocate(context, (count ? 2 * count : 1) * element_size);
    return grown && array ? memcpy(grown, array, count * element_size) : grown;
}

static void reflect_constant(Reflection *reflection, Instruction definition)
{
    GrlKernel *kernel = reflection->kernel;
    uint32_t id = word(definition, 2);
    Instruction decoration = annotation(reflection, SpvOpDecorate, 2, (uint32_t[]){id, SpvDecorationSpecId});
    if (!decoration)
        return;
    const GrlSpecializationConstant constant = {name_of(reflection, id), word(decoration, 3),
                                                word(definition, 3)};
    GrlSpecializationConstant *constants =
        grow(reflection->context, reflection->constants, kernel->constant_count, sizeof constant);
    if (!constants)
        return;
    constants[kernel->constant_count++] = constant;
    kernel->constants = reflection->constants = constants;
    /* A named constant may share its id with local_size_x_id, whose own default is then 1. */
    if (constant.id == GRL_GROUP_SIZE_ID && constant.value > kernel->group_size)
        kernel->group_size = constant.value;
}

static void add_access(Reflection *reflection, Instruction block, uint32_t member, bool writes)
{
    GrlKernel *kernel = reflection->kernel;
    const GrlAccess access = {name_of(reflection, word(block, 1)), member_name(reflection, block, member),
                              writes};
    GrlAccess *accesses = reflection->accesses;
    for (uint32_t i = 0; accesses && i < kernel->access_count; i++) {
        if (strcmp(accesses[i].block, access.block) == 0 && strcmp(accesses[i].member, access.member) == 0) {
            accesses[i].writes |= writes;
            return;
        }
    }
    accesses = grow(reflection->context, accesses, kernel->access_count, sizeof access);
    if (!accesses)
        return;
    accesses[kernel->access_count++] = access;
    kernel->accesses = reflection->accesses = accesses;
}

/* Follows the pointer in word `index` back to the block that it points into. */
static void reflect_access(Reflection *reflection, Instruction instruction, uint32_t index, bool writes)
{
    Instruction pointer = operand(reflection, instruction, index);
    if (!is_pointer(operand(reflection, pointer, 1), SpvStorageClassPhysicalStorageBuffer))
        return;
    Instruction member = NULL;
    while (pointer) {
        Instruction block = operand(reflection, operand(reflection, pointer, 1), 3);
        if (opcode(block) == SpvOpTypeStruct &&
            annotation(reflection, SpvOpDecorate, 2, (uint32_t[]){word(block, 1), SpvDecorationBlock})) {
            for (uint32_t i = 0; i + 2 < length(block); i++)
                if (!member || word(member, 3) == i)
                    add_access(reflection, block, i, writes);
            return;
        }
        if (opcode(pointer) == SpvOpAccessChain || opcode(pointer) == SpvOpInBoundsAccessChain)
            member = operand(reflection, pointer, 4);
        else if (opcode(pointer) != SpvOpCopyObject)
            break;
        pointer = operand(reflection, pointer, 3);
    }
    grl_fail(reflection->context, reflection->position, "an access leads back to no buffer_reference block");
}

static void reflect_instruction(Reflection *reflection, Instruction instruction)
{
    SpvOp op = opcode(instruction);
    const uint32_t end_offset =
        (uint32_t)(instruction - reflection->first) + HEADER_WORDS + length(instruction);
    if (op == SpvOpCapability) {
        reflection->kernel->extension_offset = end_offset;
    } else if (op == SpvOpEntryPoint) {
        reflection->kernel->entry_point = word(instruction, 2);
        reflection->kernel->execution_mode_offset = end_offset;
    } else if (op == SpvOpSpecConstant && is_integer(operand(reflection, instruction, 1))) {
        reflect_constant(reflection, instruction);
    } else if (op == SpvOpVariable && word(instruction, 3) == SpvStorageClassPushConstant) {
        reflect_parameters(reflection, operand(reflection, operand(reflection, instruction, 1), 3));
    } else if (op == SpvOpLoad || op == SpvOpAtomicLoad) {
        reflect_access(reflection, instruction, 3, false);
    } else if (op == SpvOpStore || op == SpvOpAtomicStore) {
        reflect_access(reflection, instruction, 1, true);
    } else if (op == SpvOpCopyMemory) {
        reflect_access(reflection, instruction, 1, true);
        reflect_access(reflection, instruction, 2, false);
    } else if ((op >= SpvOpAtomicExchange && op <= SpvOpAtomicXor) || op == SpvOpAtomicFAddEXT ||
               op == SpvOpAtomicFMinEXT || op == SpvOpAtomicFMaxEXT) {
        reflect_access(reflection, instruction, 3, true);
    }
}

static bool index_definitions(Reflection *reflection)
{
    for (Instruction at = reflection->first; at < reflection->end; at += length(at)) {
        if (length(at) == 0 || length(at) > (size_t)(reflection->end - at))
            return grl_fail(reflection->context, reflection->position, "an instruction is cut short");
        if (opcode(at) == SpvOpFunction && at < reflection->code)
            reflection->code = at;
        bool has_result, has_type;
        SpvHasResultAndType(opcode(at), &has_result, &has_type);
        uint32_t id = word(at, has_type ? 2 : 1);
        if (has_result && id && id < reflection->bound)
            reflection->definitions[id] = at;
    }
    return true;
}

bool grl_reflect(GrlContext *context, GrlKernel *kernel)
{
    const uint32_t *words = kernel->spirv.bytes;
    size_t count = kernel->spirv.size / sizeof *words;
    GrlPosition position = {.file = kernel->spirv.name};
    if (count < HEADER_WORDS || kernel->spirv.size % sizeof *words || words[0] != SpvMagicNumber ||
        words[3] > MAX_IDS)
        return grl_fail(context, position, "this is not SPIR-V");

    Reflection reflection = {
        .context = context,
        .kernel = kernel,
        .position = position,
        .first = words + HEADER_WORDS,
        .code = words + count,
        .end = words + count,
        .bound = words[3],
        .definitions = grl_allocate(context, words[3] * sizeof(Instruction)),
    };
    if (!reflection.definitions || !index_definitions(&reflection))
        return false;
    for (Instruction at = reflection.first; at < reflection.end && !context->failed; at += length(at))
        reflect_instruction(&reflection, at);
    if (!kernel->extension_offset || kernel->execution_mode_offset <= kernel->extension_offset)
        grl_fail(context, position, "there is no entry point after the capabilities");
    return !context->failed;
}
