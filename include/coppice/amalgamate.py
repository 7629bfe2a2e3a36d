#!/usr/bin/env python3
"""Writes a GLSL file with all that it includes in place: amalgamate.py SOURCE OUTPUT DEPFILE INCLUDE_FOLDER.

An engine then needs no search paths, and the layout of shaders/ is no part of the interface.
"""
import re
import sys
from pathlib import Path


def expand(path: Path, folder: Path, seen: list[Path]) -> str:
    if path in seen:
        return ""
    seen.append(path)

    def include(match: re.Match[str]) -> str:
        base = folder if match[1].startswith("coppice/") else path.parent
        return expand((base / match[1]).resolve(), folder, seen)

    return re.sub(r'^#include "(.+)"\n', include, path.read_text(encoding="utf-8"), flags=re.M)


def main(source: str, output: str, depfile: str, folder: str) -> None:
    seen: list[Path] = []
    text = expand(Path(source).resolve(), Path(folder), seen)
    # The sources' shorthands must not clash with an engine's macros.
    for macro in set(re.findall(r"^#undef (\w+)", text, flags=re.M)):
        text = re.sub(rf"\b{macro}\b", "COPPICE_" + macro, text)
    Path(output).write_text(text, encoding="utf-8")
    sources = " ".join(str(path).replace(" ", "\\ ") for path in seen)
    Path(depfile).write_text(f"{Path(output).name}: {sources}\n", encoding="utf-8")


main(*sys.argv[1:])
