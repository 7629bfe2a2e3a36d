/* Scalar replacement: a local struct or array becomes a variable for each member or element. A part stays
 * whole if its index is not constant, and the rest is split around it. An access to a component of a vector
 * or a matrix becomes one to all of it, which promote_variables() can remove. */
#include "spirv/passes/optimize/optimizer.h"

enum {
    MAX_PARTS = 256 /* of one struct or array; no GPU's registers hold more */
};

typedef struct Part {
    struct Part *root;
    struct Part *parts; /* NULL until one is used */
    uint32_t type;
    uint32_t variable; /* 0 until it needs one */
    bool stays_whole, is_expanded;
} Part;

/* The note of a pointer into a local variable. */
typedef struct Place {
    Part *part;
    const Instruction *chain; /* if it points within the part */
} Place;

typedef struct Splitter {
    Optimizer *optimizer;
    Module *module;
    Function *function; /* NULL for Private variables */
} Splitter;

static void set_place(const Splitter *splitter, uint32_t pointer, Place place)
{
    Place *note = note_of(splitter->optimizer, pointer);
    note = note ? note : allocate_scratch(splitter->optimizer, 1, sizeof *note);
    if (note)
        *note = place;
    set_note(splitter->optimizer, pointer, note);
}

/* NULL if it cannot be split. */
static Part *parts_of(const Splitter *splitter, Part *whole)
{
    const uint32_t count = count_parts(splitter->module, whole->type);
    if (whole->parts || !is_aggregate(splitter->module, whole->type) || count > MAX_PARTS)
        return whole->parts;
    whole->parts = allocate_scratch(splitter->optimizer, count, sizeof *whole->parts);
    for (uint32_t i = 0; whole->parts && i < count; i++)
        whole->parts[i] = (Part){whole->root, .type = type_of_part(splitter->module, whole->type, i)};
    return whole->parts;
}

static bool is_split(const Part *part)
{
    return part->parts && !part->stays_whole;
}

static bool read_index(const Module *module, uint32_t id, uint32_t type, uint32_t *index)
{
    return module_constant(module, id, index) && *index < count_parts(module, type);
}

/* Follows a chain as far as the parts go, and returns its first operand that is left. */
static uint32_t descend(const Splitter *splitter, const Instruction *chain, Part **part)
{
    uint32_t i = 1;
    for (uint32_t index;
         i < chain->count && !(*part)->stays_whole &&
         read_index(splitter->module, chain->operands[i], (*part)->type, &index) && parts_of(splitter, *part);
         i++)
        *part = &(*part)->parts[index];
    return i;
}

static void note_chain(const Splitter *splitter, const Instruction *chain, Place base)
{
    Part *part = base.part;
    const uint32_t first = base.chain ? 1 : descend(splitter, chain, &part);
    uint32_t type = part->type;
    for (uint32_t i = first, index; i < chain->count && !part->stays_whole; i++) {
        part->stays_whole = base.chain || is_aggregate(splitter->module, type) ||
                            !read_index(splitter->module, chain->operands[i], type, &index);
        type = type_of_part(splitter->module, type, 0);
    }
    part->stays_whole |= base.chain != NULL;
    set_place(splitter, chain->result, (Place){part, base.chain || first < chain->count ? chain : NULL});
}

/* The type is small, which bounds this and the other recursions. */
static void expand(const Splitter *splitter, Part *part)
{
    part->is_expanded = true;
    for (uint32_t i = 0; parts_of(splitter, part) && i < count_parts(splitter->module, part->type); i++)
        expand(splitter, &part->parts[i]);
}

static void note_whole_access(const Splitter *splitter, Part *part)
{
    if (part->is_expanded || part->stays_whole || !is_aggregate(splitter->module, part->type))
        return;
    if (is_small_type(splitter->module, part->type))
        expand(splitter, part);
    else
        part->stays_whole = true;
}

static bool note_variable(const Splitter *splitter, const Instruction *variable)
{
    const uint32_t type = module_pointee_of(splitter->module, variable->result)->result;
    Part *root =
        count_parts(splitter->module, type) && is_plain_variable(splitter->optimizer, variable->result)
            ? allocate_scratch(splitter->optimizer, 1, sizeof *root)
            : NULL;
    if (!root)
        return false;
    *root = (Part){root, .type = type, .variable = variable->result};
    set_place(splitter, variable->result, (Place){.part = root});
    if (variable->count > 1)
        note_whole_access(splitter, root);
    return true;
}

static void note_uses(const Splitter *splitter, const Instruction *user)
{
    for (uint32_t i = 0; i < user->count; i++) {
        const Place *place =
            user->kinds[i] == OPERAND_ID ? note_of(splitter->optimizer, user->operands[i]) : NULL;
        if (!place)
            continue;
        if (i == 0 && is_access_chain(user))
            note_chain(splitter, user, *place);
        else if (!is_plain_access(user, i))
            place->part->root->stays_whole = true;
        else if (!place->chain)
            note_whole_access(splitter, place->part);
    }
}

static uint32_t variable_of(const Splitter *splitter, Part *part)
{
    if (!part->variable) {
        part->variable = splitter->function
                             ? add_local(splitter->optimizer, splitter->function, part->type)
                             : declare_variable(splitter->module, SpvStorageClassPrivate, part->type);
        copy_precision(splitter->optimizer, part->root->variable, part->variable);
    }
    return part->variable;
}

