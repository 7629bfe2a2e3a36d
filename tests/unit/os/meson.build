foreach source : ['files.c', 'options.c', 'process.c', 'system.c'] + (is_windows ? ['windows/log.c', 'windows/registry.c'] : [])
  name = fs.stem(source)
  test('os ' + name, executable('test_os_' + name, source, dependencies: [cmocka, test_system_dep]), suite: 'unit')
endforeach
