# What only the commands need of the operating system. It acts on the whole process, so the layer and the
# library must not link it.
os_process_names = ['folder_list', 'interrupt', 'mapped_file', 'process', 'temporary_folder']
os_process_names += is_windows ? ['command_line', 'layer_registry', 'options'] : ['child', 'crash_guard']
os_process_sources = []
foreach name : os_process_names
  os_process_sources += os_folders['host'] / name + '.c'
endforeach
os_process_dep = declare_dependency(dependencies: os_dep,
  link_with: static_library('os_process', os_process_sources, c_args: strict, dependencies: os_dep))
