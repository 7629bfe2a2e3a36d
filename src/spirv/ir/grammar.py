#!/usr/bin/env python3
"""Writes the tables of grammar.c, which explains their notation: grammar.py spirv.core.grammar.json OUTPUT."""
import json
import sys
from typing import Any

Json = dict[str, Any]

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
    4418: "l?ii",  # OpUntypedVariableKHR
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


def opcode_row(instruction: Json, letters: dict[str, str]) -> str:
    operands = instruction.get("operands", [])
    kinds = [each["kind"] for each in operands]
    flags = ("IdResultType" in kinds, "IdResult" in kinds, instruction.get("class") == "Annotation")
    return f'{instruction["opcode"]}, {", ".join(str(int(flag)) for flag in flags)}, "{signature(operands, letters)}"'


def table(declaration: str, rows: dict[Any, str]) -> str:
    """The rows are keyed because aliases repeat them, and sorted for bsearch."""
    return f"static const {declaration}[] = {{\n" + "".join(f"    {{{rows[key]}}},\n" for key in sorted(rows)) + "};\n"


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
    opcodes = {opcode: f'{opcode}, 1, 1, 0, "{operands}"' for opcode, operands in NEWER.items()}
    opcodes |= {opcode: f'{opcode}, 0, 1, 0, "l"' for opcode in NEWER_TYPES}
    opcodes[OP_MEMBER_DECORATE_ID] = f'{OP_MEMBER_DECORATE_ID}, 0, 0, 1, "il{letters["Decoration"]}"'
    opcodes |= {each["opcode"]: opcode_row(each, letters) for each in grammar["instructions"]}
    masks = "".join(letters[kind["kind"]] for kind in enumerations if kind["category"] == "BitEnum")
    return (table("OpcodeGrammar opcodes", opcodes) + table("Enumerant enumerants", enumerants) +
            f'static const char masks[] = "{masks}";\n')


with open(sys.argv[1], encoding="utf-8") as source, open(sys.argv[2], "w", encoding="utf-8") as output:
    output.write(tables(json.load(source)))
