project('coppice', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'pkgconfig.relocatable=true'],
)

cc = meson.get_compiler('c')
is_windows = host_machine.system() == 'windows'
# A 32-bit layer's manifests have names of their own, so that it can be installed beside a 64-bit one.
pointer_bits = 8 * cc.sizeof('void *')
manifest_suffix = pointer_bits == 32 ? '_32' : ''
add_project_arguments('-D_XOPEN_SOURCE=700', '-DCOPPICE_VERSION="@0@"'.format(meson.project_version()),
  '-DCOPPICE_MANIFEST_SUFFIX="@0@"'.format(manifest_suffix), language: 'c')

if cc.get_id() == 'msvc' # whose C headers lack it
  add_project_arguments('-Dmax_align_t=double', language: 'c')
endif
# So that a DLL needs nothing beside it.
if is_windows
  add_project_link_arguments(cc.get_supported_link_arguments('-static-libgcc'), language: 'c')
endif

# For the product's own targets; tests go without.
strict = cc.get_supported_arguments('-Wconversion', '-Wshadow', '-Wstrict-prototypes',
  '-Wmissing-prototypes', '-Wformat=2', '-Wundef', '-Wvla')

vulkan = dependency('vulkan', version: '>= 1.3.239')
vulkan_headers = vulkan.partial_dependency(compile_args: true, includes: true)
threads = dependency('threads')
libm = cc.find_library('m', required: not is_windows, static: false)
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

cmocka = dependency('cmocka', include_type: 'system', required: get_option('tests'))
if cmocka.found()
  subdir('tests/support')
  subdir('tests/unit')
  subdir('tests/conformance')
endif
# These are driven by scripts, which start the programs themselves.
if cmocka.found() and not meson.is_cross_build() and not is_windows
  subdir('tests/cli')
  subdir('tests/fuzz')
  subdir('tests/install')
endif
