spirv_headers = dependency('SPIRV-Headers')
spirv_core_grammar = spirv_headers.get_variable('includedir') / 'spirv/unified1/spirv.core.grammar.json'

spirv_generated = [
  custom_target('spirv_grammar', input: spirv_core_grammar, output: 'spirv_grammar.inc',
    command: [find_program('ir/grammar.py'), '@INPUT@', '@OUTPUT@']),
  custom_target('trace_library_words', input: trace_library, output: 'trace_library.inc',
    command: [find_program('embed.py'), '@INPUT@', '@OUTPUT@']),
]

spirv_sources = files(
  'ir/build.c',
  'ir/containers.c',
  'ir/context.c',
  'ir/flow.c',
  'ir/grammar.c',
  'ir/module.c',
  'ir/read.c',
  'ir/write.c',
  'lower.c',
  'passes/link.c',
  'passes/lower_descriptors/address_buffers.c',
  'passes/lower_descriptors/lower_descriptors.c',
  'passes/lower_queries/lifetimes.c',
  'passes/lower_queries/lower_queries.c',
  'passes/lower_queries/operations.c',
  'passes/lower_queries/slots.c',
  'passes/lower_queries/traversal.c',
  'passes/lower_queries/types.c',
  'passes/opaque.c',
  'passes/strip_ray_features.c',
  'trace_library.c',
)

spirv_dep = declare_dependency(
  link_with: static_library('coppice_spirv', spirv_sources, spirv_generated,
    c_args: strict, include_directories: includes, dependencies: [vulkan_headers, spirv_headers],
    pic: true, gnu_symbol_visibility: 'hidden'),
  include_directories: includes,
  dependencies: vulkan_headers,
)