static uint32_t load_parts(const Splitter *splitter, Cursor at, Part *part)
{
    if (!is_split(part))
        return build_value(at, SpvOpLoad, part->type, OPERANDS(variable_of(splitter, part)));
    const uint32_t count = count_parts(splitter->module, part->type);
    uint32_t values[MAX_PARTS];
    for (uint32_t i = 0; i < count; i++)
        values[i] = load_parts(splitter, at, &part->parts[i]);
    return build_value(at, SpvOpCompositeConstruct, part->type, values, count);
}

static void store_parts(const Splitter *splitter, Cursor at, Part *part, uint32_t value)
{
    if (!is_split(part)) {
        build_store(at, variable_of(splitter, part), value);
        return;
    }
    const bool is_undefined = module_definition(splitter->module, value)->opcode == SpvOpUndef;
    for (uint32_t i = 0; i < count_parts(splitter->module, part->type); i++) {
        const uint32_t type = part->parts[i].type;
        store_parts(splitter, at, &part->parts[i],
                    is_undefined ? declare_undefined(splitter->optimizer, type)
                                 : build_value(at, SpvOpCompositeExtract, type, OPERANDS(value, i)));
    }
}

/* A chain that still leads into memory is an ordinary pointer afterwards. The others are left for dead. */
static void rewrite_chain(const Splitter *splitter, Instruction *chain, Part *part)
{
    const uint32_t first = descend(splitter, chain, &part);
    const bool is_within = first < chain->count;
    if (is_within) {
        chain->operands += first - 1;
        chain->count = (uint16_t)(chain->count - (first - 1));
        chain->operands[0] = variable_of(splitter, part);
    }
    if (is_within && part->stays_whole) {
        set_note(splitter->optimizer, chain->result, NULL);
        return;
    }
    set_place(splitter, chain->result, (Place){part, is_within ? chain : NULL});
    instruction_remove(splitter->module, chain);
}

static void rewrite_component_access(const Splitter *splitter, Instruction *access, Place place)
{
    const Cursor at = cursor_before(splitter->module, access);
    uint32_t operands[] = {operand(access, 1), load_parts(splitter, at, place.part), 0, 0};
    const uint32_t count = place.chain->count > 2 ? 2 : 1;
    for (uint32_t i = 0; i < count; i++)
        module_constant(splitter->module, place.chain->operands[1 + i], &operands[2 + i]);
    if (access->opcode == SpvOpLoad) {
        instruction_rewrite(splitter->module, access, SpvOpCompositeExtract, operands + 1, 1 + count);
        return;
    }
    access->operands[0] = place.part->variable;
    access->operands[1] = build_value(at, SpvOpCompositeInsert, place.part->type, operands, 2 + count);
    access->count = 2;
}

static void rewrite_access(const Splitter *splitter, Instruction *access, Place place)
{
    const Cursor at = cursor_before(splitter->module, access);
    if (place.chain) {
        rewrite_component_access(splitter, access, place);
    } else if (!is_split(place.part)) {
        access->operands[0] = variable_of(splitter, place.part);
    } else if (access->opcode == SpvOpLoad) {
        turn_into_copy(splitter->optimizer, access, load_parts(splitter, at, place.part));
    } else {
        store_parts(splitter, at, place.part, operand(access, 1));
        instruction_remove(splitter->module, access);
    }
}

static void rewrite_uses(const Splitter *splitter, Instruction *first)
{
    Optimizer *optimizer = splitter->optimizer;
    for (Instruction *each = first; each && context_ok(optimizer->context); each = function_next(each)) {
        const Place *place =
            is_access_chain(each) || is_plain_access(each, 0) ? note_of(optimizer, operand(each, 0)) : NULL;
        const bool is_rewritten = place && !place->part->root->stays_whole;
        if (is_rewritten && is_access_chain(each))
            rewrite_chain(splitter, each, place->part);
        else if (is_rewritten)
            rewrite_access(splitter, each, *place);
        else if (is_access_chain(each))
            set_note(optimizer, each->result, NULL);
    }
}

void split_variables(Optimizer *optimizer, Function *function)
{
    const Splitter splitter = {optimizer, optimizer->module, function};
    if (!begin_pass(optimizer))
        return;
    Instruction *first = function->first_block->instructions.first->next, *body = first;
    bool has_composites = false;
    for (; body->opcode == SpvOpVariable; body = body->next)
        has_composites |= note_variable(&splitter, body);
    if (!has_composites)
        return;
    for (const Instruction *each = body; each; each = function_next(each))
        note_uses(&splitter, each);

    bool has_work = false;
    for (Instruction *each = first; each != body && context_ok(optimizer->context); each = each->next) {
        const Place *place = note_of(optimizer, each->result);
        has_work |= place && !place->part->stays_whole;
        if (each->opcode != SpvOpVariable || !place || !is_split(place->part))
            continue;
        if (each->count > 1)
            store_parts(&splitter, cursor_before(splitter.module, body), place->part, operand(each, 1));
        instruction_remove(splitter.module, each);
    }
    if (has_work)
        rewrite_uses(&splitter, body);
}

/* Then localize_variables() can take those parts that only an entry point uses. Interfaces are not told. */
void split_private_variables(Optimizer *optimizer)
{
    Module *module = optimizer->module;
    const Splitter splitter = {optimizer, module, NULL};
    if (!begin_pass(optimizer))
        return;
    for (const Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next)
        if (each->opcode == SpvOpVariable && operand(each, 0) == SpvStorageClassPrivate && each->count == 1 &&
            !is_exported(optimizer, each->result))
            note_variable(&splitter, each);
    for (const Instruction *each = module_first_in_blocks(module); each; each = module_next_in_blocks(each))
        note_uses(&splitter, each);
    for (const Function *function = module->first_function; function; function = function->next)
        rewrite_uses(&splitter, function->header.first);
}
