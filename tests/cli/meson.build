foreach judge : ['crowd', 'oracle']
  test('bench-' + judge, executable('bench_' + judge, judge + '.c',
    objects: coppice.extract_objects('bench' / judge + '.c', 'command.c', 'mesh.c'),
    include_directories: includes,
    dependencies: [cmocka, vulkan_headers, libm],
  ), suite: 'cli')
endforeach

program = executable('program', 'program.c', dependencies: vulkan)

foreach script, groups : {
  'command.py': ['Usage', 'Run', 'Info', 'BadFiles', 'Render', 'Bench'],
  'layers.py': ['Validation', 'Driver'],
  'looking.py': ['Inspect', 'Beneath', 'Metakernel', 'Settings'],
  'scenes.py': ['Scenes'],
}
  foreach group : groups
    test('command-' + group.to_lower(), find_program('python3'), suite: 'cli', timeout: 600,
      args: ['-B', files(script), '-v', group],
      env: {'COPPICE': coppice.full_path(), 'PROGRAM': program.full_path()},
      depends: [coppice, layer, program],
    )
  endforeach
endforeach
