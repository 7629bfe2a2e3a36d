/* What the lexer and the two halves of the parser share. After an error every token is the end of the
 * file, so the parser unwinds with no test at each step. */
#ifndef COPPICE_METAKERNEL_PARSER_H
#define COPPICE_METAKERNEL_PARSER_H

#include "metakernel/syntax.h"

typedef enum GrlTokenKind {
    GRL_TOKEN_END,
    GRL_TOKEN_NAME, /* With its dots: `arguments.count` is one token. */
    GRL_TOKEN_NUMBER,
    GRL_TOKEN_STRING,
    GRL_TOKEN_SYMBOL,
} GrlTokenKind;

typedef struct GrlParser {
    GrlContext *context;
    uint32_t nesting;
    const char *cursor;
    const char *end;
    GrlPosition cursor_position;
    /* The token that comes next. It ends at the cursor. */
    GrlTokenKind kind;
    const char *token;
    GrlPosition position;
    uint64_t number;
} GrlParser;

void grl_advance(GrlParser *parser);
bool grl_at(const GrlParser *parser, const char *text);
bool grl_accept(GrlParser *parser, const char *text);
void grl_expect(GrlParser *parser, const char *text);
void grl_unexpected(GrlParser *parser, const char *wanted);
/* The text of a name, or of a string without its quotes. It is "" after an error. */
const char *grl_take(GrlParser *parser, GrlTokenKind kind);
/* Goes one level deeper, if the limit allows; the caller then decrements `nesting`. */
bool grl_nest(GrlParser *parser);

const GrlExpression *grl_parse_expression(GrlParser *parser);
/* "(left, right)" */
const GrlExpression *grl_parse_operands(GrlParser *parser, GrlPosition position, uint32_t operation);

#endif
