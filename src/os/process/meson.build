# What only the commands need of the operating system. It acts on the whole process, so the layer and the
# library must not link it.
os_process_dep = declare_dependency(dependencies: os_dep,
  link_with: static_library('os_process',
    'crash_guard.c',
    'folder_list.c',
    'interrupt.c',
    'mapped_file.c',
    'process.c',
    'temporary_folder.c',
    c_args: strict,
    dependencies: os_dep,
  ))
