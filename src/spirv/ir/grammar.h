/* What the words of an instruction mean, by the SPIR-V grammar that the project was built with. */
#ifndef COPPICE_SPIRV_GRAMMAR_H
#define COPPICE_SPIRV_GRAMMAR_H

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Newer than the oldest headers that we build with. */
enum {
    OP_TYPE_UNTYPED_POINTER = 4417,
    OP_UNTYPED_VARIABLE = 4418,
    OP_UNTYPED_ACCESS_CHAIN = 4419,
    OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN = 4420,
    OP_UNTYPED_PTR_ACCESS_CHAIN = 4423,
    OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN = 4424,
    OP_TYPE_BUFFER = 5115,
    OP_BUFFER_POINTER = 5119,
    OP_UNTYPED_IMAGE_TEXEL_POINTER = 5126,
    OP_MEMBER_DECORATE_ID = 5127,
    OP_CONSTANT_SIZE_OF = 5129,
    CAPABILITY_DESCRIPTOR_HEAP = 5128,
    OP_EXT_INST_WITH_FORWARD_REFS = 4433,
    OP_RAW_ACCESS_CHAIN = 5398,
    BUILT_IN_HIT_TRIANGLE_VERTEX_POSITIONS = 5335,
    OP_RAY_QUERY_GET_VERTEX_POSITIONS = 5340,
    CAPABILITY_RAY_TRACING_POSITION_FETCH = 5336,
    CAPABILITY_OPACITY_MICROMAP = 5381,
    CAPABILITY_RAY_QUERY_POSITION_FETCH = 5391,
    CAPABILITY_OPACITY_MICROMAP_EXECUTION_MODE = 6032,
    EXECUTION_MODE_OPACITY_MICROMAP_ID = 6031,
    EXECUTION_MODE_FP_FAST_MATH_DEFAULT = 6028,
    OP_TYPE_HIT_OBJECT = 5313,
    CAPABILITY_INVOCATION_REORDER = 5388,
    DECORATION_HIT_OBJECT_SHADER_RECORD_BUFFER = 5389,
    STORAGE_CLASS_HIT_OBJECT_ATTRIBUTE = 5411,
};

/* Our own, in a gap among those of ray queries: coppice_query_quad, between lower_ray_stage and
 * lower_queries.
 */
enum {
    OP_RAY_QUERY_GET_QUAD = 4478
};

/* These two include the untyped forms. */
static inline bool is_pointer_type(uint32_t opcode)
{
    return opcode == SpvOpTypePointer || opcode == OP_TYPE_UNTYPED_POINTER;
}

static inline bool is_variable(uint32_t opcode)
{
    return opcode == SpvOpVariable || opcode == OP_UNTYPED_VARIABLE;
}

/* Its first operand is the type that it indexes. */
static inline bool is_untyped_access_chain(uint32_t opcode)
{
    return opcode == OP_UNTYPED_ACCESS_CHAIN || opcode == OP_UNTYPED_IN_BOUNDS_ACCESS_CHAIN ||
           opcode == OP_UNTYPED_PTR_ACCESS_CHAIN || opcode == OP_UNTYPED_IN_BOUNDS_PTR_ACCESS_CHAIN;
}

typedef enum OperandKind {
    OPERAND_UNKNOWN, /* the word follows an opcode, enumerant or instruction set that the grammar lacks */
    OPERAND_ID,
    OPERAND_LITERAL, /* a number or an enumerant */
    OPERAND_STRING,
} OperandKind;

enum {
    MAX_PLAIN_OPERANDS = 8
};

typedef struct OpcodeGrammar {
    const char *signature;
    bool has_type;
    bool has_result;
    bool is_annotation;
    uint8_t required_count; /* of operands */
    /* The first operands are plain if their kinds follow from their places alone. */
    uint8_t plain_count;
    uint8_t plain_kinds[MAX_PLAIN_OPERANDS];
} OpcodeGrammar;

extern const OpcodeGrammar grammar_opcodes[];
extern const uint16_t grammar_rows[]; /* by opcode: its place among those, plus 1 */
extern const uint32_t grammar_row_count;

/* NULL for an opcode that the grammar lacks. */
static inline const OpcodeGrammar *grammar_find(uint32_t opcode)
{
    return opcode < grammar_row_count && grammar_rows[opcode] ? &grammar_opcodes[grammar_rows[opcode] - 1]
                                                              : NULL;
}

/* An instruction's words after its type and result, and what the grammar cannot tell from them alone. */
typedef struct OperandParser {
    const uint32_t *words;
    uint8_t *kinds; /* for each word, OPERAND_UNKNOWN until it is parsed */
    uint32_t count;
    uint32_t case_width;   /* of OpSwitch: the words of its selector, or 0 if that is unknown */
    bool set_takes_ids;    /* of OpExtInst: its set is known to have no other operands */
    uint32_t parsed_count; /* starts at 0 */
    uint16_t scopes;       /* gets a bit for each word that is the id of a scope */
} OperandParser;

/* Whether `plain_kinds` are all there is to know of so many operands. */
static inline bool grammar_is_plain(const OpcodeGrammar *grammar, size_t count)
{
    return count >= grammar->required_count && count <= grammar->plain_count;
}

/* Fills `kinds`. False if an operand that the instruction needs is missing. */
bool grammar_parse(const OpcodeGrammar *grammar, OperandParser *parser);

#endif
