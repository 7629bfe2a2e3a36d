#include "spirv/ir/module.h"

#include <string.h>

const char *operand_string(const Instruction *instruction, uint32_t index)
{
    bool is_string = index < instruction->count && instruction->kinds[index] == OPERAND_STRING;
    return is_string ? (const char *)&instruction->operands[index] : "";
}

const Instruction missing_definition = {.opcode = SpvOpNop};

const Instruction *module_type_of(const Module *module, uint32_t id)
{
    return module_definition(module, module_definition(module, id)->type);
}

const Instruction *module_pointee_of(const Module *module, uint32_t pointer)
{
    const Instruction *type = module_type_of(module, pointer);
    return module_definition(module, type->opcode == SpvOpTypePointer ? operand(type, 1) : 0);
}

const Instruction *module_scalar_of(const Module *module, const Instruction *type)
{
    if (type->opcode == SpvOpTypeMatrix)
        type = module_definition(module, operand(type, 0));
    return type->opcode == SpvOpTypeVector ? module_definition(module, operand(type, 0)) : type;
}

bool module_constant(const Module *module, uint32_t id, uint32_t *value)
{
    const Instruction *definition = module_definition(module, id);
    *value = operand(definition, 0);
    return (definition->opcode == SpvOpConstant || definition->opcode == SpvOpConstantNull) &&
           module_type_of(module, id)->opcode == SpvOpTypeInt && operand(definition, 1) == 0;
}

Function *module_function(const Module *module, uint32_t id)
{
    const Instruction *definition = module_definition(module, id);
    return definition->opcode == SpvOpFunction && definition->list ? definition->list->function : NULL;
}

Instruction *first_in_blocks(const Function *function)
{
    while (function && !function->first_block)
        function = function->next;
    return function ? function->first_block->instructions.first : NULL;
}

Section section_of(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpCapability:
        return SECTION_CAPABILITIES;
    case SpvOpExtension:
        return SECTION_EXTENSIONS;
    case SpvOpExtInstImport:
        return SECTION_IMPORTS;
    case SpvOpMemoryModel:
    case SpvOpSamplerImageAddressingModeNV:
        return SECTION_MEMORY_MODEL;
    case SpvOpEntryPoint:
        return SECTION_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return SECTION_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
        return SECTION_SOURCES;
    case SpvOpName:
    case SpvOpMemberName:
        return SECTION_NAMES;
    case SpvOpModuleProcessed:
        return SECTION_PROCESSES;
    case SpvOpTypeVoid:
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return SECTION_BASICS;
    default: {
        const OpcodeGrammar *grammar = grammar_find(opcode);
        return grammar && grammar->is_annotation ? SECTION_DECORATIONS : SECTION_GLOBALS;
    }
    }
}

Module *module_create(Context *context, uint32_t version, uint32_t addressing_model, uint32_t memory_model)
{
    Module *module = context_allocate(context, sizeof *module);
    if (!module)
        return NULL;
    *module = (Module){context, version, .bound = 1};
    Instruction *model =
        instruction_create(module, SpvOpMemoryModel, 0, 0, OPERANDS(addressing_model, memory_model));
    if (model)
        instruction_insert(&module->sections[SECTION_MEMORY_MODEL], NULL, model);
    return model ? module : NULL;
}

uint32_t module_new_id(Module *module)
{
    if (module->bound < (module->will_be_renumbered ? MAX_WORKING_ID_BOUND : MAX_ID_BOUND))
        return module->bound++;
    context_refuse(module->context, "the lowered module needs more than %d ids", MAX_ID_BOUND);
    return 0;
}

/* The other sets, such as OpenCL.DebugInfo.100, mix literals with their ids. */
static bool set_takes_ids(const char *name)
{
    return !strcmp(name, "GLSL.std.450") || !strncmp(name, "NonSemantic.", strlen("NonSemantic.")) ||
           !strncmp(name, "SPV_AMD_", strlen("SPV_AMD_"));
}

/* Unless they are the grammar's, they follow the operands. */
static uint8_t *own_kinds(const Instruction *instruction)
{
    return (uint8_t *)(instruction->operands + instruction->count);
}

static void parse_operands(const Module *module, Instruction *instruction, const OpcodeGrammar *grammar)
{
    OperandParser parser = {instruction->operands, own_kinds(instruction), .count = instruction->count};
    if (instruction->opcode == SpvOpSwitch) {
        const Instruction *selector = module_type_of(module, operand(instruction, 0));
        if (selector->opcode == SpvOpTypeInt)
            parser.case_width = operand(selector, 0) > 32 ? 2 : 1;
    } else if (instruction->opcode == SpvOpExtInst) {
        parser.set_takes_ids =
            set_takes_ids(operand_string(module_definition(module, operand(instruction, 0)), 0));
    }
    if (!grammar_parse(grammar, &parser))
        context_refuse(module->context, "an instruction is too short for opcode %u", instruction->opcode);
    instruction->scopes = parser.scopes;
}

static bool has_plain_operands(const OpcodeGrammar *grammar, size_t count)
{
    return grammar && grammar_is_plain(grammar, count);
}

/* The bytes that operands take, with their kinds. */
static size_t operands_size(uint32_t opcode, size_t count)
{
    return count * sizeof(uint32_t) + (has_plain_operands(grammar_find(opcode), count) ? 0 : count);
}

