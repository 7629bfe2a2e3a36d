/* Expressions, with C's operators and precedence. */
#include "metakernel/parser.h"

enum {
    OR_PRECEDENCE = 1,
    AND_PRECEDENCE = 2
};

typedef struct Operator {
    const char *text;
    uint32_t operation;
    int precedence;
} Operator;

/* Each list ends at an entry with no text. */
static const Operator binary_operators[] = {
    {"||", 0, OR_PRECEDENCE},
    {"&&", 0, AND_PRECEDENCE},
    {"|", GRL_OR, 3},
    {"^", GRL_XOR, 4},
    {"&", GRL_AND, 5},
    {"==", GRL_EQUAL, 6},
    {"!=", GRL_NOT_EQUAL, 6},
    {"<", GRL_LESS, 7},
    {"<=", GRL_LESS_EQUAL, 7},
    {">", GRL_GREATER, 7},
    {">=", GRL_GREATER_EQUAL, 7},
    {"<<", GRL_SHIFT_LEFT, 8},
    {">>", GRL_SHIFT_RIGHT, 8},
    {"+", GRL_ADD, 9},
    {"-", GRL_SUBTRACT, 9},
    {"*", GRL_MULTIPLY, 10},
    {"/", GRL_DIVIDE, 10},
    {"%", GRL_REMAINDER, 10},
    {0},
};

/* The left operand of these is 0, or all ones for ~. */
static const Operator unary_operators[] = {
    {"+", GRL_ADD, 0}, {"-", GRL_SUBTRACT, 0}, {"!", GRL_EQUAL, 0}, {"~", GRL_XOR, 0}, {0},
};

static const Operator functions[] = {
    {"ceil_div", GRL_CEIL_DIV, 0},
    {"min", GRL_MIN, 0},
    {"max", GRL_MAX, 0},
    {"load_dword", GRL_LOAD_DWORD, 0},
    {"load_qword", GRL_LOAD_QWORD, 0},
    {0},
};

static const Operator *find_operator(const GrlParser *parser, const Operator *list)
{
    for (; list->text; list++)
        if (grl_at(parser, list->text))
            return list;
    return NULL;
}

static const GrlExpression *choice(GrlContext *context, GrlPosition position, const GrlExpression *condition,
                                   const GrlExpression *yes, const GrlExpression *no)
{
    return grl_expression(
        context, (GrlExpression){.kind = GRL_CHOICE, .position = position, .operands = {condition, yes, no}});
}

const GrlExpression *grl_parse_operands(GrlParser *parser, GrlPosition position, uint32_t operation)
{
    grl_expect(parser, "(");
    const GrlExpression *left = grl_parse_expression(parser);
    const GrlExpression *right = NULL;
    if (operation != GRL_LOAD_DWORD && operation != GRL_LOAD_QWORD) {
        grl_expect(parser, ",");
        right = grl_parse_expression(parser);
    }
    grl_expect(parser, ")");
    return grl_operation(parser->context, position, operation, left, right);
}

static const GrlExpression *parse_primary(GrlParser *parser)
{
    GrlPosition position = parser->position;
    if (grl_accept(parser, "(")) {
        const GrlExpression *inner = grl_parse_expression(parser);
        grl_expect(parser, ")");
        return inner;
    }
    if (parser->kind == GRL_TOKEN_NUMBER) {
        const GrlExpression *number = grl_number(parser->context, position, parser->number);
        grl_advance(parser);
        return number;
    }
    if (parser->kind != GRL_TOKEN_NAME) {
        grl_unexpected(parser, "an expression");
        return NULL;
    }
    const Operator *function = find_operator(parser, functions);
    const char *name = grl_take(parser, GRL_TOKEN_NAME);
    if (function && grl_at(parser, "("))
        return grl_parse_operands(parser, position, function->operation);
    return grl_expression(parser->context,
                          (GrlExpression){.kind = GRL_NAME, .position = position, .name = name});
}

static const GrlExpression *parse_unary(GrlParser *parser)
{
    GrlPosition position = parser->position;
    const Operator *unary = find_operator(parser, unary_operators);
    if (!unary || !grl_nest(parser))
        return parse_primary(parser);
    grl_advance(parser);
    const GrlExpression *right = parse_unary(parser);
    parser->nesting--;
    GrlExpression left = {
        .kind = GRL_NUMBER, .position = position, .value = unary->operation == GRL_XOR ? UINT64_MAX : 0};
    return grl_operation(parser->context, position, unary->operation, grl_expression(parser->context, left),
                         right);
}

static const GrlExpression *parse_binary(GrlParser *parser, int least_precedence)
{
    GrlContext *context = parser->context;
    const GrlExpression *left = parse_unary(parser);
    const Operator *binary;
    while ((binary = find_operator(parser, binary_operators)) && binary->precedence >= least_precedence) {
        GrlPosition position = parser->position;
        grl_advance(parser);
        const GrlExpression *right = parse_binary(parser, binary->precedence + 1);
        if (binary->precedence > AND_PRECEDENCE) {
            left = grl_operation(context, position, binary->operation, left, right);
            continue;
        }
        const GrlExpression *zero = grl_number(context, position, 0);
        right = grl_operation(context, position, GRL_NOT_EQUAL, right, zero);
        left = binary->precedence == AND_PRECEDENCE
                   ? choice(context, position, left, right, zero)
                   : choice(context, position, left, grl_number(context, position, 1), right);
    }
    return left;
}

const GrlExpression *grl_parse_expression(GrlParser *parser)
{
    if (!grl_nest(parser))
        return NULL;
    const GrlExpression *expression = parse_binary(parser, OR_PRECEDENCE);
    GrlPosition position = parser->position;
    if (grl_accept(parser, "?")) {
        const GrlExpression *yes = grl_parse_expression(parser);
        grl_expect(parser, ":");
        expression = choice(parser->context, position, expression, yes, grl_parse_expression(parser));
    }
    parser->nesting--;
    return expression;
}
