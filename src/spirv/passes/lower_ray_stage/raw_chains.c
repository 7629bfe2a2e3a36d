/* NVIDIA 580's compiler crashes on a load through OpRawAccessChainNV if the descriptor's index comes from a
 * buffer reference, as push constants and shader records now do. vkd3d-proton's buffers are such. An index
 * that has passed through a variable compiles, and the optimizer removes the variable later. */
#include "spirv/passes/lower_ray_stage/stage.h"

static void detach_index(Module *module, Instruction *chain)
{
    const Instruction *index = module_definition(module, operand(chain, 1));
    if (!index->list || !index->list->block || !chain->list->block)
        return;
    const Cursor at = cursor_before(module, chain);
    const uint32_t variable = declare_local(module, chain->list->function, index->type);
    build_store(at, variable, index->result);
    chain->operands[1] = build_load(at, variable);
}

void detach_raw_chain_indices(Module *module)
{
    for (const Instruction *each = module_first_in_blocks(module); each && context_ok(module->context);
         each = module_next_in_blocks(each)) {
        if (each->opcode != OP_RAW_ACCESS_CHAIN)
            continue;
        Instruction *base = id_map_get(&module->definitions, operand(each, 0));
        if (base && (base->opcode == SpvOpAccessChain || base->opcode == SpvOpInBoundsAccessChain))
            detach_index(module, base);
    }
}
