test_kernel_arguments = ['--kernel', 'metakernel/registers.comp', kernels['metakernel/registers.comp']]
foreach source : ['kernels/fill.comp', 'kernels/measure.comp', 'kernels/note.comp', 'kernels/peek.comp']
  name = source.underscorify()
  test_kernel_arguments += ['--kernel', source, custom_target(name, input: source, output: name + '.spv',
    depfile: name + '.d', command: glsl + ['--target-env', 'vulkan1.1'])]
endforeach

metakernel_test_library = custom_target('test_library', output: 'test_library.c',
  command: [embed_metakernels, '--with-accesses', '@OUTPUT@', 'test_library', files('device.grl'),
    test_kernel_arguments])
metakernel_test_support = static_library('metakernel-test-support', 'support.c', metakernel_test_library,
  dependencies: [metakernel_dep, cmocka])

foreach name, needs : {
  'parse': [],
  'check': [dependency('SPIRV-Headers')],
  'run': [],
  'allocation': [accel_dry_run_dep],
  'rounds': [accel_dry_run_dep],
  'device': [accel_dep, vulkan],
}
  test('metakernel-' + name, executable('metakernel-' + name, name + '.c', link_with: metakernel_test_support,
    dependencies: [metakernel_dep, cmocka] + needs), suite: 'unit', timeout: 120)
endforeach

test('metakernel-race-fails-the-build', find_program('sh'), suite: 'unit',
  args: ['-c', '! errors=$("$@" 2>&1) && echo "$errors" | grep "racy.grl:9:5: error: missing wait_idle"', 'sh',
    embed_metakernels, meson.current_build_dir() / 'racy.c', 'racy', files('racy.grl'), test_kernel_arguments])
