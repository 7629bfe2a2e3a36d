foreach name : ['barriers', 'bound_state', 'create_info', 'descriptor_log', 'descriptors', 'masks',
  'push_constant_log', 'settings']
  test('layer ' + name, executable('test_layer_' + name, name + '.c',
    dependencies: [cmocka, layer_dep, test_system_dep],
    link_args: name == 'settings' ? '-Wl,--wrap=os_invocation_name' : []), suite: 'unit')
endforeach

foreach name : ['pipeline_binaries', 'ray_pipelines']
  test('layer ' + name, executable('test_layer_' + name, name + '.c', 'ray_mock.c', dependencies: [cmocka, layer_dep],
    link_args: '-Wl,--wrap=spirv_link_ray_pipeline,--wrap=spirv_prepare_ray_shaders'), suite: 'unit')
endforeach

# Windows ends all other threads before any exit handler runs.
if host_machine.system() != 'windows'
  test('layer warm_up_exit', executable('test_layer_warm_up_exit', 'warm_up_exit.c', dependencies: layer_dep,
    link_args: '-Wl,--wrap=coppice_device_warm_up,--wrap=pipeline_cache_has_data,--wrap=pipeline_cache_save'),
    suite: 'unit')
endif

test('layer source_rules', find_program('source_rules.py'), args: meson.project_source_root() / 'src/layer',
  suite: 'unit')
