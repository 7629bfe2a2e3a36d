# The library's released API and ABI. .ci/install tries the installation itself.
public_glsl = [glslang, '--quiet', '-I' + glsl_include_folder, '--depfile', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@']

example = executable('example', '../../examples/trace.c',
  custom_target('example_shader', input: '../../examples/trace.comp', output: 'trace_comp.h', depfile: 'trace_comp.d',
    command: public_glsl + ['--target-env', 'vulkan1.2', '--variable-name', 'trace_comp']),
  dependencies: [dependency('coppice'), vulkan])
test('example', find_program('sh'), suite: 'install', timeout: 300,
  args: ['-c', 'picture=$("$1") && echo "$picture" | diff "$2" -', 'sh', example, files('trace.txt')])

test('exports', find_program('exports'), suite: 'install', args: [files('exports.txt'), libcoppice, layer])

# These two fail to compile if a released name, offset or value changes.
static_library('abi', 'abi.c', dependencies: dependency('coppice'))
custom_target('glsl_api', input: 'glsl_api.comp', output: 'glsl_api.spv', depfile: 'glsl_api.d',
  command: public_glsl + ['--target-env', 'vulkan1.1'], build_by_default: true)
