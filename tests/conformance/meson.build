# One group of tests a file.
conformance_groups = files(
  'build.c',
  'layer_binding.c',
  'layer_devices.c',
  'layer_objects.c',
  'layer_shaders.c',
  'layer_state.c',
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
  'support/towers.c',
  'support/trace.c',
)

# shaders/query.comp becomes the array query_comp, in query_comp.h.
conformance_shaders = [
  'layer_address.comp',
  'layer_array.comp',
  'layer_array.vert',
  'layer_bindless.comp',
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
