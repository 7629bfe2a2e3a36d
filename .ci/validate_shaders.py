"""Runs spirv-val on every shader in a build folder, be it a .spv file or an array in a header."""
import pathlib
import re
import struct
import subprocess
import sys
from collections.abc import Iterator

# By SPIR-V's minor version: the oldest Vulkan that takes it.
ENVIRONMENTS = ['vulkan1.0', 'vulkan1.1', 'vulkan1.1', 'vulkan1.1', 'vulkan1.1spv1.4', 'vulkan1.2', 'vulkan1.3']


def modules(folder: pathlib.Path) -> Iterator[tuple[pathlib.Path, bytes]]:
    for path in folder.rglob('*.spv'):
        # The lowering's tests assemble modules that are wrong on purpose, and validate their own results.
        if not path.is_relative_to(folder / 'tests/unit/spirv'):
            yield path, path.read_bytes()
    for path in folder.rglob('*.h'):
        for array in re.findall(r'\{\s*(0x07230203[^}]*)\}', path.read_text()):
            words = [int(word, 16) for word in re.findall(r'0x[0-9a-f]+', array)]
            yield path, struct.pack(f'<{len(words)}I', *words)


def is_valid(path: pathlib.Path, code: bytes) -> bool:
    result = subprocess.run(['spirv-val', '--target-env', ENVIRONMENTS[code[5]], '-'], input=code)
    if result.returncode:
        print(f'{path} is not valid', file=sys.stderr)
    return result.returncode == 0


verdicts = [is_valid(path, code) for path, code in modules(pathlib.Path(sys.argv[1]))]
print(f'{sum(verdicts)} of {len(verdicts)} shaders are valid')
sys.exit(0 if verdicts and all(verdicts) else 1)
