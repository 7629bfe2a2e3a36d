#include "shared/tlas_descriptor.h"
#include "spirv/ir/flow.h"
#include "spirv/ir/words.h"
#include "spirv/passes/lower_ray_stage/mappings.h"

static uint32_t build_buffer_address(StagePass *stage, Cursor at, const Mapped *mapped)
{
    Module *module = at.module;
    const SpirvHeapOffset *source = &mapped->mapping->resource;
    uint32_t place = build_place_address(stage, at, source->place);
    if (mapped->mapping->kind == SPIRV_MAPS_DATA)
        return place;
    if (mapped->mapping->kind == SPIRV_MAPS_HEAP_DATA) {
        const Uint offset =
            build_uint_operation(at, SpvOpIAdd, (Uint){.id = build_load_at(at, TYPE_UINT, place)},
                                 (Uint){.value = source->offset});
        return build_address_plus(at, call_runtime(stage, at, "resource_heap_address", TYPE_UVEC2, NULL, 0),
                                  offset.id, 0);
    }
    /* All that is read of a TLAS's buffer is its address, which the place holds, even if it is null. */
    if (mapped->resource == SPIRV_RESOURCE_TLAS)
        return build_address_plus(at, place, declare_uint(module, 0 - TLAS_DESCRIPTOR_ADDRESS_OFFSET),
                                  UINT32_MAX);
    return build_load_at(at, TYPE_UVEC2, place);
}

static uint32_t declare_reference(Module *module, uint32_t pointer)
{
    return declare_pointer(module, SpvStorageClassPhysicalStorageBuffer,
                           module_pointee_of(module, pointer)->result);
}

/* A reference has no variable to say that it is coherent or volatile, so its accesses become volatile. */
static void align_access(const StagePass *stage, const Mapped *mapped, Instruction *access)
{
    Module *module = stage->module;
    const uint32_t at = access->opcode == SpvOpLoad ? 1 : 2;
    uint32_t mask = operand(access, at);
    const uint32_t rest = at + 1 + ((mask & SpvMemoryAccessAlignedMask) != 0);
    if (find_decoration(&stage->decorations, mapped->variable, SpvDecorationCoherent) ||
        find_decoration(&stage->decorations, mapped->variable, SpvDecorationVolatile))
        mask |= SpvMemoryAccessVolatileMask;
    const uint32_t alignment =
        scalar_bytes_in_type(module, module_pointee_of(module, operand(access, 0))->result);
    WordList operands = {0};
    word_list_append(module->context, &operands, access->operands, at);
    word_list_append(module->context, &operands, OPERANDS(mask | SpvMemoryAccessAlignedMask, alignment));
    if (rest < access->count)
        word_list_append(module->context, &operands, access->operands + rest, access->count - rest);
    instruction_rewrite(module, access, access->opcode, operands.words, operands.count);
}

static bool is_atomic(uint32_t opcode)
{
    return (opcode >= SpvOpAtomicLoad && opcode <= SpvOpAtomicXor) || opcode == SpvOpAtomicFAddEXT ||
           opcode == SpvOpAtomicFMinEXT || opcode == SpvOpAtomicFMaxEXT;
}

/* The pointers that derive from a mapped buffer join it in the pass's map. */
static void lower_use(MappingPass *pass, Instruction *use, uint32_t index, Mapped *mapped)
{
    Module *module = pass->stage->module;
    const bool derives = derives_pointer(use) || use->opcode == OP_RAW_ACCESS_CHAIN;
    const bool accesses = use->opcode == SpvOpLoad || use->opcode == SpvOpStore;
    if (index || !(derives || accesses || is_atomic(use->opcode))) {
        context_refuse(module->context, "opcode %u cannot use a buffer that is mapped to memory",
                       use->opcode);
        return;
    }
    if (use->operands[0] == mapped->variable) {
        const Cursor at = cursor_before(module, use);
        uint32_t address = build_buffer_address(pass->stage, at, mapped);
        use->operands[0] =
            build_value(at, SpvOpBitcast, declare_reference(module, mapped->variable), &address, 1);
    }
    if (derives) {
        use->type = declare_reference(module, use->result);
        id_map_set(module->context, &pass->buffers, use->result, mapped);
    } else if (accesses) {
        align_access(pass->stage, mapped, use);
    }
}

void address_mapped_buffers(MappingPass *pass)
{
    Module *module = pass->stage->module;
    for (Instruction *each = module_first_in_blocks(module); each && context_ok(module->context);
         each = module_next_in_blocks(each)) {
        for (uint32_t i = 0; i < each->count; i++) {
            Mapped *mapped =
                each->kinds[i] == OPERAND_ID ? id_map_get(&pass->buffers, each->operands[i]) : NULL;
            if (mapped)
                lower_use(pass, each, i, mapped);
        }
    }
}
