/* A linked module has the latest version among its stages, and SPIR-V 1.6 forbids two things that were valid
 * before: a conditional branch with equal targets, and a sampled image of a texel buffer. */
#include "spirv/ir/build.h"
#include "spirv/ir/flow.h"
#include "spirv/passes/passes.h"

/* A selection must keep a conditional branch. Its new target leads nowhere, so that no OpPhi changes. */
static void separate_targets(Module *module, Instruction *branch)
{
    Block *block = branch->list->block;
    const Instruction *merge = block_merge(block);
    uint32_t target = operand(branch, 1);
    if (!merge || merge->opcode != SpvOpSelectionMerge) {
        instruction_rewrite(module, branch, SpvOpBranch, &target, 1);
        return;
    }
    Block *never = block_create(module, branch->list->function, block);
    build_statement(cursor_in_block(module, never), SpvOpUnreachable, NULL, 0);
    instruction_rewrite(module, branch, SpvOpBranchConditional,
                        OPERANDS(declare_bool(module, true), target, block_label(never)));
}

static bool is_sampled_buffer(const Module *module, uint32_t id)
{
    const Instruction *type = module_definition(module, id);
    return type->opcode == SpvOpTypeSampledImage &&
           operand(module_definition(module, operand(type, 0)), 1) == SpvDimBuffer;
}

static void replace_if_sampled_buffer(const Module *module, uint32_t *id)
{
    if (is_sampled_buffer(module, *id))
        *id = operand(module_definition(module, *id), 0);
}

/* A texel buffer is only ever fetched from, so its image can stand for the pair. */
static void use_image_alone(Module *module, Instruction *instruction)
{
    if ((instruction->opcode == SpvOpImage &&
         operand(module_definition(module, instruction->type), 1) == SpvDimBuffer) ||
        (instruction->opcode == SpvOpSampledImage && is_sampled_buffer(module, instruction->type)))
        instruction_rewrite(module, instruction, SpvOpCopyObject, instruction->operands, 1);
    replace_if_sampled_buffer(module, &instruction->type);
}

void fit_version_1_6(Module *module)
{
    for (Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next) {
        use_image_alone(module, each);
        for (uint32_t i = 0; i < each->count; i++)
            if (each->kinds[i] == OPERAND_ID)
                replace_if_sampled_buffer(module, &each->operands[i]);
    }
    for (Function *function = module->first_function; function; function = function->next) {
        for (Instruction *each = function->header.first; each && context_ok(module->context);
             each = function_next(each)) {
            use_image_alone(module, each);
            if (each->opcode == SpvOpBranchConditional && operand(each, 1) == operand(each, 2))
                separate_targets(module, each);
        }
    }
}
