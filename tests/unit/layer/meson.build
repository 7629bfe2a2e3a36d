foreach name : ['barriers', 'descriptors', 'device_info', 'push_log', 'scope', 'settings']
  test('layer ' + name, executable('test_layer_' + name, name + '.c', dependencies: [cmocka, layer_dep]),
    suite: 'unit')
endforeach
