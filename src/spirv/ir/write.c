#include "spirv/ir/write.h"

#include "os/memory.h"

#include <string.h>

/* With no `words`, it only counts. */
typedef struct Output {
    uint32_t *words;
    size_t count;
} Output;

static void write_words(Output *output, const uint32_t *words, size_t count)
{
    if (output->words)
        memcpy(output->words + output->count, words, count * sizeof *words);
    output->count += count;
}

static uint32_t length_of(const Instruction *instruction)
{
    return 1u + (instruction->type != 0) + (instruction->result != 0) + instruction->count;
}

static void write_instruction(uint32_t *words, const Instruction *instruction)
{
    *words++ = (length_of(instruction) << SpvWordCountShift) | instruction->opcode;
    if (instruction->type)
        *words++ = instruction->type;
    if (instruction->result)
        *words++ = instruction->result;
    for (uint32_t i = 0; i < instruction->count; i++)
        words[i] = instruction->operands[i];
}

static void write_list(Output *output, const InstructionList *list)
{
    for (const Instruction *each = list->first; each; each = each->next) {
        if (output->words)
            write_instruction(output->words + output->count, each);
        output->count += length_of(each);
    }
}

static void write_module(Output *output, const Module *module)
{
    write_words(output, OPERANDS(SpvMagicNumber, module->version, module->generator, module->bound, 0));
    for (Section section = 0; section < SECTION_COUNT; section++)
        write_list(output, &module->sections[section]);
    for (const Function *function = module->first_function; function; function = function->next) {
        write_list(output, &function->header);
        for (const Block *block = function->first_block; block; block = block->next)
            write_list(output, &block->instructions);
        write_list(output, &function->footer);
    }
    for (const FinishedFunction *each = module->first_finished; each; each = each->next)
        write_words(output, each->words, each->count);
}

void module_write(const Module *module)
{
    Output output = {0};
    write_module(&output, module);
    const size_t size = output.count * sizeof(uint32_t);
    output = (Output){.words = context_allocate_result(module->context, size)};
    if (!output.words)
        return;
    if (module->context->has_new_pages)
        os_prefault(output.words, size);
    write_module(&output, module);
    module->context->result->words = output.words;
    module->context->result->count = output.count;
}
