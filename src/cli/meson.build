assimp = dependency('assimp')
libpng = dependency('libpng')

# The command's shaders, each as a header that holds an array named after the file.
cli_shaders = []
foreach source : [
  'bench/large.comp',
  'bench/trace.comp',
  'bench/trace.rchit',
  'bench/trace.rgen',
  'bench/trace.rmiss',
  'render/heat.comp',
  'render/path.comp',
]
  name = source.underscorify()
  cli_shaders += custom_target(name, input: source, output: name + '.h', depfile: name + '.d',
    command: glsl + ['--target-env', 'vulkan1.2', '--variable-name', name])
endforeach

# The way from the installed command to the installed data, so that a prefix can be moved.
to_data = run_command(find_program('python3'), '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / get_option('datadir'),
  get_option('prefix') / get_option('bindir'), check: true).stdout().strip()
subdir('data/vulkan/loader_settings.d')

# The host's reader of serialized structures, which tests link too.
serialized_dep = declare_dependency(include_directories: includes, dependencies: [vulkan_headers, libm],
  link_with: static_library('serialized', 'inspect/export.c', 'inspect/serialized.c', c_args: strict,
    include_directories: includes, dependencies: vulkan_headers))

cli_sources = files(
  'bench/bench.c',
  'bench/broadphase.c',
  'bench/crowd.c',
  'bench/measure.c',
  'bench/oracle.c',
  'bench/pace.c',
  'bench/report.c',
  'bench/rig.c',
  'bench/rivals.c',
  'bench/start.c',
  'bench/tracer.c',
  'bench/workload.c',
  'client/buffer.c',
  'client/gpu.c',
  'client/instance.c',
  'client/program.c',
  'client/structure.c',
  'command.c',
  'crash_guard.c',
  'environment.c',
  'info.c',
  'inspect/inspect.c',
  'interrupt.c',
  'json.c',
  'layer_order.c',
  'main.c',
  'mesh.c',
  'mesh_file.c',
  'mesh_io.c',
  'mesh_mask.c',
  'mesh_scene.c',
  'metakernel.c',
  'output.c',
  'render/picture.c',
  'render/plants.c',
  'render/render.c',
  'render/scene.c',
  'render/stage.c',
  'render/studio.c',
  'render/wood.c',
  'run.c',
)

# The peer of `bench --broadphase`.
bullet = dependency('bullet', required: get_option('bullet'), include_type: 'system')
bullet_peer = []
if bullet.found() and add_languages('cpp', required: get_option('bullet'), native: false)
  bullet_peer = declare_dependency(sources: files('bench/bullet.cpp'), compile_args: '-DHAVE_BULLET',
    dependencies: bullet)
endif

# The peer for the SAH cost of trees.
embree = cc.find_library('embree3', has_headers: 'embree3/rtcore.h', required: get_option('embree'))
embree_peer = []
if embree.found()
  embree_peer = declare_dependency(sources: files('bench/embree.c'), compile_args: '-DHAVE_EMBREE',
    dependencies: embree)
endif

coppice = executable('coppice', cli_sources, hidden_extensions, cli_shaders,
  c_args: strict + ['-DINSTALLED_MANIFEST_FOLDER="@0@"'.format(to_data / 'vulkan/explicit_layer.d'),
    '-DINSTALLED_DATA_FOLDER="@0@"'.format(to_data / 'coppice')],
  include_directories: includes,
  dependencies: [accel_dry_run_dep, serialized_dep, bullet_peer, embree_peer, vulkan, assimp, libpng, libm, threads],
  install: true,
)
install_man('coppice.1')
