# libcoppice, which holds src/accel and the lowering of src/spirv, and the ways in which other projects find it.

libcoppice = shared_library('coppice', accel_sources, c_args: strict + ['-DCOPPICE_BUILDING_LIBRARY'],
  link_with: accel_tables, dependencies: [accel_needs, spirv_offline_dep], gnu_symbol_visibility: 'hidden',
  version: meson.project_version(), soversion: '0', install: true)

import('pkgconfig').generate(name: 'coppice', libraries: libcoppice, requires_private: 'vulkan',
  description: 'Acceleration structures for Vulkan, by compute shaders alone', variables: 'glsldir=${includedir}')

meson.override_dependency('coppice', declare_dependency(link_with: libcoppice,
  include_directories: include_directories('../../include'), dependencies: vulkan_headers,
  variables: {'glsldir': glsl_include_folder}))

# The CMake package names every folder relative to its own, so that a prefix can be moved.
cmake_dir = get_option('libdir') / 'cmake/coppice'
cmake_values = {
  'version': meson.project_version(),
  'pointer_size': cc.sizeof('void *'),
  'library': import('fs').name(libcoppice.full_path()),
  'import_library': cc.get_argument_syntax() == 'msvc' ? 'coppice.lib' : 'libcoppice.dll.a',
  'is_windows': host_machine.system() == 'windows' ? 'TRUE' : 'FALSE',
}
foreach name : ['bindir', 'includedir', 'libdir']
  path = run_command(find_program('python3'), '-c', 'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
    get_option('prefix') / get_option(name), get_option('prefix') / cmake_dir, check: true).stdout()
  cmake_values += {name: path.strip().replace('\\', '/')}
endforeach
foreach name : ['coppice-config.cmake', 'coppice-config-version.cmake']
  configure_file(input: name + '.in', output: name, configuration: cmake_values, install_dir: cmake_dir)
endforeach
