# Each header has one source in posix and one in windows.
os_folders = {}
foreach machine, system : {'host': host_machine.system(), 'build': build_machine.system()}
  os_folders += {machine: system == 'windows' ? 'windows' : 'posix'}
endforeach

os_sources = is_windows ? ['windows/interned.c', 'windows/win32.c'] : []
foreach name : ['clock', 'environment', 'exit', 'file', 'file_writer', 'log', 'memory', 'shared_library', 'thread']
  os_sources += os_folders['host'] / name + '.c'
endforeach

os_needs = is_windows ? [] : [threads, dependency('dl', static: false)]
os_dep = declare_dependency(include_directories: includes, dependencies: os_needs,
  link_with: static_library('os', os_sources,
    c_args: strict,
    include_directories: includes,
    dependencies: os_needs,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ))

# For the tools that run during a build.
os_native_memory_source = files(os_folders['build'] / 'memory.c')
os_native_file_sources = files(os_folders['build'] / 'file.c', os_folders['build'] / 'file_writer.c')
os_native_file_sources += os_folders['build'] == 'windows' ? files('windows/win32.c') : []
