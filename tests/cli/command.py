"""The command, as people use it. $COPPICE_COMMAND is its path, and $PROGRAM that of program.c's executable."""
import base64
import json
import os
import pathlib
import re
import resource
import shutil
import signal
import struct
import subprocess
import tempfile
import unittest
import unittest.mock
import zlib

COPPICE = os.environ['COPPICE_COMMAND']
PROGRAM = os.environ['PROGRAM']
LAYER = 'VK_LAYER_COPPICE_ray_tracing'

# A box, 3 by 2 by 1.
CORNERS = [(x, y, z) for z in (0, 1) for y in (0, 2) for x in (0, 3)]
QUADS = [(0, 2, 3, 1), (4, 5, 7, 6), (0, 1, 5, 4), (2, 6, 7, 3), (0, 4, 6, 2), (1, 3, 7, 5)]
TRIANGLES = [triangle for a, b, c, d in QUADS for triangle in ((a, b, c), (a, c, d))]


def rows(prefix, items):
    return ''.join(prefix + ' '.join(map(str, item)) + '\n' for item in items)


def obj(faces=TRIANGLES, first_index=1, corners=CORNERS):
    return rows('v ', corners) + rows('f ', ([i + first_index for i in face] for face in faces))


def ply(binary=False, faces=TRIANGLES):
    header = (f'ply\nformat {"binary_little_endian" if binary else "ascii"} 1.0\nelement vertex 8\n'
              'property float x\nproperty float y\nproperty float z\n'
              f'element face {len(faces)}\nproperty list uchar uint vertex_indices\nend_header\n')
    if binary:
        return (header.encode() + b''.join(struct.pack('<3f', *corner) for corner in CORNERS) +
                b''.join(struct.pack('<B3I', 3, *face) for face in faces))
    return header + rows('', CORNERS) + rows('3 ', faces)


CUBE = (b''.join(struct.pack('<3f', x / 3, y / 2, z) for x, y, z in CORNERS) +
        b''.join(struct.pack('<3I', *face) for face in TRIANGLES))


def gltf(uri='data:application/octet-stream;base64,' + base64.b64encode(CUBE).decode()):
    """A unit cube, which nested nodes stretch into the box."""
    return json.dumps({
        'asset': {'version': '2.0'}, 'scene': 0, 'scenes': [{'nodes': [0]}],
        'nodes': [{'scale': [3, 1, 1], 'children': [1]}, {'scale': [1, 2, 1], 'mesh': 0}],
        'meshes': [{'primitives': [{'attributes': {'POSITION': 0}, 'indices': 1}]}],
        'buffers': [{'byteLength': len(CUBE), 'uri': uri}],
        'bufferViews': [{'buffer': 0, 'byteLength': 96}, {'buffer': 0, 'byteOffset': 96, 'byteLength': 144}],
        'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 8, 'type': 'VEC3',
                       'min': [0, 0, 0], 'max': [1, 1, 1]},
                      {'bufferView': 1, 'componentType': 5125, 'count': 36, 'type': 'SCALAR'}],
    })


