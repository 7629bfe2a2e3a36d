"""The layer's place among other layers."""
import os
import pathlib
import re
import subprocess
import unittest

from command import COPPICE, LAYER, PROGRAM, Case, obj

VALIDATION = 'VK_LAYER_KHRONOS_validation'
MANIFEST = pathlib.Path(COPPICE).resolve().parent.parent / 'layer/VkLayer_coppice_ray_tracing.json'
FOUND = {'VK_ADD_LAYER_PATH': str(MANIFEST.parent), 'VK_COPPICE_RAY_TRACING_FORCE': '1'}
RUN = COPPICE, 'run', '--force'
# The oldest loader that we have seen take its settings from XDG_DATA_DIRS.
ORDERING_LOADER = 1, 4, 341


class Validation(Case):
    def outcome(self, *command, **environment):
        """Whether validation saw the program's mistake, and how often the layer said that it could not."""
        result = subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True, timeout=300)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.loader = tuple(map(int, re.search(r'loader (\d+)\.(\d+)\.(\d+)', result.stdout).groups()))
        self.log = result.stdout + result.stderr
        return 'type-03790' in self.log, self.log.count(f'VK_INSTANCE_LAYERS={VALIDATION} coppice run')

    def test_the_programs_own_goes_above_or_the_user_is_told_once(self):
        outcome = self.outcome(*RUN, PROGRAM, '--trace', VALIDATION)
        self.assertIn(outcome, [(True, 0)] if self.loader >= ORDERING_LOADER else [(True, 0), (False, 1)])

    def test_the_advice_works(self):
        self.assertEqual(self.outcome(*RUN, PROGRAM, '--trace', VALIDATION, VK_INSTANCE_LAYERS=VALIDATION), (True, 0))
        self.assertEqual(self.outcome(PROGRAM, '--trace', VALIDATION, LAYER, **FOUND), (True, 0))

    def test_the_users_goes_above(self):
        for environment in [{'VK_INSTANCE_LAYERS': VALIDATION}, {'VK_INSTANCE_LAYERS': f'{LAYER}:{VALIDATION}'},
                            {'VK_LOADER_LAYERS_ENABLE': '*validation'}]:
            for command in RUN, RUN + RUN:
                with self.subTest(environment=environment, command=command):
                    self.assertEqual(self.outcome(*command, PROGRAM, '--trace', **environment), (True, 0))

    def test_a_folder_with_a_final_slash_is_not_searched_twice(self):
        folders = os.environ.get('XDG_DATA_DIRS', '/usr/local/share:/usr/share').replace(':', '/:') + '/'
        self.assertEqual(self.outcome(*RUN, PROGRAM, '--trace', VK_INSTANCE_LAYERS=VALIDATION, XDG_DATA_DIRS=folders),
                         (True, 0))

    def test_it_is_not_enabled_unasked(self):
        self.assertEqual(self.outcome(*RUN, PROGRAM, '--trace', VK_LOADER_DEBUG='layer'), (False, 0))
        self.assertRegex(self.log, f'Insert instance layer "?{LAYER}')
        self.assertNotRegex(self.log, f'Insert instance layer "?{VALIDATION}')

    def test_it_is_not_lost_when_implicit_layers_are_disabled(self):
        self.assertIn(self.outcome(*RUN, PROGRAM, '--trace', VALIDATION, VK_LOADER_LAYERS_DISABLE='~implicit~'),
                      [(True, 0), (False, 1)])

    def test_only_a_program_that_traces_and_has_not_chosen_the_order_is_told(self):
        beneath = {**FOUND, 'VK_INSTANCE_LAYERS': LAYER}
        self.assertEqual(self.outcome(PROGRAM, '--trace', VALIDATION, **beneath), (False, 1))
        self.assertEqual(self.outcome(PROGRAM, VALIDATION, **beneath), (False, 0))
        self.assertEqual(self.outcome(PROGRAM, '--trace', LAYER, VALIDATION, **FOUND), (False, 0))


class Driver(Case):
    ENABLING = [{'VK_INSTANCE_LAYERS': LAYER}, {'VK_INSTANCE_LAYERS': f'{LAYER}:{LAYER}'},
                *({'VK_LOADER_LAYERS_ENABLE': pattern} for pattern in (LAYER, '*coppice*', 'absent,*_ray_tracing'))]

    def test_info_is_the_same_however_the_layer_is_enabled(self):
        plain = self.coppice('info').stdout
        self.assertEqual(self.coppice('run', '--force', '--', COPPICE, 'info').stdout, plain)
        for environment in self.ENABLING:
            with self.subTest(environment):
                self.assertEqual(self.coppice('info', environment={**FOUND, **environment}).stdout, plain)

    def test_render_and_bench_get_the_driver_itself(self):
        def on_driver(*arguments, **environment):
            result = subprocess.run([COPPICE, *arguments, self.write('box.obj', obj())], cwd=self.folder, text=True,
                                    env={**os.environ, **FOUND, **environment}, capture_output=True, timeout=300)
            return result.returncode, result.stderr

        for arguments in [('render', '--driver', '--size', '8x8', '--samples', '1'),
                          ('bench', '--only', 'driver', '--rows', 'update', '--runs', '1', '--size', '8')]:
            self.assertEqual(on_driver(*arguments, VK_INSTANCE_LAYERS=LAYER), on_driver(*arguments))

    def test_other_layers_stay_enabled(self):
        for variable, value in [('VK_INSTANCE_LAYERS', f'{LAYER}:{VALIDATION}'),
                                ('VK_LOADER_LAYERS_ENABLE', '*_LAYER_*'),
                                ('VK_LOADER_LAYERS_ENABLE', '*coppice*,*validation')]:
            with self.subTest(value):
                log = self.coppice('render', '--driver', '--device', 'absent', status=1,
                                   environment={**FOUND, variable: value, 'VK_LOADER_DEBUG': 'layer'}).stderr
                self.assertRegex(log, f'Insert instance layer "?{VALIDATION}')
                self.assertNotRegex(log, f'Insert instance layer "?{LAYER}')

    def test_info_names_the_loop_limit(self):
        for device in re.split(r'\n(?=\d+: )', self.coppice('info').stdout):
            self.assertEqual(bool(re.search(r'\n   limit +.*65,535.*loses hits', device)),
                             bool(re.search(r'llvmpipe Mesa 2[0-2]\.', device)), device)


if __name__ == '__main__':
    unittest.main()
