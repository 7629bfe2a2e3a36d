#!/usr/bin/env python3
"""Writes the rows of module.c's opcode table from SPIR-V's grammar: grammar.py GRAMMAR.json OUTPUT."""
import json
import sys
from typing import Any

PAIRS = {
    "PairLiteralIntegerIdRef": [False, True],
    "PairIdRefLiteralInteger": [True, False],
    "PairIdRefIdRef": [True, True],
}


def id_words(operands: list[dict[str, str]]) -> list[bool]:
    """For each of an instruction's first 32 words, whether it is an id."""
    words = [False]
    for operand in operands:
        kind = operand["kind"]
        pattern = PAIRS.get(kind, [kind.startswith("Id")])
        words += pattern * (32 if operand.get("quantifier") == "*" else 1)
        if kind in ("ImageOperands", "LiteralSpecConstantOpInteger"):
            words += [True] * 32
        if kind in ("LiteralString", "MemoryAccess"):
            break  # What follows has no fixed place.
    return words[:32]


def row(instruction: dict[str, Any]) -> str:
    operands = instruction.get("operands", [])
    kinds = [operand["kind"] for operand in operands]
    least = 1 + sum("quantifier" not in operand for operand in operands)
    result = kinds.index("IdResult") + 1 if "IdResult" in kinds else 0
    mask = sum(is_id << word for word, is_id in enumerate(id_words(operands)))
    return f"[{instruction['opcode']}] = {{{mask:#x}, {least}, {result}}},\n"


with open(sys.argv[1], encoding="utf-8") as grammar, open(sys.argv[2], "w", encoding="utf-8") as output:
    # Keyed by opcode, because aliases repeat an instruction.
    output.writelines({each["opcode"]: row(each) for each in json.load(grammar)["instructions"]}.values())
