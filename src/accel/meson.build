accel_sources = files(
  'broadphase.c',
  'build.c',
  'builder.c',
  'copy.c',
  'device.c',
  'empty_structure.c',
  'geometry.c',
  'kernels.c',
  'launch.c',
  'layout.c',
  'mapped_buffer.c',
  'pipeline.c',
  'profile.c',
  'recorder.c',
  'requirements.c',
  'stamp.c',
  'upload.c',
)

accel_needs = [metakernel_runtime_dep, vulkan_headers, dependency('SPIRV-Headers'), os_dep, libm]
accel_tables = static_library('accel-tables', accel_library, dependencies: metakernel_runtime_dep,
  gnu_symbol_visibility: 'hidden')

# For the layer and the command. It exports nothing, so the layer cannot clash with an application's libcoppice.
accel_dep = declare_dependency(dependencies: accel_needs, compile_args: '-DCOPPICE_API=',
  link_with: static_library('accel', accel_sources, c_args: strict + ['-DCOPPICE_API='],
    link_with: accel_tables, dependencies: accel_needs, gnu_symbol_visibility: 'hidden', build_by_default: false))

# For `coppice metakernel explain` and the tests.
accel_dry_run_dep = declare_dependency(dependencies: [accel_dep, metakernel_dep],
  link_with: static_library('accel-dry-run', 'dry_run.c', c_args: strict, dependencies: accel_dep,
    build_by_default: false))
