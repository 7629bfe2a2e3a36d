"""Looking into the layer and its structures: inspect, heatmaps, capture, profile and settings."""
import fcntl
import itertools
import json
import os
import pathlib
import re
import signal
import struct
import subprocess
import tempfile
import unittest

from command import COPPICE, CORNERS, PROGRAM, TRIANGLES, Case, files_limited_to, obj, read_png

PREFIX = 'VK_COPPICE_RAY_TRACING_'
TINY = ['--size', '24x16', '--samples', '1']
# Where the parts of a bottom level lie in serialized data: see include/coppice/format.h.
HEADER, ROOT = 56, 120


def faces_of(text):
    lines = [line.split() for line in text.splitlines()]
    vertices = [tuple(map(float, line[1:])) for line in lines if line[0] == 'v']
    return [[vertices[int(index) - 1] for index in line[1:]] for line in lines if line[0] == 'f']


def signalled_at(event, number, action=signal.SIG_DFL):
    """Has the kernel send a signal to the child as soon as that creates or modifies a file in its folder."""
    def arrange():
        signal.signal(number, action)
        folder = os.open('.', os.O_RDONLY)
        os.set_inheritable(folder, True)
        fcntl.fcntl(folder, fcntl.F_SETSIG, number)
        fcntl.fcntl(folder, fcntl.F_NOTIFY, event)
    return {'preexec_fn': arrange, 'close_fds': False}


