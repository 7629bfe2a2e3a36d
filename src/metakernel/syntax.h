/* The syntax tree of a module. The parser builds it, and grl_load fills in the fields marked "resolved".
 * Everything in it is a list linked by `next`. See docs/metakernels.md. */
#ifndef COPPICE_METAKERNEL_SYNTAX_H
#define COPPICE_METAKERNEL_SYNTAX_H

#include "metakernel/context.h"
#include "metakernel/operations.h"

/* These bound the time and the stack that a wrong module can take. They are untuned. */
enum {
    GRL_MAX_SOURCE_SIZE = 65536,
    /* Of blocks and parentheses together, and separately of calls. */
    GRL_MAX_NESTING = 32,
    /* In one expression, with its defines expanded. */
    GRL_MAX_TERMS = 512,
    GRL_MAX_PARAMETERS = 32,
    GRL_MAX_REPEATS = 4096,
    /* Visited by one run of a metakernel, or by one search of it for hazards. */
    GRL_MAX_STATEMENTS = 1 << 18,
};

/* REG0 to REG15, and then DISPATCHDIM_X, _Y and _Z. */
enum {
    GRL_DIMENSION_REGISTER = 16,
    GRL_REGISTER_COUNT = GRL_DIMENSION_REGISTER + 3
};

/* In bytes. A constant that fits 32 bits has no width of its own. */
typedef enum GrlWidth {
    GRL_ANY_WIDTH = 0,
    GRL_DWORD = 4,
    GRL_QWORD = 8
} GrlWidth;

typedef enum GrlExpressionKind {
    GRL_NUMBER,
    GRL_NAME,  /* Resolving replaces it by what it names. */
    GRL_LOCAL, /* A parameter or a repeat's counter. */
    GRL_REGISTER,
    GRL_OPERATION, /* The parser rewrites unary operators as binary ones, */
    GRL_CHOICE,    /* and && and || as ?: */
} GrlExpressionKind;

typedef struct GrlExpression {
    GrlExpressionKind kind;
    GrlPosition position;
    const char *name;
    uint64_t value; /* The number, the index of the local or register, or the operation. */
    const struct GrlExpression *operands[3];
    uint32_t terms;
    GrlWidth width;
    bool on_device;      /* It involves a register or a load. */
    bool touches_memory; /* It involves a load or a store. */
} GrlExpression;

typedef struct GrlArgument {
    struct GrlArgument *next;
    GrlPosition position;
    const char *name; /* NULL if positional. */
    const GrlExpression *value;
} GrlArgument;

/* A dword or qword that a kernel or a metakernel takes. */
typedef struct GrlParameter {
    const char *name;
    GrlWidth width;
    uint32_t offset; /* In a kernel's push constants. */
} GrlParameter;

typedef struct GrlSignature {
    uint32_t count;
    GrlParameter parameters[GRL_MAX_PARAMETERS];
} GrlSignature;

typedef enum GrlStatementKind {
    GRL_DISPATCH,          /* name, values (the dimensions), arguments */
    GRL_DISPATCH_INDIRECT, /* name, arguments */
    GRL_CALL,              /* name, arguments */
    GRL_WAIT_IDLE,
    GRL_DEFINE, /* name, values[0] */
    GRL_ASSIGN, /* name, values[0] */
    GRL_STORE,  /* values[0], which is the store operation */
    GRL_IF,     /* values[0], body, otherwise */
    GRL_REPEAT, /* name, values[0], body */
} GrlStatementKind;

typedef struct GrlStatement {
    struct GrlStatement *next;
    GrlStatementKind kind;
    GrlPosition position;
    const char *name;
    const GrlExpression *values[3];
    GrlArgument *arguments;
    struct GrlStatement *body;
    struct GrlStatement *otherwise;
    /* Resolved: the kernel or metakernel, its arguments in the order of its parameters, and the register
     * or local that is assigned. */
    struct GrlDeclaration *target;
    const GrlExpression **bound;
    uint32_t index;
} GrlStatement;

/* A struct's member or a metakernel's parameter, as written. */
typedef struct GrlField {
    struct GrlField *next;
    GrlPosition position;
    const char *type;
    const char *name;
} GrlField;

typedef enum GrlDeclarationKind {
    GRL_KERNEL,     /* source */
    GRL_CONSTANT,   /* value */
    GRL_STRUCT,     /* fields */
    GRL_METAKERNEL, /* fields, body */
} GrlDeclarationKind;

typedef struct GrlDeclaration {
    struct GrlDeclaration *next;
    GrlDeclarationKind kind;
    GrlPosition position;
    const char *name;
    const char *full_name; /* "module.name" */
    const char *source;
    const GrlExpression *value;
    GrlField *fields;
    GrlStatement *body;
    /* Resolved. */
    const GrlSignature *signature;
    const struct GrlKernel *kernel;
    uint32_t call_depth; /* Of the longest chain of calls that starts here; 0 until it is known. */
    bool calling;        /* The search for cycles is inside it. */
} GrlDeclaration;

typedef struct GrlModule {
    struct GrlModule *next;
    GrlPosition position;
    const char *name;
    GrlDeclaration *declarations;
} GrlModule;

/* Checks syntax only. The text need not end in a NUL, nor outlive the call; `file` must. */
GrlModule *grl_parse(GrlContext *context, const char *file, const char *text, size_t size);

/* Each of these returns NULL on failure, and at once if the context has already failed. */
const GrlExpression *grl_expression(GrlContext *context, GrlExpression expression);
const GrlExpression *grl_number(GrlContext *context, GrlPosition position, uint64_t value);
const GrlExpression *grl_operation(GrlContext *context, GrlPosition position, uint32_t operation,
                                   const GrlExpression *left, const GrlExpression *right);

#endif
