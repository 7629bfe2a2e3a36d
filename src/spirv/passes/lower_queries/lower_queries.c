#include "spirv/passes/lower_queries/queries.h"

static uint32_t build_pointer_payload(OpaquePass *opaque, Cursor at, uint32_t pointer)
{
    return build_slot((QueryPass *)opaque, at, pointer);
}

static void lower_load(QueryPass *pass, Instruction *load)
{
    Module *module = pass->opaque.module;
    uint32_t slot = build_slot(pass, cursor_before(module, load), operand(load, 0));
    if (opaque_kind_of_type(&pass->opaque, load->type) == &ray_query_kind)
        instruction_rewrite(module, load, SpvOpCompositeConstruct, &slot, 1);
    else /* an array can be neither stored nor taken apart */
        instruction_rewrite(module, load, SpvOpUndef, NULL, 0);
}

/* An OpStore or OpCopyMemory. */
static void lower_assignment(QueryPass *pass, Instruction *assignment)
{
    Module *module = pass->opaque.module;
    uint32_t target = operand(assignment, 0);
    uint32_t source = operand(assignment, 1);
    bool is_copy = assignment->opcode == SpvOpCopyMemory;
    const QueryVariable *variable = id_map_get(&pass->variables, target);
    if (!variable || !variable->is_alias)
        context_refuse(module->context, "%%%u is assigned to, but is no variable of a single ray query",
                       target);
    if ((is_copy ? module_pointee_of(module, source) : module_type_of(module, source))->opcode !=
        SpvOpTypeRayQueryKHR)
        context_refuse(module->context, "%%%u is not a ray query", source);

    const Cursor at = cursor_before(module, assignment);
    uint32_t slot = is_copy ? build_slot(pass, at, source) : opaque_unwrap(&pass->opaque, at, source);
    instruction_rewrite(module, assignment, SpvOpStore, OPERANDS(target, slot));
}

/* A getter that is newer than our grammar has its query after its type and result. */
static void refuse_unknown_getter(const QueryPass *pass, const Instruction *instruction)
{
    uint32_t query = operand(instruction, instruction->result ? 0 : 2);
    if (is_query_pointer(pass, query))
        context_refuse(pass->opaque.module->context, "opcode %u cannot be lowered with %%%u, a pointer to %s",
                       instruction->opcode, query, ray_query_pointer_kind.pointee);
}

static void lower_instruction(QueryPass *pass, Instruction *instruction)
{
    uint32_t opcode = instruction->opcode;
    const OpaqueKind *kind = opaque_kind_of_type(&pass->opaque, instruction->type);
    bool yields_queries = kind == &ray_query_kind || kind == &ray_query_array_kind;
    if (!instruction->is_known)
        refuse_unknown_getter(pass, instruction);
    else if (is_query_operation(opcode))
        lower_query_operation(pass, instruction);
    else if (opcode == SpvOpLoad && yields_queries)
        lower_load(pass, instruction);
    else if ((opcode == SpvOpStore || opcode == SpvOpCopyMemory) &&
             is_query_pointer(pass, operand(instruction, 0)))
        lower_assignment(pass, instruction);
    else if (opcode == SpvOpCompositeExtract && yields_queries)
        context_refuse(pass->opaque.module->context,
                       "%%%u is taken from an array of ray queries that was loaded whole",
                       instruction->result);
    else
        opaque_lower_use(&pass->opaque, instruction);
}

/* A variable of queries becomes a uint. An alias keeps there the slot that it names, at first its own. The
 * others stay only for the sake of interfaces and debug information. */
static void lower_variable(const QueryPass *pass, Instruction *instruction)
{
    if (instruction->opcode != SpvOpVariable || !is_query_pointer(pass, instruction->result))
        return;
    Module *module = pass->opaque.module;
    uint32_t storage = operand(instruction, 0);
    uint32_t uint_type = declare_type(module, TYPE_UINT);
    instruction->type = build_value(cursor_in_section(module, SECTION_BASICS), SpvOpTypePointer, 0,
                                    OPERANDS(storage, uint_type));
    const QueryVariable *variable = id_map_get(&pass->variables, instruction->result);
    uint32_t initial = variable && variable->is_alias ? uint_id(module, variable->first_slot) : 0;
    instruction_rewrite(module, instruction, SpvOpVariable, (const uint32_t[]){storage, initial},
                        initial ? 2 : 1);
}

QueryPlan plan_queries(Module *module)
{
    QueryPass pass = {.opaque.module = module};
    classify_query_types(&pass);
    assign_slots(&pass, NULL);
    if (pass.slot_count.id)
        context_refuse(module->context, "an array of ray queries has no known length");
    QueryPlan plan = {.slot_count = pass.slot_count.value};
    for (const QueryVariable *each = pass.first_variable; each; each = each->next) {
        QueryPlace *place = context_allocate(module->context, sizeof *place);
        if (!place)
            break;
        *place = (QueryPlace){each->definition->result, each->first_slot.value, each->length.value,
                              .next = plan.places};
        plan.places = place;
    }
    return plan;
}

void lower_queries(Module *module, SpirvTraceLibrary library, const QueryPlan *plan)
{
    QueryPass pass = {.opaque = {module, .build_pointer_payload = build_pointer_payload}};
    classify_query_types(&pass);
    assign_slots(&pass, plan);
    pass.traversal = traversal_open(module, library, pass.slot_count);
    fuse_loops(&pass);
    for (const OpaqueUse *use = pass.opaque.uses; use && context_ok(module->context); use = use->next)
        lower_instruction(&pass, use->instruction);

    for (Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next)
        lower_variable(&pass, each);
    for (const OpaqueUse *use = pass.opaque.uses; use; use = use->next)
        lower_variable(&pass, use->instruction);
    opaque_finish(&pass.opaque);
    traversal_link(&pass.traversal);
}
