foreach name, folder : {'aabb_scene': 'bench', 'oracle': 'bench', 'picture': 'bench/paths'}
  test('bench-' + name, executable('bench_' + name, name + '.c', '../../src/cli' / folder / name + '.c',
    dependencies: [cmocka, cli_dep],
  ), suite: 'cli')
endforeach

program = executable('program', 'program.c', dependencies: vulkan)

cli_programs = [coppice]
cli_scripts = [
  ['command.py', ['Run', 'Info', 'Launcher']],
  ['inspect_many.py', ['InspectMany']],
  ['implicit.py', ['Implicit']],
  ['install.py', ['Install']],
  ['layers.py', ['Validation']],
  ['looking.py', ['Metakernel', 'Settings']],
]
if has_render and has_bench
  cli_programs += [coppice_render, coppice_bench]
  cli_scripts += [
    ['command.py', ['Usage', 'BadFiles', 'Render', 'Bench']],
    ['layers.py', ['Driver']],
    ['looking.py', ['Inspect', 'Beneath']],
    ['scenes.py', ['Scenes']],
  ]
else
  warning('Most tests of the command are left out: they need render and bench.')
endif

foreach script : cli_scripts
  foreach group : script[1]
    test('command-' + group.to_lower(), find_program('python3'), suite: 'cli', timeout: 600,
      args: ['-B', files(script[0]), '-v', group],
      env: {'COPPICE_COMMAND': coppice.full_path(), 'PROGRAM': program.full_path()},
      depends: cli_programs + [layer, program],
    )
  endforeach
endforeach
