foreach name : ['barriers', 'create_info', 'descriptors', 'masks', 'push_constant_log', 'settings']
  test('layer ' + name, executable('test_layer_' + name, name + '.c', dependencies: [cmocka, layer_dep]),
    suite: 'unit')
endforeach
