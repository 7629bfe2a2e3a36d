fs = import('fs')
cc.has_header('uthash.h', dependencies: vulkan_headers, required: true)

shader_hashes = []
foreach name, modules : {'kernels_hash': kernels, 'linkable_modules_hash': linkable_modules}
  inputs = []
  foreach source, spirv : modules
    inputs += spirv
  endforeach
  shader_hashes += custom_target(name, input: inputs, output: name + '.c',
    command: [find_program('device/generate_hash.py'), name, '@OUTPUT@', '@INPUT@'])
endforeach
struct_sizes = custom_target('struct_sizes',
  input: [vulkan.get_variable('includedir') / '../share/vulkan/registry/vk.xml', 'core/newer_vulkan.h'],
  output: 'struct_sizes.c',
  command: [find_program('core/generate_struct_sizes.py'), '@OUTPUT@', '@INPUT@'],
)

# `coppice info` reads it too.
hidden_extensions = files('device/hidden_extensions.c')

# All but the entry point, so that the unit tests can link it too.
layer_parts = static_library('layer_parts', shader_hashes, struct_sizes, hidden_extensions,
  'core/arena.c',
  'core/byte_buffer.c',
  'core/chain.c',
  'core/dispatch.c',
  'core/handle_table.c',
  'core/hook.c',
  'core/host_memory.c',
  'core/instance.c',
  'core/loader_link.c',
  'core/log.c',
  'core/record_cache.c',
  'core/registry.c',
  'core/settings.c',
  'core/settings_file.c',
  'device/buffer_usage.c',
  'device/create_info.c',
  'device/device.c',
  'device/extensions.c',
  'device/kernel_features.c',
  'device/library.c',
  'device/physical_device.c',
  'device/pipeline_cache.c',
  'device/properties.c',
  'device/suballocator.c',
  'device/takeover.c',
  'device/tool_properties.c',
  'device/warm_up.c',
  'objects/accel_struct.c',
  'objects/buffer.c',
  'objects/deferred_operation.c',
  'objects/device_memory.c',
  'objects/dynamic_layout.c',
  'objects/host_commands.c',
  'objects/layer_handle.c',
  'objects/nv_accel_struct.c',
  'objects/nv_geometry.c',
  'objects/private_data.c',
  'objects/private_data_store.c',
  'objects/query_pool.c',
  'objects/ray_binary.c',
  'objects/ray_pipeline.c',
  'objects/ray_shader.c',
  'objects/shadow_layout.c',
  'objects/stage_mappings.c',
  'debugging/capture.c',
  'debugging/messenger.c',
  'debugging/object_names.c',
  'debugging/profile.c',
  'debugging/shader_dump.c',
  'debugging/validation_order.c',
  'commands/accel_struct_commands.c',
  'commands/address_commands.c',
  'commands/bound_state.c',
  'commands/command_buffer.c',
  'commands/conditional_rendering.c',
  'commands/descriptor_log.c',
  'commands/heap_state.c',
  'commands/nv_commands.c',
  'commands/push_constant_log.c',
  'commands/query_commands.c',
  'commands/trace_commands.c',
  'synchronization/barrier.c',
  'synchronization/masks.c',
  'synchronization/queue.c',
  'synchronization/render_pass.c',
  'synchronization/timestamp.c',
  'descriptors/accel_struct_descriptor.c',
  'descriptors/bind_points.c',
  'descriptors/descriptor_buffer.c',
  'descriptors/descriptor_heap.c',
  'descriptors/layout.c',
  'descriptors/update_template.c',
  'descriptors/write.c',
  'pipelines/linked_mappings.c',
  'pipelines/lowering.c',
  'pipelines/module_identifier.c',
  'pipelines/nv_pipeline.c',
  'pipelines/pipeline.c',
  'pipelines/pipeline_binary.c',
  'pipelines/query_mappings.c',
  'pipelines/ray_creation.c',
  'pipelines/ray_gathering.c',
  'pipelines/ray_properties.c',
  'pipelines/shader_module.c',
  'pipelines/shader_object.c',
  'device_lifetime.c',
  'instance_lifetime.c',
  c_args: strict,
  include_directories: includes,
  dependencies: accel_dep.partial_dependency(compile_args: true, includes: true),
  gnu_symbol_visibility: 'hidden',
)
layer_dep = declare_dependency(link_with: layer_parts, include_directories: includes,
  dependencies: [vulkan_headers, os_dep, accel_dep, spirv_dep])

layer_folder = get_option(is_windows ? 'bindir' : 'libdir')
layer = shared_module('VkLayer_coppice_ray_tracing', 'entry.c',
  c_args: strict,
  dependencies: layer_dep,
  gnu_symbol_visibility: 'hidden',
  link_args: is_windows ? [] : ['-Wl,--exclude-libs,ALL', '-Wl,-Bsymbolic'],
  vs_module_defs: 'exports.def',
  name_prefix: is_windows ? '' : 'lib',
  install: true,
  install_dir: layer_folder,
)

manifest_name = 'VkLayer_coppice_ray_tracing@0@.json'.format(manifest_suffix)
manifest_folder = get_option('datadir') / 'vulkan/explicit_layer.d'
# The loader would refuse a hidden extension silently, unless the manifest lists it. Then the refusal is ours.
manifest = {'hidden_extensions': '', 'bits': pointer_bits}
foreach line : fs.read('device/hidden_extensions.c').split('\n')
  if line.strip().startswith('{"VK_')
    manifest += {'hidden_extensions': manifest['hidden_extensions'] +
      ',\n            {"name": "@0@", "spec_version": "1"}'.format(line.split('"')[1])}
  endif
endforeach

# The loader takes a library's path as relative to its manifest. On Windows it needs backslashes, doubled for JSON.
manifest_slash = is_windows ? '\\\\' : '/'
layer_file = fs.name(layer.full_path())
layer_manifest_dir = meson.current_build_dir()
configure_file(input: 'manifest.json.in', output: manifest_name,
  configuration: manifest + {'library_path': '.' + manifest_slash + layer_file})

to_libdir = run_command(find_program('python3'), '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / layer_folder, get_option('prefix') / manifest_folder, check: true).stdout().strip()
installed_layer = (to_libdir / layer_file).replace('/', manifest_slash)
install_data(
  configure_file(input: 'manifest.json.in', output: manifest_name + '.installed',
    configuration: manifest + {'library_path': installed_layer}),
  rename: manifest_name, install_dir: manifest_folder)

# The implicit manifest has a name of its own, or loader 1.4.341 would drop the explicit one for it. It lists no
# extensions, which the loader would add to every driver's. Nor can it be a meta-layer: loader 1.3.239 would then
# list VK_EXT_layer_settings for every program, even with the layer off, and refuse those that enable it.
install_data(
  configure_file(input: 'implicit_manifest.json.in', output: 'VkLayer_coppice_implicit.json.installed',
    configuration: {'library_path': installed_layer, 'bits': pointer_bits}),
  rename: 'VkLayer_coppice_implicit@0@.json'.format(manifest_suffix),
  install_dir: fs.parent(manifest_folder) / 'implicit_layer.d')
