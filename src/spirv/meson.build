spirv_headers = dependency('SPIRV-Headers')
spirv_core_grammar = spirv_headers.get_variable('includedir') / 'spirv/unified1/spirv.core.grammar.json'

spirv_grammar = custom_target('spirv_grammar', input: spirv_core_grammar, output: 'spirv_grammar.inc',
  command: [find_program('ir/grammar.py'), '@INPUT@', '@OUTPUT@'])

# These need none of our shaders.
spirv_pass_sources = files(
  'heap.c',
  'ir/annotations.c',
  'ir/build.c',
  'ir/containers.c',
  'ir/context.c',
  'ir/declarations.c',
  'ir/flow.c',
  'ir/grammar.c',
  'ir/hit_object_instructions.c',
  'ir/module.c',
  'ir/read.c',
  'ir/word_copies.c',
  'ir/words.c',
  'ir/write.c',
  'passes/declare_pointers_forward.c',
  'passes/extract.c',
  'passes/fit_version_1_4.c',
  'passes/fit_version_1_6.c',
  'passes/integers.c',
  'passes/link.c',
  'passes/link_packed.c',
  'passes/lower_descriptors/address_buffers.c',
  'passes/lower_descriptors/heap_loads.c',
  'passes/lower_descriptors/lower_descriptors.c',
  'passes/lower_queries/effects.c',
  'passes/lower_queries/fuse.c',
  'passes/lower_queries/inline.c',
  'passes/lower_queries/lifetimes.c',
  'passes/lower_queries/loop.c',
  'passes/lower_queries/lower_queries.c',
  'passes/lower_queries/operations.c',
  'passes/lower_queries/shared_stack.c',
  'passes/lower_queries/slots.c',
  'passes/lower_queries/traversal.c',
  'passes/lower_queries/types.c',
  'passes/lower_queries/unrotate.c',
  'passes/lower_ray_stage/blocks.c',
  'passes/lower_ray_stage/built_ins.c',
  'passes/lower_ray_stage/hit_objects.c',
  'passes/lower_ray_stage/imports.c',
  'passes/lower_ray_stage/interface.c',
  'passes/lower_ray_stage/lower_ray_stage.c',
  'passes/lower_ray_stage/mapped_buffers.c',
  'passes/lower_ray_stage/mapped_descriptors.c',
  'passes/lower_ray_stage/mappings.c',
  'passes/lower_ray_stage/operations.c',
  'passes/lower_ray_stage/places.c',
  'passes/lower_ray_stage/raw_chains.c',
  'passes/lower_ray_stage/ray_flags.c',
  'passes/lower_ray_stage/reset.c',
  'passes/lower_ray_stage/split_samplers.c',
  'passes/make_resumable/continuations.c',
  'passes/make_resumable/demote.c',
  'passes/make_resumable/frames.c',
  'passes/make_resumable/liveness.c',
  'passes/make_resumable/make_resumable.c',
  'passes/make_resumable/narrow.c',
  'passes/make_resumable/piece_loop.c',
  'passes/make_resumable/piece_order.c',
  'passes/make_resumable/pieces.c',
  'passes/make_resumable/saved.c',
  'passes/mark_aliased_resources.c',
  'passes/opaque.c',
  'passes/optimize/call_graph.c',
  'passes/optimize/check_module.c',
  'passes/optimize/compact_ids.c',
  'passes/optimize/copy_blocks.c',
  'passes/optimize/edges.c',
  'passes/optimize/flatten_selections.c',
  'passes/optimize/fold_branches.c',
  'passes/optimize/fold_composites.c',
  'passes/optimize/fold_scalars.c',
  'passes/optimize/graph.c',
  'passes/optimize/hoist_common_code.c',
  'passes/optimize/inline_calls.c',
  'passes/optimize/inline_suspending.c',
  'passes/optimize/localize_variables.c',
  'passes/optimize/match_arms.c',
  'passes/optimize/merge_blocks.c',
  'passes/optimize/number_values.c',
  'passes/optimize/optimize.c',
  'passes/optimize/promote_variables.c',
  'passes/optimize/propagate_constants.c',
  'passes/optimize/remove_dead_code.c',
  'passes/optimize/remove_dead_globals.c',
  'passes/optimize/repair_uses.c',
  'passes/optimize/scratch.c',
  'passes/optimize/simplify.c',
  'passes/optimize/sink_common_code.c',
  'passes/optimize/split_variables.c',
  'passes/optimize/types.c',
  'passes/optimize/unify_returns.c',
  'passes/optimize/unroll_loops.c',
  'passes/optimize/values.c',
  'passes/pack.c',
  'passes/resolve_payload_locations.c',
  'passes/specialize.c',
  'passes/spell_out_fast_math.c',
  'passes/strip_local_layouts.c',
  'passes/strip_ray_features.c',
  'passes/uniformity.c',
  'passes/upgrade_memory_model.c',
)
spirv_sources = files(
  'embedded.c',
  'lower.c',
  'ray_pipeline/dispatch.c',
  'ray_pipeline/float_modes.c',
  'ray_pipeline/link.c',
  'ray_pipeline/lower.c',
  'ray_pipeline/number_table.c',
  'ray_pipeline/numbers.c',
  'ray_pipeline/prepare.c',
  'ray_pipeline/query_slots.c',
  'ray_pipeline/shader.c',
  'ray_pipeline/sizes.c',
  'ray_pipeline/stages.c',
)

spirv_options = {'c_args': strict, 'include_directories': includes, 'pic': true, 'gnu_symbol_visibility': 'hidden'}
spirv_passes = static_library('coppice_spirv_passes', spirv_pass_sources, spirv_grammar,
  dependencies: [os_dep, vulkan_headers, spirv_headers], kwargs: spirv_options)

# It runs on the build machine, for which a cross build compiles the passes once more.
if meson.is_cross_build()
  optimize_runtime = executable('optimize-runtime', 'optimize_runtime.c', os_native_file_sources, os_native_memory_source,
    spirv_pass_sources, spirv_grammar, c_args: '-D_XOPEN_SOURCE=700', include_directories: includes,
    dependencies: [dependency('vulkan', native: true).partial_dependency(compile_args: true, includes: true),
      dependency('SPIRV-Headers', native: true)],
    native: true)
else
  optimize_runtime = executable('optimize-runtime', 'optimize_runtime.c', c_args: strict,
    link_with: spirv_passes, dependencies: [os_dep, vulkan_headers, spirv_headers])
endif

embedded_modules = []
foreach name, module : linkable_modules
  if name.startswith('ray_runtime')
    module = custom_target(name + '_optimized', input: module, output: name + '.spv',
      command: [optimize_runtime, '@INPUT@', '@OUTPUT@'])
  endif
  embedded_modules += custom_target(name + '_words', input: module, output: name + '.inc',
    command: [find_program('embed.py'), '@INPUT@', '@OUTPUT@'])
endforeach

spirv_dep = declare_dependency(
  link_with: static_library('coppice_spirv', spirv_sources, embedded_modules, link_with: spirv_passes,
    dependencies: [vulkan_headers, spirv_headers], kwargs: spirv_options),
  include_directories: includes,
  dependencies: vulkan_headers,
)

# The functions of coppice/lower.h. The library compiles them to export them, and the command to keep them.
spirv_offline_dep = declare_dependency(sources: files('offline.c'), dependencies: [spirv_dep, spirv_headers])
