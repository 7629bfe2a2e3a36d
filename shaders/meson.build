glsl = [glslang, '--quiet', '-I' + meson.current_source_dir(), '-I' + meson.project_source_root() / 'include',
  '--depfile', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@']

kernel_sources = [
  'broadphase/find_box_pairs.comp',
  'broadphase/find_ray_pairs.comp',
  'broadphase/reset.comp',
  'broadphase/set_apart.comp',
  'broadphase/survey.comp',
  'build/cluster.comp',
  'build/collapse.comp',
  'build/find_leaves.comp',
  'build/find_regions.comp',
  'build/join.comp',
  'build/make_keys.comp',
  'build/read_ranges.comp',
  'build/reset.comp',
  'build/small.comp',
  'build/write_leaves.comp',
  'build/write_nodes.comp',
  'copy/clone.comp',
  'copy/decode_leaves.comp',
  'copy/decode_table.comp',
  'copy/deserialize.comp',
  'copy/reject_damaged.comp',
  'copy/serialize.comp',
  'copy/write_header.comp',
  'copy/write_properties.comp',
  'sort/count_digits.comp',
  'sort/scatter.comp',
  'split/allot_pieces.comp',
  'split/cut_pieces.comp',
  'split/open_instances.comp',
  'split/tighten_instances.comp',
  'split/weigh_instances.comp',
  'split/weigh_leaves.comp',
  'update/refit_leaves.comp',
  'update/refit_nodes.comp',
  'update/small.comp',
  'update/spread_bounds.comp',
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
