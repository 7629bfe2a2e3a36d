/* Replaces names by what they stand for, and binds arguments to parameters. */
#include "metakernel/program.h"

#include <string.h>

typedef struct Symbol {
    const struct Symbol *outer;
    const char *name;
    const GrlExpression *value;
} Symbol;

typedef struct Resolver {
    GrlContext *context;
    const GrlProgram *program;
    const GrlModule *module;
    const Symbol *symbols;
    const GrlSignature *signature; /* Of the metakernel that is being resolved. */
    uint32_t local_count;
    bool has_dimension; /* DISPATCHDIM_X has been assigned on every path to here. */
} Resolver;

static const GrlExpression *find_symbol(const Resolver *resolver, const char *name, size_t length)
{
    for (const Symbol *symbol = resolver->symbols; symbol; symbol = symbol->outer)
        if (strncmp(symbol->name, name, length) == 0 && symbol->name[length] == '\0')
            return symbol->value;
    return NULL;
}

static void add_symbol(Resolver *resolver, GrlPosition position, const char *name, const GrlExpression *value)
{
    Symbol *symbol = grl_allocate(resolver->context, sizeof *symbol);
    if (!symbol || !name || !value)
        return;
    if (find_symbol(resolver, name, strlen(name)))
        grl_fail(resolver->context, position, "'%s' is already declared", name);
    *symbol = (Symbol){resolver->symbols, name, value};
    resolver->symbols = symbol;
}

static void add_variable(Resolver *resolver, GrlPosition position, const char *name, GrlExpressionKind kind,
                         uint32_t index, GrlWidth width)
{
    GrlExpression variable = {.kind = kind, .position = position, .value = index, .width = width};
    add_symbol(resolver, position, name, grl_expression(resolver->context, variable));
}

/* `whole.lo` or `whole.hi`. */
static const GrlExpression *half_of(GrlContext *context, GrlPosition position, const GrlExpression *whole,
                                    bool high)
{
    GrlExpression half = {
        .kind = GRL_OPERATION,
        .position = position,
        .value = high ? GRL_SHIFT_RIGHT : GRL_AND,
        .operands = {whole, grl_number(context, position, high ? 32 : UINT32_MAX)},
        .width = GRL_DWORD,
    };
    return grl_expression(context, half);
}

static const GrlExpression *kernel_constant(GrlContext *context, GrlPosition position,
                                            const GrlDeclaration *kernel, const char *name)
{
    const GrlSpecializationConstant *constant = NULL;
    for (uint32_t i = 0; i < kernel->kernel->constant_count && !constant; i++)
        if (strcmp(kernel->kernel->constants[i].name, name) == 0)
            constant = &kernel->kernel->constants[i];
    if (!constant)
        grl_fail(context, position, "kernel '%s' has no specialization constant '%s'", kernel->name, name);
    else if (constant->id <= GRL_SUBGROUP_SIZE_ID)
        grl_fail(context, position, "'%s' is set for each device, so its default means nothing", name);
    return constant ? grl_number(context, position, constant->value) : NULL;
}

static const GrlExpression *resolve_name(const Resolver *resolver, GrlPosition position, const char *name)
{
    const GrlExpression *value = find_symbol(resolver, name, strlen(name));
    if (value)
        return value;
    const char *dot = strrchr(name, '.');
    if (dot) {
        const GrlExpression *whole = find_symbol(resolver, name, (size_t)(dot - name));
        if (whole && (strcmp(dot, ".lo") == 0 || strcmp(dot, ".hi") == 0))
            return half_of(resolver->context, position, whole, dot[1] == 'h');
        const char *owner = grl_format(resolver->context, "%.*s", (int)(dot - name), name);
        const GrlDeclaration *kernel = owner ? grl_find(resolver->program, resolver->module, owner) : NULL;
        if (kernel && kernel->kind == GRL_KERNEL)
            return kernel_constant(resolver->context, position, kernel, dot + 1);
    }
    grl_fail(resolver->context, position, "'%s' is not a value that is declared here", name);
    return NULL;
}

