"""Holds src/layer/core/newer_vulkan.h and the table of hidden extensions to current Vulkan headers and their registry.

Usage: check_newer_vulkan.py PREFIX
"""
import pathlib
import re
import subprocess
import sys
from collections.abc import Iterator
from xml.etree.ElementTree import parse

PREFIX = pathlib.Path(sys.argv[1])
LAYER = pathlib.Path(__file__).parent.parent / 'src/layer'


def claims(header: str) -> Iterator[str]:
    """Conditions in C, between each thing that we declare as OUR_name and its namesake."""
    for name, value in re.findall(r'#define (VK_\w+) (.+)', header):
        yield f'!__builtin_strcmp(OUR_{name}, {name})' if '"' in value else f'OUR_{name} == {name}'
    for name in re.findall(r'(VK_\w+) = ', header):
        yield f'(int)OUR_{name} == (int){name}'
    for name, body in re.findall(r'typedef struct (\w+) \{(.*?)\}', header, re.DOTALL):
        yield f'sizeof(OUR_{name}) == sizeof({name})'
        for member in re.findall(r'(\w+);', body):
            yield f'offsetof(OUR_{name}, {member}) == offsetof({name}, {member})'
            yield f'__builtin_types_compatible_p(__typeof__(((OUR_{name} *)0)->{member}), ' \
                  f'__typeof__((({name} *)0)->{member}))'
    for name in re.findall(r'\*(PFN_\w+)\)', header):
        yield f'__builtin_types_compatible_p(OUR_{name}, {name})'


def without_unknown_blocks(header: str, theirs: str) -> str:
    """Leaves out, and names, the extensions that are newer even than these headers."""
    for block in re.finditer(r'#ifndef (VK_\w+)\n.*?#endif', header, re.DOTALL):
        if f'#define {block[1]} 1' not in theirs:
            print(f'skipped {block[1]}: the headers in {PREFIX} lack it')
            header = header.replace(block[0], '')
    return header


def declarations_agree() -> bool:
    theirs = ''.join((PREFIX / 'include/vulkan' / name).read_text(encoding='utf-8')
                     for name in ('vulkan_core.h', 'vulkan_beta.h'))
    header = without_unknown_blocks((LAYER / 'core/newer_vulkan.h').read_text(encoding='utf-8'), theirs)
    source = re.sub(r'#(ifndef|endif).*|VK_DEFINE_NON_DISPATCHABLE_HANDLE.*', '', header)
    before_a_declared_name = r'(#define |typedef struct |typedef enum |\} |VKAPI_PTR \*|    (?=VK_\w+ = ))(?=\w)'
    source = re.sub(before_a_declared_name, r'\1OUR_', source)
    # A 64-bit flag is a static constant there, which no static assertion may read.
    source += ''.join(f'#define {name} {value}\n' for name, value in
                      re.findall(r'static const \w+ (VK_\w+) = (\w+);', theirs))
    source += ''.join(f'_Static_assert({claim}, "{claim}");\n' for claim in claims(header))
    command = ['cc', '-fsyntax-only', '-DVK_ENABLE_BETA_EXTENSIONS', '-include', 'vulkan/vulkan.h',
               '-isystem', str(PREFIX / 'include'), '-x', 'c', '-']
    return subprocess.run(command, input=source, text=True).returncode == 0


def hidden_faults() -> Iterator[str]:
    table = (LAYER / 'device/hidden_extensions.c').read_text(encoding='utf-8')
    hidden = dict(re.findall(r'\{"(VK_\w+)", (\d+),', table))
    registry = parse(PREFIX / 'share/vulkan/registry/vk.xml')
    for extension in registry.findall('extensions/extension'):
        name = extension.attrib['name']
        if name in hidden and hidden[name] != extension.get('number'):
            yield f'{name} is number {extension.get("number")}'
        needs = hidden.keys() & re.findall(r'\w+', extension.get('depends', ''))
        if needs and name not in hidden and 'vulkan' in extension.attrib['supported'].split(','):
            yield f'{name} is not hidden, but depends on {min(needs)}'


faults = list(hidden_faults())
print(*faults, sep='\n', end='\n' * bool(faults), file=sys.stderr)
sys.exit(0 if declarations_agree() and not faults else 1)
