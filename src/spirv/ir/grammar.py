#!/usr/bin/env python3
"""Writes the tables of grammar.c, which explains their notation: grammar.py spirv.core.grammar.json OUTPUT."""
import json
import re
import sys
from typing import Any

Json = dict[str, Any]

MAX_PLAIN_OPERANDS = 8  # as in grammar.h

LETTERS = {
    "IdResultType": "",
    "IdResult": "",
    "IdScope": "p",
    "LiteralString": "s",
    "LiteralContextDependentNumber": "l*l",
    "LiteralExtInstInteger": "e",
    "LiteralSpecConstantOpInteger": "o",
    "PairLiteralIntegerIdRef": "ci",
    "PairIdRefLiteralInteger": "il",
    "PairIdRefIdRef": "ii",
}

# Instructions that the oldest grammar we build with lacks, by opcode. Each has a type and a result.
NEWER = {
    4418: "l?i?i",  # OpUntypedVariableKHR
    4419: "ii*i",  # OpUntypedAccessChainKHR
    4420: "ii*i",  # OpUntypedInBoundsAccessChainKHR
    4423: "iii*i",  # OpUntypedPtrAccessChainKHR
    4424: "iii*i",  # OpUntypedInBoundsPtrAccessChainKHR
    4425: "iil",  # OpUntypedArrayLengthKHR
    4427: "iii",  # OpFmaKHR
    4433: "ie*i",  # OpExtInstWithForwardRefsKHR
    4461: "i",  # OpConstantCompositeReplicateEXT
    4462: "i",  # OpSpecConstantCompositeReplicateEXT
    4463: "i",  # OpCompositeConstructReplicateEXT
    4478: "ii",  # OP_RAY_QUERY_GET_QUAD of grammar.h
    5110: "i",  # OpGroupNonUniformQuadAllKHR
    5111: "i",  # OpGroupNonUniformQuadAnyKHR
    5119: "i",  # OpBufferPointerEXT
    5126: "iiii",  # OpUntypedImageTexelPointerEXT
    5129: "i",  # OpConstantSizeOfEXT
    5340: "ii",  # OpRayQueryGetIntersectionTriangleVertexPositionsKHR
    5398: "iiii?l",  # OpRawAccessChainNV
}
# Types among those, which take a storage class, and an annotation.
NEWER_TYPES = [4417, 5115]  # OpTypeUntypedPointerKHR, OpTypeBufferEXT
OP_MEMBER_DECORATE_ID = 5127

# Those of SPV_EXT_shader_invocation_reorder, which hit_object_instructions.c names. Early grammars lack an operand.
HIT_OBJECT_GETTERS = [5307, 5308, 5320, *range(5322, 5334), *range(5347, 5353)]
HIT_OBJECT_STATEMENTS = {5304: "iiii?i", 5305: "i" * 7, 5309: "ii", 5310: "ii?i?i", 5311: "i" * 12 + "?i?i", 5314: "ii",
                         5315: "i?i?i", 5316: "i" * 12, 5318: "i", 5319: "ii", 5321: "ii"}
OP_TYPE_HIT_OBJECT = 5313

# Likewise the parameters of enumerants.
NEWER_ENUMERANTS = {
    ("Decoration", 5124): "i",  # ArrayStrideIdEXT
    ("Decoration", 5125): "i",  # OffsetIdEXT
    ("ExecutionMode", 6028): "ii",  # FPFastMathDefault
    ("ExecutionMode", 6031): "i",  # OpacityMicromapIdKHR
}


def signature(operands: list[Json], letters: dict[str, str]) -> str:
    return "".join(each.get("quantifier", "") + letters.get(each["kind"], "i" if each["kind"][:2] == "Id" else "l")
                   for each in operands)


def plain_operands(letters: str) -> str:
    """The fields of an OpcodeGrammar that spare most instructions the parser."""
    required = re.split("[?*]", letters)[0]
    once, _, repeated = letters.replace("?", "").partition("*")
    plain = re.split("[^il]", once + (repeated if len(repeated) == 1 else repeated and "*") * MAX_PLAIN_OPERANDS)[0]
    kinds = ["OPERAND_ID" if letter == "i" else "OPERAND_LITERAL" for letter in plain[:MAX_PLAIN_OPERANDS]]
    return f'{len(required)}, {len(kinds)}, {{{", ".join(kinds) or 0}}}'


def opcode_row(letters: str, has_type: bool = False, has_result: bool = False, is_annotation: bool = False) -> str:
    return f'"{letters}", {has_type:d}, {has_result:d}, {is_annotation:d}, {plain_operands(letters)}'


def instruction_row(instruction: Json, letters: dict[str, str]) -> str:
    operands = instruction.get("operands", [])
    kinds = [each["kind"] for each in operands]
    return opcode_row(signature(operands, letters), "IdResultType" in kinds, "IdResult" in kinds,
                      instruction.get("class") == "Annotation")


def table(declaration: str, rows: dict[Any, str]) -> str:
    """The rows are keyed because aliases repeat them, and sorted for bsearch."""
    return f"{declaration}[] = {{\n" + "".join(f"    {{{rows[key]}}},\n" for key in sorted(rows)) + "};\n"


def tables(grammar: Json) -> str:
    enumerations = [kind for kind in grammar["operand_kinds"]
                    if any(each.get("parameters") for each in kind.get("enumerants", []))]
    letters = LETTERS | {kind["kind"]: "ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i] for i, kind in enumerate(enumerations)}
    enumerants = {(letters[kind], value): f"'{letters[kind]}', {value}u, \"{parameters}\""
                  for (kind, value), parameters in NEWER_ENUMERANTS.items()}
    for kind in enumerations:
        for each in kind["enumerants"]:
            letter, value = letters[kind["kind"]], int(str(each["value"]), 0)
            enumerants[letter, value] = f"'{letter}', {value}u, \"{signature(each.get('parameters', []), letters)}\""
    opcodes = {opcode: opcode_row(operands, has_type=True, has_result=True) for opcode, operands in NEWER.items()}
    opcodes |= {opcode: opcode_row("l", has_result=True) for opcode in NEWER_TYPES}
    opcodes[OP_MEMBER_DECORATE_ID] = opcode_row("il" + letters["Decoration"], is_annotation=True)
    opcodes |= {each["opcode"]: instruction_row(each, letters) for each in grammar["instructions"]}
    opcodes |= {opcode: opcode_row("i", has_type=True, has_result=True) for opcode in HIT_OBJECT_GETTERS}
    opcodes |= {opcode: opcode_row(operands) for opcode, operands in HIT_OBJECT_STATEMENTS.items()}
    opcodes[OP_TYPE_HIT_OBJECT] = opcode_row("", has_result=True)
    rows = "".join(f"    [{opcode}] = {row},\n" for row, opcode in enumerate(sorted(opcodes), 1))
    masks = "".join(letters[kind["kind"]] for kind in enumerations if kind["category"] == "BitEnum")
    return (table("const OpcodeGrammar grammar_opcodes", opcodes) +
            f"const uint16_t grammar_rows[] = {{\n{rows}}};\nconst uint32_t grammar_row_count = {max(opcodes) + 1};\n" +
            table("static const Enumerant enumerants", enumerants) +
            f'static const char masks[] = "{masks}";\n')


with open(sys.argv[1], encoding="utf-8") as source, open(sys.argv[2], "w", encoding="utf-8") as output:
    output.write(tables(json.load(source)))
