foreach name : ['files', 'system']
  test('os ' + name, executable('test_os_' + name, name + '.c', dependencies: [cmocka, os_dep]), suite: 'unit')
endforeach
