foreach name : ['barriers', 'create_info', 'descriptors', 'masks', 'push_constant_log', 'settings']
  test('layer ' + name, executable('test_layer_' + name, name + '.c', dependencies: [cmocka, layer_dep]),
    suite: 'unit')
endforeach

test('layer source_rules', find_program('source_rules.py'), args: meson.project_source_root() / 'src/layer',
  suite: 'unit')
