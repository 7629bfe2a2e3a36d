project('trace', 'c', default_options: ['c_std=c11', 'warning_level=2'])

coppice = dependency('coppice')

shader = custom_target('trace_comp', input: 'trace.comp', output: 'trace_comp.h',
  command: [find_program('glslangValidator'), '--quiet', '--target-env', 'vulkan1.2', '--variable-name', 'trace_comp',
    '-I' + coppice.get_variable('glsldir'), '-o', '@OUTPUT@', '@INPUT@'])

executable('trace', 'trace.c', 'scene.c', 'setup.c', shader, dependencies: [coppice, dependency('vulkan')])
