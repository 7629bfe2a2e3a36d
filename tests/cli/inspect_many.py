"""`coppice inspect` of several files, or of a folder."""
import json
import pathlib
import unittest

from command import Case

FIXTURES = pathlib.Path(__file__).resolve().parents[1] / 'conformance/fixtures'
# Those of a capture, in the order of their names.
FILES = {'bottom-0000.bvh': 'triangles', 'bottom-0001.bvh': 'boxes', 'bottom-0002.BVH': 'split',
         'top-0000.bvh': 'instances', 'top-0001.bvh': 'opened'}
PATHS = ['bâti/' + name for name in FILES]


class InspectMany(Case):
    def setUp(self):
        super().setUp()
        (self.folder / 'bâti').mkdir()
        for name, fixture in reversed(FILES.items()):
            self.write('bâti/' + name, (FIXTURES / f'{fixture}.bin').read_bytes())

    def report(self, *arguments, **options):
        return json.loads(self.coppice('inspect', '--json', *arguments, **options).stdout)

    def test_the_totals_are_those_of_the_files_alone(self):
        alone = [self.report(path) for path in PATHS]
        report = self.report(*PATHS)
        self.assertEqual(report['files'], [{'path': path, 'structure': one} for path, one in zip(PATHS, alone)])
        self.assertEqual([report[key] for key in ('valid', 'refused', 'bytes')],
                         [5, 0, sum(one['bytes'] for one in alone)])
        self.assertEqual(list(report['totals']), ['triangles', 'boxes', 'instances'])
        for kind, totals in report['totals'].items():
            own = [one for one in alone if one['geometry_type'] == kind]
            sums = {key: sum(one[key] for one in own) for key in (
                'geometries', 'primitives', 'active_primitives', 'references', 'nodes', 'leaves', 'bytes')}
            self.assertAlmostEqual(totals.pop('bytes_per_primitive'), sums['bytes'] / sums['primitives'], places=2)
            self.assertEqual(totals, {'structures': len(own), **sums,
                                      **{'max_' + key: max(one[key] for one in own) for key in ('depth', 'sah_cost')}})

    def test_the_table_has_the_same_figures(self):
        report = self.report('bâti')
        lines = self.coppice('inspect', 'bâti').stdout.splitlines()
        self.assertEqual([line.split()[-1] for line in lines[1:6]], PATHS)
        first, totals = report['files'][0]['structure'], report['totals']['triangles']
        for line, figures, depth in (lines[1], first, 'depth'), (lines[7], totals, 'max_depth'):
            self.assertEqual(line.split()[:6], ['triangles'] + [
                str(figures[key]) for key in ('primitives', 'nodes', 'leaves', depth, 'bytes')])
        self.assertRegex(lines[7], ' total of 2 files$')
        self.assertEqual(lines[10:], [f'5 valid files of {report["bytes"]} bytes in all, and 0 refused'])

    def test_a_folder_stands_for_its_captures_whatever_else_is_there(self):
        for name in 'notes.txt', 'Thumbs.db', '.DS_Store', '._top-0000.bvh', 'top-0000.bvh.obj', 'bvh', 'a.bv':
            self.write('bâti/' + name, 'other')
        (self.folder / 'bâti/older').mkdir()
        for folder in 'bâti', 'bâti/':
            self.assertEqual(self.report(folder), self.report(*PATHS))

    def test_a_folder_of_one_file_is_still_summed_up(self):
        for path in PATHS[1:]:
            (self.folder / path).unlink()
        self.assertEqual(self.report('bâti')['valid'], 1)

    def test_what_is_refused_is_named_and_the_rest_is_summed_up(self):
        whole = self.report('bâti')
        self.write('bâti/bottom-0000-cut.bvh', (FIXTURES / 'boxes.bin').read_bytes()[:-1])
        self.write('bâti/empty.bvh', '')
        (self.folder / 'none').mkdir()
        causes = {'absent.bvh': 'No such file', 'bâti/bottom-0000-cut.bvh': 'cut short', 'bâti/empty.bvh': 'empty',
                  'none': 'no .bvh file'}
        paths = 'absent.bvh', 'bâti', 'none'

        report = self.report(*paths, status=1)
        self.assertEqual((report['totals'], report['valid'], report['refused']), (whole['totals'], 5, 4))
        errors = {file['path']: file['error'] for file in report['files'] if 'structure' not in file}
        self.assertEqual(list(errors), list(causes))
        for path, cause in causes.items():
            self.assertIn(cause, errors[path])
        result = self.coppice('inspect', *paths, status=1)
        self.assertEqual(result.stderr, ''.join(f'coppice: {path}: {error}\n' for path, error in errors.items()))
        self.assertRegex(result.stdout, r'\n5 valid files .* 4 refused\n\Z')

    def test_a_device_loads_each(self):
        self.assertEqual(self.report('bâti', '--device', '0'), self.report('bâti'))
        self.assert_refused('no device matches', 'inspect', 'bâti', '--device', '99')

    def test_only_one_file_is_exported(self):
        for paths in ['bâti'], PATHS[:2]:
            self.assert_refused('--export takes one file', 'inspect', *paths, '--export', 'a.obj', status=2)


if __name__ == '__main__':
    unittest.main()