static const GrlExpression *resolve_expression(const Resolver *resolver, const GrlExpression *expression)
{
    if (!expression || expression->kind == GRL_NUMBER)
        return expression;
    if (expression->kind == GRL_NAME)
        return resolve_name(resolver, expression->position, expression->name);

    GrlExpression resolved = {
        .kind = expression->kind, .position = expression->position, .value = expression->value};
    for (int i = 0; i < 3; i++)
        resolved.operands[i] = resolve_expression(resolver, expression->operands[i]);
    const GrlExpression *const *operands = resolved.operands;
    if (resolved.kind == GRL_CHOICE && !resolver->context->failed && operands[0] && operands[1] &&
        operands[2] && operands[0]->on_device && (operands[1]->touches_memory || operands[2]->touches_memory))
        grl_fail(resolver->context, resolved.position, "a load cannot depend on a condition in a register");
    return grl_expression(resolver->context, resolved);
}

static const GrlExpression *resolve_on_host(const Resolver *resolver, GrlPosition position,
                                            const GrlExpression *expression)
{
    const GrlExpression *resolved = resolve_expression(resolver, expression);
    if (resolved && resolved->on_device)
        grl_fail(resolver->context, position,
                 "this is needed while recording, so it cannot use a register or a load");
    return resolved;
}

static const char *last_part(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot ? dot + 1 : name;
}

/* The count of parameters if there is none of that name. */
static uint32_t find_parameter(const GrlSignature *signature, const char *name)
{
    uint32_t index = 0;
    while (index < signature->count && strcmp(signature->parameters[index].name, name) != 0)
        index++;
    return index;
}

static bool bind_argument(const Resolver *resolver, GrlStatement *statement, const GrlArgument *argument,
                          uint32_t index)
{
    GrlContext *context = resolver->context;
    GrlPosition position = argument->position;
    const GrlSignature *signature = statement->target->signature;
    if (index >= signature->count && argument->name)
        return grl_fail(context, position, "'%s' has no parameter '%s'", statement->name, argument->name);
    if (index >= signature->count)
        return grl_fail(context, position, "too many arguments: '%s' takes %u", statement->name,
                        signature->count);
    const GrlParameter *parameter = &signature->parameters[index];
    if (statement->bound[index])
        return grl_fail(context, position, "'%s' is given twice", parameter->name);

    const GrlExpression *value = resolve_on_host(resolver, position, argument->value);
    if (!value)
        return false;
    bool plain = argument->value->kind == GRL_NAME;
    if (plain && !argument->name) {
        const char *name = last_part(argument->value->name);
        if (strcmp(name, last_part(parameter->name)) != 0 &&
            find_parameter(signature, name) < signature->count)
            return grl_fail(context, position, "'%s' is passed as '%s', but '%s' has a parameter '%s' too",
                            name, parameter->name, statement->name, name);
    }
    if (value->width > parameter->width)
        return grl_fail(context, position, "'%s' is a dword, but is given a qword", parameter->name);
    if (value->kind == GRL_LOCAL && value->width < parameter->width)
        return grl_fail(context, position, "'%s' is a qword, but is given a dword", parameter->name);
    statement->bound[index] = value;
    return !context->failed;
}

/* A struct parameter that is passed on stands for its members. Returns the next free position. */
static uint32_t bind_positional(const Resolver *resolver, GrlStatement *statement,
                                const GrlArgument *argument, uint32_t index)
{
    uint32_t next = index;
    size_t length = argument->value->kind == GRL_NAME ? strlen(argument->value->name) : 0;
    for (uint32_t i = 0; length && i < resolver->signature->count; i++) {
        GrlExpression member = {.kind = GRL_NAME,
                                .position = argument->position,
                                .name = resolver->signature->parameters[i].name};
        if (strncmp(member.name, argument->value->name, length) == 0 && member.name[length] == '.')
            bind_argument(resolver, statement,
                          &(GrlArgument){.position = argument->position, .value = &member}, next++);
    }
    if (next == index)
        bind_argument(resolver, statement, argument, next++);
    return next;
}

static bool resolve_target(const Resolver *resolver, GrlStatement *statement)
{
    GrlContext *context = resolver->context;
    bool call = statement->kind == GRL_CALL;
    statement->target = grl_find(resolver->program, resolver->module, statement->name);
    if (!statement->target || statement->target->kind != (call ? GRL_METAKERNEL : GRL_KERNEL))
        return grl_fail(context, statement->position, "there is no %s '%s'", call ? "metakernel" : "kernel",
                        statement->name);
    const GrlSignature *signature = statement->target->signature;
    statement->bound = grl_allocate(context, signature->count * sizeof *statement->bound);
    if (!statement->bound)
        return false;

    uint32_t index = 0;
    for (const GrlArgument *argument = statement->arguments; argument; argument = argument->next) {
        if (argument->name) {
            index = find_parameter(signature, argument->name);
            bind_argument(resolver, statement, argument, index++);
        } else {
            index = bind_positional(resolver, statement, argument, index);
        }
    }
    for (uint32_t i = 0; i < signature->count; i++)
        if (!statement->bound[i])
            return grl_fail(context, statement->position, "'%s' is not given its argument '%s'",
                            statement->name, signature->parameters[i].name);
    return !context->failed;
}

