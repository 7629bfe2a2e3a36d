"""`coppice install` and `uninstall`, from a prefix that the loader does not search."""
import json
import os
import pathlib
import shutil
import subprocess
import unittest

from command import COPPICE, LAYER, PROGRAM, Case
from layers import MANIFEST

PREFIX_FILES = {
    'bin/coppice': pathlib.Path(COPPICE),
    'share/vulkan/explicit_layer.d/VkLayer_coppice_ray_tracing.json': MANIFEST.with_suffix('.json.installed'),
    'share/vulkan/implicit_layer.d/VkLayer_coppice_implicit.json':
        MANIFEST.with_name('VkLayer_coppice_implicit.json.installed'),
}


class Install(Case):
    def setUp(self):
        super().setUp()
        self.data = self.folder / 'home/data'
        self.environment = {'XDG_DATA_HOME': str(self.data), 'XDG_DATA_DIRS': '/usr/share'}
        self.prefix = self.unpack('déjà "木"')

    def unpack(self, name):
        prefix = self.folder / name
        for path, source in PREFIX_FILES.items():
            (prefix / path).parent.mkdir(parents=True)
            shutil.copy(source, prefix / path)
        manifest = next(prefix.rglob(MANIFEST.name))
        library = (manifest.parent / json.loads(manifest.read_text())['layer']['library_path']).resolve()
        library.parent.mkdir(parents=True)
        shutil.copy(MANIFEST.with_name(library.name), library)
        self.launcher = prefix / 'bin/coppice'
        return prefix

    def command(self, *arguments):
        return self.coppice(*arguments, environment=self.environment).stdout

    def loads(self, **switches):
        environment = {**os.environ, **self.environment, **switches, 'VK_COPPICE_RAY_TRACING_LOG_LEVEL': 'info'}
        return b'coppice: ' in subprocess.run(PROGRAM, env=environment, capture_output=True, check=True).stderr

    def test_the_variable_works_between_install_and_uninstall(self):
        self.assertFalse(self.loads(COPPICE='1'))
        self.command('install')
        self.assertFalse(self.loads())
        self.assertTrue(self.loads(COPPICE='1'))
        self.assertTrue(self.loads(VK_INSTANCE_LAYERS=LAYER))
        self.command('uninstall')
        self.assertEqual(list(self.data.rglob('*.json')), [])
        self.assertIn('registered nothing', self.command('uninstall'))

    def test_a_second_copy_replaces_the_first(self):
        self.command('install')
        shutil.rmtree(self.prefix)
        self.unpack('newer')
        self.command('install')
        self.assertTrue(self.loads(COPPICE='1'))

    def test_a_prefix_that_the_loader_searches_keeps_its_own_manifests(self):
        self.environment['XDG_DATA_HOME'] = str(self.prefix / 'share')
        before = {path: path.read_bytes() for path in self.prefix.rglob('*.json')}
        self.assertIn('already finds', self.command('install'))
        self.command('uninstall')
        self.unpack('other')
        self.assert_refused('did not write this', 'install', environment=self.environment)
        self.assertEqual({path: path.read_bytes() for path in self.prefix.rglob('*.json')}, before)

    def test_an_incomplete_copy_is_refused(self):
        next(self.prefix.rglob('*.so')).unlink()
        self.coppice('install', status=1, environment=self.environment)
        self.assertEqual(list(self.data.rglob('*.json')), [])
        shutil.rmtree(self.prefix / 'share')
        self.assert_refused('cannot find the layer', 'install', environment=self.environment)


if __name__ == '__main__':
    unittest.main()
