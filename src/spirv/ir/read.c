#include "spirv/ir/read.h"

#include <string.h>

enum {
    /* 256 MiB: an arbitrary bound on time and memory. */
    MAX_MODULE_WORDS = 1 << 26
};

Scanner scanner_open(Context *context, SpirvWords code)
{
    if (code.count < HEADER_WORDS)
        context_refuse(context, "%zu words are too few for a SPIR-V header", code.count);
    else if (code.words[0] != SpvMagicNumber)
        context_refuse(context, "the magic number is 0x%08x, which is not SPIR-V's", code.words[0]);
    return (Scanner){context, code, .words.count = HEADER_WORDS - 1};
}

void scanner_refuse_length(const Scanner *scanner)
{
    context_refuse(scanner->context, "the instruction at word %zu has a length of %u, with %zu words left",
                   scanner->offset, scanner->code.words[scanner->offset] >> SpvWordCountShift,
                   scanner->code.count - scanner->offset);
}

static bool is_in_bound(const Module *module, uint32_t id)
{
    return id != 0 && id < module->bound;
}

static uint32_t check_id(const Module *module, const Scanner *scanner, uint32_t id)
{
    if (!is_in_bound(module, id))
        context_refuse(module->context, "the instruction at word %zu has id %u, outside the bound of %u",
                       scanner->offset, id, module->bound);
    return id;
}

/* An instruction that the grammar lacks is taken to have a result if it starts with a type and an unused id.
 * A wrong guess does no harm: the same words are written, and a true definition replaces it. */
static bool seems_to_define(const Module *module, SpirvWords words)
{
    if (words.count < 2)
        return false;
    uint32_t type = module_definition(module, words.words[0])->opcode;
    return type >= SpvOpTypeBool && type <= SpvOpTypePointer && is_in_bound(module, words.words[1]) &&
           !module_definition(module, words.words[1])->result;
}

static Instruction *read_instruction(Module *module, const Scanner *scanner)
{
    const OpcodeGrammar *grammar = grammar_find(scanner->opcode);
    const bool has_result = grammar ? grammar->has_result : seems_to_define(module, scanner->words);
    const bool has_type = grammar ? grammar->has_type : has_result;
    const uint32_t *words = scanner->words.words;
    const size_t head = (size_t)has_type + has_result;
    if (scanner->words.count < head) {
        context_refuse(module->context, "an instruction is too short for opcode %u", scanner->opcode);
        return NULL;
    }
    const uint32_t type = has_type ? check_id(module, scanner, words[0]) : 0;
    const uint32_t result = has_result ? check_id(module, scanner, words[has_type]) : 0;
    if (module_definition(module, result)->is_known)
        context_refuse(module->context, "%%%u is defined twice", result);

    Instruction *instruction =
        instruction_create(module, scanner->opcode, type, result, words + head, scanner->words.count - head);
    for (uint32_t i = 0; instruction && i < instruction->count; i++) {
        if (is_in_bound(module, instruction->operands[i]) || instruction->kinds[i] != OPERAND_ID)
            continue;
        /* Drivers skip debug information, so a fault in it is no reason to refuse a module. */
        if (instruction->opcode == SpvOpExtInst && i > 0)
            ((uint8_t *)instruction->kinds)[i] = OPERAND_UNKNOWN; /* they are not plain, so its own */
        else
            check_id(module, scanner, instruction->operands[i]);
    }
    return instruction;
}

/* `kinds` has room for MAX_PLAIN_OPERANDS more. Our code has no 64-bit switch, and no set but GLSL's. */
static void find_kinds(const Scanner *scanner, uint8_t *kinds)
{
    const OpcodeGrammar *grammar = grammar_find(scanner->opcode);
    const uint32_t head = grammar ? (uint32_t)grammar->has_type + grammar->has_result : 0;
    if (!grammar || scanner->words.count < head) {
        context_refuse(scanner->context, "opcode %u cannot be linked", scanner->opcode);
        return;
    }
    const uint32_t count = (uint32_t)scanner->words.count - head;
    kinds[0] = OPERAND_LITERAL;
    kinds[1] = kinds[2] = OPERAND_ID;
    kinds += 1 + head;
    if (grammar_is_plain(grammar, count)) {
        memcpy(kinds, grammar->plain_kinds, sizeof grammar->plain_kinds);
        return;
    }
    OperandParser parser = {scanner->words.words + head, kinds, count, .case_width = 1,
                            .set_takes_ids = true};
    if (!grammar_parse(grammar, &parser) || parser.parsed_count != count)
        context_refuse(scanner->context, "opcode %u cannot be linked", scanner->opcode);
}

/* From an OpFunction to its OpFunctionEnd. `kinds` has a place for each word of the module. */
static void skip_function(Module *module, Scanner *scanner, uint8_t *kinds)
{
    const size_t start = scanner->offset;
    do
        find_kinds(scanner, kinds + scanner->offset);
    while (scanner->opcode != SpvOpFunctionEnd && scanner_next(scanner));
    if (scanner->opcode != SpvOpFunctionEnd || !context_ok(module->context))
        return;
    module->last_function->unparsed =
        (UnparsedFunction){{scanner->code.words + start, scanner->offset + 1 - start}, kinds + start};
    Instruction *end = instruction_create(module, SpvOpFunctionEnd, 0, 0, NULL, 0);
    if (end)
        module_append_code(module, end);
}

