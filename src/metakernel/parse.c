/* Declarations and statements. */
#include "metakernel/parser.h"

#include <string.h>

/* Whether a list that ends in `closer` has more in it. Takes the closer if not. */
static bool continues(GrlParser *parser, const char *closer)
{
    if (parser->kind == GRL_TOKEN_END)
        grl_expect(parser, closer);
    return !parser->context->failed && !grl_accept(parser, closer);
}

static void parse_separator(GrlParser *parser, const char *closer)
{
    if (!grl_accept(parser, ",") && !grl_at(parser, closer))
        grl_expect(parser, closer);
}

static const char *parse_new_name(GrlParser *parser)
{
    GrlPosition position = parser->position;
    const char *name = grl_take(parser, GRL_TOKEN_NAME);
    if (strchr(name, '.'))
        grl_fail(parser->context, position, "a new name cannot have a dot in it");
    return name;
}

static GrlArgument *parse_arguments(GrlParser *parser)
{
    GrlArgument *first = NULL, **link = &first;
    grl_expect(parser, "(");
    while (continues(parser, ")") && (*link = grl_allocate(parser->context, sizeof **link))) {
        GrlArgument *argument = *link;
        argument->position = parser->position;
        argument->value = grl_parse_expression(parser);
        if (argument->value && argument->value->kind == GRL_NAME && grl_accept(parser, "=")) {
            argument->name = argument->value->name;
            argument->value = grl_parse_expression(parser);
        }
        parse_separator(parser, ")");
        link = &argument->next;
    }
    return first;
}

static void parse_dispatch(GrlParser *parser, GrlStatement *statement, GrlStatementKind kind)
{
    statement->kind = kind;
    statement->name = grl_take(parser, GRL_TOKEN_NAME);
    if (kind == GRL_DISPATCH) {
        grl_expect(parser, "(");
        int count = 0;
        do
            statement->values[count++] = grl_parse_expression(parser);
        while (count < 3 && grl_accept(parser, ","));
        grl_expect(parser, ")");
    }
    if (grl_accept(parser, "args"))
        statement->arguments = parse_arguments(parser);
}

static void parse_simple_statement(GrlParser *parser, GrlStatement *statement)
{
    if (grl_accept(parser, "dispatch")) {
        parse_dispatch(parser, statement, GRL_DISPATCH);
    } else if (grl_accept(parser, "dispatch_indirect")) {
        parse_dispatch(parser, statement, GRL_DISPATCH_INDIRECT);
    } else if (grl_accept(parser, "call")) {
        statement->kind = GRL_CALL;
        statement->name = grl_take(parser, GRL_TOKEN_NAME);
        statement->arguments = parse_arguments(parser);
    } else if (grl_accept(parser, "control")) {
        statement->kind = GRL_WAIT_IDLE;
        grl_expect(parser, "(");
        grl_expect(parser, "wait_idle");
        grl_expect(parser, ")");
    } else if (grl_accept(parser, "define")) {
        statement->kind = GRL_DEFINE;
        statement->name = parse_new_name(parser);
        statement->values[0] = grl_parse_expression(parser);
    } else if (grl_at(parser, "store_dword") || grl_at(parser, "store_qword")) {
        uint32_t operation = grl_at(parser, "store_dword") ? GRL_STORE_DWORD : GRL_STORE_QWORD;
        grl_advance(parser);
        statement->kind = GRL_STORE;
        statement->values[0] = grl_parse_operands(parser, statement->position, operation);
    } else if (parser->kind == GRL_TOKEN_NAME) {
        statement->kind = GRL_ASSIGN;
        statement->name = grl_take(parser, GRL_TOKEN_NAME);
        if (!grl_accept(parser, "="))
            grl_fail(parser->context, statement->position, "'%s' does not begin a statement",
                     statement->name);
        statement->values[0] = grl_parse_expression(parser);
    } else {
        grl_unexpected(parser, "a statement");
    }
    grl_expect(parser, ";");
}

static GrlStatement *parse_block(GrlParser *parser);

static GrlStatement *parse_statement(GrlParser *parser)
{
    GrlStatement *statement = grl_allocate(parser->context, sizeof *statement);
    if (!statement || !grl_nest(parser))
        return NULL;
    statement->position = parser->position;
    if (grl_accept(parser, "if")) {
        statement->kind = GRL_IF;
        grl_expect(parser, "(");
    } else if (grl_accept(parser, "repeat")) {
        statement->kind = GRL_REPEAT;
        grl_expect(parser, "(");
        statement->name = parse_new_name(parser);
        grl_expect(parser, ",");
    } else {
        parse_simple_statement(parser, statement);
    }
    if (statement->kind == GRL_IF || statement->kind == GRL_REPEAT) {
        statement->values[0] = grl_parse_expression(parser);
        grl_expect(parser, ")");
        statement->body = parse_block(parser);
    }
    if (statement->kind == GRL_IF && grl_accept(parser, "else"))
        statement->otherwise = grl_at(parser, "if") ? parse_statement(parser) : parse_block(parser);
    parser->nesting--;
    return statement;
}

