#include "spirv/passes/lower_queries/queries.h"

const OpaqueKind ray_query_kind = {.payload = TYPE_UINT};
const OpaqueKind ray_query_pointer_kind = {.payload = TYPE_UINT, .pointee = "a ray query"};
const OpaqueKind ray_query_array_kind = {.payload = TYPE_VOID};

Uint queries_in_type(const QueryPass *pass, uint32_t type)
{
    const Uint *length = id_map_get(&pass->lengths, type);
    return length ? *length : (Uint){0};
}

static bool holds_queries(const QueryPass *pass, uint32_t type)
{
    return id_map_get(&pass->lengths, type);
}

static void add_query_type(QueryPass *pass, uint32_t type, const OpaqueKind *kind, Uint length)
{
    Context *context = pass->opaque.module->context;
    Uint *kept = context_allocate(context, sizeof *kept);
    if (kept)
        *kept = length;
    id_map_set(context, &pass->lengths, type, kept);
    opaque_set_kind(&pass->opaque, type, kind);
}

static void add_array(QueryPass *pass, const Instruction *array)
{
    Module *module = pass->opaque.module;
    Uint length = {0};
    if (!module_constant(module, operand(array, 1), &length.value)) {
        length.id = operand(array, 1);
        const Instruction *type = module_type_of(module, length.id);
        if (type->opcode != SpvOpTypeInt || operand(type, 0) != 32)
            context_refuse(module->context, "the array of ray queries %%%u has no 32-bit length",
                           array->result);
    }
    length = build_uint_operation(cursor_in_section(module, SECTION_GLOBALS), SpvOpIMul, length,
                                  queries_in_type(pass, operand(array, 0)));
    add_query_type(pass, array->result, &ray_query_array_kind, length);
}

static void add_pointer(QueryPass *pass, const Instruction *pointer)
{
    uint32_t storage = operand(pointer, 0);
    if (storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate)
        context_refuse(pass->opaque.module->context, "type %%%u puts a ray query in storage class %u",
                       pointer->result, storage);
    opaque_set_kind(&pass->opaque, pointer->result, &ray_query_pointer_kind);
}

static void check_struct(const QueryPass *pass, const Instruction *type)
{
    for (uint32_t i = 0; i < type->count; i++)
        if (holds_queries(pass, type->operands[i]))
            context_refuse(pass->opaque.module->context,
                           "struct %%%u holds a ray query, which Vulkan forbids", type->result);
}

void classify_query_types(QueryPass *pass)
{
    for (const Instruction *each = pass->opaque.module->sections[SECTION_GLOBALS].first; each;
         each = each->next) {
        bool is_array = each->opcode == SpvOpTypeArray || each->opcode == SpvOpTypeRuntimeArray;
        if (each->opcode == SpvOpTypeRayQueryKHR)
            add_query_type(pass, each->result, &ray_query_kind, (Uint){.value = 1});
        else if (is_array && holds_queries(pass, operand(each, 0)))
            add_array(pass, each);
        else if (each->opcode == SpvOpTypePointer && holds_queries(pass, operand(each, 1)))
            add_pointer(pass, each);
        else if (each->opcode == SpvOpTypeStruct)
            check_struct(pass, each);
    }
}
