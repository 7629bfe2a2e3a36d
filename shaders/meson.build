glsl = [glslang, '--quiet', '-I' + meson.current_source_dir(), '-I' + meson.project_source_root() / 'include',
  '--depfile', '@DEPFILE@', '-o', '@OUTPUT@', '@INPUT@']

# In the order of a warm-up: those of a first build, the slowest to compile first, and then the less likely.
# src/layer/device/warm_up.c counts the former.
kernel_sources = [
  'build/write_nodes.comp',
  'build/find_leaves.comp',
  'build/cluster.comp',
  'build/write_leaves.comp',
  'build/refine_slots.comp',
  'split/cut_pieces.comp',
  'split/prioritize_leaves.comp',
  'sort/scatter.comp',
  'build/make_keys.comp',
  'build/collapse.comp',
  'build/find_regions.comp',
  'split/assign_cuts.comp',
  'build/reset.comp',
  'build/cluster_tile.comp',
  'build/sort_small.comp',
  'sort/count_digits.comp',
  'build/join.comp',
  'split/prioritize_instances.comp',
  'split/tighten_instances.comp',
  'split/open_instances.comp',
  'update/small.comp',
  'update/refit_leaves.comp',
  'update/refit_bottom_up.comp',
  'update/refit_nodes.comp',
  'update/spread_bounds.comp',
  'copy/write_properties.comp',
  'metakernel/registers.comp',
  'copy/clone.comp',
  'hidden/instance_bounds.comp',
  'build/read_ranges.comp',
  'copy/decode_leaves.comp',
  'copy/decode_table.comp',
  'copy/deserialize.comp',
  'copy/reject_damaged.comp',
  'copy/serialize.comp',
  'copy/write_header.comp',
  'broadphase/find_box_pairs.comp',
  'broadphase/find_ray_pairs.comp',
  'broadphase/reset.comp',
  'broadphase/list_oversized.comp',
  'broadphase/count_sizes.comp',
  'launch/read_command.comp',
]

# From a kernel's source, as metakernels name it, to its SPIR-V.
kernels = {}
foreach source : kernel_sources
  name = source.underscorify()
  kernels += {source: custom_target(name, input: source, output: name + '.spv', depfile: name + '.d',
    command: glsl + ['--target-env', 'vulkan1.1'])}
endforeach

# What src/spirv links into applications' shaders. Vulkan 1.0 SPIR-V fits into modules of any version.
linkable_modules = {}
foreach name, module : {
    'trace_library': ['trace/library.comp', 'vulkan1.0', {'_shared_stack': ['-DSHARED_STACK']}],
    'ray_runtime': ['ray_pipeline/runtime.comp', 'vulkan1.1', {}]}
  foreach suffix, defines : {'': [], '_64_bit': ['-DCOPPICE_64_BIT']} + module[2]
    linkable_modules += {name + suffix: custom_target(name + suffix, input: module[0], output: name + suffix + '.spv',
      depfile: name + suffix + '.d', command: glsl + ['--target-env', module[1], '--keep-uncalled', defines])}
  endforeach
endforeach
