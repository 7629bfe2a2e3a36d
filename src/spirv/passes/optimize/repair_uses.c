/* After unify_returns() a value may no longer dominate its uses, though it is still computed before them. It
 * then goes through a variable, or is computed again if none may hold it. So is an OpSampledImage that
 * inlining has parted from its user, as they must be in one block. */
#include "spirv/ir/flow.h"
#include "spirv/passes/optimize/graph.h"

enum {
    MAX_COPIES = 64 /* for one instruction; a malformed module can have a cycle */
};

static bool is_computed_again(const Module *module, const Instruction *value)
{
    const Instruction *type = module_definition(module, value->type);
    const bool is_handle = type->opcode >= SpvOpTypeImage && type->opcode <= SpvOpTypeSampledImage;
    if (value->opcode == SpvOpLoad)
        return operand(module_type_of(module, operand(value, 0)), 0) == SpvStorageClassUniformConstant;
    return (is_handle || is_pointer_type(type->opcode)) && value->opcode != SpvOpPhi &&
           value->opcode != SpvOpFunctionCall &&
           (is_handle || is_access_chain(value) || operand(type, 0) != SpvStorageClassPhysicalStorageBuffer);
}

/* A copy counts as its source. glslang makes one for nonuniformEXT(). */
static bool must_be_in_users_block(const Module *module, const Instruction *value)
{
    for (uint32_t i = 0; i < MAX_COPIES && value->opcode == SpvOpCopyObject; i++)
        value = module_definition(module, operand(value, 0));
    return value->opcode == SpvOpSampledImage;
}

static uint32_t load_from_variable(const Graph *graph, const Node *from, Instruction *value, Cursor at)
{
    Optimizer *optimizer = graph->optimizer;
    Module *module = optimizer->module;
    const Instruction *variable = note_of(optimizer, value->result);
    if (variable)
        return build_load(at, variable->result);
    if (!fits_variable(module, module_definition(module, value->type))) {
        context_refuse(optimizer->context, "no variable can hold %%%u", value->result);
        return 0;
    }
    const uint32_t id = add_local(optimizer, graph->function, value->type);
    set_note(optimizer, value->result, id_map_get(&module->definitions, id));
    Instruction *next = value->next;
    while (next->opcode == SpvOpPhi)
        next = next->next;
    build_store(cursor_before(module, next), id, value->result);
    /* It would otherwise seem to be live around every loop that it is in. */
    const Node *start = from;
    while (start->dominator && !dominates(start, &graph->nodes[at.list->block->index]))
        start = start->dominator;
    if (start->block != value->list->block)
        build_store(cursor_for_operand(module, terminator_of(start)), id,
                    declare_undefined(optimizer, value->type));
    return build_load(at, id);
}

static void repair_operands(const Graph *graph, const Node *node, Instruction *user, uint32_t *copy_count)
{
    Optimizer *optimizer = graph->optimizer;
    const bool is_phi = user->opcode == SpvOpPhi;
    for (uint32_t i = 0; i < user->count && context_ok(optimizer->context); i += 1u + is_phi) {
        const Node *from = user->kinds[i] == OPERAND_ID ? node_defining(graph, user->operands[i]) : NULL;
        const Node *to = is_phi ? node_of(graph, operand(user, i + 1)) : node;
        if (!from || !to || from == to)
            continue;
        Instruction *value = id_map_get(&optimizer->module->definitions, user->operands[i]);
        if (!value->type || (dominates(from, to) && !must_be_in_users_block(optimizer->module, value)))
            continue;
        const Cursor at = cursor_for_operand(optimizer->module, is_phi ? terminator_of(to) : user);
        if (!is_computed_again(optimizer->module, value)) {
            user->operands[i] = load_from_variable(graph, from, value, at);
            continue;
        }
        if (++*copy_count > MAX_COPIES)
            context_refuse(optimizer->context, "%%%u is too many steps away from a variable", value->result);
        Instruction *copy = copy_instruction(optimizer, value);
        if (!copy)
            return;
        instruction_insert(at.list, at.before, copy);
        user->operands[i] = copy->result;
        repair_operands(graph, to, copy, copy_count);
    }
}

void repair_uses(Optimizer *optimizer, Function *function)
{
    const Graph graph = build_graph(optimizer, function);
    for (uint32_t i = 0; i < graph.count; i++)
        for (Instruction *each = after_label(graph.order[i]->block); each; each = each->next)
            repair_operands(&graph, graph.order[i], each, &(uint32_t){0});
    keep_graph(&graph);
}
