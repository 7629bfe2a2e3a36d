# libFuzzer targets, which only clang can link: .ci/fuzz builds and runs them.
foreach name, needs : {
  'metakernel': declare_dependency(sources: metakernel_test_library, dependencies: metakernel_dep),
  'serialized': serialized_dep,
  'spirv': spirv_dep,
}
  executable('fuzz_' + name, name + '.c', dependencies: needs, link_args: '-fsanitize=fuzzer',
    build_by_default: false)
endforeach
alias_target('fuzz-seeds', spirv_modules, spirv_cases['shapes'], spirv_cases['refusals'])
