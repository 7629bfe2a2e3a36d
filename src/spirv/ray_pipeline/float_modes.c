/* An execution mode holds for the whole linked shader. Those of floating-point numbers are the only ones of a
 * ray stage that a result depends on. */
#include "spirv/ray_pipeline/pipeline.h"

static bool is_float_mode(const Instruction *instruction)
{
    uint32_t mode = operand(instruction, 1);
    return instruction->opcode == SpvOpExecutionMode && mode >= SpvExecutionModeDenormPreserve &&
           mode <= SpvExecutionModeRoundingModeRTZ;
}

/* The first of the modes that exclude each other. */
static uint32_t family_of(uint32_t mode)
{
    return mode == SpvExecutionModeDenormFlushToZero || mode == SpvExecutionModeRoundingModeRTZ ? mode - 1
                                                                                                : mode;
}

static void add_mode(const Pipeline *pipeline, Context *shader, uint32_t mode, uint32_t bits)
{
    for (const Instruction *each = pipeline->module->sections[SECTION_MODES].first; each; each = each->next) {
        if (!is_float_mode(each) || family_of(operand(each, 1)) != family_of(mode) ||
            operand(each, 2) != bits)
            continue;
        if (operand(each, 1) != mode)
            context_refuse(shader, "its %s mode for %u-bit floats conflicts with another shader's",
                           family_of(mode) == SpvExecutionModeDenormPreserve ? "denormal" : "rounding", bits);
        return;
    }
    build_statement(cursor_in_section(pipeline->module, SECTION_MODES), SpvOpExecutionMode,
                    OPERANDS(pipeline->entry, mode, bits));
}

WordList list_float_modes(const Module *shader)
{
    WordList modes = {0};
    for (const Instruction *each = shader->sections[SECTION_MODES].first; each; each = each->next)
        if (is_float_mode(each))
            word_list_append(shader->context, &modes, OPERANDS(operand(each, 1), operand(each, 2)));
    return modes;
}

void unite_float_modes(const Pipeline *pipeline, Context *shader, SpirvWords modes)
{
    for (size_t i = 0; i < modes.count; i += 2)
        add_mode(pipeline, shader, modes.words[i], modes.words[i + 1]);
}
