glsl = [glslang, '--quiet', '-I' + meson.current_source_dir(), '-I' + meson.project_source_root() / 'include',
  '--depfile', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@']

kernel_sources = [
  'metakernel/registers.comp',
]

# From a kernel's source, as metakernels name it, to its SPIR-V.
kernels = {}
foreach source : kernel_sources
  name = source.underscorify()
  kernels += {source: custom_target(name, input: source, output: name + '.spv', depfile: name + '.d',
    command: glsl + ['--target-env', 'vulkan1.1'])}
endforeach

# Vulkan 1.0 SPIR-V fits into modules of any version.
trace_library = custom_target('trace_library', input: 'trace/library.comp', output: 'trace_library.spv',
  depfile: 'trace_library.d', command: glsl + ['--target-env', 'vulkan1.0', '--keep-uncalled'])
