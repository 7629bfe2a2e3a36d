metakernel_sources = [
  'broadphase.grl',
  'build.grl',
  'copy.grl',
  'hidden.grl',
  'launch.grl',
  'sort.grl',
  'split.grl',
  'update.grl',
]

kernel_arguments = []
foreach source, spirv : kernels
  kernel_arguments += ['--kernel', source, spirv]
endforeach

# A wrong argument or a missing wait_idle fails the build here.
accel_library = custom_target('metakernels', output: 'library.c',
  command: [embed_metakernels, '@OUTPUT@', 'accel_library', files(metakernel_sources), kernel_arguments])