def read_png(data):
    """The rows of an 8-bit RGB picture."""
    width, height = struct.unpack('>II', data[16:24])
    packed, position = b'', 8
    while position < len(data):
        size, kind = struct.unpack_from('>I4s', data, position)
        packed += data[position + 8:position + 8 + size] if kind == b'IDAT' else b''
        position += size + 12
    stream = iter(zlib.decompress(packed))
    lines = [[0] * (3 * width + 3)]
    for _ in range(height):
        method, above, line = next(stream), lines[-1], [0, 0, 0]
        for i in range(3 * width):
            left, up, diagonal = line[i], above[i + 3], above[i]
            paeth = min(left, up, diagonal, key=lambda value: abs(left + up - diagonal - value))
            line.append((next(stream) + (0, left, up, (left + up) // 2, paeth)[method]) % 256)
        lines.append(line)
    return [list(zip(line[3::3], line[4::3], line[5::3])) for line in lines[1:]]


def files_limited_to(size):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
    return limit


class Case(unittest.TestCase):
    launcher = COPPICE

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def write(self, name, contents):
        (self.folder / name).write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return name

    def coppice(self, *arguments, status=0, environment=None, **options):
        result = subprocess.run([self.launcher, *arguments], cwd=self.folder, capture_output=True, encoding='utf-8',
                                errors='replace', env={**os.environ, **(environment or {})}, timeout=300,
                                **options)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def assert_refused(self, cause, *arguments, status=1, **options):
        before = set(self.folder.iterdir())
        result = self.coppice(*arguments, status=status, **options)
        self.assertRegex(result.stderr, r'\A.*' + cause + r'.*\n\Z')
        self.assertEqual(result.stdout, '')
        self.assertEqual(set(self.folder.iterdir()), before)


class Usage(Case):
    def test_every_option_is_in_the_manual_and_the_docs(self):
        root = pathlib.Path(__file__).resolve().parents[2]
        manual = (root / 'src/cli/coppice.1').read_text().replace('\\-', '-')
        docs = (root / 'docs/command.md').read_text()
        commands = re.findall(r'^  (\w+) ', self.coppice('--help').stdout, re.MULTILINE)
        self.assertLessEqual({'run', 'render', 'bench', 'info'}, set(commands))
        for command in commands:
            text = self.coppice(command, '--help').stdout
            self.assertIn(f'Usage: coppice {command}', text)
            self.assertEqual('--device' in text, command not in ('install', 'uninstall'))
            for word in [command] + re.findall(r'--[a-z-]+', text):
                self.assertTrue(word in manual and word in docs, f'{word} of {command} is not documented')

    def test_mistakes_are_named(self):
        for cause, *arguments in [
            ('paint', 'paint'),
            ('--colour', 'render', '--colour'),
            ('--size', 'render', '--size', '640'),
            ('--size', 'render', '--size', '0x4'),
            ('--samples', 'render', '--samples', '-1'),
            ('only PNG.* x.png', 'render', '-o', 'x.jpg'),
            ('only PNG', 'render', '-o', 'x.png.EXR'),
            ('b.obj', 'render', 'a.obj', 'b.obj'),
            ('--tile', 'bench', '--tile', '2x'),
            ('multiple of 8', 'bench', '--size', '12'),
            ('refit', 'bench', '--rows', 'build,refit'),
            ("1,8,64,256, not '6'", 'bench', '--materials', '8,6'),
            ('names none', 'bench', '--materials', ','),
            ('needs paths', 'bench', '--rows', 'build', '--hit-shaders', '2'),
            ('layer or driver', 'bench', '--only', 'both'),
            ('needs --broadphase', 'bench', '--boxes', '5'),
            ('no mesh', 'bench', '--broadphase', 'a.obj'),
            ('needs a program', 'run', '--force'),
        ]:
            with self.subTest(arguments):
                self.assert_refused(cause, *arguments, status=2)

    def test_an_unknown_option_is_reported_under_the_subcommands_name(self):
        for command in 'render', 'bench', 'info':
            self.assertRegex(self.coppice(command, '--colour', status=2).stderr, rf'\A{command}: ')


class Launcher(Case):
    """A copy of the launcher, with no programs beside it but those that a test puts there."""

    def setUp(self):
        super().setUp()
        (self.folder / 'bin').mkdir()
        self.launcher = shutil.copy(COPPICE, self.folder / 'bin')

    def test_a_program_that_was_not_built_names_its_packages(self):
        for command, packages in ('render', 'libassimp-dev, libpng-dev'), ('bench', 'libassimp-dev'):
            self.assert_refused(rf'{command} was not built: install .*\({packages}\).* -D{command}=enabled', command)

    def test_the_program_replaces_the_launcher(self):
        script = self.write('bin/coppice-bench', '#!/bin/sh\nprintf "%s|" "$@"\nkill -TERM $$\n')
        self.assert_refused('coppice-bench: Permission denied', 'bench')
        (self.folder / script).chmod(0o755)
        self.assertEqual(self.coppice('bench', '--help', 'a b', status=-signal.SIGTERM).stdout, '--help|a b|')


class Run(Case):
    def environment_under(self, *options, **environment):
        output = self.coppice('run', *options, 'env', '-0', environment=environment).stdout
        return dict(entry.split('=', 1) for entry in output.split('\0') if entry)

    def test_status_and_arguments_pass_through(self):
        result = self.coppice('run', 'sh', '-c', 'echo "$@"; exit 7', 'sh', '--force', '--help', status=7)
        self.assertEqual(result.stdout, '--force --help\n')

    def test_a_program_that_cannot_start(self):
        self.assert_refused('No such file', 'run', '--', './absent', status=127)
        self.assert_refused('Permission denied', 'run', './' + self.write('text', 'words'), status=126)

    def test_options_become_settings(self):
        self.assertNotIn('VK_COPPICE_RAY_TRACING_PROFILE', self.environment_under())
        seen = self.environment_under('--force', '--profile', '--verbose')
        self.assertEqual([seen['VK_COPPICE_RAY_TRACING_' + name] for name in ('FORCE', 'PROFILE', 'LOG_LEVEL')],
                         ['1', '1', 'info'])

    def test_the_users_own_layers_and_folders_come_first(self):
        for variable in 'VK_ADD_LAYER_PATH', 'VK_LAYER_PATH':
            seen = self.environment_under(VK_INSTANCE_LAYERS='VK_LAYER_mine', **{variable: str(self.folder)})
            self.assertEqual(seen['VK_INSTANCE_LAYERS'], 'VK_LAYER_mine:' + LAYER)
            self.assertEqual(seen[variable].split(':')[0], str(self.folder))

    def test_the_layer_loads_beneath_a_program_that_does_not_name_it(self):
        result = self.coppice('run', '--verbose', PROGRAM)
        self.assertRegex(result.stderr, 'taking over|stepping aside')


class Info(Case):
    def test_the_verdict_follows_from_what_the_driver_has(self):
        text = self.coppice('info', '--device', '0').stdout
        self.assertRegex(text, r'\A0: ')
        self.assertIn('steps aside' if re.search('has +ray queries', text) else 'takes over', text)

    def test_every_extension_that_is_lost_is_listed_with_a_reason(self):
        def extensions(*command):
            text = subprocess.check_output([*command, 'vulkaninfo'], stderr=subprocess.DEVNULL, text=True)
            return set(re.findall(r'(VK_\w+) +: extension revision', text.split('Device Properties and Ext')[1]))

        lost = extensions() - extensions(COPPICE, 'run', '--force')
        self.assertEqual(set(re.findall(r'hides +(VK_\w+).*: \w', self.coppice('info').stdout)), lost)

    def test_json_says_what_the_text_does(self):
        for environment in {}, {'LP_NATIVE_VECTOR_WIDTH': '64'}:
            text = self.coppice('info', '--device', '0', environment=environment).stdout
            report = json.loads(self.coppice('info', '--json', '--device', '0', environment=environment).stdout)
            [device] = report.pop('devices')
            lacks = re.search('device lacks (.*)', text)
            self.assertEqual(report, {'version': self.coppice('--version').stdout.split()[1],
                                      'implicit_manifest_found': 'COPPICE=1 enables' in text})
            self.assertEqual(device, {
                'number': 0,
                **re.match(r'0: (?P<name>.*)\n +driver +(?P<driver>.*), Vulkan (?P<vulkan>.*)', text).groupdict(),
                'has_ray_queries': bool(re.search('has +ray queries', text)),
                'has_ray_pipelines': bool(re.search('\n +has .*ray pipelines', text)),
                'layer': re.search('layer +([a-z ]+),', text)[1].replace(' ', '_'),
                'lacks': lacks and lacks[1],
                'hides': dict(re.findall(r'hides +(\w+)[^:]*: (.*)', text)),
                'limits_loops': 'loops end' in text,
            })
        self.assert_refused('no device matches', 'info', '--json', '--device', '99')

    def test_devices_are_chosen_by_name(self):
        first = self.coppice('info', '--device', '0').stdout.splitlines()[0]
        self.assertIn(first, self.coppice('info', '--device', first[3:].upper()).stdout)
        self.assert_refused('no device matches', 'info', '--device', '99')

    def test_no_driver(self):
        result = self.coppice('info', status=1, environment={'VK_DRIVER_FILES': str(self.folder / 'none.json')})
        self.assertIn('no Vulkan driver', result.stderr)


class BadFiles(Case):
    def test_meshes(self):
        (self.folder / 'folder.obj').mkdir()
        for name, cause in [
            ('absent.obj', 'No such file'),
            ('folder.obj', 'Is a directory'),
            (self.write('empty.ply', ''), 'empty'),
            (self.write('prose.txt', 'Hazel is cut every seven years.\n'), 'format'),
            (self.write('lines.obj', rows('v ', CORNERS) + 'l 1 2\n'), 'no triangles'),
            (self.write('point.obj', obj(corners=[(1, 1, 1)] * 8)), 'no extent'),
            (self.write('index.obj', obj([(0, 1, 99)])), 'out of range'),
            (self.write('index.ply', ply(faces=[(0, 1, 99)])), 'out of range'),
            (self.write('cut.gltf', gltf()[:200]), ''),
            (self.write('cut-header.ply', ply()[:60]), 'cut short'),
            (self.write('cut-text.ply', ply()[:-30]), 'cut short'),
            (self.write('cut-line.ply', ply()[:-4]), 'cut short'),
            (self.write('cut-tabs.ply', ply().replace(' ', '\t')[:-30]), 'cut short'),
            (self.write('cut-marked.ply', '\ufeff' + ply()[:60]), 'cut short'),
            (self.write('wide.obj', obj().encode('utf-16')), 'not UTF-8'),
            (self.write('remark.obj', '# nothing yet'), 'no triangles'),
            (self.write('alone.gltf', gltf('absent.bin')), 'absent.bin'),
            (self.write('cut-binary.ply', ply(binary=True)[:-30]), ''),
        ]:
            for command in 'render', 'bench':
                with self.subTest(name=name, command=command):
                    self.assert_refused(f'{name}: .*{cause}', command, name)

    def test_outputs(self):
        self.assert_refused('No such file', 'render', '-o', 'absent/picture.png')
        self.assert_refused('Is a directory', 'render', '-o', '.')

    def test_a_picture_that_does_not_fit_is_removed(self):
        limit_files = files_limited_to(2000)
        render = ['render', self.write('box.obj', obj()), '--size', '96x96', '--samples', '1']
        if subprocess.run([COPPICE, *render, '-o', os.devnull], cwd=self.folder, capture_output=True,
                          preexec_fn=limit_files).returncode:
            self.skipTest('the driver keeps its memory in files, and cannot run under a limit on their size')
        result = self.coppice(*render, status=1, preexec_fn=limit_files)
        self.assertIn('coppice.png: File too large', result.stderr)
        self.assertFalse((self.folder / 'coppice.png').exists())


class Render(Case):
    def render(self, *arguments, **options):
        result = self.coppice('render', '--size', '45x30', '--samples', '2', '-o', 'out.png', *arguments,
                              **options)
        self.assertRegex(result.stdout,
                         r"\Adevice .*layer's.*\nscene .*\nbuild .* ms, .* MB\ntrace .*Mrays/s\ncompile ")
        self.assertRegex(result.stderr, r'\A(tracing \d+%\n)+\Z')
        return read_png((self.folder / 'out.png').read_bytes())

    def test_a_mesh_stands_pale_in_the_middle_of_a_dark_floor(self):
        picture = self.render(self.write('box.obj', obj()),
                              environment={'VK_INSTANCE_LAYERS': 'VK_LAYER_KHRONOS_validation'})
        self.assertEqual((len(picture[0]), len(picture)), (45, 30))
        self.assertGreater(picture[15][18][0], 150)
        for row in picture:
            self.assertLess(max(row[0][0], row[-1][0]), 140)

    def test_meshes_as_people_save_them_give_the_same_picture(self):
        self.write('forêt noire.bin', CUBE)
        clean = sum(self.render(self.write('box.obj', obj())), [])
        for name, contents in {
            'crlf.obj': obj().replace('\n', '\r\n'),
            'quads.obj': obj(QUADS),
            'negative.obj': obj(first_index=-8),
            'material.obj': 'mtllib absent.mtl\nusemtl oak\n' + obj(),
            'UPPER.OBJ': obj(),
            'forêt à Åre.obj': obj(),
            'marked.obj': '\ufeff' + obj(),
            'distant.obj': obj(corners=[(1000 * x + 1e6, 1000 * y, 1000 * z) for x, y, z in CORNERS]),
            'indented.obj': obj().replace('\nv', '\n  v').replace('f 1 3', 'f 1\\\n  3'),
            'remarks.obj': obj().replace('\n', ' # so\n'),
            'points.obj': obj().replace(' 0', ' .0'),
            'marked.ply': '\ufeff' + ply(),
            'cr.ply': ply().replace('\n', '\r'),
            'beside.gltf': gltf('for%C3%AAt%20noire.bin'),
            'crlf.ply': ply().replace('\n', '\r\n'),
            'BINARY.PLY': ply(binary=True),
            'nodes.gltf': gltf(),
        }.items():
            with self.subTest(name):
                pixels = sum(self.render(self.write(name, contents)), [])
                # Another diagonal or scale rounds differently, and may send the odd path elsewhere.
                differing = sum(abs(sum(a) - sum(b)) > 3 for a, b in zip(clean, pixels))
                self.assertLessEqual(differing, 3)

    def test_a_name_that_promises_no_other_format_gets_a_png(self):
        render = 'render', self.write('box.obj', obj()), '--size', '8x8', '--samples', '1', '-o'
        (self.folder / 'old.jpg').mkdir()
        for name in 'picture', 'x.PNG', 'frame.0001', 'old.jpg/picture':
            self.coppice(*render, name)
            self.assertEqual(len(read_png((self.folder / name).read_bytes())), 8)
        self.assertEqual(self.coppice(*render, '/dev/stdout').stdout[1:4], 'PNG')

    def test_the_built_in_scene_has_leaves_above_and_bluebells_below(self):
        picture = self.render()
        self.assertGreater(sum(g > r and g > b + 20 for row in picture[:15] for r, g, b in row), 50)
        self.assertGreater(sum(b > g + 15 for row in picture[18:] for r, g, b in row), 30)


class Bench(Case):
    SMALL = ['--runs', '1', '--size', '32', '--batch', '3', '--instances', '50', '--draws', '20']

    def bench(self, *arguments, **options):
        name = self.write('a "box".obj', obj())
        report = json.loads(self.coppice('bench', name, '--json', *self.SMALL, *arguments, **options).stdout)
        self.assertEqual(report['mesh'], name)
        for provider in filter(None, (report['layer'], report['driver'])):
            self.assertEqual(provider['wrong_hits'], 0)
            self.assertGreater(provider['rays_that_hit'], 100)
        return report

    def test_every_row_is_measured(self):
        report = self.bench('--tile', '12', '--materials', '1',
                            environment={'VK_INSTANCE_LAYERS': 'VK_LAYER_KHRONOS_validation'})
        self.assertEqual((report['triangles'], report['vertices']), (144 * 12, 144 * 8))
        self.assertEqual(len(report['rows']), 64)
        for name, row in report['rows'].items():
            self.assertGreater(row['layer'], 0)
            if report['driver'] and not name.startswith('sah_'):
                self.assertAlmostEqual(row['ratio'] * row['driver'] / row['layer'], 1, places=3)

    def test_recording_is_compared_with_any_driver_and_is_valid(self):
        result = self.coppice('bench', self.write('box.obj', obj()), '--json', '--rows', 'recording', *self.SMALL,
                              '--draws', '1003', environment={'VK_INSTANCE_LAYERS': 'VK_LAYER_KHRONOS_validation'})
        rows = json.loads(result.stdout)['rows']
        self.assertEqual(list(rows), ['recording', 'recording_ray_tracing'])
        for row in rows.values():
            self.assertEqual(row['driver'], rows['recording']['driver'])
            self.assertAlmostEqual(row['ratio'] * row['driver'] / row['layer'], 1, places=3)

    def test_json_is_utf_8_whatever_the_name(self):
        # Latin-1, good UTF-8, a surrogate, an overlong slash, a code point past the last, and a cut sequence.
        name = b'for\xeat \xc3\xa9\xf0\x9f\x8c\xb3 \xed\xa0\x80 \xc0\xaf \xf4\x90\x80\x80 \t\xe2\x82.obj'
        output = subprocess.check_output([COPPICE, 'bench', self.write(os.fsdecode(name), obj()), '--json', '--only',
                                          'layer', '--rows', 'sah', *self.SMALL], cwd=self.folder)
        self.assertEqual(json.loads(output.decode())['mesh'], 'for?t é🌳 ??? ?? ???? \t??.obj'.replace('?', '\ufffd'))

    def test_rows_and_provider_can_be_chosen(self):
        report = self.bench('--rows', 'update,batch', '--only', 'layer')
        self.assertEqual(set(report['rows']), {'update', 'batch', 'batch_recording'})
        self.assertIsNone(report['driver'])

    def test_json_keys_keep_their_order(self):
        report = self.bench('--rows', 'update', '--only', 'layer')
        self.assertEqual(' '.join(report), 'device driver_version mesh turned tile triangles vertices rays batch '
                                           'instances crowding draws hit_shaders runs layer driver embree rows')
        self.assertEqual(' '.join(report['layer']),
                         'traced_by rays_checked rays_that_hit wrong_hits trace_shader '
                         'pictures_compared wrong_pictures pixels_that_hit differing_pixels')
        self.assertEqual(list(report['rows']['update'].items()),
                         [('unit', 'ms'), ('layer', unittest.mock.ANY), ('driver', None), ('ratio', None)])

    def test_a_report_that_cannot_be_written_is_a_failure(self):
        with open('/dev/full', 'w') as full:
            result = subprocess.run([COPPICE, 'bench', self.write('box.obj', obj()), '--json', '--only', 'layer',
                                     '--rows', 'update', *self.SMALL], cwd=self.folder, stdout=full,
                                    stderr=subprocess.PIPE, text=True, timeout=300)
        self.assertEqual(result.returncode, 1)
        self.assertIn('standard output: No space left', result.stderr)

    def test_turning_makes_triangles_that_splitting_helps(self):
        lengths = [100 if i % 50 == 0 else 0.1 for i in range(1500)]
        corners = [(x, i % 37, i / 20 + z) for i, end in enumerate(lengths) for x, z in ((0, 0), (end, 0), (0, 0.1))]
        name = self.write('slats.obj', obj([(i, i + 1, i + 2) for i in range(0, 4500, 3)], corners=corners))
        upright, turned = (json.loads(self.coppice('bench', name, '--json', '--only', 'layer', '--rows', 'split,sah',
                                                   *self.SMALL, *turn).stdout) for turn in ([], ['--turn']))
        self.assertEqual((upright['turned'], turned['turned']), (False, True))
        self.assertGreater(turned['rows']['sah_unsplit']['layer'], 2 * upright['rows']['sah_unsplit']['layer'])
        self.assertLess(turned['rows']['sah_fast_trace']['layer'], turned['rows']['sah_unsplit']['layer'])

    def test_embree_has_our_cost_where_the_tree_can_only_be_one(self):
        quad = (0, 0, 0), (1, 0, 0.5), (0, 1, 0.5), (1, 1, 0)
        corners = [(x + 3.1 * i, y + 0.7 * i, z) for i in range(5) for x, y, z in quad]
        pairs = [face for i in range(0, 20, 4) for face in ((i, i + 1, i + 2), (i + 3, i + 2, i + 1))]
        name = self.write('five.obj', obj(pairs, corners=corners))
        report = json.loads(self.coppice('bench', name, '--json', '--only', 'layer', '--rows', 'sah',
                                         *self.SMALL).stdout)
        if not report['embree']:
            self.skipTest('the command was built without Embree')
        self.assertAlmostEqual(report['embree']['ratio'], 1, places=4)

    def test_the_path_tracer_draws_one_picture_as_a_pipeline_and_as_queries(self):
        # The box's 12 triangles make geometries of two sizes.
        report = json.loads(self.coppice('bench', self.write('box.obj', obj()), '--json', '--only', 'layer', '--rows',
                                         'paths', '--materials', '8', '--hit-shaders', '2', *self.SMALL).stdout)
        self.assertGreater(report['rows'].pop('create_large_hit_shaders')['layer'], 0)
        self.assertEqual(list(report['rows']), [f'{figure}_{form}_{scene}_8' for figure in ('paths', 'create')
                                                for form in ('queries', 'pipeline') for scene in ('opaque', 'cut_out')])
        self.assertEqual((report['layer']['pictures_compared'], report['layer']['wrong_pictures']), (2, 0))
        self.assertGreater(report['layer']['pixels_that_hit'], 1000)

    def test_a_time_limit_ends_the_runs(self):
        report = self.bench('--rows', 'split', '--only', 'layer', '--runs', '100000', '--limit', '1')
        self.assertGreater(report['rows']['scattered_rays_gain']['layer'], 0)

    def test_the_table_of_the_built_in_trees(self):
        table = self.coppice('bench', '--rows', 'instances', '--only', 'layer', *self.SMALL).stdout
        self.assertRegex(table, r'\ntop level +ms +[\d.]+ +- +-\n')
        self.assertIn(' 0 wrong', table)

    def test_the_broad_phase(self):
        arguments = 'bench', '--broadphase', '--runs', '1', '--boxes'
        validated = {'VK_INSTANCE_LAYERS': 'VK_LAYER_KHRONOS_validation'}
        report = json.loads(self.coppice(*arguments, '2000', '--json', environment=validated).stdout)
        self.assertRegex(' '.join(report), '^boxes box_pairs ray_pairs build_ms box_pairs_ms ray_pairs_ms '
                                           'build_and_pairs_ms refit_ms refit_and_pairs_ms( bullet)?$')
        if 'bullet' in report:
            self.assertEqual(' '.join(report['bullet']), 'insert_ms move_ms box_pairs')
        self.assertGreater(report['box_pairs'], 2000)
        self.assertGreater(report['ray_pairs'], 2000)
        self.assertGreater(report['build_and_pairs_ms'], 0)
        table = self.coppice(*arguments, '1', '--only', 'layer').stdout
        self.assertIn(' 0 box pairs', table)
        self.assertNotIn('Bullet', table)

    def test_the_driver_can_trace_by_ray_pipeline(self):
        if not re.search('has .*ray pipelines', self.coppice('info', '--device', '0').stdout):
            self.skipTest('the driver has no ray pipelines')
        report = self.bench('--device', '0', '--only', 'driver', '--ray-pipeline', '--rows', 'trace')
        self.assertEqual(report['driver']['traced_by'], 'ray pipeline')


if __name__ == '__main__':
    unittest.main()