static void resolve_assignment(Resolver *resolver, GrlStatement *statement)
{
    const GrlExpression *target = resolve_name(resolver, statement->position, statement->name);
    if (!target || target->kind != GRL_REGISTER) {
        grl_fail(resolver->context, statement->position,
                 "'%s' is not a whole register, so it cannot be assigned", statement->name);
        return;
    }
    statement->index = (uint32_t)target->value;
    resolver->has_dimension |= statement->index == GRL_DIMENSION_REGISTER;
}

/* Takes the resolver by value, which ends a scope. Returns its has_dimension. */
static bool resolve_block(Resolver resolver, GrlStatement *block)
{
    for (GrlStatement *statement = block; statement && !resolver.context->failed;
         statement = statement->next) {
        GrlStatementKind kind = statement->kind;
        bool on_host = kind == GRL_DISPATCH || kind == GRL_IF || kind == GRL_REPEAT;
        for (int i = 0; i < 3 && statement->values[i]; i++) {
            const GrlExpression *value = statement->values[i];
            statement->values[i] = on_host ? resolve_on_host(&resolver, value->position, value)
                                           : resolve_expression(&resolver, value);
        }
        if (kind == GRL_DISPATCH_INDIRECT && !resolver.has_dimension) {
            grl_fail(resolver.context, statement->position, "DISPATCHDIM_X may not have been assigned");
        } else if (kind == GRL_DISPATCH || kind == GRL_DISPATCH_INDIRECT || kind == GRL_CALL) {
            resolve_target(&resolver, statement);
        } else if (kind == GRL_DEFINE) {
            add_symbol(&resolver, statement->position, statement->name, statement->values[0]);
        } else if (kind == GRL_ASSIGN) {
            resolve_assignment(&resolver, statement);
        } else if (kind == GRL_IF) {
            bool in_body = resolve_block(resolver, statement->body);
            resolver.has_dimension = resolve_block(resolver, statement->otherwise) && in_body;
        } else if (kind == GRL_REPEAT) {
            Resolver inner = resolver;
            statement->index = inner.local_count++;
            add_variable(&inner, statement->position, statement->name, GRL_LOCAL, statement->index,
                         GRL_DWORD);
            resolve_block(inner, statement->body);
        }
    }
    return resolver.has_dimension;
}

static void resolve_metakernel(Resolver resolver, GrlDeclaration *metakernel)
{
    resolver.signature = metakernel->signature;
    for (uint32_t i = 0; i < resolver.signature->count; i++) {
        const GrlParameter *parameter = &resolver.signature->parameters[i];
        add_variable(&resolver, metakernel->position, parameter->name, GRL_LOCAL, resolver.local_count++,
                     parameter->width);
    }
    resolve_block(resolver, metakernel->body);
}

bool grl_resolve(GrlContext *context, const GrlProgram *program, GrlModule *module)
{
    Resolver resolver = {.context = context, .program = program, .module = module};
    for (uint32_t i = 0; i < GRL_REGISTER_COUNT; i++) {
        const char *name = i < GRL_DIMENSION_REGISTER
                               ? grl_format(context, "REG%u", i)
                               : grl_format(context, "DISPATCHDIM_%c", "XYZ"[i - GRL_DIMENSION_REGISTER]);
        add_variable(&resolver, module->position, name, GRL_REGISTER, i, GRL_QWORD);
    }
    for (GrlDeclaration *next = module->declarations; next && !context->failed; next = next->next)
        if (next->kind == GRL_CONSTANT)
            add_symbol(&resolver, next->position, next->name,
                       resolve_on_host(&resolver, next->position, next->value));
    for (GrlDeclaration *next = module->declarations; next && !context->failed; next = next->next)
        if (next->kind == GRL_METAKERNEL)
            resolve_metakernel(resolver, next);
    return !context->failed;
}
