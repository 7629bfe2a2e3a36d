# Three programs: `coppice`, which is the launcher, and the two that it starts.
#
#   launcher       its main, and the subcommands run, info, inspect, lower and metakernel
#   render, bench  coppice-render and coppice-bench
#   common         errors, options, the environment, JSON and output files, for all three
#   client         a plain Vulkan client, for all three
#   inspect        the host's reader of serialized structures, for the launcher, bench and the tests
#   mesh           meshes from files and generated ones, for render and bench

serialized_dep = declare_dependency(include_directories: includes, dependencies: [vulkan_headers, libm],
  link_with: static_library('serialized', 'inspect/export.c', 'inspect/serialized.c', c_args: strict,
    include_directories: includes, dependencies: vulkan_headers))

cli_needs = [os_process_dep, vulkan, dependency('jansson', version: '>= 2.8'), libm]
cli_dep = declare_dependency(dependencies: cli_needs,
  link_with: static_library('cli',
    'client/accel_struct.c',
    'client/buffer.c',
    'client/gpu.c',
    'client/instance.c',
    'client/pipeline.c',
    'common/command.c',
    'common/environment.c',
    'common/json.c',
    'common/output.c',
    'common/text.c',
    'mesh/mesh.c',
    'mesh/vegetation.c',
    c_args: strict,
    dependencies: cli_needs,
  ))

# For each folder of programs, its relative paths to the other installed files, so that a prefix can be moved.
programs_dir = get_option('libexecdir') / 'coppice'
locations_from = {}
foreach name, folder : {'bindir': get_option('bindir'), 'programs_dir': programs_dir}
  definitions = []
  foreach macro, target : {'INSTALLED_DATADIR': get_option('datadir'), 'INSTALLED_PROGRAMS': programs_dir}
    path = run_command(find_program('python3'), '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
      get_option('prefix') / target, get_option('prefix') / folder, check: true).stdout().strip()
    definitions += '-D@0@="@1@"'.format(macro, path.replace('\\', '/'))
  endforeach
  locations_from += {name: declare_dependency(sources: files('common/locations.c'), compile_args: definitions)}
endforeach
if not is_windows
  subdir('data/vulkan/loader_settings.d')
endif

coppice = executable('coppice', hidden_extensions,
  'launcher/info.c',
  'launcher/input_file.c',
  'launcher/inspect.c',
  'launcher/inspect_figures.c',
  'launcher/inspect_summary.c',
  'launcher/install.c',
  'launcher/lower.c',
  'launcher/main.c',
  'launcher/metakernel.c',
  'launcher/programs.c',
  'launcher/run.c',
  'launcher' / os_folders['host'] / 'layer_order.c',
  'launcher' / os_folders['host'] / 'registration.c',
  c_args: strict,
  dependencies: [cli_dep, locations_from['bindir'], accel_dry_run_dep, serialized_dep, spirv_offline_dep],
  install: true,
)
if not is_windows
  install_man('coppice.1')
endif

# Each shader becomes a header that holds an array named after the file.
cli_shaders = {}
foreach program, sources : {
  'render': ['heat.comp', 'path.comp'],
  'bench': ['large.comp', 'trace.comp', 'trace.rchit', 'trace.rgen', 'trace.rmiss', 'paths/cut_out.rahit',
    'paths/layered.rchit', 'paths/material.rchit', 'paths/path.rgen', 'paths/sky.rmiss', 'paths/sun.rmiss',
    'recording/dispatch.comp', 'recording/draw.vert'],
}
  headers = []
  foreach source : sources
    name = (program / source).underscorify()
    headers += custom_target(name, input: program / source, output: name + '.h', depfile: name + '.d',
      command: glsl + ['--target-env', 'vulkan1.2', '--variable-name', name])
  endforeach
  cli_shaders += {program: headers}
endforeach

path_query_shaders = []
foreach materials : ['1', '8', '64', '256']
  name = 'bench_paths_path_comp_' + materials
  path_query_shaders += custom_target(name, input: 'bench/paths/path.comp', output: name + '.h', depfile: name + '.d',
    command: glsl + ['--target-env', 'vulkan1.2', '--variable-name', name, '-DMATERIALS=' + materials])
endforeach

posix_only = 'render and bench are not for Windows'
render_assimp = dependency('assimp', required: get_option('render').require(not is_windows, error_message: posix_only))
bench_assimp = dependency('assimp', required: get_option('bench').require(not is_windows, error_message: posix_only))
libpng = dependency('libpng', required: get_option('render'))
has_render = render_assimp.found() and libpng.found()
has_bench = bench_assimp.found()
summary({'render': has_render, 'bench': has_bench}, section: 'Optional subcommands', bool_yn: true)

if has_render or has_bench
  assimp = has_render ? render_assimp : bench_assimp
  mesh_load_dep = declare_dependency(dependencies: assimp,
    link_with: static_library('mesh_load',
      'mesh/assimp_io.c',
      'mesh/assimp_scene.c',
      'mesh/keyword_mask.c',
      'mesh/load.c',
      c_args: strict,
      dependencies: [cli_dep, assimp],
    ))
endif

if has_render
  coppice_render = executable('coppice-render', cli_shaders['render'],
    'render/builtin_scene.c',
    'render/device_scene.c',
    'render/main.c',
    'render/mesh_scene.c',
    'render/picture.c',
    'render/scene.c',
    c_args: strict,
    dependencies: [mesh_load_dep, cli_dep, locations_from['programs_dir'], libpng],
    install: true,
    install_dir: programs_dir,
  )
endif

if has_bench
  # `bench --broadphase` compares its times with Bullet's.
  bullet = dependency('bullet', required: get_option('bullet'), include_type: 'system')
  bullet_dep = []
  if bullet.found() and add_languages('cpp', required: get_option('bullet'), native: false)
    bullet_dep = declare_dependency(sources: files('bench/bullet.cpp'), compile_args: '-DHAVE_BULLET',
      dependencies: bullet)
  endif

  # `bench --rows sah` compares its SAH costs with Embree's.
  embree = cc.find_library('embree3', has_headers: 'embree3/rtcore.h', required: get_option('embree'))
  embree_dep = []
  if embree.found()
    embree_dep = declare_dependency(sources: files('bench/embree.c'), compile_args: '-DHAVE_EMBREE',
      dependencies: embree)
  endif

  coppice_bench = executable('coppice-bench', cli_shaders['bench'], path_query_shaders,
    'bench/aabb_scene.c',
    'bench/broadphase.c',
    'bench/comparison.c',
    'bench/harness.c',
    'bench/main.c',
    'bench/measure.c',
    'bench/oracle.c',
    'bench/paths/paths.c',
    'bench/paths/picture.c',
    'bench/paths/pipelines.c',
    'bench/recording/frame.c',
    'bench/recording/recording.c',
    'bench/repetition.c',
    'bench/report.c',
    'bench/startup.c',
    'bench/tracer.c',
    'bench/workload.c',
    c_args: strict,
    dependencies: [mesh_load_dep, cli_dep, locations_from['programs_dir'], accel_dep, serialized_dep, bullet_dep,
      embree_dep],
    install: true,
    install_dir: programs_dir,
  )
endif
