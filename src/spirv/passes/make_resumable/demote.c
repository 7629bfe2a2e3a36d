/* No piece dominates another, so a value that passes between two goes through a variable. One that no
 * variable may hold, such as a pointer or an image, is computed again where it is used. */
#include "spirv/ir/flow.h"
#include "spirv/passes/make_resumable/routine.h"

enum {
    /* Of types, and of values that are computed from each other. Compilers emit a few. */
    MAX_DEPTH = 64
};

static bool is_physical_pointer(const Instruction *type)
{
    return type->opcode == SpvOpTypePointer && operand(type, 0) == SpvStorageClassPhysicalStorageBuffer;
}

/* A pointer is kept as its address, since SwiftShader crashes where one can come from two branches. */
static uint32_t declare_local_for(ResumablePass *pass, Function *function, const Instruction *value)
{
    Module *module = pass->module;
    const Instruction *type = module_definition(module, value->type);
    if (is_physical_pointer(type))
        return declare_local(module, function, declare_type(module, TYPE_UVEC2));
    if (is_storage_only(module, type))
        return declare_local(module, function, declare_widened(module, type));
    uint32_t variable = declare_local(module, function, value->type);
    for (uint32_t depth = 0; type->opcode == SpvOpTypeArray && depth < MAX_DEPTH; depth++)
        type = module_definition(module, operand(type, 0));
    if (is_physical_pointer(type))
        build_decoration(module, SpvOpDecorate, OPERANDS(variable, SpvDecorationAliasedPointer));
    return variable;
}

static uint32_t build_as_type(Cursor at, uint32_t type, uint32_t value)
{
    const Instruction *wanted = module_definition(at.module, type);
    if (is_storage_only(at.module, wanted) || is_storage_only(at.module, module_type_of(at.module, value)))
        return build_change_of_width(at, wanted, value);
    return build_bitcast(at, type, value);
}

static void store_local(Cursor at, uint32_t variable, uint32_t value)
{
    build_store(at, variable, build_as_type(at, module_pointee_of(at.module, variable)->result, value));
}

static void demote_phi(ResumablePass *pass, Function *function, Instruction *phi)
{
    Module *module = pass->module;
    uint32_t variable = declare_local_for(pass, function, phi);
    for (uint32_t i = 0; i + 1 < phi->count; i += 2) {
        const Block *parent = block_with_label(module, function, phi->operands[i + 1]);
        if (parent)
            store_local(cursor_for_operand(module, block_terminator(parent)), variable, phi->operands[i]);
    }
    const Cursor at = cursor_before(module, phi);
    uint32_t value = build_as_type(at, phi->type, build_load(at, variable));
    instruction_rewrite(module, phi, SpvOpCopyObject, &value, 1);
}

void demote_phis(ResumablePass *pass, Function *function)
{
    for (Instruction *each = function->header.first; each; each = function_next(each))
        if (each->opcode == SpvOpPhi)
            demote_phi(pass, function, each);
}

typedef struct Demoted {
    uint32_t variable;
    const Block *block; /* where it was last used, */
    uint32_t copy;      /* and under which id */
} Demoted;

typedef struct Demoter {
    ResumablePass *pass;
    const Routine *routine;
} Demoter;

static bool is_handle(const Instruction *type)
{
    return type->opcode == SpvOpTypeImage || type->opcode == SpvOpTypeSampler ||
           type->opcode == SpvOpTypeSampledImage ||
           (is_pointer_type(type->opcode) && operand(type, 0) != SpvStorageClassPhysicalStorageBuffer);
}

static bool is_computed_again(const ResumablePass *pass, const Instruction *value)
{
    const Module *module = pass->module;
    switch (value->opcode) {
    case SpvOpFConvert: /* only a store to a buffer may use one that has a rounding mode */
        return find_decoration(&pass->decorations, value->result, SpvDecorationFPRoundingMode);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case OP_RAW_ACCESS_CHAIN:
    case OP_BUFFER_POINTER:
    case OP_UNTYPED_IMAGE_TEXEL_POINTER:
    case SpvOpImageTexelPointer:
    case SpvOpSampledImage:
    case SpvOpImage:
    case SpvOpUndef:
        return true;
    case SpvOpLoad: /* of a descriptor, which cannot change */
        return operand(module_type_of(module, operand(value, 0)), 0) == SpvStorageClassUniformConstant;
    case SpvOpPtrAccessChain:
    case SpvOpCopyObject:
    case SpvOpSelect:
        return is_handle(module_definition(module, value->type));
    default:
        return is_untyped_access_chain(value->opcode);
    }
}

