#include "spirv/passes/lower_descriptors/heap_loads.h"

static bool is_accel_struct(const Module *module, uint32_t type)
{
    return module_definition(module, type)->opcode == SpvOpTypeAccelerationStructureKHR;
}

/* The type may be declared only once, and must come before all that will use it. */
static uint32_t declare_buffer_type(Module *module)
{
    Instruction *each = module->sections[SECTION_GLOBALS].first;
    while (each && (each->opcode != OP_TYPE_BUFFER || operand(each, 0) != SpvStorageClassStorageBuffer))
        each = each->next;
    uint32_t id = each ? each->result : module_new_id(module);
    if (each)
        instruction_remove(module, each);
    build_instruction(cursor_in_section(module, SECTION_BASICS), OP_TYPE_BUFFER, 0, id,
                      OPERANDS(SpvStorageClassStorageBuffer));
    return id;
}

typedef struct HeapTypes {
    Module *module;
    uint32_t buffer_type;
    IdMap in_heap;
} HeapTypes;

static void place_in_heap(HeapTypes *types, uint32_t *type)
{
    if (is_accel_struct(types->module, *type))
        *type = types->buffer_type;
    else
        id_map_set_word(types->module->context, &types->in_heap, *type, true);
}

void lower_heap_loads(AddressBuffers *buffers)
{
    Module *module = buffers->module;
    if (!module_has_capability(module, CAPABILITY_DESCRIPTOR_HEAP))
        return;
    HeapTypes types = {module, .buffer_type = declare_buffer_type(module)};
    for (Instruction *each = module_first_in_blocks(module); each && context_ok(module->context);
         each = module_next_in_blocks(each)) {
        if (is_untyped_access_chain(each->opcode)) {
            place_in_heap(&types, each->operands);
        } else if (each->opcode == SpvOpLoad && is_accel_struct(module, each->type) &&
                   module_type_of(module, operand(each, 0))->opcode == OP_TYPE_UNTYPED_POINTER) {
            uint32_t address =
                address_buffers_read_in_heap(buffers, cursor_before(module, each), operand(each, 0));
            instruction_rewrite(module, each, SpvOpConvertUToAccelerationStructureKHR, &address, 1);
        }
    }
    /* Backwards, so that an aggregate comes before its parts. */
    for (Instruction *each = module->sections[SECTION_GLOBALS].last; each; each = each->previous) {
        bool is_aggregate = each->opcode >= SpvOpTypeArray && each->opcode <= SpvOpTypeStruct;
        if (each->opcode == OP_CONSTANT_SIZE_OF ||
            (is_aggregate && id_map_word(&types.in_heap, each->result)))
            for (uint32_t i = 0; i < each->count; i++)
                place_in_heap(&types, &each->operands[i]);
    }
}
