# One group of tests a file.
conformance_groups = files(
  'aabb_margins.c',
  'applications.c',
  'batch.c',
  'broadphase.c',
  'build.c',
  'copy.c',
  'creation.c',
  'deep_trees.c',
  'distances.c',
  'hard_inputs.c',
  'hidden_instances.c',
  'huge.c',
  'inputs.c',
  'layer_address_commands.c',
  'layer_binding.c',
  'layer_capture.c',
  'layer_devices.c',
  'layer_objects.c',
  'layer_passthrough.c',
  'layer_pipeline_cache.c',
  'layer_shaders.c',
  'layer_state.c',
  'library.c',
  'library_lowering.c',
  'limits.c',
  'memory.c',
  'presplitting.c',
  'query_loops.c',
  'query_pools.c',
  'random_chains.c',
  'ray_bad_input.c',
  'ray_bind_point.c',
  'ray_calls.c',
  'ray_data.c',
  'ray_descriptor_buffers.c',
  'ray_descriptor_heaps.c',
  'ray_hit_objects.c',
  'ray_hits.c',
  'ray_launches.c',
  'ray_libraries.c',
  'ray_modules.c',
  'ray_nv_api.c',
  'ray_nv_bad_input.c',
  'ray_nv_descriptors.c',
  'ray_nv_shaders.c',
  'ray_pipelines.c',
  'ray_query.c',
  'ray_saved_shaders.c',
  'ray_stage_queries.c',
  'ray_traversal.c',
  'rebraiding.c',
  'recording.c',
  'shader_shapes.c',
  'stages.c',
  'stale_instances.c',
  'stored_files.c',
  'subgroups.c',
  'triangle_pairs.c',
  'update.c',
  'warm_up.c',
  'watertight.c',
  'wrong_counts.c',
)

conformance_support = files(
  'support/accel_struct.c',
  'support/buffer.c',
  'support/commands.c',
  'support/descriptor_scene.c',
  'support/device.c',
  'support/expect.c',
  'support/geometry.c',
  'support/indirect.c',
  'support/input.c',
  'support/instance.c',
  'support/launch.c',
  'support/library.c',
  'support/mock.c',
  'support/nv_scene.c',
  'support/oracle.c',
  'support/out_of_memory.c',
  'support/probe.c',
  'support/ray_pipeline.c',
  'support/replay.c',
  'support/steps.c',
  'support/stored.c',
  'support/test.c',
  'support/tlas_array.c',
  'support/trace.c',
  'support/world.c',
)

# shaders/query.comp becomes the array query_comp, in query_comp.h.
conformance_shaders = [
  'details.comp',
  'helpers.frag',
  'interleaved.comp',
  'layer_address.comp',
  'layer_array.comp',
  'layer_array.vert',
  'layer_bindless.comp',
  'library_lowering.comp',
  'many_queries.comp',
  'no_steps.comp',
  'positions.comp',
  'proceed_once.comp',
  'query.comp',
  'stage.frag',
  'stage.geom',
  'stage.mesh',
  'stage.task',
  'stage.tesc',
  'stage.tese',
  'stage.vert',
  'steps.comp',
]

conformance_headers = []
foreach source : conformance_shaders
  name = source.underscorify()
  conformance_headers += custom_target('conformance_' + name, input: 'shaders' / source, output: name + '.h',
    depfile: name + '.d', command: glsl + ['--target-env', 'spirv1.4', '-V', '--vn', name])
endforeach
conformance_headers += custom_target(input: 'shaders/loops.glsl', output: 'loops.h',
  depend_files: ['shaders/records.h', 'shaders/query.glsl'],
  command: [find_program('compile_shaders.py'), glslang, '@INPUT@', '@OUTPUT@', '@PRIVATE_DIR@',
    '--optimize', find_program('spirv-opt')])

# Each file of shaders/rays holds the shaders of a pipeline: probe.glsl becomes rays_probe.h.
ray_shaders = {
  'bind_point.glsl': [],
  'built_ins.glsl': [],
  'candidates.glsl': [],
  'control_flow.glsl': ['--optimize', find_program('spirv-opt')],
  'debug_information.glsl': ['--debug'],
  'descriptors.glsl': [],
  'entry_points.glsl': ['--link', find_program('spirv-link')],
  'heap_access.spvasm': ['--assemble', find_program('spirv-as')],
  'hit_objects.glsl': [],
  'idioms.spvasm': ['--assemble', find_program('spirv-as')],
  'ignore.glsl': [],
  'launch.glsl': [],
  'long_payloads.glsl': [],
  'members.glsl': [],
  'memory_model.glsl': [],
  'miss.hlsl': [],
  'motion.glsl': [],
  'nv.glsl': ['--target', 'spirv1.0'],
  'nv_api.glsl': ['--target', 'spirv1.0'],
  'payloads.glsl': [],
  'positions.glsl': [],
  'probe.glsl': [],
  'queries.glsl': [],
  'recursion.glsl': [],
  'report.glsl': [],
  'shader_records.glsl': [],
  'shadows.glsl': [],
  'specialization.glsl': [],
  'subgroups.glsl': [],
  'templates.glsl': [],
  'unequal_payloads.glsl': [],
  'wide_payloads.glsl': [],
}
ray_headers = []
foreach source, options : ray_shaders
  ray_headers += custom_target(input: 'shaders/rays' / source, output: 'rays_@BASENAME@.h',
    depend_files: ['shaders/records.h', 'shaders/rays/common.glsl', 'shaders/rays/control_flow.h', 'shaders/rays/log.h',
      'shaders/rays/hit_objects.h', 'shaders/rays/hit_objects_ext.glsl', 'shaders/rays/hit_objects_nv.glsl',
      'shaders/rays/templates.h'],
    command: [find_program('compile_shaders.py'), glslang, '@INPUT@', '@OUTPUT@', '@PRIVATE_DIR@', options])
