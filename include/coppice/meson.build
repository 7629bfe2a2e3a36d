install_headers('broadphase.h', 'coppice.h', 'format.h', 'lower.h', 'types.h', subdir: 'coppice')

# Made when the project is configured, so that a parent project's shaders can include it without a dependency.
configure_file(input: '../../shaders/trace/query.glsl', output: 'ray_query.glsl', depfile: 'ray_query.d',
  command: [find_program('amalgamate.py'), '@INPUT@', '@OUTPUT@', '@DEPFILE@', meson.project_source_root() / 'include'],
  install_dir: get_option('includedir') / 'coppice')
glsl_include_folder = meson.project_build_root() / 'include'
