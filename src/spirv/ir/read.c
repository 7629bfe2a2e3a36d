#include "spirv/ir/read.h"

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

bool scanner_next(Scanner *scanner)
{
    scanner->offset += 1 + scanner->words.count;
    if (!context_ok(scanner->context) || scanner->offset >= scanner->code.count)
        return false;
    const uint32_t *words = scanner->code.words + scanner->offset;
    size_t left = scanner->code.count - scanner->offset;
    uint32_t count = words[0] >> SpvWordCountShift;
    if (count == 0 || count > left) {
        context_refuse(scanner->context,
                       "the instruction at word %zu has a length of %u, with %zu words left", scanner->offset,
                       count, left);
        return false;
    }
    scanner->opcode = words[0] & SpvOpCodeMask;
    scanner->words = (SpirvWords){words + 1, count - 1};
    return true;
}

static bool is_in_bound(const Module *module, uint32_t id)
{
    return id != 0 && id < module->bound;
}

static void check_id(const Module *module, const Scanner *scanner, uint32_t id)
{
    if (!is_in_bound(module, id))
        context_refuse(module->context, "the instruction at word %zu has id %u, outside the bound of %u",
                       scanner->offset, id, module->bound);
}

/* An instruction that the grammar lacks is taken to have a result if it starts with a type and an unused id.
 * A wrong guess does no harm: the same words are written, and a true definition replaces it. */
static OpcodeGrammar guess_grammar(const Module *module, SpirvWords words)
{
    if (words.count < 2)
        return (OpcodeGrammar){0};
    uint32_t type = module_definition(module, words.words[0])->opcode;
    bool defines = type >= SpvOpTypeBool && type <= SpvOpTypePointer && is_in_bound(module, words.words[1]) &&
                   !module_definition(module, words.words[1])->result;
    return (OpcodeGrammar){.has_type = defines, .has_result = defines};
}

static Instruction *read_instruction(Module *module, const Scanner *scanner)
{
    const OpcodeGrammar *known = grammar_find(scanner->opcode);
    const OpcodeGrammar grammar = known ? *known : guess_grammar(module, scanner->words);
    const uint32_t *words = scanner->words.words;
    size_t head = (size_t)grammar.has_type + grammar.has_result;
    if (scanner->words.count < head) {
        context_refuse(module->context, "an instruction is too short for opcode %u", scanner->opcode);
        return NULL;
    }
    for (size_t i = 0; i < head; i++)
        check_id(module, scanner, words[i]);
    uint32_t result = grammar.has_result ? words[head - 1] : 0;
    if (module_definition(module, result)->is_known)
        context_refuse(module->context, "%%%u is defined twice", result);

    Instruction *instruction = instruction_create(module, scanner->opcode, grammar.has_type ? words[0] : 0,
                                                  result, words + head, scanner->words.count - head);
    for (uint32_t i = 0; instruction && i < instruction->count; i++) {
        if (instruction->kinds[i] != OPERAND_ID || is_in_bound(module, instruction->operands[i]))
            continue;
        /* Drivers skip debug information, so a fault in it is no reason to refuse a module. */
        if (instruction->opcode == SpvOpExtInst && i > 0)
            instruction->kinds[i] = OPERAND_UNKNOWN;
        else
            check_id(module, scanner, instruction->operands[i]);
    }
    return instruction;
}

static void read_instructions(Module *module, Scanner *scanner)
{
    Section section = SECTION_CAPABILITIES;
    while (scanner_next(scanner)) {
        Instruction *instruction = read_instruction(module, scanner);
        if (!instruction)
            return;
        if (module->last_function || instruction->opcode == SpvOpFunction ||
            instruction->opcode == SpvOpFunctionEnd) {
            module_append_code(module, instruction);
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

static void check_calls(const Module *module)
{
    for (Instruction *each = module_first_in_blocks(module); each; each = module_next_in_blocks(each)) {
        if (each->opcode != SpvOpFunctionCall)
            continue;
        const Function *callee = module_function(module, operand(each, 0));
        if (!callee || module_definition(module, operand(callee->header.first, 1))->count != each->count)
            context_refuse(module->context, "call %%%u fits no function of the module", each->result);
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
    check_calls(module);
}

Module *module_read(Context *context, SpirvWords code)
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

    read_instructions(module, &scanner);
    if (context_ok(context))
        check_frame(module);
    return context_ok(context) ? module : NULL;
}
