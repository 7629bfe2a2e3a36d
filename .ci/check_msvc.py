#!/usr/bin/env python3
"""Has clang parse the product as Microsoft's compilers see it: ISO C and Windows's headers, without GNU extensions.

Usage: check_msvc.py BUILD HEADERS, with a build for Windows and Wine's folder that holds msvcrt and windows.
"""
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

OPTIONS = ['--target=x86_64-pc-windows-msvc', '-std=c11', '-fsyntax-only', '-pedantic-errors', '-Werror', '-Wvla',
           '-Wno-language-extension-token', '-Wno-overlength-strings', '-D_UCRT']
# meson.build gives Microsoft's compiler the first. Its headers have the second, and Wine's lack it.
OPTIONS += ['-Dmax_align_t=double', '-DFLT_DECIMAL_DIG=9']


def main(build: str, headers: str) -> int:
    sources = Path('src').resolve()
    commands = {}
    for entry in json.loads(Path(build, 'compile_commands.json').read_text(encoding='utf-8')):
        words = shlex.split(entry['command'])
        if 'mingw' in words[0] and Path(build, entry['file']).resolve().is_relative_to(sources):
            commands[entry['file']] = ['clang', *OPTIONS, '-isystem', f'{headers}/msvcrt', '-isystem',
                                       f'{headers}/windows', entry['file'],
                                       *(word for word in words if word.startswith(('-I', '-D')))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = sum(pool.map(lambda command: subprocess.call(command, cwd=build) != 0, commands.values()))
    print(f'{len(commands) - failures} passed, {failures} failed')
    return 1 if failures or not commands else 0


if __name__ == '__main__':
    sys.exit(main(*sys.argv[1:]))
