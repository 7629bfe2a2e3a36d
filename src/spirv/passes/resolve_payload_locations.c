/* OpTraceNV and OpExecuteCallableNV differ from their KHR forms only in their last operand, which is the
 * Location of a variable and not the variable. spirv-opt does not count that as a use, so the variable may be
 * gone. The call then keeps its constant. */
#include "spirv/ir/annotations.h"
#include "spirv/passes/passes.h"

#include <stdlib.h>

#define NO_LOCATION UINT32_MAX

typedef struct Located {
    uint32_t opcode; /* that can pass it */
    uint32_t location, variable;
} Located;

typedef struct Locations {
    Located *sorted;
    size_t count;
} Locations;

static int compare_located(const void *left, const void *right)
{
    const Located *a = left, *b = right;
    if (a->opcode != b->opcode)
        return a->opcode < b->opcode ? -1 : 1;
    return (a->location > b->location) - (a->location < b->location);
}

static uint32_t opcode_that_passes(const Instruction *variable)
{
    switch (variable->opcode == SpvOpVariable ? operand(variable, 0) : SpvStorageClassMax) {
    case SpvStorageClassRayPayloadNV:
    case SpvStorageClassIncomingRayPayloadNV:
        return SpvOpTraceNV;
    case SpvStorageClassCallableDataNV:
    case SpvStorageClassIncomingCallableDataNV:
        return SpvOpExecuteCallableNV;
    default:
        return SpvOpNop;
    }
}

static Locations list_locations(const Module *module)
{
    const Instruction *first = module->sections[SECTION_GLOBALS].first;
    size_t most = 1;
    for (const Instruction *each = first; each; each = each->next)
        most += opcode_that_passes(each) != SpvOpNop;
    const DecorationIndex decorations = index_decorations(module);
    Locations locations = {context_allocate(module->context, most * sizeof(Located)), 0};
    if (!locations.sorted)
        return locations;
    for (const Instruction *each = first; each; each = each->next) {
        if (opcode_that_passes(each) == SpvOpNop)
            continue;
        const Instruction *location = find_decoration(&decorations, each->result, SpvDecorationLocation);
        locations.sorted[locations.count++] =
            (Located){opcode_that_passes(each), location ? operand(location, 2) : NO_LOCATION, each->result};
    }
    qsort(locations.sorted, locations.count, sizeof(Located), compare_located);
    return locations;
}

static const Located *find_located(Locations locations, uint32_t opcode, uint32_t location)
{
    return bsearch(&(Located){opcode, location, 0}, locations.sorted, locations.count, sizeof(Located),
                   compare_located);
}

static bool is_alone(Locations locations, const Located *one)
{
    return (one == locations.sorted || compare_located(one - 1, one)) &&
           (one + 1 == locations.sorted + locations.count || compare_located(one + 1, one));
}

static void resolve(Module *module, Locations locations, Instruction *call)
{
    const bool is_trace = call->opcode == SpvOpTraceNV;
    uint32_t *last = &call->operands[call->count - 1];
    const char *name = is_trace ? "OpTraceNV" : "OpExecuteCallableNV";
    uint32_t location = 0;
    if (!module_constant(module, *last, &location))
        context_refuse(module->context, "%s has %%%u for a location, which is no constant", name, *last);
    const Located *found = find_located(locations, call->opcode, location);
    if (!found)
        found = find_located(locations, call->opcode, NO_LOCATION);
    if (found && !is_alone(locations, found))
        context_refuse(module->context, "%s names location %u, which fits several variables", name, location);
    if (found)
        *last = found->variable;
    call->opcode = is_trace ? SpvOpTraceRayKHR : SpvOpExecuteCallableKHR;
}

void resolve_payload_locations(Module *module)
{
    Locations locations = {0};
    for (Instruction *each = module_first_in_blocks(module); each && context_ok(module->context);
         each = module_next_in_blocks(each)) {
        if (each->opcode != SpvOpTraceNV && each->opcode != SpvOpExecuteCallableNV)
            continue;
        if (!locations.sorted)
            locations = list_locations(module);
        if (locations.sorted)
            resolve(module, locations, each);
    }
}
