#include "spirv/passes/lower_ray_stage/mappings.h"

/* A module may declare this type only once. */
uint32_t declare_sampler_type(Module *module)
{
    for (const Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next)
        if (each->opcode == SpvOpTypeSampler)
            return each->result;
    return declare_global(module, SpvOpTypeSampler, 0, NULL, 0);
}

/* Each such parameter gets the image, and a new one after all others gets the sampler. */
static void split_parameters(MappingPass *pass, Function *function)
{
    Module *module = pass->stage->module;
    const uint32_t storage = SpvStorageClassUniformConstant;
    Instruction *definition = function->header.first;
    WordList signature = {0};
    word_list_append(module->context, &signature, &definition->type, 1);
    bool is_split = false;
    for (Instruction *each = definition->next; each; each = each->next) {
        const Instruction *pointee = module_pointee_of(module, each->result);
        if (pointee->opcode == SpvOpTypeSampledImage) {
            each->type = declare_pointer(module, storage, operand(pointee, 0));
            uint32_t type = declare_pointer(module, storage, declare_sampler_type(module));
            uint32_t sampler =
                build_value((Cursor){module, &function->header, NULL}, SpvOpFunctionParameter, type, NULL, 0);
            id_map_set_word(module->context, &pass->samplers, each->result, sampler);
            is_split = true;
        }
        word_list_append(module->context, &signature, &each->type, each->opcode == SpvOpFunctionParameter);
    }
    if (is_split && context_ok(module->context))
        definition->operands[1] = declare_unique(module, SpvOpTypeFunction, signature.words, signature.count);
}

static void split_arguments(const MappingPass *pass, Instruction *call)
{
    Module *module = pass->stage->module;
    WordList operands = {0};
    word_list_append(module->context, &operands, call->operands, call->count);
    for (uint32_t i = 1; i < call->count; i++) {
        const uint32_t sampler = id_map_word(&pass->samplers, call->operands[i]);
        word_list_append(module->context, &operands, &sampler, sampler != 0);
    }
    const Function *callee = module_function(module, operand(call, 0));
    if (callee && module_definition(module, operand(callee->header.first, 1))->count != operands.count)
        context_refuse(module->context, "call %%%u passes a sampler that has a YCbCr conversion",
                       call->result);
    instruction_rewrite(module, call, SpvOpFunctionCall, operands.words, operands.count);
}

static void lower_operand(const MappingPass *pass, Instruction *use, uint32_t position)
{
    Module *module = pass->stage->module;
    const Cursor at = cursor_for_operand(module, use);
    const Instruction *value = module_definition(module, use->operands[position]);
    const uint32_t sampler = id_map_word(&pass->samplers, value->result);
    if (sampler && use->opcode == SpvOpLoad) {
        const uint32_t image = build_load(at, value->result);
        instruction_rewrite(module, use, SpvOpSampledImage, OPERANDS(image, build_load(at, sampler)));
    } else if (sampler && use->opcode != SpvOpFunctionCall) {
        context_refuse(module->context, "opcode %u cannot use a pointer to a mapped combined image sampler",
                       use->opcode);
    } else if (value->opcode == SpvOpSampledImage && value->list != use->list) {
        /* Unlike a load, this must be in the block that uses it. */
        use->operands[position] =
            build_value(at, SpvOpSampledImage, value->type, value->operands, value->count);
    }
}

void recombine_samplers(MappingPass *pass)
{
    Module *module = pass->stage->module;
    for (Function *each = module->first_function; each; each = each->next)
        split_parameters(pass, each);
    for (Instruction *each = module_first_in_blocks(module); each && context_ok(module->context);
         each = module_next_in_blocks(each)) {
        for (uint32_t i = 0; i < each->count; i++)
            if (each->kinds[i] == OPERAND_ID)
                lower_operand(pass, each, i);
        if (each->opcode == SpvOpFunctionCall)
            split_arguments(pass, each);
    }
}
