#!/usr/bin/env python3
"""Writes a SPIR-V file's words as the elements of a C array: embed.py MODULE.spv OUTPUT."""
import array
import sys

with open(sys.argv[1], "rb") as module, open(sys.argv[2], "w", encoding="utf-8") as output:
    output.writelines(f"{word:#x},\n" for word in array.array("I", module.read()))
