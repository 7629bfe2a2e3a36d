spirv_headers = dependency('SPIRV-Headers')
spirv_core_grammar = spirv_headers.get_variable('includedir') / 'spirv/unified1/spirv.core.grammar.json'

spirv_generated = [
  custom_target('spirv_grammar', input: spirv_core_grammar, output: 'spirv_grammar.inc',
    command: [find_program('grammar.py'), '@INPUT@', '@OUTPUT@']),
  custom_target('trace_library_words', input: trace_library, output: 'trace_library.inc',
    command: [find_program('embed.py'), '@INPUT@', '@OUTPUT@']),
]

spirv_sources = files('descriptors.c', 'functions.c', 'job.c', 'library.c', 'lower.c', 'module.c',
  'operations.c', 'queries.c', 'trace_library.c', 'types.c', 'values.c', 'writer.c')

spirv_dep = declare_dependency(
  link_with: static_library('coppice_spirv', spirv_sources, spirv_generated,
    c_args: strict, include_directories: includes, dependencies: [vulkan_headers, spirv_headers],
    pic: true, gnu_symbol_visibility: 'hidden'),
  include_directories: includes,
  dependencies: vulkan_headers,
)
