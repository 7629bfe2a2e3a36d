/* The state of one lowering, and what its files ask of each other.
 *
 * No id of the application changes, so instructions that we don't know pass through. Instead each type
 * that must go is redeclared, under its own id, as a struct of one member: its payload. Values of such
 * types then flow through parameters, variables and OpPhi untouched, and the driver removes the wrapping. */
#ifndef COPPICE_SPIRV_LOWERING_H
#define COPPICE_SPIRV_LOWERING_H

#include "spirv/library.h"

enum {
    MAX_QUERIES = 4096,
    MAX_POINTER_STEPS = 64, /* access chains and copies between a variable and its use */
    MAX_LOADED_STRUCTURES = 4096,
    QUERY_OPERATION_COUNT = 24,
};

/* What a type of the application is to us. */
typedef enum Kind {
    KIND_PLAIN,
    KIND_QUERIES,         /* a query, whose payload is its index, or arrays of them */
    KIND_STRUCTURE,       /* payload: the address */
    KIND_STRUCTURE_ARRAY, /* fixed or runtime, of one dimension */
    KIND_STRUCTURE_AGGREGATE,
    KIND_QUERY_POINTER,            /* payload: the index of its first query */
    KIND_DESCRIPTOR_POINTER,       /* payload: the address that the descriptor holds */
    KIND_DESCRIPTOR_ARRAY_POINTER, /* payload: the id of the variable, as a number */
} Kind;

/* An unsigned integer, known now unless it has an id. */
typedef struct Number {
    uint32_t value;
    uint32_t id;
} Number;

typedef struct Facts {
    uint8_t kind;  /* of a type */
    bool placed;   /* of a query variable: it is used, and has its indices */
    bool assigned; /* of a variable: it is the target of a store or a copy */
    Number number; /* of a type: how many queries it holds; of a placed variable: its first index */
} Facts;

typedef struct Lowering {
    Job job;
    Module module;
    Writer writer;
    SpirvWords library_code;
    Library library; /* opened by the first call into it */
    Facts *facts;    /* by id */
    uint32_t operation_functions[QUERY_OPERATION_COUNT];
    Number query_count;
    bool non_uniform;         /* the module decorates something so */
    uint32_t cell_type;       /* the block that a descriptor now refers to */
    uint32_t address_pointer; /* the type of a pointer to its member */
    uint32_t fetch_function;  /* reads from any of `passed_arrays` */
    WordList passed_arrays;   /* descriptor arrays that are handed to functions */
    WordList scratch;
} Lowering;

/* values.c */
Kind kind_of_type(const Lowering *lowering, uint32_t type);
Kind kind_of_value(const Lowering *lowering, uint32_t id);
bool kind_is_pointer(Kind kind);
uint32_t payload_type(Lowering *lowering, Kind kind);
uint32_t payload_of(Lowering *lowering, uint32_t id);
/* The payload of a value that really holds it, unlike a variable or an access chain. */
uint32_t unwrap(Lowering *lowering, uint32_t id);
/* Any integer scalar of the application, as a uint. */
Number number_from(Lowering *lowering, uint32_t id);
uint32_t number_id(Lowering *lowering, Number number);
/* Whether an instruction makes a pointer from the pointer in its word 3 and the indices after it. */
bool derives_pointer(Instruction instruction);
bool pointer_steps_allowed(Lowering *lowering, uint32_t steps, uint32_t pointer);

/* types.c */
void lower_global(Lowering *lowering, Instruction instruction, Section section);

/* functions.c */
void lower_local(Lowering *lowering, Instruction instruction);

/* queries.c */
Number queries_in_array(Lowering *lowering, Instruction array);
void lower_query_variable(Lowering *lowering, Instruction variable, Section section);
uint32_t query_index(Lowering *lowering, uint32_t pointer);
void load_queries(Lowering *lowering, Instruction load);
/* An OpStore or OpCopyMemory into queries. */
void assign_query(Lowering *lowering, Instruction instruction);

/* operations.c: false if the instruction is not one of SPV_KHR_ray_query's. */
bool lower_query_operation(Lowering *lowering, Instruction instruction);

/* descriptors.c */
void lower_descriptor_variable(Lowering *lowering, Instruction variable);
uint32_t descriptor_address(Lowering *lowering, uint32_t pointer);
uint32_t descriptor_array_number(Lowering *lowering, uint32_t pointer);
/* Defines `result` as the structure, or the array of them, that `pointer` leads to. */
void load_descriptors(Lowering *lowering, uint32_t result, uint32_t pointer);
void write_fetch_function(Lowering *lowering);

#endif
