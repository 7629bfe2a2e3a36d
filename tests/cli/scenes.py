"""Files that hold the box of command.py beside parts that the command ignores, and damaged ones."""
import json
import re
import struct
import unittest

from command import CORNERS, CUBE, TRIANGLES, Case, gltf, obj, ply, rows


def stl(name, triangles=TRIANGLES):
    facets = ('facet normal 0 0 0\nouter loop\n' + rows('vertex ', (CORNERS[i] for i in face)) + 'endloop\nendfacet\n'
              for face in triangles)
    return f'solid {name}\n{"".join(facets)}endsolid {name}\n'


def braces(items):
    return ', '.join('{' + ', '.join(map(str, item)) + '}' for item in items)


def opengex(arrays='', rest=''):
    return ('GeometryNode $node1 {Name {string {"box"}} ObjectRef {ref {$geometry1}}}\n'
            'GeometryObject $geometry1 {Mesh (primitive = "triangles") {\n'
            f'VertexArray (attrib = "position") {{float[3] {{{braces(CORNERS)}}}}}\n{arrays}'
            f'IndexArray {{unsigned_int32[3] {{{braces(TRIANGLES)}}}}}\n}}}}\n{rest}')


def collada(libraries='', nodes=''):
    return f'''<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">{libraries}
<library_geometries><geometry id="box"><mesh>
<source id="corners"><float_array id="numbers" count="24">{' '.join(map(str, sum(CORNERS, ())))}</float_array>
<technique_common><accessor source="#numbers" count="8" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="vertices"><input semantic="POSITION" source="#corners"/></vertices>
<triangles count="12"><input semantic="VERTEX" source="#vertices" offset="0"/>
<p>{' '.join(map(str, sum(TRIANGLES, ())))}</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene"><node id="root"><instance_geometry url="#box"/>{nodes}</node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene></COLLADA>'''


def gltf_with(primitive=None, **members):
    document = {**json.loads(gltf()), **members}
    document['meshes'][0]['primitives'][0].update(primitive or {})
    return json.dumps(document)


def glb(text, data):
    document = json.loads(text)
    document['buffers'] = [{'byteLength': len(data)}]
    text = json.dumps(document).encode()
    text += b' ' * (-len(text) % 4)
    chunks = struct.pack('<I4s', len(text), b'JSON') + text + struct.pack('<I4s', len(data), b'BIN') + data
    return struct.pack('<4sII', b'glTF', 2, 12 + len(chunks)) + chunks


class Scenes(Case):
    def exported(self, name, contents):
        self.coppice('render', self.write(name, contents), '--size', '8x8', '--samples', '1', '--save', 'out.bvh')
        self.coppice('inspect', 'out.bvh', '--export', 'out.obj')
        return (self.folder / 'out.obj').read_text()

    def test_ignored_parts_change_nothing(self):
        box = self.exported('box.obj', obj())
        lamps = ''.join('LightNode $node%d {ObjectRef {ref {$light%d}}}\n' % (i, i) for i in (2, 3))
        lamps += ''.join('LightObject $light%d (type = "point") {Param (attrib = "intensity") {float {2}}}\n' % i
                         for i in (2, 3))
        odd_material = gltf_with({'material': 0}, materials=[{'normalTexture': {'index': 5}}])
        for name, contents in {
            'attributes.obj': 'vt 0.5\nvn 1.#QNAN 0 0\nvn 0 \\\r\n 0 1\n' +
                              re.sub(r'(?<=\nf )(\d) ', r'\1/0/1\\\n', obj()),
            'lines.obj': obj() + 'l 1 99\np 99\n',
            'empty-solid.stl': stl('nothing', []) + stl('box'),
            'lights.ogex': opengex(rest=lamps),
            'camera.ogex': opengex(rest='CameraObject $camera1 {Param (attrib = "fov") {float {1}}}\n'),
            'colours.ogex': opengex(f'VertexArray (attrib = "color") {{float[3] {{{braces([(1, 1, 1)] * 8)}}}}}\n'),
            'material.dae': collada('<library_effects><effect id="oak"><profile_COMMON><technique sid="common"><blinn>'
                                    '<diffuse><color> 1 1 1 1 </color></diffuse>'
                                    '</blinn></technique></profile_COMMON></effect></library_effects>'),
            'material.gltf': odd_material,
            'material.glb': glb(odd_material, CUBE),
            'second-uv.gltf': gltf_with({'attributes': {'POSITION': 0, 'TEXCOORD_1': 0}}),
            'animation.gltf': gltf_with(animations=[{'channels': [], 'samplers': []}]),
        }.items():
            with self.subTest(name):
                self.assertEqual(self.exported(name, contents), box)

    def test_binary_data_that_spells_a_masked_word_is_kept(self):
        def with_x(word):
            return self.exported('box.glb', glb(gltf(), b'\0\0' + word + b'\0\0\0\0' + CUBE[12:]))
        self.assertNotEqual(with_x(b'"skin"'), with_x(b'"_kin"'))

    def test_bench_reads_them_too(self):
        name = self.write('box.stl', stl('box') + stl('nothing', []))
        report = self.coppice('bench', name, '--json', '--only', 'layer', '--rows', 'sah', '--runs', '1', '--size', '8')
        self.assertEqual(json.loads(report.stdout)['triangles'], 12)

    def test_damage_is_one_line(self):
        for name, cause, contents in [
            ('nothing.stl', 'no triangles', stl('nothing', [])),
            ('polygon.ply', 'out of range', ply(faces=[(0, 1, 3)]).replace('3 0 1 3', '5 0 1 3 2 2000000000')),
            ('groups.raw', 'lost a node', 'a\n0 0 0 1 0 0 0 1 0\nb\n0 0 1 1 0 1 0 1 1\n'),
            ('circle.dae', '', collada(nodes='<instance_node url="#root"/>')),
        ]:
            for command in 'render', 'bench':
                with self.subTest(name=name, command=command):
                    self.assert_refused(f'{name}: .*{cause}', command, self.write(name, contents))


if __name__ == '__main__':
    unittest.main()
