#include "spirv/passes/lower_queries/traversal.h"

#include "spirv/ir/annotations.h"
#include "spirv/ir/read.h"

static const Instruction *find_by_name(const Module *module, const char *name, uint32_t opcode)
{
    const Instruction *found = module_definition(module, module_find_name(module, name));
    if (found->opcode == opcode)
        return found;
    context_refuse(module->context, "the traversal library has no %s", name);
    return NULL;
}

Traversal traversal_open(Module *caller, SpirvTraceLibrary library, Uint slot_count)
{
    /* A function that nobody calls may take a query though the module has none. */
    slot_count.value += slot_count.value == 0;
    const bool has_one_slot = !slot_count.id && slot_count.value == 1;
    const SharedStack stack = plan_shared_stack(caller, has_one_slot ? library.max_shared_stack_bytes : 0);
    return (Traversal){stack.invocations ? library.with_shared_stack : library.code, slot_count, stack,
                       .linker.target = caller};
}

uint32_t traversal_function(Traversal *traversal, uint32_t key, const char *name)
{
    Context *context = traversal->linker.target->context;
    if (id_map_word(&traversal->functions, key))
        return id_map_word(&traversal->functions, key);
    if (!traversal->module && (traversal->module = module_read_library(context, traversal->code)))
        traversal->linker = link_open(context, traversal->linker.target, link_source(traversal->module));
    const Instruction *function =
        traversal->module ? find_by_name(traversal->module, name, SpvOpFunction) : NULL;
    uint32_t id = function ? link_want(&traversal->linker, function->result) : 0;
    id_map_set_word(context, &traversal->functions, key, id);
    return id;
}

/* A query that was never initialized then has nothing to traverse. */
static void zero_the_states(Traversal *traversal)
{
    Module *caller = traversal->linker.target;
    const Instruction *original = find_by_name(traversal->module, "coppice_queries", SpvOpVariable);
    uint32_t id = original ? id_map_word(&traversal->linker.new_ids, original->result) : 0;
    Instruction *states = id_map_get(&caller->definitions, id);
    if (!states)
        return;
    uint32_t type = module_pointee_of(caller, id)->result;
    uint32_t zero = build_value(cursor_before(caller, states), SpvOpConstantNull, type, NULL, 0);
    instruction_rewrite(caller, states, SpvOpVariable, OPERANDS(operand(states, 0), zero));
}

/* FPFastMathDefault forbids NoContraction. */
static void follow_fast_math_default(Traversal *traversal)
{
    bool has_default = false;
    for (const Instruction *each = traversal->linker.target->sections[SECTION_MODES].first; each;
         each = each->next)
        has_default |=
            each->opcode == SpvOpExecutionModeId && operand(each, 1) == EXECUTION_MODE_FP_FAST_MATH_DEFAULT;
    for (Instruction *each = traversal->module->sections[SECTION_DECORATIONS].first; each && has_default;
         each = each->next)
        if (each->opcode == SpvOpDecorate && operand(each, 1) == SpvDecorationNoContraction)
            instruction_rewrite(traversal->module, each, SpvOpDecorate,
                                OPERANDS(operand(each, 0), SpvDecorationFPFastMathMode, 0));
}

static void bind_shared_stack(Traversal *traversal)
{
    Linker *linker = &traversal->linker;
    const SharedStack *stack = &traversal->shared_stack;
    link_bind(linker, module_find_name(traversal->module, "invocation_count"),
              declare_uint(linker->target, stack->invocations));
    if (stack->local_index) {
        link_bind(linker, module_find_name(traversal->module, "gl_LocalInvocationIndex"), stack->local_index);
        word_list_append(linker->context, &linker->variables, &stack->local_index, 1);
    }
}

void traversal_link(Traversal *traversal)
{
    Module *caller = traversal->linker.target;
    const Instruction *count =
        traversal->module ? find_by_name(traversal->module, "query_count", SpvOpSpecConstant) : NULL;
    if (!count)
        return;
    link_bind(&traversal->linker, count->result, uint_id(caller, traversal->slot_count));
    if (traversal->shared_stack.invocations)
        bind_shared_stack(traversal);
    follow_fast_math_default(traversal);
    link_copy(&traversal->linker);
    zero_the_states(traversal);
    declare_in_interfaces(caller, &traversal->linker.variables);
    caller->sections[SECTION_MEMORY_MODEL].first->operands[0] = SpvAddressingModelPhysicalStorageBuffer64;
}
