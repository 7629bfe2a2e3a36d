/* A linked shader runs many times in one invocation, so its Private variables must get their initial values
 * each time. One that is written then loses its initializer, so that shaders can share it.
 *
 * Those without one are given an undefined value, and so are local ones. Otherwise a compiler that sees a
 * path on which a variable is read before it is written keeps it in registers all around the runtime's loop,
 * for every shader at once. */
#include "spirv/ir/flow.h"
#include "spirv/ir/words.h"
#include "spirv/passes/lower_ray_stage/stage.h"

/* Untuned. A larger variable is taken to be an array in memory, which costs nothing to keep.
 */
enum {
    MAX_RESET_WORDS = 64
};

static void reset_if_small(Cursor at, uint32_t variable)
{
    uint32_t type = module_pointee_of(at.module, variable)->result;
    if (words_in_type(at.module, type) <= MAX_RESET_WORDS)
        build_store(at, variable, declare_global(at.module, SpvOpUndef, type, NULL, 0));
}

void build_private_resets(Cursor at)
{
    const IdMap written = find_written_variables(at.module);
    for (Instruction *each = at.module->sections[SECTION_GLOBALS].first; each; each = each->next) {
        if (each->opcode != SpvOpVariable || operand(each, 0) != SpvStorageClassPrivate ||
            !id_map_word(&written, each->result))
            continue;
        if (operand(each, 1))
            build_store(at, each->result, operand(each, 1));
        else
            reset_if_small(at, each->result);
        each->count = 1;
    }
}

void reset_small_locals(Module *module)
{
    for (Function *function = module->first_function; function && context_ok(module->context);
         function = function->next) {
        const Cursor at = cursor_at_function_start(module, function);
        for (const Instruction *each = function->first_block->instructions.first->next;
             each && each->opcode == SpvOpVariable; each = each->next)
            if (!operand(each, 1))
                reset_if_small(at, each->result);
    }
}
