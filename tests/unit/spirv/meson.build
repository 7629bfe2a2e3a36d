# The modules of each file of cases become rows of a table, in NAME.inc.
spirv_cases = {}
foreach name : ['shapes', 'refusals']
  spirv_cases += {name: custom_target('spirv_' + name,
    input: ['assembly/frame.spvasm', 'assembly' / name + '.spvasm'], output: name + '.inc',
    command: [find_program('assemble.py'), find_program('spirv-as'), '@INPUT@', '@OUTPUT@', '@PRIVATE_DIR@'])}
endforeach

# From a module's name to its source and glslang's options.
spirv_glsl = {
  'parameters': ['parameters.comp', '-w', '--target-env', 'vulkan1.2'],
  'parameters_lines': ['parameters.comp', '-w', '--target-env', 'vulkan1.0', '-g'],
  'memory_model': ['everything.glsl', '--target-env', 'vulkan1.2', '-S', 'comp', '-DMEMORY_MODEL'],
  'debug_information': ['everything.glsl', '--target-env', 'vulkan1.2', '-S', 'comp', '-gVS'],
}
foreach stage, vulkan_version : {'vert': '1.0', 'tesc': '1.1', 'tese': '1.2', 'geom': '1.3', 'frag': '1.0',
                                 'comp': '1.3', 'task': '1.2', 'mesh': '1.3'}
  spirv_glsl += {stage: ['everything.glsl', '--target-env', 'vulkan' + vulkan_version, '-S', stage,
    '-DSTAGE_' + stage]}
endforeach
foreach name : ['nothing', 'structure', 'one_getter', 'shared_slot']
  spirv_glsl += {name: ['sparing.comp', '--target-env', 'vulkan1.2', '-D' + name.to_upper()]}
endforeach
foreach name : ['folding', 'returns', 'returns_from_loops', 'memory', 'loop_constant', 'decorations', 'template',
                'guarded_loads', 'known_bits', 'unshared', 'common_end', 'sampled_copies', 'doubling']
  spirv_glsl += {'optimize_' + name: ['optimize.comp', '-w', '--target-env', 'vulkan1.2', '-D' + name.to_upper()]}
endforeach
foreach name : ['plain', 'specialized', 'own_index', 'own_memory', 'two_queries']
  foreach version : ['1.0', '1.3']
    spirv_glsl += {'workgroups_@0@_@1@'.format(name, version.underscorify()):
      ['workgroups.comp', '--target-env', 'vulkan' + version, '-D' + name.to_upper()]}
  endforeach
endforeach
foreach name : ['level8', 'level28']
  spirv_glsl += {name: ['call_tree.comp', '--target-env', 'vulkan1.2', '-DTOP=' + name]}
endforeach
foreach name, stage : {'raygen': 'rgen', 'shadows': 'rchit', 'mirror': 'rchit', 'sky': 'rmiss', 'flushes': 'rmiss',
                       'preserves': 'rmiss', 'cut_out': 'rahit', 'sphere': 'rint', 'calls': 'rcall',
                       'queries': 'rchit', 'textures': 'rchit', 'many_sites': 'rchit', 'material': 'rchit',
                       'coherent': 'rmiss', 'scoped': 'rmiss', 'members': 'rchit', 'bounces': 'rgen', 'lit': 'rchit',
                       'lit_by_array': 'rchit', 'long_calls': 'rcall', 'helped': 'rgen', 'polls': 'rgen'}
  spirv_glsl += {name: ['ray_stages.glsl', '--target-env', 'vulkan1.2', '-S', stage, '-D' + name.to_upper()]}
endforeach

spirv_modules = []
foreach name, words : spirv_glsl
  options = []
  foreach word : words
    options += word == words[0] ? [] : word
  endforeach
  spirv_modules += custom_target('spirv_' + name, input: 'glsl' / words[0], output: name + '.spv',
    depfile: name + '.d', command: glsl + options)
endforeach

# Each shape of loop, as glslang emits it and optimized.
foreach name : ['plain', 'counted', 'budget', 'bounded', 'returning', 'flagged', 'rotated', 'nested', 'empty', 'vote',
                'barrier', 'derivative', 'atomic_head', 'polling_head', 'getter_in_head', 'continue_in_switch',
                'inner_loop', 'long_body', 'two_proceeds', 'other_guard']
  module = custom_target('spirv_loop_' + name, input: '../../conformance/shaders/loops.glsl',
    output: 'loop_' + name + '.spv', depfile: 'loop_' + name + '.d',
    command: glsl + ['--target-env', 'vulkan1.2', '-S', name == 'derivative' ? 'frag' : 'comp',
      '-D' + name.to_upper(), '-D' + name.to_upper() + '_COMP'])
  spirv_modules += [module, custom_target('spirv_loop_' + name + '_optimized', input: module,
    output: '@BASENAME@_optimized.spv', command: [find_program('spirv-opt'), '-O', '@INPUT@', '-o', '@OUTPUT@'])]
endforeach

# SPIRV-Tools is C++ behind its C interface.
spirv_tools = [dependency('SPIRV-Tools', include_type: 'system', required: not is_windows)]
if not spirv_tools[0].found()
  warning('The unit tests of src/spirv are left out: they need the library of SPIRV-Tools.')
  subdir_done()
endif
# With `static: false`, Meson would not look in a cross build's sysroot.
spirv_tools += [cc.find_library('stdc++', kwargs: is_windows ? {'static': true} : {}), libm]
foreach name : ['grammar', 'glsl', 'assembly', 'loops', 'malformed', 'optimize', 'ray_pipeline', 'ray_scale', 'ray_validity',
                'shared_stack']
  test('spirv_' + name,
    executable('test_' + name, name + '.c', 'support.c', name.startswith('ray_') ? 'ray_support.c' : [],
      spirv_cases['shapes'], spirv_cases['refusals'],
      dependencies: [cmocka, spirv_dep, spirv_headers, spirv_tools]),
    depends: spirv_modules, workdir: meson.current_build_dir(), suite: 'unit', timeout: 120)
endforeach
