/* A pointer to a descriptor is followed back to its variable and read only where it is used, so no descriptor
 * is touched early. */
#include "spirv/ir/flow.h"
#include "spirv/ir/hit_object_instructions.h"
#include "spirv/passes/lower_descriptors/heap_loads.h"
#include "spirv/passes/opaque.h"
#include "spirv/passes/passes.h"

enum {
    /* An array that is loaded whole takes a load for each element. An arbitrary bound on that code. */
    MAX_LOADED_DESCRIPTORS = 4096
};

/* The payload of these two is the address. */
static const OpaqueKind accel_struct = {.payload = TYPE_UVEC2};
static const OpaqueKind descriptor_pointer = {TYPE_UVEC2, "an acceleration structure descriptor",
                                              .also_takes = &accel_struct};
/* The payload is the variable's number. */
static const OpaqueKind descriptor_array_pointer = {.payload = TYPE_UINT,
                                                    .pointee = "an acceleration structure descriptor"};
/* An array of one dimension, and any other array or struct with acceleration structures in it. */
static const OpaqueKind accel_struct_array = {.payload = TYPE_VOID};
static const OpaqueKind aggregate = {.payload = TYPE_VOID};

typedef struct DescriptorPass {
    OpaquePass opaque;
    AddressBuffers buffers;
} DescriptorPass;

static const OpaqueKind *classify_pointer(const OpaquePass *pass, const Instruction *pointer)
{
    uint32_t storage = operand(pointer, 0);
    const OpaqueKind *pointee = opaque_kind_of_type(pass, operand(pointer, 1));
    if (!pointee || storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate)
        return NULL;
    if (storage != SpvStorageClassUniformConstant)
        context_refuse(pass->module->context, "type %%%u puts an acceleration structure in storage class %u",
                       pointer->result, storage);
    if (pointee != &accel_struct && pointee != &accel_struct_array)
        context_refuse(
            pass->module->context,
            "type %%%u has acceleration structures in a struct or a nested array, which Vulkan forbids",
            pointer->result);
    return pointee == &accel_struct ? &descriptor_pointer : &descriptor_array_pointer;
}

static const OpaqueKind *classify(const OpaquePass *pass, const Instruction *type)
{
    switch (type->opcode) {
    case SpvOpTypeAccelerationStructureKHR:
        return &accel_struct;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: {
        const OpaqueKind *element = opaque_kind_of_type(pass, operand(type, 0));
        return !element ? NULL : element == &accel_struct ? &accel_struct_array : &aggregate;
    }
    case SpvOpTypeStruct:
        for (uint32_t i = 0; i < type->count; i++)
            if (opaque_kind_of_type(pass, type->operands[i]))
                return &aggregate;
        return NULL;
    case SpvOpTypePointer:
        return classify_pointer(pass, type);
    default:
        return NULL;
    }
}

/* A variable, or else a pointer whose variable only the caller knows; and an index, if any. */
typedef struct Origin {
    const Instruction *root;
    uint32_t index;
} Origin;

static Origin origin_of(const OpaquePass *pass, uint32_t pointer)
{
    PointerPath path;
    pointer_path(pass->module, pointer, &path);
    Origin origin = {.root = path.root};
    uint32_t index_count = 0;
    for (uint32_t i = 0; i < path.step_count; i++) {
        index_count += path.steps[i]->count - 1u;
        if (path.steps[i]->count > 1)
            origin.index = operand(path.steps[i], 1);
    }
    const OpaqueKind *root = opaque_kind_of_type(pass, path.root->type);
    const OpaqueKind *end = opaque_kind_of_value(pass, pointer);
    bool is_element = index_count == 1 && root == &descriptor_array_pointer && end == &descriptor_pointer;
    if (!is_element && (index_count != 0 || root != end))
        context_refuse(pass->module->context, "%%%u does not lead to an acceleration structure descriptor",
                       pointer);
    return origin;
}

static uint32_t read_element(DescriptorPass *pass, Cursor at, const Instruction *array, Uint index)
{
    if (array->opcode == SpvOpVariable)
        return address_buffers_read(&pass->buffers, at, array->result, &index);
    uint32_t number = opaque_unwrap(&pass->opaque, at, array->result);
    return address_buffers_read_by_number(&pass->buffers, at, number, index);
}

static uint32_t build_pointer_payload(OpaquePass *opaque, Cursor at, uint32_t pointer)
{
    DescriptorPass *pass = (DescriptorPass *)opaque;
    const Origin origin = origin_of(opaque, pointer);
    if (origin.index)
        return read_element(pass, at, origin.root, build_uint_from(at, origin.index));
    if (origin.root->opcode != SpvOpVariable)
        return opaque_unwrap(opaque, at, origin.root->result);
    if (opaque_kind_of_value(opaque, pointer) == &descriptor_array_pointer)
        return address_buffers_number(&pass->buffers, origin.root->result);
    return address_buffers_read(&pass->buffers, at, origin.root->result, NULL);
}