/* It appends the results of the calls to `calls`. With `kinds`, it skips the functions. */
static void read_instructions(Module *module, Scanner *scanner, uint8_t *kinds, WordList *calls)
{
    Section section = SECTION_CAPABILITIES;
    while (scanner_next(scanner)) {
        Instruction *instruction = read_instruction(module, scanner);
        if (!instruction)
            break;
        if (module->last_function || instruction->opcode == SpvOpFunction ||
            instruction->opcode == SpvOpFunctionEnd) {
            module_append_code(module, instruction);
            if (instruction->opcode == SpvOpFunctionCall)
                word_list_append(module->context, calls, &instruction->result, 1);
            else if (instruction->opcode == SpvOpFunction && kinds)
                skip_function(module, scanner, kinds);
            continue;
        }
        /* An instruction that the grammar lacks stays with the one before it. */
        if (instruction->is_known)
            section = section_of(instruction->opcode);
        else if (section == SECTION_BASICS)
            section = SECTION_GLOBALS;
        instruction_insert(&module->sections[section], NULL, instruction);
    }
}

static void check_calls(const Module *module, const WordList *calls)
{
    for (size_t i = 0; i < calls->count; i++) {
        const Instruction *call = module_definition(module, calls->words[i]);
        const Function *callee = module_function(module, operand(call, 0));
        if (!callee || module_definition(module, operand(callee->header.first, 1))->count != call->count)
            context_refuse(module->context, "call %%%u fits no function of the module", call->result);
    }
}

/* What passes rely on. */
static void check_frame(const Module *module)
{
    Context *context = module->context;
    if (module->last_function && !module->last_function->footer.first)
        context_refuse(context, "the module ends inside a function");
    const Instruction *model = module->sections[SECTION_MEMORY_MODEL].first;
    if (!model || model->opcode != SpvOpMemoryModel)
        context_refuse(context, "the module has no OpMemoryModel");
    for (const Instruction *each = module->sections[SECTION_ENTRY_POINTS].first; each; each = each->next)
        if (each->opcode == SpvOpEntryPoint && !module_function(module, operand(each, 1)))
            context_refuse(context, "entry point \"%s\" has no function", operand_string(each, 2));
}

static Module *read_module(Context *context, SpirvWords code, bool skips_functions)
{
    Scanner scanner = scanner_open(context, code);
    Module *module = context_allocate(context, sizeof *module);
    if (!module)
        return NULL;
    *module = (Module){context, .version = code.words[1], .generator = code.words[2], .bound = code.words[3]};
    if (module->version < VERSION_1_0 || module->version > VERSION_1_6)
        context_refuse(context, "the version is 0x%08x, and only SPIR-V 1.0 to 1.6 is known",
                       module->version);
    if (module->bound == 0 || module->bound > MAX_ID_BOUND)
        context_refuse(context, "the id bound is %u, not between 1 and %d", module->bound, MAX_ID_BOUND);
    if (code.count > MAX_MODULE_WORDS)
        context_refuse(context, "the module has %zu words, over the limit of %d", code.count,
                       MAX_MODULE_WORDS);

    uint8_t *kinds = skips_functions ? context_allocate(context, code.count + MAX_PLAIN_OPERANDS) : NULL;
    WordList calls = {0};
    read_instructions(module, &scanner, kinds, &calls);
    check_frame(module);
    check_calls(module, &calls);
    return context_ok(context) ? module : NULL;
}

Module *module_read(Context *context, SpirvWords code)
{
    return read_module(context, code, false);
}

Module *module_read_library(Context *context, SpirvWords code)
{
    return read_module(context, code, true);
}

static void settle_declarations(Module *module)
{
    InstructionList *basics = &module->sections[SECTION_BASICS],
                    *globals = &module->sections[SECTION_GLOBALS];
    Instruction *first_global = globals->first;
    for (Instruction *each = basics->first, *next; each; each = next) {
        next = each->next;
        if (section_of(each->opcode) != SECTION_BASICS)
            instruction_move(each, globals, first_global);
    }
    for (Instruction *each = first_global, *next; each; each = next) {
        next = each->next;
        if (section_of(each->opcode) == SECTION_BASICS)
            instruction_move(each, basics, NULL);
    }
    module->declarations = NULL;
    module->uint_constants = (IdMap){0};
}

void module_settle(Module *module)
{
    Context *context = module->context;
    settle_declarations(module);
    WordList calls = {0};
    for (const Instruction *each = module_first_in_blocks(module); each; each = module_next_in_blocks(each))
        word_list_append(context, &calls, &each->result, each->opcode == SpvOpFunctionCall);
    for (const FinishedFunction *each = module->first_finished; each; each = each->next) {
        /* scanner_next() steps over the current instruction first, and so wraps round to the start. */
        Scanner scanner = {context, {each->words, each->count}, .offset = SIZE_MAX};
        read_instructions(module, &scanner, NULL, &calls);
    }
    module->first_finished = module->last_finished = NULL;
    check_frame(module);
    check_calls(module, &calls);
}
