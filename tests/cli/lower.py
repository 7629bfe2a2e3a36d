"""`coppice lower`. $MODULE is examples/ray_query.comp, compiled, and $PROGRAM the example that runs it."""
import array
import os
import pathlib
import subprocess
import unittest

from command import PROGRAM, Case, files_limited_to

TESTS = pathlib.Path(__file__).resolve().parents[1]
MODULE = pathlib.Path(os.environ['MODULE']).read_bytes()


class Lower(Case):
    def lowered(self, module, *options):
        result = self.coppice('lower', self.write('entrée.spv', module), '-o', 'réécrit.spv', *options)
        self.assertEqual(result.stdout + result.stderr, '')
        return (self.folder / 'réécrit.spv').read_bytes()

    def compiled(self, name, source):
        subprocess.run(['glslangValidator', '--quiet', '--target-env', 'vulkan1.2', self.write(name, source),
                        '-o', 'compiled.spv'], cwd=self.folder, check=True)
        return (self.folder / 'compiled.spv').read_bytes()

    def test_the_example_draws_its_picture_without_the_layer(self):
        self.lowered(MODULE)
        subprocess.run(['spirv-val', '--target-env', 'vulkan1.2', 'réécrit.spv'], cwd=self.folder, check=True)
        (self.folder / 'réécrit.spv').rename(self.folder / 'lowered.spv')
        self.assertEqual(subprocess.check_output([PROGRAM, 'lowered.spv'], cwd=self.folder, text=True),
                         (TESTS / 'install/trace.txt').read_text())

    def test_a_module_with_nothing_to_lower_is_copied(self):
        lowered = self.lowered(MODULE)
        self.assertNotIn(b'SPV_KHR_ray_query', lowered)
        for module in lowered, self.compiled('plain.comp', '#version 460\nvoid main() {}'):
            self.assertEqual(self.lowered(module), module)

    def test_either_byte_order_gives_the_same(self):
        swapped = array.array('I', MODULE)
        swapped.byteswap()
        self.assertEqual(self.lowered(swapped.tobytes()), self.lowered(MODULE))

    def test_what_is_no_module_for_it_is_named_and_the_old_output_stays(self):
        plain = self.compiled('plain.comp', '#version 460\nvoid main() {}')
        stage = self.compiled('stage.rgen', '#version 460\n#extension GL_EXT_ray_tracing : require\nvoid main() {}')
        old = self.folder / self.write('old.spv', 'precious')
        for cause, data in [
            ('empty', b''),
            ('not a SPIR-V binary', b'\3'),
            ('not a SPIR-V binary', b'; SPIR-V\n; Version: 1.5\n'),
            ('not a SPIR-V binary', b'DXBC' + bytes(60)),
            ('not a SPIR-V binary', MODULE.decode('latin-1').encode('utf-16')),
            ('not a whole number of words', MODULE + b'\n'),
            ('too few for a SPIR-V header', MODULE[:8]),
            ('no OpMemoryModel', MODULE[:20]),
            ('ends inside a function', MODULE[:-4]),
            ('ends inside a function', plain[:-4]),
            ('ray tracing pipeline, which needs the layer', stage),
        ]:
            with self.subTest(cause):
                self.assert_refused(f'bad.spv: .*{cause}', 'lower', self.write('bad.spv', data), '-o', 'old.spv')
                self.assertEqual(old.read_text(), 'precious')

    def test_paths(self):
        name = self.write('in.spv', MODULE)
        self.assert_refused('needs a file', 'lower', '-o', 'out.spv', status=2)
        self.assert_refused('needs -o', 'lower', name, status=2)
        self.assert_refused("unexpected argument 'b.spv'", 'lower', name, 'b.spv', '-o', 'out.spv', status=2)
        self.assert_refused('No such file', 'lower', 'absent.spv', '-o', 'out.spv')
        self.assert_refused('Is a directory', 'lower', '.', '-o', 'out.spv')
        self.assert_refused('No such file', 'lower', name, '-o', 'absent/out.spv')
        self.assert_refused('would overwrite', 'lower', name, '-o', './' + name)
        self.assertEqual((self.folder / name).read_bytes(), MODULE)

    def test_an_output_is_written_whole_or_not_at_all(self):
        name, old = self.write('in.spv', MODULE), self.folder / self.write('old.spv', 'precious')
        for output in 'old.spv', 'new.spv':
            self.assert_refused('File too large', 'lower', name, '-o', output, preexec_fn=files_limited_to(5000))
        self.assertEqual(old.read_text(), 'precious')

    def test_a_device_is_only_checked(self):
        lower = 'lower', self.write('in.spv', MODULE), '-o', 'out.spv'
        self.assert_refused('no device matches', *lower, '--device', '99')
        self.assertEqual(self.lowered(MODULE, '--device', '0'), self.lowered(MODULE))
        narrow = {'LP_NATIVE_VECTOR_WIDTH': '64'}
        if '64 bits' not in self.coppice('info', environment=narrow).stdout:
            self.skipTest('it takes lavapipe with subgroups of two')
        self.assert_refused('lacks a subgroup size', *lower, '--device', 'llvmpipe', environment=narrow)


if __name__ == '__main__':
    unittest.main()
