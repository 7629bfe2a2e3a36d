# The tests use POSIX threads on every system.
test_system_dep = declare_dependency(include_directories: '..',
  dependencies: [os_process_dep, is_windows ? cc.find_library('winpthread', static: true) : threads],
  link_with: static_library('test-system', 'system.c', os_folders['host'] + '.c', include_directories: '..',
    dependencies: os_process_dep))
