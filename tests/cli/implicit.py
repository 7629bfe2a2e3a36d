"""COPPICE=1, with the two manifests laid out as they are installed."""
import os
import pathlib
import re
import shutil
import subprocess
import unittest

from command import COPPICE, LAYER, PROGRAM, Case
from layers import MANIFEST, VALIDATION

IMPLICIT_MANIFEST = pathlib.Path(__file__).resolve().parents[2] / 'src/layer/implicit_manifest.json.in'
LIBRARY = MANIFEST.parent / 'libVkLayer_coppice_ray_tracing.so'
FORCE = {'VK_COPPICE_RAY_TRACING_FORCE': '1'}


class Implicit(Case):
    def setUp(self):
        super().setUp()
        for kind in 'implicit', 'explicit':
            (self.folder / f'vulkan/{kind}_layer.d').mkdir(parents=True)
        self.install_implicit(LIBRARY)
        self.write(f'vulkan/explicit_layer.d/{MANIFEST.name}',
                   MANIFEST.read_text().replace('"./', f'"{MANIFEST.parent}/'))

    def install_implicit(self, library):
        self.write('vulkan/implicit_layer.d/coppice.json',
                   IMPLICIT_MANIFEST.read_text().replace('@library_path@', str(library)))

    def output(self, *command, **environment):
        result = subprocess.run(command, env={**os.environ, 'XDG_DATA_HOME': str(self.folder), **environment},
                                cwd=self.folder, capture_output=True, text=True, timeout=300)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout + result.stderr

    def loads(self, *command, **environment):
        """How many copies of the layer report a wrong setting, for each of the program's two instances."""
        log = self.output(*command, VK_COPPICE_RAY_TRACING_COLOUR='green', **environment)
        return log.count('there is no setting "colour"') / 2

    def test_it_is_off_unless_switched_on(self):
        for environment in {}, {'COPPICE': '0'}, {'COPPICE': ''}, {'COPPICE': '1', 'DISABLE_COPPICE': '1'}:
            with self.subTest(environment):
                self.assertEqual(self.loads(PROGRAM, **environment), 0)

    def test_a_child_process_gets_ray_tracing(self):
        self.assertEqual(self.loads('sh', '-c', '"$0" --trace; exit', PROGRAM, COPPICE='1', **FORCE), 1)

    def test_it_is_loaded_once_when_also_named(self):
        for command, environment in [([PROGRAM, LAYER], {}),
                                     ([PROGRAM], {'VK_INSTANCE_LAYERS': LAYER}),
                                     ([PROGRAM], {'VK_LOADER_LAYERS_ENABLE': '*coppice*'}),
                                     ([COPPICE, 'run', PROGRAM], {}),
                                     ([COPPICE, 'run', 'env', 'COPPICE=1', PROGRAM, LAYER], {})]:
            with self.subTest(command=command, environment=environment):
                self.assertEqual(self.loads(*command, COPPICE='1', **environment), 1)

    def test_another_installation_stays_out_even_beyond_a_third_layer(self):
        self.install_implicit(shutil.copy(LIBRARY, self.folder))
        self.assertEqual(self.loads(PROGRAM, '--trace', VALIDATION, LAYER, COPPICE='1', **FORCE), 1)

    def test_the_disabling_variable_leaves_a_named_layer_on(self):
        self.assertEqual(self.loads(PROGRAM, LAYER, COPPICE='1', DISABLE_COPPICE='1'), 1)

    def test_a_device_has_the_same_extensions_as_under_the_named_layer(self):
        def extensions(**environment):
            device = self.output('vulkaninfo', **environment).split('Device Properties and Ext')[1]
            return re.findall(r'VK_\w+ +: extension revision +\d+', device)

        self.assertEqual(extensions(), extensions(XDG_DATA_HOME=str(self.folder / 'nothing')))
        switched = extensions(COPPICE='1')
        self.assertIn('VK_KHR_ray_query', ' '.join(switched))
        self.assertEqual(switched, extensions(VK_INSTANCE_LAYERS=LAYER))

    def test_run_still_puts_validation_above(self):
        log = self.output(COPPICE, 'run', '--force', PROGRAM, '--trace', COPPICE='1', VK_INSTANCE_LAYERS=VALIDATION)
        self.assertIn('type-03790', log)

    def test_info_still_describes_the_driver(self):
        plain = self.output(COPPICE, 'info')
        for environment in [{'COPPICE': '1'}, {'VK_LOADER_LAYERS_ENABLE': '*coppice*'},
                            {'VK_LOADER_LAYERS_ENABLE': '*coppice_implicit'}]:
            with self.subTest(environment):
                self.assertEqual(self.output(COPPICE, 'info', **environment), plain)

    def test_info_says_whether_the_variable_works(self):
        self.assertIn('COPPICE=1 enables the layer', self.output(COPPICE, 'info'))
        self.assertIn('COPPICE=1 does nothing', self.output(COPPICE, 'info', VK_LOADER_LAYERS_DISABLE='*implicit'))

    def test_a_setting_reaches_one_executable_by_its_own_name_or_a_links(self):
        (self.folder / 'game').symlink_to(PROGRAM)
        for name, applies in ('game', True), (pathlib.Path(PROGRAM).name, True), ('other', False):
            with self.subTest(name):
                self.write('vk_layer_settings.txt', f'coppice_ray_tracing.{name}.log_level = info\n')
                self.assertEqual('coppice: ' in self.output('./game', COPPICE='1'), applies)


if __name__ == '__main__':
    unittest.main()
