assimp = dependency('assimp')
libpng = dependency('libpng')

# The command's shaders, each as a header that holds an array named after the file.
cli_shaders = []
foreach source : [
  'bench/trace.comp',
  'bench/trace.rchit',
  'bench/trace.rgen',
  'bench/trace.rmiss',
]
  name = source.underscorify()
  cli_shaders += custom_target(name, input: source, output: name + '.h', depfile: name + '.d',
    command: glsl + ['--target-env', 'vulkan1.2', '--variable-name', name])
endforeach

# The way from the installed command to the installed manifest, so that a prefix can be moved.
command_steps = (get_option('prefix') / get_option('bindir')).split('/')
manifest_steps = (get_option('prefix') / get_option('datadir') / 'vulkan/explicit_layer.d').split('/')
steps_up = []
steps_down = []
foreach depth : range(command_steps.length() + manifest_steps.length())
  from = command_steps.get(depth, '')
  to = manifest_steps.get(depth, '')
  if from != to or steps_down != []
    steps_up += from == '' ? [] : ['..']
    steps_down += to == '' ? [] : [to]
  endif
endforeach

cli_sources = files(
  'bench/bench.c',
  'bench/measure.c',
  'bench/oracle.c',
  'bench/report.c',
  'bench/tracer.c',
  'bench/workload.c',
  'client/buffer.c',
  'client/gpu.c',
  'client/instance.c',
  'client/program.c',
  'client/structure.c',
  'command.c',
  'environment.c',
  'main.c',
  'mesh.c',
  'metakernel.c',
  'run.c',
)

coppice = executable('coppice', cli_sources, cli_shaders,
  c_args: strict + ['-DINSTALLED_MANIFEST_FOLDER="@0@"'.format('/'.join(steps_up + steps_down))],
  include_directories: includes,
  dependencies: [accel_dep, vulkan, assimp, libpng, libm],
  install: true,
)
