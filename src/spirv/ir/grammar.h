/* What the words of an instruction mean, by the SPIR-V grammar that the project was built with. */
#ifndef COPPICE_SPIRV_GRAMMAR_H
#define COPPICE_SPIRV_GRAMMAR_H

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stdint.h>

/* Newer than the oldest headers that we build with. */
enum {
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
};

typedef enum OperandKind {
    OPERAND_UNKNOWN, /* the word follows an opcode, enumerant or instruction set that the grammar lacks */
    OPERAND_ID,
    OPERAND_LITERAL, /* a number or an enumerant */
    OPERAND_STRING,
} OperandKind;

typedef struct OpcodeGrammar {
    uint16_t opcode;
    bool has_type;
    bool has_result;
    bool is_annotation;
    const char *signature;
} OpcodeGrammar;

/* NULL for an opcode that the grammar lacks. */
const OpcodeGrammar *grammar_find(uint32_t opcode);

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

/* Fills `kinds`. False if an operand that the instruction needs is missing. */
bool grammar_parse(const OpcodeGrammar *grammar, OperandParser *parser);

#endif
