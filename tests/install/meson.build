# The library's released API and ABI. .ci/install tries the installation itself.
public_glsl = [glslang, '--quiet', '-I' + glsl_include_folder, '--depfile', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@']

example_scene = declare_dependency(dependencies: [dependency('coppice'), vulkan],
  link_with: static_library('example_scene', '../../examples/scene.c', '../../examples/setup.c',
    dependencies: [dependency('coppice'), vulkan]))
prints_picture = ['-c', 'picture=$("$@") && echo "$picture" | diff "$0" -', files('trace.txt')]

example = executable('example', '../../examples/trace.c',
  custom_target('example_shader', input: '../../examples/trace.comp', output: 'trace_comp.h', depfile: 'trace_comp.d',
    command: public_glsl + ['--target-env', 'vulkan1.2', '--variable-name', 'trace_comp']),
  dependencies: example_scene)
test('example', find_program('sh'), suite: 'install', timeout: 300, args: [prints_picture, example])

example_ray_query = executable('example_ray_query', '../../examples/ray_query.c', dependencies: example_scene)
ray_query_module = custom_target('ray_query_module', input: '../../examples/ray_query.comp', output: 'ray_query.spv',
  depfile: 'ray_query.d', command: public_glsl + ['--target-env', 'vulkan1.2'], build_by_default: true)
test('lower', find_program('python3'), suite: 'install', timeout: 300,
  args: ['-B', files('../cli/lower.py'), '-v'], depends: [coppice, example_ray_query, ray_query_module],
  env: {'COPPICE_COMMAND': coppice.full_path(), 'PROGRAM': example_ray_query.full_path(),
    'MODULE': ray_query_module.full_path()})

test('lower_spirv', executable('lower_spirv', 'lower_spirv.c',
  custom_target('ray_query_words', input: '../../examples/ray_query.comp', output: 'ray_query_comp.h',
    depfile: 'ray_query_comp.d', command: public_glsl + ['--target-env', 'vulkan1.2', '--variable-name', 'ray_query_comp']),
  dependencies: [dependency('coppice'), cmocka]), suite: 'install')

test('exports', find_program('exports'), suite: 'install', args: [files('exports.txt'), libcoppice, layer])

# These two fail to compile if a released name, offset or value changes.
static_library('abi', 'abi.c', dependencies: dependency('coppice'))
custom_target('glsl_api', input: 'glsl_api.comp', output: 'glsl_api.spv', depfile: 'glsl_api.d',
  command: public_glsl + ['--target-env', 'vulkan1.1'], build_by_default: true)