class Inspect(Case):
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder)
            (path / 'box.obj').write_text(obj())
            subprocess.run([COPPICE, 'render', 'box.obj', '--heatmap', '--save', 'box.bvh', *TINY], cwd=path,
                           check=True, capture_output=True)
            cls.box = (path / 'box.bvh').read_bytes()

    def describe(self, *arguments):
        return json.loads(self.coppice('inspect', '--json', *arguments).stdout)

    def changed(self, offset, form, *values):
        data = bytearray(self.box)
        struct.pack_into(form, data, offset, *values)
        return bytes(data)

    def test_the_figures_of_a_box(self):
        name = self.write('boîte.bvh', self.box)
        figures = self.describe(name, '--device', '0')
        expected = {'level': 'bottom', 'geometry_type': 'triangles', 'geometries': 1, 'primitives': 12,
                    'active_primitives': 12, 'nodes': 1, 'leaves': 6, 'depth': 1, 'bytes': len(self.box) - HEADER}
        self.assertEqual({key: figures[key] for key in expected}, expected)
        self.assertAlmostEqual(figures['bytes_per_primitive'], figures['bytes'] / 12, places=2)
        # The root, and six flat leaves that together have twice its area.
        self.assertAlmostEqual(figures['sah_cost'], 1 + 2, delta=0.2)
        self.assertRegex(self.coppice('inspect', name).stdout, r'\ntriangles +12 (.|\n)*\nSAH cost +[23]\.\d\d\n')

    def test_the_export_is_the_mesh(self):
        self.coppice('inspect', self.write('box.bvh', self.box), '--export', 'back.obj')
        corners = sum(faces_of((self.folder / 'back.obj').read_text()), [])
        self.assertEqual(len(corners), 36)
        for corner, index in zip(corners, sum(TRIANGLES, ())):
            for drawn, given, foot, lift in zip(corner, CORNERS[index], (1.5, 0, 0.5), (0, 0.005, 0)):
                self.assertAlmostEqual(drawn, (given - foot) * 10 / 14 ** 0.5 + lift, places=5)

    def test_damage_is_named(self):
        leaf = HEADER + 64 * struct.unpack_from('<I', self.box, HEADER + 32)[0]
        for cause, data in {
            'empty': b'',
            'not an acceleration structure': obj().encode(),
            'cut short within': self.box[:40],
            'cut short: ': self.box[:-1],
            'too long': self.box + b'\n',
            'limit of 64 GiB': self.changed(40, '<Q', 1 << 36),
            'version is 2': self.changed(HEADER + 4, '<I', 2),
            'no build makes': self.changed(HEADER + 16, '<I', 7),
            'no leaf of its own': self.changed(ROOT + 20, '<I', 1 << 31),
            'reaches out of the AABBs': self.changed(leaf, '<f', 50),
            'names primitive 12': self.changed(leaf + 56, '<I', 12),
            'does not match its checksum': self.changed(leaf + 48, '<B', self.box[leaf + 48] ^ 8),
        }.items():
            with self.subTest(cause):
                self.assert_refused(f'bad.bvh: .*{cause}', 'inspect', self.write('bad.bvh', data), '--export', 'a.obj')

    def chain(self, depth):
        """Nodes of one child each, and as many unused leaves as a header must count for them."""
        nodes = b''.join(struct.pack('<3f5I48x', 0, 0, 0, 0x7f7f7f00, i + 1, 0, i + 1 < depth, max(i - 1, 0) * 8)
                         for i in range(depth))
        leaves = -(-(64 + len(nodes)) // 64)
        blocks = leaves + depth + 1
        header = self.box[HEADER:HEADER + 16] + struct.pack(
            '<7I20x', depth, depth, 1, depth, leaves, blocks - 1, blocks)
        body = (header + nodes).ljust(64 * (blocks - 1), b'\0') + struct.pack('<2I56x', 0, depth)
        return self.write('deep.bvh', self.box[:32] + struct.pack('<3Q', HEADER + len(body), len(body), 0) + body)

    def test_the_limit_of_depth(self):
        self.assert_refused('0 nodes and 1024 leaves are not in the tree', 'inspect', self.chain(1024))
        self.assert_refused('past the limit of 1024 levels', 'inspect', self.chain(1025))

    def test_paths(self):
        name = self.write('box.bvh', self.box)
        self.assert_refused('needs a file', 'inspect', status=2)
        self.assert_refused('No such file', 'inspect', 'absent.bvh')
        self.assert_refused('No such file', 'inspect', name, '--export', 'absent/box.obj')
        self.assert_refused('No space left', 'inspect', name, '--export', '/dev/full')
        self.assert_refused('would overwrite', 'inspect', name, '--export', './' + name)
        self.assertEqual((self.folder / name).read_bytes(), self.box)

    def test_an_old_file_is_replaced_whole_or_not_at_all(self):
        export = 'inspect', self.write('box.bvh', self.box), '--export'
        old, link = self.folder / self.write('old.obj', 'precious'), self.folder / 'link.obj'
        old.chmod(0o640)
        link.symlink_to('old.obj')
        (self.folder / 'dangling.obj').symlink_to('absent.obj')
        for name in 'old.obj', 'link.obj', 'dangling.obj', 'new.obj':
            self.assert_refused(f'{name}: File too large', *export, name, preexec_fn=files_limited_to(100))
            self.assertEqual(old.read_text(), 'precious')

        before = set(self.folder.iterdir())
        self.coppice(*export, 'link.obj')
        self.assertEqual(set(self.folder.iterdir()), before)
        self.assertEqual(len(faces_of(old.read_text())), 12)
        self.assertEqual((link.is_symlink(), old.stat().st_mode & 0o777), (True, 0o640))
        self.assertTrue(self.coppice(*export, '/dev/stdout').stdout.startswith(old.read_text()))

    def test_a_signal_leaves_the_folder_as_it_was(self):
        export = 'inspect', self.write('box.bvh', self.box), '--export'
        render = 'render', self.write('box.obj', obj()), *TINY
        old = self.folder / self.write('old', 'precious')
        (self.folder / 'dangling').symlink_to('absent')
        before = set(self.folder.iterdir())
        cases = list(itertools.product([export], ['old', 'new', 'dangling'], [fcntl.DN_CREATE, fcntl.DN_MODIFY],
                                       [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]))
        cases += [((*render, '-o'), 'old', fcntl.DN_MODIFY, signal.SIGINT),
                  ((*render, '--save'), 'new', fcntl.DN_MODIFY, signal.SIGINT)]
        for command, name, event, number in cases:
            with self.subTest(command=command, name=name, event=event, signal=number):
                self.coppice(*command, name, status=-number, **signalled_at(event, number))
                self.assertEqual((set(self.folder.iterdir()), old.read_text()), (before, 'precious'))

    def test_a_signal_that_is_ignored_stays_so(self):
        self.coppice('inspect', self.write('box.bvh', self.box), '--export', 'box.obj',
                     **signalled_at(fcntl.DN_MODIFY, signal.SIGHUP, signal.SIG_IGN))
        self.assertEqual(len(faces_of((self.folder / 'box.obj').read_text())), 12)

    def test_a_heatmap_is_hottest_on_the_mesh(self):
        result = self.coppice('render', self.write('box.obj', obj()), '--heatmap', *TINY)
        self.assertRegex(result.stdout, r'\nheat +[\d.]+ nodes and [\d.]+ leaves a ray')
        picture = read_png((self.folder / 'coppice.png').read_bytes())
        self.assertIn((255, 255, 255), sum(picture, []))
        self.assertGreater(sum(picture[8][12]), sum(picture[0][0]))

    def test_render_loses_no_file(self):
        name = self.write('box.obj', obj())
        self.assert_refused('No such file', 'render', name, '--save', 'absent/box.bvh')
        self.assert_refused('cannot go with --driver', 'render', '--heatmap', '--driver', status=2)
        self.assert_refused('would overwrite', 'render', name, '--save', './' + name)
        self.assert_refused('would overwrite', 'render', name, '-o', name)
        self.assert_refused('same file', 'render', name, '--save', 'coppice.png', status=2)


class Beneath(Case):
    def test_capture_and_profile(self):
        self.write('box.obj', obj())
        result = self.coppice('run', '--capture', 'bâti', '--profile',
                              'sh', '-c', 'mkdir away && cd away && "$@"', 'sh',
                              COPPICE, 'render', '../box.obj', '--heatmap', '--save', 'box.bvh', *TINY)
        self.assertRegex(result.stderr, r'device ms +runs +step\ncoppice: +[\d.]+ +[1-9]\d* +build\.')
        self.assertEqual(result.stderr.count('device ms'), 1)
        self.assertRegex(result.stderr, r'compiling [1-9]\d* kernels took [\d.]+ ms more')
        files = {path.name: path.read_bytes() for path in (self.folder / 'bâti').iterdir()}
        self.assertEqual(set(files), {'bottom-0000.bvh', 'bottom-0001.bvh', 'top-0000.bvh'})
        self.assertEqual(files['bottom-0000.bvh'], (self.folder / 'away/box.bvh').read_bytes())

        totals = json.loads(self.coppice('inspect', '--json', 'bâti').stdout)['totals']
        self.assertEqual([totals[kind]['structures'] for kind in ('triangles', 'boxes', 'instances')], [2, 0, 1])

        text = self.coppice('inspect', 'bâti/top-0000.bvh', '--export', 'top.obj', '--device', '0').stdout
        self.assertRegex(text, r'top level(.|\n)*\ninstances +2 ')
        self.assertEqual(len(faces_of((self.folder / 'top.obj').read_text())), 2 * 6)

    def test_an_exit_while_kernels_compile_saves_the_cache_and_a_forked_child_does_nothing(self):
        if 'steps aside' in self.coppice('info').stdout:
            self.skipTest("a current lavapipe's own exit handlers fail in a forked child")
        result = self.coppice('run', '--force', '--profile', PROGRAM, '--abandon',
                              environment={'XDG_CACHE_HOME': str(self.folder)})
        self.assertEqual(result.stderr.count('kernels took'), 1)
        self.assertEqual([path.suffix for path in (self.folder / 'coppice').iterdir()], ['.cache'])

    def test_stepping_aside_is_said_to_one_who_waits_for_a_capture_or_a_profile(self):
        if 'steps aside' not in self.coppice('info').stdout:
            self.skipTest('it takes a driver with ray queries')
        for options, said in ([], False), (['--capture', 'saved'], True), (['--profile'], True):
            result = self.coppice('run', *options, PROGRAM)
            self.assertEqual('capture and profile need force' in result.stderr, said)

    def test_a_folder_that_cannot_be_used_stops_the_program_from_starting(self):
        self.assert_refused('No such file', 'run', '--capture', 'absent/inner', 'echo', 'started')
        self.assert_refused('Not a directory', 'run', '--capture', self.write('file', 'x'), 'echo', 'started')

    def test_a_device_is_named_to_the_loader(self):
        listing = self.coppice('run', '--force', '--device', '0', 'vulkaninfo', '--summary').stdout
        chosen = self.coppice('run', '--device', '0', 'printenv', 'VK_LOADER_DEVICE_SELECT').stdout
        first = re.search(r'vendorID += (\w+)\s+deviceID += (\w+)', listing).groups()
        self.assertEqual([int(number, 16) for number in chosen.split(':')], [int(number, 16) for number in first])
        self.assert_refused('no device matches', 'run', '--device', '99', 'echo', 'started')

    def test_vulkaninfo_shows_the_extensions_and_the_tool(self):
        text = self.coppice('run', '--force', 'vulkaninfo', '--show-tool-props').stdout
        extensions = text[text.index('Device Extensions', text.index('Device Properties and Extensions')):]
        self.assertRegex(extensions, r'VK_KHR_acceleration_structure +: (.|\n)*VK_KHR_ray_query +: ')
        self.assertRegex(text, r'rayQuery += true')
        self.assertRegex(text, r'Tooling Info:\s+-+\s+Coppice:')

    def test_info_names_what_a_device_lacks(self):
        narrow = {'LP_NATIVE_VECTOR_WIDTH': '64'}
        if '64 bits' not in self.coppice('info', environment=narrow).stdout:
            self.skipTest('it takes lavapipe with subgroups of two')
        result = self.coppice('info', '--device', 'llvmpipe', environment=narrow)
        self.assertRegex(result.stdout, 'cannot .*lacks a subgroup size from 4 to 128\n')
        self.assertEqual(result.stderr, '')


class Metakernel(Case):
    def test_parse(self):
        text = 'module wood;\nmetakernel cut() {}\n'
        for contents in text, '\ufeff' + text.replace('\n', '\r\n'):
            self.assertEqual(self.coppice('metakernel', 'parse', self.write('a.grl', contents)).stdout,
                             'module wood (kernels: 0, metakernels: 1)\n')
        self.assert_refused('No such file', 'metakernel', 'parse', 'absent.grl')
        self.assert_refused('the file ends', 'metakernel', 'parse', self.write('empty.grl', ''))
        self.assert_refused('65536 bytes at most', 'metakernel', 'parse', self.write('long.grl', text.ljust(65537)))

    def test_parse_takes_a_device(self):
        parse = 'metakernel', 'parse', self.write('a.grl', 'module wood;')
        self.assertEqual(self.coppice(*parse, '--device', '0').stdout, self.coppice(*parse).stdout)
        self.assert_refused('no device matches', *parse, '--device', '99')

    def test_a_cpu_builds_fast_without_clustering(self):
        self.assertIn('cluster', self.coppice('metakernel', 'explain').stdout)
        self.assert_refused('no device matches', 'metakernel', 'explain', '--device', '99')
        if 'llvmpipe' not in self.coppice('info').stdout:
            self.skipTest('it takes lavapipe')
        explain = ['metakernel', 'explain', '--device', 'llvmpipe']
        self.assertNotIn('cluster', self.coppice(*explain).stdout)
        self.assertIn('cluster', self.coppice(*explain, '--fast-trace').stdout)


class Settings(Case):
    def complaints(self, **environment):
        environment = {'XDG_DATA_HOME': str(self.folder), **environment}
        return self.coppice('info', environment=environment).stderr

    def test_the_manifest_the_layer_and_the_docs_agree(self):
        manifest = pathlib.Path(COPPICE).parent / '../layer/VkLayer_coppice_ray_tracing.json'
        settings = json.loads(manifest.read_text())['layer']['features']['settings']
        known = self.complaints(**{PREFIX + 'COLOUR': 'green'}).split(': use ')[1].strip().split(', ')
        self.assertCountEqual([setting['key'] for setting in settings], known)

        docs = (pathlib.Path(__file__).resolve().parents[2] / 'docs/settings.md').read_text()
        lines = ''
        for setting in settings:
            self.assertEqual(setting['env'], PREFIX + setting['key'].upper())
            self.assertIn(f'| `{setting["key"]}` | `{setting["env"]}` |', docs)
            for value in [setting['default'], *setting.get('range', {}).values(),
                          *(flag['key'] for flag in setting.get('flags', []))]:
                lines += f'coppice_ray_tracing.{setting["key"]} = {value}\n'
        self.write('vk_layer_settings.txt', lines)
        self.assertEqual(self.complaints(), '')

    def test_a_file_in_utf_16_is_named(self):
        self.write('vk_layer_settings.txt', 'coppice_ray_tracing.force = true\n'.encode('utf-16'))
        self.assertRegex(self.complaints(), r'\A.*vk_layer_settings.txt: the file is not UTF-8 text\n\Z')

    def test_the_file_is_found_in_each_of_its_places(self):
        (self.folder / 'vulkan/settings.d').mkdir(parents=True)
        for name, value in [('vk_layer_settings.txt', 'here'), ('named.txt', 'named'),
                            ('vulkan/settings.d/vk_layer_settings.txt', 'configurator')]:
            self.write(name, f'coppice_ray_tracing.builder = {value}\n')
            self.assertRegex(self.complaints(VK_LAYER_SETTINGS_PATH='named.txt'),
                             rf'\Acoppice: error: .*{name}: builder cannot be "{value}": use automatic, .*\n\Z')


if __name__ == '__main__':
    unittest.main()
