#!/usr/bin/env python3
"""Checks the rules of src/layer that no compiler on Linux does. Usage: source_rules.py PATH/TO/src/layer"""
import graphlib
import re
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

# A folder may include only itself and those before it. The last is src/layer itself.
FOLDERS = ['core', 'device', 'objects', 'debugging', 'commands', 'synchronization', 'descriptors', 'pipelines', '.']
# ISO C, Vulkan and uthash. Whatever needs another belongs in src/os.
PORTABLE_HEADER = r'(ctype|errno|inttypes|limits|math|std\w+|string|vulkan/\w+|uthash|utlist)\.h'

Sources = dict[str, str]


def includes(text: str) -> list[str]:
    return re.findall(r'#include "layer/(.+)"', text)


def folder_errors(sources: Sources) -> Iterator[str]:
    for path, text in sources.items():
        folder = str(PurePosixPath(path).parent)
        if folder not in FOLDERS:
            yield f'{path}: its folder has no place in the order'
            continue
        for header in includes(text):
            if str(PurePosixPath(header).parent) not in FOLDERS[:FOLDERS.index(folder) + 1]:
                yield f'{path}: includes {header}, from a later folder'


def cycle_errors(sources: Sources) -> Iterator[str]:
    """A .c file and its header count as one."""
    graph: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for path, text in sources.items():
        graph.add(path[:-2], *{header[:-2] for header in includes(text)} - {path[:-2]})
    try:
        graph.prepare()
    except graphlib.CycleError as error:
        yield 'a cycle of includes: ' + ', '.join(error.args[1])


def header_errors(sources: Sources) -> Iterator[str]:
    for path, text in sources.items():
        for header in re.findall(r'#include <(.+)>', text):
            if not re.fullmatch(PORTABLE_HEADER, header):
                yield f'{path}: includes {header}; use src/os'
        for header in re.findall(r'#include "(.+)"', text):
            if '/' not in header or '..' in header:
                yield f'{path}: includes {header} by a relative path'


def hook_errors(sources: Sources) -> Iterator[str]:
    listed = re.findall(r'\bX\((\w+)', sources['hook_lists.h'])
    for path, text in sources.items():
        for array in re.findall(r'^const Hook (\w+)\[\]', text, re.MULTILINE):
            if array not in listed:
                yield f'{path}: {array} is not in hook_lists.h'
        for function in re.findall(r'\bHOOK\(vk\w+,\s*(\w+)\)', text):
            if not re.search(rf'VKAPI_ATTR\s+\w+\s+VKAPI_CALL\s+{function}\(', text):
                yield f'{path}: {function} lacks VKAPI_ATTR or VKAPI_CALL'


def errors(sources: Sources) -> str:
    return '\n'.join(error for check in (folder_errors, cycle_errors, header_errors, hook_errors)
                     for error in check(sources))


class SourceRules(unittest.TestCase):
    def setUp(self) -> None:
        root = Path(sys.argv[1])
        self.sources = {path.relative_to(root).as_posix(): path.read_text(encoding='utf-8')
                        for path in root.rglob('*.[ch]')}

    def test_the_layer_keeps_the_rules(self) -> None:
        self.assertEqual(errors(self.sources), '')

    def test_each_broken_rule_is_reported(self) -> None:
        for path, added_line, message in [
            ('core/log.c', '#include "layer/device/device.h"', 'from a later folder'),
            ('core/log.c', '#include "../device/device.h"', 'by a relative path'),
            ('elsewhere/new.c', '', 'no place in the order'),
            ('core/host_memory.c', '#include "layer/core/arena.h"', 'a cycle'),
            ('core/log.c', '#include <pthread.h>', 'use src/os'),
            ('core/log.c', 'const Hook unlisted_hooks[] = {{0}};', 'not in hook_lists.h'),
            ('core/log.c', 'HOOK(vkQueueSubmit, instance_log)', 'lacks VKAPI_ATTR'),
        ]:
            with self.subTest(message):
                self.assertIn(message, errors(self.sources | {path: self.sources.get(path, '') + added_line}))


if __name__ == '__main__':
    unittest.main(argv=sys.argv[:1])
