# One group of tests a file.
conformance_groups = files(
  'build.c',
)

conformance_support = files(
  'support/buffer.c',
  'support/commands.c',
  'support/device.c',
  'support/expect.c',
  'support/geometry.c',
  'support/input.c',
  'support/oracle.c',
  'support/structure.c',
  'support/test.c',
  'support/trace.c',
)

# shaders/query.comp becomes the array query_comp, in query_comp.h.
conformance_shaders = [
  'query.comp',
]

conformance_headers = []
foreach source : conformance_shaders
  name = source.underscorify()
  conformance_headers += custom_target('conformance_' + name, input: 'shaders' / source, output: name + '.h',
    depfile: name + '.d', command: glsl + ['--target-env', 'spirv1.4', '-V', '--vn', name])
endforeach

conformance = executable('conformance', conformance_groups, conformance_support, conformance_headers,
  dependencies: [cmocka, vulkan, threads, libm])