static GrlStatement *parse_block(GrlParser *parser)
{
    GrlStatement *first = NULL, **link = &first;
    grl_expect(parser, "{");
    while (continues(parser, "}") && (*link = parse_statement(parser)))
        link = &(*link)->next;
    return first;
}

static GrlField *parse_fields(GrlParser *parser, bool of_struct)
{
    GrlField *first = NULL, **link = &first;
    grl_expect(parser, of_struct ? "{" : "(");
    while (continues(parser, of_struct ? "}" : ")") &&
           (*link = grl_allocate(parser->context, sizeof **link))) {
        GrlField *field = *link;
        field->position = parser->position;
        field->type = grl_take(parser, GRL_TOKEN_NAME);
        field->name = parse_new_name(parser);
        if (of_struct)
            grl_expect(parser, ";");
        else
            parse_separator(parser, ")");
        link = &field->next;
    }
    return first;
}

/* Attributes other than `source` are accepted and unused: a GLSL kernel has one entry point. */
static void parse_attributes(GrlParser *parser, GrlDeclaration *kernel)
{
    grl_expect(parser, "<");
    while (continues(parser, ">")) {
        const char *key = grl_take(parser, GRL_TOKEN_NAME);
        grl_expect(parser, "=");
        const char *value = grl_take(parser, GRL_TOKEN_STRING);
        if (strcmp(key, "source") == 0)
            kernel->source = value;
        parse_separator(parser, ">");
    }
    if (!kernel->source)
        grl_fail(parser->context, kernel->position, "kernel '%s' has no source", kernel->name);
}

static void parse_declaration(GrlParser *parser, GrlDeclaration *declaration)
{
    if (grl_accept(parser, "kernel"))
        declaration->kind = GRL_KERNEL;
    else if (grl_accept(parser, "const"))
        declaration->kind = GRL_CONSTANT;
    else if (grl_accept(parser, "struct"))
        declaration->kind = GRL_STRUCT;
    else if (grl_accept(parser, "metakernel"))
        declaration->kind = GRL_METAKERNEL;
    else
        grl_unexpected(parser, "'kernel', 'const', 'struct' or 'metakernel'");
    declaration->position = parser->position;
    declaration->name = parse_new_name(parser);

    switch (declaration->kind) {
    case GRL_KERNEL:
        parse_attributes(parser, declaration);
        grl_accept(parser, ";");
        break;
    case GRL_CONSTANT:
        grl_expect(parser, "=");
        declaration->value = grl_parse_expression(parser);
        grl_expect(parser, ";");
        break;
    case GRL_STRUCT:
        declaration->fields = parse_fields(parser, true);
        grl_accept(parser, ";");
        break;
    case GRL_METAKERNEL:
        declaration->fields = parse_fields(parser, false);
        declaration->body = parse_block(parser);
        break;
    }
}

GrlModule *grl_parse(GrlContext *context, const char *file, const char *text, size_t size)
{
    if (size > GRL_MAX_SOURCE_SIZE) {
        grl_fail(context, (GrlPosition){.file = file}, "a module may have %d bytes at most",
                 GRL_MAX_SOURCE_SIZE);
        return NULL;
    }
    GrlModule *module = grl_allocate(context, sizeof *module);
    if (!module)
        return NULL;
    GrlParser parser = {
        .context = context, .cursor = text, .end = text + size, .cursor_position = {file, 1, 1}};
    if (size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0) /* a byte-order mark */
        parser.cursor += 3;
    grl_advance(&parser);
    grl_expect(&parser, "module");
    module->position = parser.position;
    module->name = parse_new_name(&parser);
    grl_expect(&parser, ";");

    GrlDeclaration **link = &module->declarations;
    while (parser.kind != GRL_TOKEN_END && !context->failed &&
           (*link = grl_allocate(context, sizeof **link))) {
        parse_declaration(&parser, *link);
        (*link)->full_name = grl_format(context, "%s.%s", module->name, (*link)->name);
        link = &(*link)->next;
    }
    return context->failed ? NULL : module;
}
