foreach name : ['barriers', 'create_info', 'descriptor_log', 'descriptors', 'masks', 'push_constant_log', 'settings']
  test('layer ' + name, executable('test_layer_' + name, name + '.c', dependencies: [cmocka, layer_dep]),
    suite: 'unit')
endforeach

test('layer ray_pipelines', executable('test_layer_ray_pipelines', 'ray_pipelines.c', dependencies: [cmocka, layer_dep],
  link_args: '-Wl,--wrap=spirv_link_ray_pipeline'), suite: 'unit')

test('layer source_rules', find_program('source_rules.py'), args: meson.project_source_root() / 'src/layer',
  suite: 'unit')
