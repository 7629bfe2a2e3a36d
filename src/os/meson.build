os_dep = declare_dependency(include_directories: includes, dependencies: threads)