static inline void set_operands(Module *module, Instruction *instruction, uint32_t *room, uint32_t opcode,
                                const uint32_t *operands, size_t count)
{
    if (count > (size_t)UINT16_MAX - 1 - (instruction->type != 0) - (instruction->result != 0)) {
        context_refuse(module->context, "an instruction with opcode %u would exceed 65535 words", opcode);
        return;
    }
    for (size_t i = 0; i < count; i++)
        room[i] = operands[i];
    const OpcodeGrammar *grammar = grammar_find(opcode);
    instruction->opcode = (uint16_t)opcode;
    instruction->count = (uint16_t)count;
    instruction->operands = room;
    const bool is_plain = has_plain_operands(grammar, count);
    instruction->kinds = is_plain ? grammar->plain_kinds : own_kinds(instruction);
    instruction->scopes = 0;
    instruction->is_known = grammar;
    if (grammar && !is_plain)
        parse_operands(module, instruction, grammar);
}

void instruction_rewrite(Module *module, Instruction *instruction, uint32_t opcode, const uint32_t *operands,
                         size_t count)
{
    uint32_t *room = context_allocate(module->context, count ? operands_size(opcode, count) : 1);
    if (room)
        set_operands(module, instruction, room, opcode, operands, count);
}

Instruction *instruction_create(Module *module, uint32_t opcode, uint32_t type, uint32_t result,
                                const uint32_t *operands, size_t count)
{
    Instruction *instruction =
        context_allocate(module->context, sizeof *instruction + operands_size(opcode, count));
    if (!instruction)
        return NULL;
    instruction->type = type;
    instruction->result = result;
    set_operands(module, instruction, (uint32_t *)(instruction + 1), opcode, operands, count);
    if (result && context_ok(module->context))
        id_map_set(module->context, &module->definitions, result, instruction);
    return context_ok(module->context) ? instruction : NULL;
}

void instruction_insert(InstructionList *list, Instruction *before, Instruction *instruction)
{
    Instruction *previous = before ? before->previous : list->last;
    instruction->list = list;
    instruction->next = before;
    instruction->previous = previous;
    *(previous ? &previous->next : &list->first) = instruction;
    *(before ? &before->previous : &list->last) = instruction;
}

static void unlink_instruction(const Instruction *instruction)
{
    InstructionList *list = instruction->list;
    *(instruction->previous ? &instruction->previous->next : &list->first) = instruction->next;
    *(instruction->next ? &instruction->next->previous : &list->last) = instruction->previous;
}

void instruction_remove(Module *module, Instruction *instruction)
{
    unlink_instruction(instruction);
    if (instruction->result)
        id_map_set(module->context, &module->definitions, instruction->result, NULL);
}

void instruction_move(Instruction *instruction, InstructionList *list, Instruction *before)
{
    unlink_instruction(instruction);
    instruction_insert(list, before, instruction);
}

static InstructionList *add_function(Module *module)
{
    Function *function = context_allocate(module->context, sizeof *function);
    if (!function)
        return NULL;
    function->header.function = function->footer.function = function;
    *(module->last_function ? &module->last_function->next : &module->first_function) = function;
    module->last_function = function;
    return &function->header;
}

static Block *add_block(Module *module, Function *function, Block *previous)
{
    Block *block = context_allocate(module->context, sizeof *block);
    if (!block)
        return NULL;
    Block **link = previous ? &previous->next : &function->first_block;
    *block = (Block){{.function = function, .block = block}, *link, function->block_count++};
    *link = block;
    if (!block->next)
        function->last_block = block;
    return block;
}

Block *block_create(Module *module, Function *function, Block *previous)
{
    Instruction *label = instruction_create(module, SpvOpLabel, 0, module_new_id(module), NULL, 0);
    Block *block = label ? add_block(module, function, previous) : NULL;
    if (block)
        instruction_insert(&block->instructions, NULL, label);
    return block;
}

Block *block_split_after(Module *module, Instruction *last)
{
    InstructionList *list = last->list;
    Block *block = block_create(module, list->function, list->block);
    Instruction *branch = instruction_create(module, SpvOpBranch, 0, 0, OPERANDS(block_label(block)));
    if (!branch)
        return NULL;
    for (Instruction *each = last->next, *next; each; each = next) {
        next = each->next;
        instruction_insert(&block->instructions, NULL, each);
    }
    list->last = last;
    instruction_insert(list, NULL, branch);
    return block;
}

static InstructionList *list_for_code(Module *module, uint32_t opcode)
{
    Function *function = module->last_function;
    bool is_open = function && !function->footer.first;
    if (opcode == SpvOpFunction ? is_open : !function || (opcode == SpvOpFunctionEnd && !is_open)) {
        context_refuse(module->context, "OpFunction and OpFunctionEnd do not pair up");
        return NULL;
    }
    if (opcode == SpvOpFunction)
        return add_function(module);
    if (opcode == SpvOpFunctionEnd || !is_open)
        return &function->footer;
    if (opcode == SpvOpLabel && !add_block(module, function, function->last_block))
        return NULL;
    return function->last_block ? &function->last_block->instructions : &function->header;
}

void module_append_code(Module *module, Instruction *instruction)
{
    InstructionList *list = list_for_code(module, instruction->opcode);
    if (list)
        instruction_insert(list, NULL, instruction);
}

uint32_t *module_append_finished(Module *module, SpirvWords function)
{
    const size_t size = function.count * sizeof *function.words;
    FinishedFunction *finished = context_allocate(module->context, sizeof *finished + size);
    if (!finished)
        return NULL;
    finished->count = function.count;
    memcpy(finished->words, function.words, size);
    *(module->last_finished ? &module->last_finished->next : &module->first_finished) = finished;
    module->last_finished = finished;
    return finished->words;
}
