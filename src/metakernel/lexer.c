#include "metakernel/parser.h"

#include <string.h>

/* Not <ctype.h>, whose answers depend on the application's locale. */
static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static char peek(const GrlParser *parser, ptrdiff_t ahead)
{
    if (parser->end - parser->cursor <= ahead)
        return '\0';
    return parser->cursor[ahead];
}

static bool next_two_are(const GrlParser *parser, const char *pair)
{
    return peek(parser, 0) == pair[0] && peek(parser, 1) == pair[1];
}

static void skip(GrlParser *parser, int count)
{
    for (; count > 0 && parser->cursor < parser->end; count--) {
        if (*parser->cursor++ == '\n') {
            parser->cursor_position.line++;
            parser->cursor_position.column = 0;
        }
        parser->cursor_position.column++;
    }
}

static void skip_space_and_comments(GrlParser *parser)
{
    while (peek(parser, 0)) {
        if (next_two_are(parser, "//")) {
            while (parser->cursor < parser->end && peek(parser, 0) != '\n')
                skip(parser, 1);
        } else if (next_two_are(parser, "/*")) {
            GrlPosition start = parser->cursor_position;
            skip(parser, 2);
            while (parser->cursor < parser->end && !next_two_are(parser, "*/"))
                skip(parser, 1);
            if (parser->cursor == parser->end)
                grl_fail(parser->context, start, "this comment has no end");
            skip(parser, 2);
        } else if (strchr(" \t\r\n", peek(parser, 0))) {
            skip(parser, 1);
        } else {
            break;
        }
    }
}

static void read_number(GrlParser *parser)
{
    uint64_t base = 10;
    if ((next_two_are(parser, "0x") || next_two_are(parser, "0X")) &&
        (is_digit(peek(parser, 2)) || is_letter(peek(parser, 2)))) {
        base = 16;
        skip(parser, 2);
    }
    parser->number = 0;
    for (char c; is_digit(c = peek(parser, 0)) || is_letter(c); skip(parser, 1)) {
        uint64_t digit = (uint64_t)(is_digit(c) ? c - '0' : (c | 0x20) - 'a' + 10);
        if (digit >= base)
            grl_fail(parser->context, parser->cursor_position, "'%c' is not a digit", c);
        else if (parser->number > (UINT64_MAX - digit) / base)
            grl_fail(parser->context, parser->position, "this number does not fit 64 bits");
        parser->number = parser->number * base + digit;
    }
}

static void read_string(GrlParser *parser)
{
    do
        skip(parser, 1);
    while (!strchr("\"\n", peek(parser, 0)));
    if (peek(parser, 0) != '"')
        grl_fail(parser->context, parser->position, "this string has no end");
    skip(parser, 1);
}

static void read_symbol(GrlParser *parser)
{
    static const char *const pairs[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        if (next_two_are(parser, pairs[i])) {
            skip(parser, 2);
            return;
        }
    }
    char c = peek(parser, 0);
    if (c <= ' ' || c > '~')
        grl_fail(parser->context, parser->position, "stray byte 0x%02x", (unsigned char)c);
    skip(parser, 1);
}

void grl_advance(GrlParser *parser)
{
    skip_space_and_comments(parser);
    parser->token = parser->cursor;
    parser->position = parser->cursor_position;
    if (parser->cursor == parser->end) {
        parser->kind = GRL_TOKEN_END;
    } else if (is_letter(peek(parser, 0))) {
        parser->kind = GRL_TOKEN_NAME;
        while (is_letter(peek(parser, 0)) || is_digit(peek(parser, 0)) ||
               (peek(parser, 0) == '.' && is_letter(peek(parser, 1))))
            skip(parser, 1);
    } else if (is_digit(peek(parser, 0))) {
        parser->kind = GRL_TOKEN_NUMBER;
        read_number(parser);
    } else if (peek(parser, 0) == '"') {
        parser->kind = GRL_TOKEN_STRING;
        read_string(parser);
    } else {
        parser->kind = GRL_TOKEN_SYMBOL;
        read_symbol(parser);
    }
    if (parser->context->failed)
        parser->kind = GRL_TOKEN_END;
}

static int token_length(const GrlParser *parser)
{
    return (int)(parser->cursor - parser->token);
}

bool grl_at(const GrlParser *parser, const char *text)
{
    size_t length = (size_t)token_length(parser);
    return !parser->context->failed && strlen(text) == length && memcmp(parser->token, text, length) == 0;
}

bool grl_accept(GrlParser *parser, const char *text)
{
    if (!grl_at(parser, text))
        return false;
    grl_advance(parser);
    return true;
}

void grl_unexpected(GrlParser *parser, const char *wanted)
{
    if (parser->kind == GRL_TOKEN_END)
        grl_fail(parser->context, parser->position, "expected %s, but the file ends", wanted);
    else
        grl_fail(parser->context, parser->position, "expected %s, not '%.*s'", wanted, token_length(parser),
                 parser->token);
}

void grl_expect(GrlParser *parser, const char *text)
{
    if (!grl_accept(parser, text) && !parser->context->failed) {
        const char *quoted = grl_format(parser->context, "'%s'", text);
        if (quoted)
            grl_unexpected(parser, quoted);
    }
}

const char *grl_take(GrlParser *parser, GrlTokenKind kind)
{
    if (parser->kind != kind) {
        grl_unexpected(parser, kind == GRL_TOKEN_STRING ? "a string" : "a name");
        return "";
    }
    size_t quote = kind == GRL_TOKEN_STRING;
    size_t length = (size_t)token_length(parser) - 2 * quote;
    char *text = grl_allocate(parser->context, length + 1);
    if (!text)
        return "";
    memcpy(text, parser->token + quote, length);
    grl_advance(parser);
    return text;
}

bool grl_nest(GrlParser *parser)
{
    if (parser->nesting == GRL_MAX_NESTING)
        grl_fail(parser->context, parser->position, "nested more than %d deep", GRL_MAX_NESTING);
    if (parser->context->failed)
        return false;
    parser->nesting++;
    return true;
}
