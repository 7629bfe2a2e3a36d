/* Writes a SPIR-V module, section by section in any order. */
#ifndef COPPICE_SPIRV_WRITER_H
#define COPPICE_SPIRV_WRITER_H

#include "spirv/module.h"

typedef enum Section {
    SECTION_CAPABILITIES,
    SECTION_EXTENSIONS,
    SECTION_IMPORTS,
    SECTION_MEMORY_MODEL,
    SECTION_ENTRY_POINTS,
    SECTION_MODES_AND_SOURCES,
    SECTION_NAMES,
    SECTION_PROCESSES,
    SECTION_DECORATIONS,
    SECTION_BASICS, /* scalars, vectors, matrices and our constants: ahead of all that may need them */
    SECTION_GLOBALS,
    SECTION_FUNCTIONS,
    SECTION_COUNT,
} Section;

typedef enum BasicType {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_UINT,
    TYPE_FLOAT,
    TYPE_BVEC2,
    TYPE_UVEC2,
    TYPE_VEC2,
    TYPE_VEC3,
    TYPE_MAT4X3,
    TYPE_COUNT,
} BasicType;

typedef struct Writer {
    Job *job;
    uint32_t bound;
    WordList sections[SECTION_COUNT];
    WordList unique_types; /* a copy of each declaration that SPIR-V forbids us to repeat */
    uint32_t basic_types[TYPE_COUNT];
    uint32_t small_constants[16];
} Writer;

/* Operands as the two arguments that the functions below take. */
#define OPERANDS(...) (const uint32_t[]){__VA_ARGS__}, LENGTH_OF(((const uint32_t[]){__VA_ARGS__}))

uint32_t writer_new_id(Writer *writer);
void writer_emit(Writer *writer, Section section, uint32_t opcode, const uint32_t *operands, size_t count);
void writer_copy(Writer *writer, Section section, Instruction instruction);
/* Emits an instruction with a new result, which it returns. A `type` of 0 is left out. */
uint32_t writer_define(Writer *writer, Section section, uint32_t opcode, uint32_t type,
                       const uint32_t *operands, size_t count);
/* writer_define in the function being written. */
uint32_t writer_compute(Writer *writer, uint32_t opcode, uint32_t type, const uint32_t *operands,
                        size_t count);

/* Each is declared once, however often it is asked for. */
void writer_capability(Writer *writer, uint32_t capability);
void writer_extension(Writer *writer, const char *name);
uint32_t writer_import(Writer *writer, Instruction import);
uint32_t writer_unique_type(Writer *writer, uint32_t opcode, const uint32_t *operands, size_t count);
uint32_t writer_basic_type(Writer *writer, BasicType type);
bool writer_has_capability(const Writer *writer, uint32_t capability);

bool type_is_unique(uint32_t opcode);
/* Has writer_unique_type answer with a declaration that the caller emits. */
void writer_adopt_type(Writer *writer, Instruction type);

uint32_t writer_constant(Writer *writer, uint32_t value);

/* Where an instruction outside functions belongs. */
Section section_of(uint32_t opcode);

/* Joins the sections into the job's result, under the version and generator of `original`. */
void writer_finish(Writer *writer, const Module *original);
void writer_free(Writer *writer);

#endif
