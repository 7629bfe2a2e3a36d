/* An entry point may have only one block of push constants, and that is the runtime's. So the application's
 * block becomes a buffer reference, as its shader record does. */
#include "spirv/ir/words.h"
#include "spirv/passes/lower_ray_stage/stage.h"

static bool is_addressed(uint32_t storage)
{
    return storage == SpvStorageClassPushConstant || storage == SpvStorageClassShaderRecordBufferKHR;
}

static bool points_into_block(const Module *module, uint32_t id)
{
    const Instruction *type = module_type_of(module, id);
    return is_pointer_type(type->opcode) && is_addressed(operand(type, 0));
}

uint32_t build_block_address(StagePass *pass, Cursor at, bool is_record)
{
    Module *module = pass->module;
    if (is_record && !pass->record_address)
        pass->record_address =
            declare_variable(module, SpvStorageClassPrivate, declare_type(module, TYPE_UVEC2));
    return is_record ? build_load(at, pass->record_address)
                     : call_runtime(pass, at, "push_constants_address", TYPE_UVEC2, NULL, 0);
}

static uint32_t build_block_pointer(StagePass *pass, Cursor at, const Instruction *variable)
{
    uint32_t address =
        build_block_address(pass, at, operand(variable, 0) == SpvStorageClassShaderRecordBufferKHR);
    return build_value(at, SpvOpBitcast, variable->type, &address, 1);
}

/* The blocks never change, so no other memory operand matters. */
static void align_read(Module *module, Instruction *read)
{
    uint32_t source = operand(read, read->opcode == SpvOpCopyMemory);
    uint32_t type =
        read->opcode == SpvOpLoad ? read->type : module_pointee_of(module, operand(read, 0))->result;
    const uint32_t load[] = {source, SpvMemoryAccessAlignedMask, scalar_bytes_in_type(module, type)};
    if (read->opcode == SpvOpLoad) {
        instruction_rewrite(module, read, SpvOpLoad, load, LENGTH_OF(load));
        return;
    }
    uint32_t value = build_value(cursor_before(module, read), SpvOpLoad, type, load, LENGTH_OF(load));
    instruction_rewrite(module, read, SpvOpStore, OPERANDS(operand(read, 0), value, load[1], load[2]));
}

static void lower_instruction(StagePass *pass, Instruction *instruction)
{
    Module *module = pass->module;
    for (uint32_t i = 0; i < instruction->count; i++) {
        if (instruction->kinds[i] != OPERAND_ID)
            continue;
        const Instruction *variable = module_definition(module, instruction->operands[i]);
        if (is_variable(variable->opcode) && is_addressed(operand(variable, 0)))
            instruction->operands[i] =
                build_block_pointer(pass, cursor_for_operand(module, instruction), variable);
    }
    if ((instruction->opcode == SpvOpLoad && points_into_block(module, operand(instruction, 0))) ||
        (instruction->opcode == SpvOpCopyMemory && points_into_block(module, operand(instruction, 1))))
        align_read(module, instruction);
}

void address_blocks(StagePass *pass)
{
    Module *module = pass->module;
    for (Instruction *each = module_first_in_blocks(module); each; each = module_next_in_blocks(each))
        lower_instruction(pass, each);
    for (Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next)
        if (is_pointer_type(each->opcode) && is_addressed(operand(each, 0)))
            each->operands[0] = SpvStorageClassPhysicalStorageBuffer;

    if (module_has_capability(module, SpvCapabilityStoragePushConstant16))
        declare_capability(module, SpvCapabilityStorageBuffer16BitAccess);
    if (module_has_capability(module, SpvCapabilityStoragePushConstant8))
        declare_capability(module, SpvCapabilityStorageBuffer8BitAccess);
}
