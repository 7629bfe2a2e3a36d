/* Finds a missing wait_idle. Kernels reach memory through addresses that they find in tables, so two
 * accesses are taken to overlap when they name the same member of the same buffer_reference block. */
#include "metakernel/hazards.h"

#include <string.h>

/* The kernels that may have been dispatched since the last wait_idle, as a set of their indices. */
typedef struct Running {
    uint64_t bits[GRL_MAX_KERNELS / 64];
} Running;

typedef struct Search {
    GrlContext *context;
    const GrlProgram *program;
    uint32_t statements;
    /* The latest dispatch of each kernel, for the message. */
    const GrlStatement *dispatches[GRL_MAX_KERNELS];
} Search;

static Running either(Running a, Running b)
{
    for (size_t i = 0; i < GRL_MAX_KERNELS / 64; i++)
        a.bits[i] |= b.bits[i];
    return a;
}

static const char *verb(const GrlAccess *access)
{
    return access->writes ? "writes" : "reads";
}

static void check_access(const Search *search, const GrlStatement *statement, const GrlStatement *before,
                         const GrlAccess *earlier)
{
    if (statement->kind == GRL_STORE || statement->kind == GRL_ASSIGN) {
        /* Its address could be anywhere. */
        bool store = statement->kind == GRL_STORE;
        if (store || earlier->writes)
            grl_fail(search->context, statement->position,
                     "missing wait_idle: this %s follows '%s' (%s:%u), which %s %s.%s",
                     store ? "store" : "load", before->name, before->position.file, before->position.line,
                     verb(earlier), earlier->block, earlier->member);
        return;
    }
    const GrlKernel *kernel = statement->target->kernel;
    for (uint32_t i = 0; i < kernel->access_count; i++) {
        const GrlAccess *later = &kernel->accesses[i];
        if ((earlier->writes || later->writes) && strcmp(earlier->block, later->block) == 0 &&
            strcmp(earlier->member, later->member) == 0)
            grl_fail(search->context, statement->position,
                     "missing wait_idle: '%s' %s %s.%s, which '%s' (%s:%u) %s", statement->name, verb(later),
                     later->block, later->member, before->name, before->position.file, before->position.line,
                     verb(earlier));
    }
}

static void check_statement(const Search *search, const GrlStatement *statement, Running running)
{
    for (uint32_t i = 0; i < search->program->kernel_count; i++) {
        const GrlKernel *kernel = &search->program->kernels[i];
        if (running.bits[i / 64] & (UINT64_C(1) << (i % 64)))
            for (uint32_t j = 0; j < kernel->access_count; j++)
                check_access(search, statement, search->dispatches[i], &kernel->accesses[j]);
    }
}

static Running follow_block(Search *search, const GrlStatement *block, Running running);

/* A second trip meets all that the first leaves running, and a third would meet nothing new. */
static Running follow_repeat(Search *search, const GrlStatement *repeat, Running running)
{
    Running after = follow_block(search, repeat->body, running);
    follow_block(search, repeat->body, after);
    bool always_entered = repeat->values[0]->kind == GRL_NUMBER && repeat->values[0]->value > 0;
    return always_entered ? after : either(running, after);
}

static Running follow_statement(Search *search, const GrlStatement *statement, Running running)
{
    switch (statement->kind) {
    case GRL_DISPATCH:
    case GRL_DISPATCH_INDIRECT: {
        check_statement(search, statement, running);
        uint32_t index = statement->target->kernel->index;
        running.bits[index / 64] |= UINT64_C(1) << index % 64;
        search->dispatches[index] = statement;
        break;
    }
    case GRL_ASSIGN:
    case GRL_STORE:
        if (statement->values[0]->touches_memory)
            check_statement(search, statement, running);
        break;
    case GRL_WAIT_IDLE:
        return (Running){0};
    case GRL_CALL:
        return follow_block(search, statement->target->body, running);
    case GRL_IF: {
        Running after_body = follow_block(search, statement->body, running);
        return either(after_body, follow_block(search, statement->otherwise, running));
    }
    case GRL_REPEAT:
        return follow_repeat(search, statement, running);
    case GRL_DEFINE:
        break;
    }
    return running;
}

static Running follow_block(Search *search, const GrlStatement *block, Running running)
{
    for (const GrlStatement *statement = block; statement && !search->context->failed;
         statement = statement->next) {
        if (++search->statements > GRL_MAX_STATEMENTS)
            grl_fail(search->context, statement->position, "there are more than %d statements to check",
                     GRL_MAX_STATEMENTS);
        running = follow_statement(search, statement, running);
    }
    return running;
}

const GrlProgram *grl_check(GrlContext *context, const GrlLibrary *library)
{
    const GrlProgram *program = grl_load(context, library);
    for (const GrlModule *module = program ? program->modules : NULL; module; module = module->next)
        for (const GrlDeclaration *next = module->declarations; next; next = next->next)
            if (next->kind == GRL_METAKERNEL)
                follow_block(&(Search){.context = context, .program = program}, next->body, (Running){0});
    return context->failed ? NULL : program;
}
