/* Makes expressions, and works out what follows from their operands. */
#include "metakernel/syntax.h"

static GrlWidth result_width(const GrlExpression *expression)
{
    if (expression->kind == GRL_OPERATION) {
        uint64_t operation = expression->value;
        if (operation == GRL_LOAD_QWORD)
            return GRL_QWORD;
        if (operation == GRL_LOAD_DWORD || (operation >= GRL_EQUAL && operation <= GRL_GREATER_EQUAL))
            return GRL_DWORD;
    }
    GrlWidth widest = GRL_ANY_WIDTH;
    for (int i = expression->kind == GRL_CHOICE; i < 3 && expression->operands[i]; i++)
        if (expression->operands[i]->width > widest)
            widest = expression->operands[i]->width;
    return widest;
}

const GrlExpression *grl_expression(GrlContext *context, GrlExpression expression)
{
    if (context->failed)
        return NULL;
    if (expression.width == GRL_ANY_WIDTH)
        expression.width = result_width(&expression);
    expression.terms = 1;
    expression.touches_memory = expression.kind == GRL_OPERATION && expression.value >= GRL_LOAD_DWORD;
    expression.on_device = expression.touches_memory || expression.kind == GRL_REGISTER;
    for (int i = 0; i < 3 && expression.operands[i]; i++) {
        expression.terms += expression.operands[i]->terms;
        expression.touches_memory |= expression.operands[i]->touches_memory;
        expression.on_device |= expression.operands[i]->on_device;
    }
    if (expression.terms > GRL_MAX_TERMS) {
        grl_fail(context, expression.position, "an expression may have %d terms at most", GRL_MAX_TERMS);
        return NULL;
    }
    GrlExpression *copy = grl_allocate(context, sizeof *copy);
    if (copy)
        *copy = expression;
    return copy;
}

const GrlExpression *grl_number(GrlContext *context, GrlPosition position, uint64_t value)
{
    GrlWidth width = value > UINT32_MAX ? GRL_QWORD : GRL_ANY_WIDTH;
    return grl_expression(
        context, (GrlExpression){.kind = GRL_NUMBER, .position = position, .value = value, .width = width});
}

const GrlExpression *grl_operation(GrlContext *context, GrlPosition position, uint32_t operation,
                                   const GrlExpression *left, const GrlExpression *right)
{
    return grl_expression(context, (GrlExpression){.kind = GRL_OPERATION,
                                                   .position = position,
                                                   .value = operation,
                                                   .operands = {left, right}});
}
