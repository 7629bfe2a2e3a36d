project('coppice', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'pkgconfig.relocatable=true'],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_XOPEN_SOURCE=700', '-DCOPPICE_VERSION="@0@"'.format(meson.project_version()),
  language: 'c')

# For the product's own targets; tests go without.
strict = cc.get_supported_arguments('-Wconversion', '-Wshadow', '-Wstrict-prototypes',
  '-Wmissing-prototypes', '-Wformat=2', '-Wundef', '-Wvla')

vulkan = dependency('vulkan', version: '>= 1.3.239')
vulkan_headers = vulkan.partial_dependency(compile_args: true, includes: true)
threads = dependency('threads')
libm = cc.find_library('m')
glslang = find_program('glslangValidator')

includes = include_directories('include', 'src', 'shaders')

subdir('include/coppice')
subdir('shaders')
subdir('src/os')
subdir('src/metakernel')
subdir('metakernels')
subdir('src/accel')
subdir('src/spirv')
subdir('src/library')

if get_option('tools').disable_auto_if(meson.is_subproject()).disabled()
  subdir_done()
endif
subdir('src/layer')
subdir('src/os/process')
subdir('src/cli')

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests/unit')
  subdir('tests/conformance')
  subdir('tests/cli')
  subdir('tests/fuzz')
  subdir('tests/install')
endif
