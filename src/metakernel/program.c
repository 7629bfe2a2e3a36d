#include "metakernel/program.h"

#include <string.h>

GrlDeclaration *grl_find(const GrlProgram *program, const GrlModule *home, const char *name)
{
    for (const GrlModule *module = program->modules; module; module = module->next)
        for (GrlDeclaration *found = module->declarations; found; found = found->next)
            if (strcmp(found->full_name, name) == 0 || (module == home && strcmp(found->name, name) == 0))
                return found;
    return NULL;
}

const GrlKernel *grl_find_kernel(const GrlProgram *program, const char *source)
{
    for (uint32_t i = 0; i < program->kernel_count; i++)
        if (strcmp(program->kernels[i].spirv.name, source) == 0)
            return &program->kernels[i];
    return NULL;
}

static GrlWidth width_of(const char *type)
{
    return strcmp(type, "dword") == 0 ? GRL_DWORD : strcmp(type, "qword") == 0 ? GRL_QWORD : GRL_ANY_WIDTH;
}

static bool add_parameter(GrlContext *context, GrlSignature *signature, const GrlField *field,
                          const char *name)
{
    if (width_of(field->type) == GRL_ANY_WIDTH)
        return grl_fail(context, field->position, "'%s' must be a dword or a qword, not '%s'", field->name,
                        field->type);
    if (signature->count == GRL_MAX_PARAMETERS)
        return grl_fail(context, field->position, "a metakernel may take %d values at most",
                        GRL_MAX_PARAMETERS);
    signature->parameters[signature->count++] = (GrlParameter){.name = name, .width = width_of(field->type)};
    return name != NULL;
}

/* A struct parameter becomes one parameter for each member, named "parameter.member". */
static const GrlSignature *flatten_parameters(GrlContext *context, const GrlProgram *program,
                                              const GrlModule *module, const GrlField *fields)
{
    GrlSignature *signature = grl_allocate(context, sizeof *signature);
    for (const GrlField *field = fields; field && signature && !context->failed; field = field->next) {
        const GrlDeclaration *type = grl_find(program, module, field->type);
        if (type && type->kind == GRL_STRUCT) {
            for (const GrlField *member = type->fields; member && !context->failed; member = member->next)
                add_parameter(context, signature, member,
                              grl_format(context, "%s.%s", field->name, member->name));
        } else {
            add_parameter(context, signature, field, field->name);
        }
    }
    return signature;
}

/* Gives each kernel and metakernel its signature, so that they can be used before they are declared. */
static bool declare(GrlContext *context, const GrlProgram *program, const GrlModule *module)
{
    for (const GrlModule *other = program->modules; other != module; other = other->next)
        if (strcmp(other->name, module->name) == 0)
            return grl_fail(context, module->position, "module '%s' is also in %s", module->name,
                            other->position.file);

    for (GrlDeclaration *next = module->declarations; next && !context->failed; next = next->next) {
        if (grl_find(program, module, next->name) != next)
            return grl_fail(context, next->position, "'%s' is already declared", next->name);
        if (next->kind == GRL_METAKERNEL) {
            next->signature = flatten_parameters(context, program, module, next->fields);
        } else if (next->kind == GRL_KERNEL) {
            next->kernel = grl_find_kernel(program, next->source);
            if (!next->kernel)
                return grl_fail(context, next->position, "\"%s\" is not among the compiled kernels",
                                next->source);
            next->signature = &next->kernel->signature;
        }
    }
    return !context->failed;
}

static void measure_calls(GrlContext *context, GrlDeclaration *metakernel, uint32_t depth);

static void measure_block(GrlContext *context, GrlDeclaration *caller, const GrlStatement *block,
                          uint32_t depth)
{
    for (const GrlStatement *statement = block; statement && !context->failed; statement = statement->next) {
        measure_block(context, caller, statement->body, depth);
        measure_block(context, caller, statement->otherwise, depth);
        if (statement->kind != GRL_CALL)
            continue;
        GrlDeclaration *callee = statement->target;
        if (depth < GRL_MAX_NESTING)
            measure_calls(context, callee, depth + 1);
        if (callee->calling)
            grl_fail(context, statement->position, "this call makes '%s' call itself", callee->full_name);
        else if (depth == GRL_MAX_NESTING || depth + callee->call_depth > GRL_MAX_NESTING)
            grl_fail(context, statement->position, "calls are nested more than %d deep", GRL_MAX_NESTING);
        else if (callee->call_depth >= caller->call_depth)
            caller->call_depth = callee->call_depth + 1;
    }
}

/* Refuses cycles and long chains of calls, so that whatever follows calls may recurse. */
static void measure_calls(GrlContext *context, GrlDeclaration *metakernel, uint32_t depth)
{
    if (metakernel->call_depth)
        return;
    metakernel->call_depth = 1;
    metakernel->calling = true;
    measure_block(context, metakernel, metakernel->body, depth);
    metakernel->calling = false;
}

static GrlProgram *parse_library(GrlContext *context, const GrlLibrary *library)
{
    if (library->kernel_count > GRL_MAX_KERNELS) {
        grl_fail(context, (GrlPosition){0}, "a library may have %d kernels at most", GRL_MAX_KERNELS);
        return NULL;
    }
    GrlProgram *program = grl_allocate(context, sizeof *program);
    if (!program)
        return NULL;
    *program = (GrlProgram){.kernels = library->kernels, .kernel_count = library->kernel_count};
    GrlModule **link = &program->modules;
    for (uint32_t i = 0; i < library->module_count; i++) {
        const GrlFile *file = &library->modules[i];
        *link = grl_parse(context, file->name, file->bytes, file->size);
        if (!*link)
            return NULL;
        link = &(*link)->next;
    }
    return program;
}

const GrlProgram *grl_load(GrlContext *context, const GrlLibrary *library)
{
    GrlProgram *program = parse_library(context, library);
    if (!program)
        return NULL;
    for (const GrlModule *module = program->modules; module; module = module->next)
        if (!declare(context, program, module))
            return NULL;
    for (GrlModule *module = program->modules; module; module = module->next)
        if (!grl_resolve(context, program, module))
            return NULL;
    for (const GrlModule *module = program->modules; module; module = module->next)
        for (GrlDeclaration *declaration = module->declarations; declaration; declaration = declaration->next)
            measure_calls(context, declaration, 1);
    return context->failed ? NULL : program;
}
