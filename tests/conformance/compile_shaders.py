#!/usr/bin/env python3
"""Compiles a file that holds several shaders into one C header.

Each macro NAME_STAGE that the file mentions, such as SHADOW_RMISS, selects a shader. That becomes the array
shadow_rmiss.
"""
import argparse
import pathlib
import re
import struct
import subprocess

SELECTOR = r'\b([A-Z0-9_]+)_(RGEN|RCHIT|RAHIT|RINT|RMISS|RCALL|COMP)\b'


def array(name: str, module: pathlib.Path) -> str:
    words = ''.join(f'0x{word:08x},\n' for word, in struct.iter_unpack('<I', module.read_bytes()))
    return f'static const uint32_t {name}[] = {{\n{words}}};\n'


def compile_all(options: argparse.Namespace, folder: pathlib.Path) -> str:
    modules = []
    for name, stage in sorted(set(re.findall(SELECTOR, options.source.read_text()))):
        module = folder / f'{name}_{stage}'.lower()
        command = [options.glslang, '--quiet', '-V', '--target-env', 'vulkan1.1', '--target-env', options.target,
                   '-S', stage.lower(), f'-D{name}_{stage}', f'-DIS_{stage}_STAGE', '-o', module, options.source]
        if options.source.suffix == '.hlsl':
            command += ['-D', '-e', name.title()]
        elif options.link:
            command += ['-e', name.lower(), '--source-entrypoint', 'main']
        if options.debug:
            command += ['-g']
        subprocess.run(command, check=True)
        modules.append(module)

    if options.link:
        subprocess.run([options.link, '--target-env', 'spv1.4', *modules, '-o', folder / 'linked'], check=True)
        return array('linked', folder / 'linked')
    header = ''.join(array(module.name, module) for module in modules)
    for module in modules if options.optimize else []:
        subprocess.run([options.optimize, '-O', module, '-o', module], check=True)
        header += array('optimized_' + module.name, module)
    return header


def assemble(options: argparse.Namespace, folder: pathlib.Path) -> str:
    module = folder / options.source.stem
    subprocess.run([options.assemble, '--target-env', 'spv1.4', options.source, '-o', module], check=True)
    return array(module.name, module)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('glslang')
    parser.add_argument('source', type=pathlib.Path)
    parser.add_argument('header', type=pathlib.Path)
    parser.add_argument('folder', type=pathlib.Path, help='where the modules are left, to seed the fuzzer')
    parser.add_argument('--optimize', metavar='SPIRV_OPT', help='add an array optimized_NAME_STAGE for each')
    parser.add_argument('--link', metavar='SPIRV_LINK', help='make one array, linked, with each NAME as an entry point')
    parser.add_argument('--target', default='spirv1.4', help='the version that GLSL is compiled to')
    parser.add_argument('--debug', action='store_true', help='add the source and line numbers')
    parser.add_argument('--assemble', metavar='SPIRV_AS', help='the source is assembly, and names the one array')
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    translate = assemble if options.assemble else compile_all
    options.header.write_text(translate(options, options.folder))


main()
