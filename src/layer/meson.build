fs = import('fs')
cc.has_header('uthash.h', required: true)

kernel_modules = []
foreach source, spirv : kernels
  kernel_modules += spirv
endforeach
layer_tables = custom_target('layer_tables',
  input: [vulkan.get_variable('includedir') / '../share/vulkan/registry/vk.xml', 'core/newer_vulkan.h', kernel_modules],
  output: 'tables.c',
  command: [find_program('generate_tables.py'), '@OUTPUT@', '@INPUT@'],
)

# `coppice info` reads it too.
hidden_extensions = files('device/hidden_extensions.c')

# All but the entry point, so that the unit tests can link it too.
layer_parts = static_library('layer_parts', layer_tables, hidden_extensions,
  'acceleration_structure.c',
  'barrier.c',
  'bound_state.c',
  'buffer.c',
  'capture.c',
  'cell.c',
  'chain.c',
  'command_buffer.c',
  'debug_names.c',
  'deferred_operation.c',
  'descriptor_set.c',
  'descriptor_template.c',
  'device.c',
  'device_info.c',
  'dispatch.c',
  'handle_table.c',
  'host_memory.c',
  'instance.c',
  'kernel_features.c',
  'log.c',
  'mapped_buffer.c',
  'physical_device.c',
  'pipeline_cache.c',
  'private_data.c',
  'properties.c',
  'push_log.c',
  'query_pool.c',
  'queue.c',
  'render_pass.c',
  'safe_copy.c',
  'scope.c',
  'settings.c',
  'shader.c',
  'structure_commands.c',
  'warm_up.c',
  'validation_order.c',
  c_args: strict,
  include_directories: includes,
  dependencies: [vulkan_headers, threads],
  gnu_symbol_visibility: 'hidden',
)
layer_dep = declare_dependency(link_with: layer_parts, include_directories: includes,
  dependencies: [vulkan_headers, threads, dependency('dl'), accel_dep, spirv_dep])

layer = shared_module('VkLayer_coppice_ray_tracing', 'entry.c',
  c_args: strict,
  dependencies: layer_dep,
  gnu_symbol_visibility: 'hidden',
  link_args: ['-Wl,--exclude-libs,ALL', '-Wl,-Bsymbolic'],
  install: true,
)

manifest_name = 'VkLayer_coppice_ray_tracing.json'
manifest_folder = get_option('datadir') / 'vulkan/explicit_layer.d'
# The loader would refuse a hidden extension without a word, unless the manifest lists it. Then the refusal is ours.
manifest = {'hidden_extensions': ''}
foreach line : fs.read('device/hidden_extensions.c').split('\n')
  if line.strip().startswith('{"VK_')
    manifest += {'hidden_extensions': manifest['hidden_extensions'] +
      ',\n            {"name": "@0@", "spec_version": "1"}'.format(line.split('"')[1])}
  endif
endforeach

# The loader takes a library's path as relative to its manifest.
layer_file = fs.name(layer.full_path())
layer_manifest_dir = meson.current_build_dir()
configure_file(input: 'manifest.json.in', output: manifest_name,
  configuration: manifest + {'library_path': './' + layer_file})

to_libdir = run_command(find_program('python3'), '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / get_option('libdir'), get_option('prefix') / manifest_folder, check: true).stdout().strip()
install_data(
  configure_file(input: 'manifest.json.in', output: manifest_name + '.installed',
    configuration: manifest + {'library_path': to_libdir / layer_file}),
  rename: manifest_name, install_dir: manifest_folder)