/* The operands that construct what `pointer` leads to: an address, or the elements of an array. */
static WordList load_constituents(DescriptorPass *pass, Cursor at, uint32_t pointer)
{
    Module *module = at.module;
    WordList constituents = {0};
    if (opaque_kind_of_value(&pass->opaque, pointer) == &descriptor_pointer) {
        uint32_t address = build_pointer_payload(&pass->opaque, at, pointer);
        word_list_append(module->context, &constituents, &address, 1);
        return constituents;
    }
    const Instruction *type = module_pointee_of(module, pointer);
    uint32_t length = 0;
    if (!module_constant(module, operand(type, 1), &length) || length > MAX_LOADED_DESCRIPTORS)
        context_refuse(module->context, "%%%u is loaded whole, which needs a constant length of at most %d",
                       pointer, MAX_LOADED_DESCRIPTORS);
    const Instruction *array = origin_of(&pass->opaque, pointer).root;
    for (uint32_t i = 0; i < length && context_ok(module->context); i++) {
        uint32_t address = read_element(pass, at, array, (Uint){.value = i});
        uint32_t element = build_value(at, SpvOpCompositeConstruct, operand(type, 0), &address, 1);
        word_list_append(module->context, &constituents, &element, 1);
    }
    return constituents;
}

static void lower_load(DescriptorPass *pass, Instruction *load)
{
    Module *module = pass->opaque.module;
    const WordList parts = load_constituents(pass, cursor_before(module, load), operand(load, 0));
    instruction_rewrite(module, load, SpvOpCompositeConstruct, parts.words, parts.count);
}

static void lower_copy(DescriptorPass *pass, Instruction *copy)
{
    Module *module = pass->opaque.module;
    const Cursor at = cursor_before(module, copy);
    const WordList parts = load_constituents(pass, at, operand(copy, 1));
    uint32_t type = module_pointee_of(module, operand(copy, 1))->result;
    uint32_t value = build_value(at, SpvOpCompositeConstruct, type, parts.words, parts.count);
    instruction_rewrite(module, copy, SpvOpStore, OPERANDS(operand(copy, 0), value));
    opaque_lower_use(&pass->opaque, copy);
}

static void lower_conversion(OpaquePass *pass, Instruction *conversion)
{
    Module *module = pass->module;
    uint32_t address = operand(conversion, 0);
    const Instruction *type = module_type_of(module, address);
    bool is_vector = type->opcode == SpvOpTypeVector;
    const Instruction *scalar = is_vector ? module_definition(module, operand(type, 0)) : type;
    if (scalar->opcode != SpvOpTypeInt || operand(scalar, 0) * (is_vector ? operand(type, 1) : 1) != 64 ||
        opaque_kind_of_type(pass, conversion->type) != &accel_struct)
        context_refuse(module->context, "%%%u does not convert 64 bits to an acceleration structure",
                       conversion->result);

    uint32_t uvec2 = declare_type(module, TYPE_UVEC2);
    if (type->result != uvec2)
        address = build_value(cursor_before(module, conversion), SpvOpBitcast, uvec2, &address, 1);
    instruction_rewrite(module, conversion, SpvOpCompositeConstruct, &address, 1);
}

static void lower_tlas_operand(OpaquePass *pass, Instruction *instruction, uint32_t index)
{
    uint32_t *tlas = &instruction->operands[index];
    if (opaque_kind_of_value(pass, *tlas) != &accel_struct)
        context_refuse(pass->module->context, "%%%u is not an acceleration structure", *tlas);
    *tlas = opaque_unwrap(pass, cursor_before(pass->module, instruction), *tlas);
}

static bool points_to_descriptors(const DescriptorPass *pass, uint32_t id)
{
    return opaque_is_pointer(opaque_kind_of_value(&pass->opaque, id));
}

static bool has_tlas_after_object(uint32_t opcode)
{
    const HitInstruction *hit = find_hit_instruction(opcode);
    return opcode == SpvOpRayQueryInitializeKHR || (hit && hit->operands[0] == 't');
}

static void lower_instruction(DescriptorPass *pass, Instruction *instruction)
{
    if (instruction->opcode == SpvOpLoad && points_to_descriptors(pass, operand(instruction, 0)))
        lower_load(pass, instruction);
    else if (instruction->opcode == SpvOpCopyMemory && points_to_descriptors(pass, operand(instruction, 1)))
        lower_copy(pass, instruction);
    else if (instruction->opcode == SpvOpConvertUToAccelerationStructureKHR)
        lower_conversion(&pass->opaque, instruction);
    else if (has_tlas_after_object(instruction->opcode))
        lower_tlas_operand(&pass->opaque, instruction, 1);
    else if (instruction->opcode == SpvOpTraceRayKHR)
        lower_tlas_operand(&pass->opaque, instruction, 0);
    else
        opaque_lower_use(&pass->opaque, instruction);
}

IdMap lower_descriptors(Module *module)
{
    DescriptorPass pass = {{module, .build_pointer_payload = build_pointer_payload},
                           address_buffers_open(module)};
    lower_heap_loads(&pass.buffers);
    const InstructionList *globals = &module->sections[SECTION_GLOBALS];
    for (const Instruction *each = globals->first; each; each = each->next)
        opaque_set_kind(&pass.opaque, each->result, classify(&pass.opaque, each));

    opaque_find_uses(&pass.opaque);
    for (const OpaqueUse *use = pass.opaque.uses; use && context_ok(module->context); use = use->next)
        lower_instruction(&pass, use->instruction);

    IdMap variables = {0};
    for (Instruction *each = globals->first; each; each = each->next) {
        if (each->opcode == SpvOpVariable && points_to_descriptors(&pass, each->result)) {
            address_buffers_declare(&pass.buffers, each);
            id_map_set_word(module->context, &variables, each->result, true);
        }
    }
    address_buffers_finish(&pass.buffers);
    opaque_finish(&pass.opaque);
    return variables;
}