static uint32_t value_at(Demoter *demoter, Cursor at, uint32_t id, uint32_t depth);

static uint32_t compute_again(Demoter *demoter, Cursor at, const Instruction *value, uint32_t depth)
{
    Context *context = at.module->context;
    if (depth == MAX_DEPTH)
        context_refuse(context, "a pointer is more than %d steps away from a variable", MAX_DEPTH);
    WordList operands = {0};
    word_list_append(context, &operands, value->operands, value->count);
    for (uint32_t i = 0; i < operands.count && context_ok(context); i++)
        if (value->kinds[i] == OPERAND_ID)
            operands.words[i] = value_at(demoter, at, operands.words[i], depth + 1);
    return build_value(at, value->opcode, value->type, operands.words, operands.count);
}

static uint32_t load_demoted(Demoter *demoter, Cursor at, Instruction *value, Demoted *demoted)
{
    if (!demoted->variable) {
        demoted->variable = declare_local_for(demoter->pass, demoter->routine->function, value);
        store_local(cursor_after(at.module, value), demoted->variable, value->result);
    }
    return build_as_type(at, value->type, build_load(at, demoted->variable));
}

static void copy_decorations(const ResumablePass *pass, uint32_t from, uint32_t to)
{
    const Instruction *rounding = find_decoration(&pass->decorations, from, SpvDecorationFPRoundingMode);
    if (rounding && module_definition(pass->module, to)->opcode == SpvOpFConvert)
        build_decoration(pass->module, SpvOpDecorate,
                         OPERANDS(to, SpvDecorationFPRoundingMode, operand(rounding, 2)));
    if (find_decoration(&pass->decorations, from, SpvDecorationNonUniform))
        build_decoration(pass->module, SpvOpDecorate, OPERANDS(to, SpvDecorationNonUniform));
}

static bool is_of_another_piece(const Routine *routine, const Instruction *value, const Block *user)
{
    const Block *block =
        value && value->type && value->list->function == routine->function ? value->list->block : NULL;
    return block && block != routine->function->first_block &&
           routine->piece_of_block[block->index] != routine->piece_of_block[user->index];
}

static uint32_t value_at(Demoter *demoter, Cursor at, uint32_t id, uint32_t depth)
{
    Module *module = at.module;
    Instruction *value = id_map_get(&module->definitions, id);
    if (!is_of_another_piece(demoter->routine, value, at.list->block))
        return id;
    if (!id_map_get(&demoter->pass->demoted, id))
        id_map_set(module->context, &demoter->pass->demoted, id,
                   context_allocate(module->context, sizeof(Demoted)));
    Demoted *demoted = id_map_get(&demoter->pass->demoted, id);
    if (!demoted)
        return id;

    if (demoted->block != at.list->block) {
        demoted->copy = is_computed_again(demoter->pass, value) ? compute_again(demoter, at, value, depth)
                                                                : load_demoted(demoter, at, value, demoted);
        demoted->block = at.list->block;
        copy_decorations(demoter->pass, id, demoted->copy);
    }
    return demoted->copy;
}

void demote_values_between_pieces(ResumablePass *pass, const Routine *routine)
{
    Module *module = pass->module;
    Demoter demoter = {pass, .routine = routine};
    for (Instruction *each = routine->pieces[0].first->instructions.first;
         each && context_ok(module->context); each = function_next(each))
        for (uint32_t i = 0; i < each->count; i++)
            if (each->kinds[i] == OPERAND_ID)
                each->operands[i] =
                    value_at(&demoter, cursor_for_operand(module, each), each->operands[i], 0);
}