endforeach

test_layer = shared_library('VkLayer_test', 'support/mock_address_commands.c', 'support/mock_driver.c',
  'support/out_of_memory_layer.c', 'support/test_layer.c',
  include_directories: includes, dependencies: [vulkan_headers, spirv_headers])
configure_file(input: 'support/VkLayer_test.json.in', output: '@BASENAME@',
  configuration: {'library': '.' + manifest_slash + fs.name(test_layer.full_path())})

conformance = executable('conformance', conformance_groups, conformance_support, conformance_headers, ray_headers,
  hidden_extensions,
  spirv_cases['shapes'],
  c_args: '-DFIXTURES="@0@"'.format(meson.current_source_dir() / 'fixtures'),
  link_with: [libcoppice, test_layer], include_directories: includes,
  dependencies: [cmocka, vulkan, spirv_headers, test_system_dep, libm, serialized_dep])

bvh_groups = ['batch', 'build', 'deep_trees', 'hard_inputs', 'triangle_pairs', 'presplitting', 'random_chains',
  'hidden_instances', 'rebraiding', 'stale_instances', 'update', 'watertight', 'wrong_counts']
ray_groups = ['ray_descriptor_buffers', 'ray_descriptor_heaps', 'ray_nv_api', 'ray_nv_bad_input', 'ray_nv_descriptors',
  'ray_bad_input', 'ray_bind_point', 'ray_calls', 'ray_data', 'ray_hits', 'ray_launches', 'ray_libraries',
  'ray_modules', 'ray_nv_shaders', 'ray_pipelines', 'ray_saved_shaders', 'ray_traversal']
# Their pipelines are large, and take lavapipe 22 as long to compile as twenty others.
all_ray_groups = ray_groups + ['ray_hit_objects', 'ray_stage_queries']
other_groups = []
foreach source : conformance_groups
  other_groups += fs.stem(source) in bvh_groups + all_ray_groups ? [] : fs.stem(source)
endforeach
# Ray tracing pipelines are slow to compile, so their groups are in fewer runs.
query_groups = bvh_groups + other_groups
# Those whose results can depend on the subgroup size or on the builder.
kernel_groups = bvh_groups + ['aabb_margins', 'applications', 'broadphase', 'copy', 'distances', 'huge', 'inputs',
  'library', 'query_pools', 'ray_query', 'stored_files', 'subgroups']

# From a run's name to its suite, its groups and its environment. docs/testing.md explains them.
# Subgroups of 8 are in two parts, so that they fill two cores.
conformance_runs = {
  'subgroups-16': ['thorough', kernel_groups, {'LP_NATIVE_VECTOR_WIDTH': '512'}],
  'subgroups-8-trees': ['conformance', bvh_groups, {'LP_NATIVE_VECTOR_WIDTH': '256'}],
  'subgroups-4': ['thorough', kernel_groups, {'LP_NATIVE_VECTOR_WIDTH': '128'}],
  'subgroups-8-others': ['conformance', other_groups + ray_groups, {'LP_NATIVE_VECTOR_WIDTH': '256'}],
  'pipelines-subgroups-4': ['thorough', all_ray_groups, {'LP_NATIVE_VECTOR_WIDTH': '128'}],
}
foreach place : ['above', 'beneath']
  conformance_runs += {'validation-' + place: ['thorough', query_groups + all_ray_groups, {'COPPICE_TEST_VALIDATION': place}]}
endforeach
foreach builder : ['hploc', 'linear', 'implicit']
  conformance_runs += {'builder-' + builder: ['thorough', kernel_groups, {'VK_COPPICE_RAY_TRACING_BUILDER': builder}]}
endforeach
conformance_runs += {'no-float64': ['thorough', ['aabb_margins', 'distances', 'ray_hits', 'watertight'],
  {'COPPICE_TEST_NO_FLOAT64': '1'}]}
conformance_runs += {'shared-stack': ['thorough',
  ['deep_trees', 'query_loops', 'ray_query', 'rebraiding', 'shader_shapes', 'stages', 'stale_instances'],
  {'VK_COPPICE_RAY_TRACING_SHARED_STACK': 'on', 'COPPICE_TEST_VALIDATION': 'beneath'}]}
conformance_runs += {'frames': ['thorough', ['memory'], {'COPPICE_TEST_FRAMES': '10000'}]}

# A shader cache for each width. The runs that fill them go first.
conformance_folder = meson.current_build_dir()
foreach name, run : conformance_runs
  test(name, conformance, args: ','.join(run[1]), suite: run[0], depends: layer, timeout: 1200,
    priority: name.startswith('subgroups') ? 1 : 0,
    env: run[2] + {
      'VK_ADD_LAYER_PATH': layer_manifest_dir + ':' + conformance_folder,
      'MESA_SHADER_CACHE_DIR': conformance_folder / 'shader-cache-' + run[2].get('LP_NATIVE_VECTOR_WIDTH', '256'),
    })
endforeach
add_test_setup('usual', exclude_suites: 'thorough', is_default: true,
  env: {'XDG_CACHE_HOME': meson.project_build_root() / 'cache'})
