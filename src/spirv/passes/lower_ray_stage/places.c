/* Reads what a mapping finds in push data, behind a pushed address, or in the shader record. */
#include "spirv/passes/lower_ray_stage/mappings.h"

uint32_t build_address_plus(Cursor at, uint32_t address, uint32_t low, uint32_t high)
{
    Module *module = at.module;
    uint32_t word = declare_type(module, TYPE_UINT);
    uint32_t old_low = build_value(at, SpvOpCompositeExtract, word, OPERANDS(address, 0));
    uint32_t old_high = build_value(at, SpvOpCompositeExtract, word, OPERANDS(address, 1));
    uint32_t new_low = build_value(at, SpvOpIAdd, word, OPERANDS(old_low, low));
    uint32_t wrapped = build_comparison(at, SpvOpULessThan, new_low, old_low);
    uint32_t carry =
        build_uint_select(at, wrapped, declare_uint(module, high + 1), declare_uint(module, high));
    uint32_t new_high = build_value(at, SpvOpIAdd, word, OPERANDS(old_high, carry));
    return build_value(at, SpvOpCompositeConstruct, declare_type(module, TYPE_UVEC2),
                       OPERANDS(new_low, new_high));
}

static uint32_t build_offset_address(Cursor at, uint32_t address, uint32_t offset)
{
    return offset ? build_address_plus(at, address, declare_uint(at.module, offset), 0) : address;
}

uint32_t build_load_at(Cursor at, BasicType type, uint32_t address)
{
    uint32_t loaded = declare_type(at.module, type);
    uint32_t pointer_type = declare_pointer(at.module, SpvStorageClassPhysicalStorageBuffer, loaded);
    uint32_t pointer = build_value(at, SpvOpBitcast, pointer_type, &address, 1);
    return build_value(at, SpvOpLoad, loaded,
                       OPERANDS(pointer, SpvMemoryAccessAlignedMask, sizeof(uint32_t)));
}

uint32_t build_place_address(StagePass *pass, Cursor at, SpirvPlace place)
{
    uint32_t base = build_block_address(pass, at, place.memory == SPIRV_IN_SHADER_RECORD);
    if (place.memory == SPIRV_AT_PUSHED_ADDRESS)
        base = build_load_at(at, TYPE_UVEC2, build_offset_address(at, base, place.push_offset));
    return build_offset_address(at, base, place.offset);
}
