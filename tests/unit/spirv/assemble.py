#!/usr/bin/env python3
"""Sets each case into the frame, assembles it, and writes the rows of cases.h's table.

assemble.py SPIRV-AS FRAME CASES OUTPUT FOLDER

A line "; case NAME" opens a case, and "; in PART" the lines that go at the end of that part of the frame.
Lines "; .FIELD = VALUE" fill its row. It is assembled for the first and the last version of SPIR-V, or as
"; versions" says. The modules are also left in FOLDER, where they can seed the fuzzer.
"""
import array
import collections
import pathlib
import re
import subprocess
import sys


def parts_of(text):
    pieces = re.split(r"^; in (.+)\n", text, flags=re.M)
    return collections.defaultdict(str, zip(pieces[1::2], pieces[2::2]))


def assemble(assembler, frame, case, version, path):
    parts = parts_of(case)
    # Until SPIR-V 1.4 an interface lists only inputs and outputs.
    text = "".join(lines + parts[name] for name, lines in parts_of(frame).items()
                   if name != "interface" or version >= "1.4")
    subprocess.run([assembler, "--target-env", "spv" + version, "-o", path, "-"], input=text, text=True, check=True)
    return array.array("I", path.read_bytes())


def main(assembler, frame_path, cases_path, output, folder):
    frame = pathlib.Path(frame_path).read_text(encoding="utf-8")
    pieces = re.split(r"^; case (.+)\n", pathlib.Path(cases_path).read_text(encoding="utf-8"), flags=re.M)
    pathlib.Path(folder).mkdir(exist_ok=True)
    rows = []
    for name, case in zip(pieces[1::2], pieces[2::2]):
        fields = ", ".join(re.findall(r"^; (\.\w+ = .+)$", case, flags=re.M))
        versions = re.search(r"^; versions (.+)$", case, flags=re.M)
        for version in versions[1].split() if versions else ["1.0", "1.6"]:
            words = assemble(assembler, frame, case, version, pathlib.Path(folder, f"{name}_{version}.spv"))
            rows.append(f'{{"{name}, SPIR-V {version}", (const uint32_t[]){{{", ".join(map(str, words))}}}, '
                        f"{len(words)}, {fields}}},\n")
    pathlib.Path(output).write_text("".join(rows), encoding="utf-8")


main(*sys.argv[1:])
