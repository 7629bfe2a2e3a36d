# What loads and interprets metakernels. The library and the layer link only this.
metakernel_runtime_sources = files(
  'context.c',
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
metakernel_runtime_dep = declare_dependency(include_directories: includes,
  link_with: static_library('metakernel-runtime', metakernel_runtime_sources, c_args: strict,
    include_directories: includes, gnu_symbol_visibility: 'hidden'))

# What the embed tool, the command and the tests need besides.
metakernel_tool_sources = files(
  'hazards.c',
  'read_file.c',
  'reflect.c',
)
metakernel_dep = declare_dependency(dependencies: metakernel_runtime_dep,
  link_with: static_library('metakernel-tools', metakernel_tool_sources, c_args: strict,
    dependencies: [metakernel_runtime_dep, os_dep, dependency('SPIRV-Headers')], gnu_symbol_visibility: 'hidden',
    build_by_default: false))

# It runs on the build machine, so it cannot link the libraries above.
embed_metakernels = executable('embed-metakernels', 'embed.c', os_native_file_sources,
  metakernel_runtime_sources, metakernel_tool_sources, c_args: strict + ['-D_XOPEN_SOURCE=700'],
  include_directories: includes, dependencies: dependency('SPIRV-Headers', native: true), native: true)
