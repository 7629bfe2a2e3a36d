metakernel_language = files(
  'context.c',
  'hazards.c',
  'kernel.c',
  'lexer.c',
  'operations.c',
  'parse.c',
  'parse_expression.c',
  'program.c',
  'resolve.c',
  'run.c',
  'schedule.c',
  'syntax.c',
)

metakernel_dep = declare_dependency(include_directories: includes,
  link_with: static_library('metakernel', metakernel_language, c_args: strict, include_directories: includes,
    dependencies: dependency('SPIRV-Headers'), gnu_symbol_visibility: 'hidden'))

embed_metakernels = executable('embed-metakernels', 'embed.c', metakernel_language, c_args: strict,
  include_directories: includes, dependencies: dependency('SPIRV-Headers', native: true), native: true)
