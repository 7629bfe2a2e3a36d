/* What the optimizer makes of a module. The conformance suite runs the pipelines that it has been through. */
#include "spirv/passes/optimize/optimize.h"
#include "spirv/ir/read.h"
#include "spirv/ir/write.h"
#include "support.h"

#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <string.h>

static SpirvStatus optimize(SpirvWords module, const VkAllocationCallbacks *allocator, SpirvResult *result)
{
    *result = (SpirvResult){0};
    Context context = {allocator, result, .status = SPIRV_LOWERED};
    Module *read = module_read(&context, module);
    if (read) {
        optimize_module(read);
        module_write(read);
    }
    context_release(&context);
    return context.status;
}

static const char *optimized_text(SpirvWords module)
{
    SpirvResult result;
    assert_valid(module);
    return text_of_result(optimize(module, NULL, &result), &result);
}

static unsigned count(const char *text, const char *part)
{
    unsigned found = 0;
    for (; (text = strstr(text, part)); text++)
        found++;
    return found;
}

/* A compute shader that has loaded %n from the buffer word %word. */
static SpirvWords shader(const char *functions, const char *code)
{
    char text[4096];
    int length = snprintf(
        text, sizeof text,
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %%main \"main\" %%buffer "
        "OpExecutionMode %%main LocalSize 1 1 1 OpDecorate %%Block Block OpMemberDecorate %%Block 0 Offset 0 "
        "OpDecorate %%buffer DescriptorSet 0 OpDecorate %%buffer Binding 0 "
        "%%void = OpTypeVoid %%bool = OpTypeBool %%uint = OpTypeInt 32 0 %%Main = OpTypeFunction %%void "
        "%%Getter = OpTypeFunction %%uint %%uint %%Local = OpTypePointer Function %%uint "
        "%%true = OpConstantTrue %%bool %%zero = OpConstant %%uint 0 %%one = OpConstant %%uint 1 "
        "%%forty = OpConstant %%uint 40 %%Block = OpTypeStruct %%uint %%Word = OpTypePointer StorageBuffer "
        "%%uint "
        "%%Buffer = OpTypePointer StorageBuffer %%Block %%buffer = OpVariable %%Buffer StorageBuffer %s "
        "%%main = OpFunction %%void None %%Main %%start = OpLabel %%word = OpAccessChain %%Word %%buffer "
        "%%zero "
        "%%n = OpLoad %%uint %%word %s OpReturn OpFunctionEnd",
        functions, code);
    assert_in_range(length, 1, sizeof text - 1);
    return assembled(text);
}

static void what_is_known_folds_to_one_store(void **state)
{
    (void)state;
    const char *text = optimized_text(compiled("optimize_folding"));
    assert_has(strstr(text, "OpStore"), " %uint_243678\n");
    assert_int_equal(count(text, "OpLabel"), 1);
    assert_int_equal(count(text, "OpVariable"), 1);
    assert_int_equal(count(text, "OpTypeStruct"), 1);
}

static void returns_from_selections_need_no_switch_and_no_flag(void **state)
{
    (void)state;
    const char *text = optimized_text(compiled("optimize_returns"));
    assert_lacks(text, "OpFunctionCall");
    assert_lacks(text, "OpSwitch");
    assert_int_equal(count(text, "OpBranchConditional"), 2);
    assert_int_equal(count(text, "OpPhi"), 2);
}

static void returns_from_loops_are_inlined_and_add_no_loop(void **state)
{
    (void)state;
    const char *text = optimized_text(compiled("optimize_returns_from_loops"));
    assert_lacks(text, "OpFunctionCall");
    assert_lacks(text, "OpTypePointer Function");
    assert_in_range(count(text, "OpLoopMerge"), 3, 5);
}

static void only_what_is_indexed_and_read_stays_in_memory(void **state)
{
    (void)state;
    const char *text = optimized_text(compiled("optimize_memory"));
    assert_has(text, "OpVariable %_ptr_Function__arr_uint_uint_9 ");
    assert_has(text, "OpVariable %_ptr_Function__arr_uint_uint_5 ");
    assert_int_equal(count(text, "OpVariable"), 3);
    assert_lacks(text, "12345");
}

static void a_constant_is_followed_around_a_loop_and_through_a_shuffle(void **state)
{
    (void)state;
    const char *text = optimized_text(compiled("optimize_loop_constant"));
    assert_lacks(text, "OpPhi");
    assert_lacks(text, "OpGroupNonUniformShuffle");
    assert_lacks(text, "int_54");
    assert_has(text, " %float_2_5\n");
}

static void decorations_hints_and_floating_point_arithmetic_stay(void **state)
{
    (void)state;
    const char *text = optimized_text(compiled("optimize_decorations"));
    assert_lacks(text, "OpFunctionCall");
    assert_int_equal(count(text, " NoContraction\n"), 4);
    assert_int_equal(count(text, "OpFMul"), 2);
    assert_has(text, "OpFSub");
    static const char *const kept[] = {" RelaxedPrecision\n", " AliasedPointer\n", " RestrictPointer\n",
                                       " Volatile\n",         " DontFlatten\n",    " Unroll\n"};
    for (size_t i = 0; i < sizeof kept / sizeof *kept; i++)
        assert_has(text, kept[i]);
    assert_lacks(text, "OpPhi %_ptr");

    unsigned long image = 0;
    assert_int_equal(sscanf(strstr(text, "OpImageSampleExplicitLod"), "%*s %*s %%%lu", &image),
                     1); /* NOLINT */
    char decoration[64];
    snprintf(decoration, sizeof decoration, "OpDecorate %%%lu NonUniform\n", image);
    assert_has(text, decoration);
}

/* How many branches are left of a selection whose one arm computes %x. */
static unsigned branches_around(const char *control, const char *arm)
{
    char code[1024];
    snprintf(
        code, sizeof code,
        "%%is = OpINotEqual %%bool %%n %%zero OpSelectionMerge %%end %s OpBranchConditional %%is %%arm %%end "
        "%%arm = OpLabel %s OpBranch %%end "
        "%%end = OpLabel %%either = OpPhi %%uint %%x %%arm %%one %%start OpStore %%word %%either",
        control, arm);
    return count(optimized_text(shader("", code)), "OpBranchConditional");
}

static unsigned branches_around_products(unsigned length)
{
    char arm[768] = "%p1 = OpIMul %uint %n %n ";
    for (unsigned i = 2; i < length; i++)
        snprintf(arm + strlen(arm), sizeof arm - strlen(arm), "%%p%u = OpIMul %%uint %%p%u %%n ", i, i - 1);
    snprintf(arm + strlen(arm), sizeof arm - strlen(arm), "%%x = OpIMul %%uint %%p%u %%n", length - 1);
    return branches_around("None", arm);
}

static void only_a_short_arm_that_is_harmless_in_every_lane_is_flattened(void **state)
{
    (void)state;
    const char *const product = "%a = OpIAdd %uint %n %forty %x = OpIMul %uint %a %n";
    assert_int_equal(branches_around("None", product), 0);
    assert_int_equal(branches_around("DontFlatten", product), 1);
    assert_int_equal(branches_around("None", "%x = OpUDiv %uint %forty %n"), 1);
    assert_int_equal(branches_around("None", "%x = OpLoad %uint %word"), 1);
    assert_int_equal(branches_around_products(20), 0);
    assert_int_equal(branches_around_products(21), 1);
}

static void built_ins_and_push_constants_are_loaded_early_unless_an_index_varies(void **state)
{
    (void)state;
    const char *text = optimized_text(compiled("optimize_guarded_loads"));
    assert_int_equal(count(text, "OpBranchConditional"), 2);
    assert_int_equal(count(strstr(text, "OpBranchConditional"), "OpAccessChain %_ptr_PushConstant"), 1);
}

static void a_test_of_bits_is_decided_only_if_all_of_them_are_known(void **state)
{
    (void)state;
    const char *text = optimized_text(compiled("optimize_known_bits"));
    assert_lacks(text, "int_111");
    assert_has(text, "int_222");
    assert_has(text, "int_333");
    assert_has(text, "int_444");
    assert_int_equal(count(text, "OpBranchConditional"), 2);
}

static void what_all_arms_begin_with_is_computed_once(void **state)
{
    (void)state;
    const char *text = optimized_text(compiled("optimize_template"));
    assert_int_equal(count(text, " Sqrt "), 1);
    assert_int_equal(count(text, " Log "), 1);
    assert_int_equal(count(text, " Sin "), 3);
}

static void descriptors_subgroups_and_loads_after_a_store_stay_in_their_arms(void **state)
{
    (void)state;
    const char *text = optimized_text(compiled("optimize_unshared"));
    assert_int_equal(count(text, "OpAccessChain %_ptr_UniformConstant"), 3);
    assert_int_equal(count(text, "OpGroupNonUniformShuffle"), 3);
    assert_int_equal(count(text, " Sqrt "), 3);
}

/* Both arms do the same, with the descriptor of an index that is uniform only within each. */
static const char *text_of_arms(const char *before, const char *type, const char *operation)
{
    char text[4096];
    int length = snprintf(
        text, sizeof text,
        "OpCapability Shader OpCapability ImageQuery OpMemoryModel Logical GLSL450 "
        "OpEntryPoint GLCompute %%main \"main\" %%buffers %%images OpExecutionMode %%main LocalSize 1 1 1 "
        "OpDecorate %%Block Block OpMemberDecorate %%Block 0 Offset 0 OpMemberDecorate %%Block 1 Offset 4 "
        "OpDecorate %%Words ArrayStride 4 OpDecorate %%buffers DescriptorSet 0 OpDecorate %%buffers Binding "
        "0 "
        "OpDecorate %%images DescriptorSet 0 OpDecorate %%images Binding 1 "
        "%%void = OpTypeVoid %%bool = OpTypeBool %%uint = OpTypeInt 32 0 %%uvec4 = OpTypeVector %%uint 4 "
        "%%uvec2 = OpTypeVector %%uint 2 %%origin = OpConstantNull %%uvec2 "
        "%%Main = OpTypeFunction %%void %%zero = OpConstant %%uint 0 %%two = OpConstant %%uint 2 "
        "%%Words = OpTypeRuntimeArray %%uint %%Block = OpTypeStruct %%uint %%Words "
        "%%Blocks = OpTypeArray %%Block %%two %%Buffers = OpTypePointer StorageBuffer %%Blocks "
        "%%Buffer = OpTypePointer StorageBuffer %%Block %%Word = OpTypePointer StorageBuffer %%uint "
        "%%Image = OpTypeImage %%uint 2D 0 0 0 1 Unknown %%Array = OpTypeArray %%Image %%two "
        "%%Images = OpTypePointer UniformConstant %%Array %%Slot = OpTypePointer UniformConstant %%Image "
        "%%buffers = OpVariable %%Buffers StorageBuffer %%images = OpVariable %%Images UniformConstant "
        "%%main = OpFunction %%void None %%Main %%start = OpLabel "
        "%%word = OpAccessChain %%Word %%buffers %%zero %%zero %%n = OpLoad %%uint %%word %s "
        "%%is_zero = OpIEqual %%bool %%n %%zero OpSelectionMerge %%after None "
        "OpBranchConditional %%is_zero %%then %%else %%then = OpLabel %%a = %s OpBranch %%after "
        "%%else = OpLabel %%b = %s OpBranch %%after %%after = OpLabel %%either = OpPhi %s %%a %%then %%b "
        "%%else "
        "%%result = %s OpStore %%word %%result OpReturn OpFunctionEnd",
        before, operation, operation, type,
        strcmp(type, "%uint") == 0 ? "OpCopyObject %uint %either" : "OpCompositeExtract %uint %either 0");
    assert_in_range(length, 1, sizeof text - 1);
    return optimized_text(assembled(text));
}

static void a_descriptor_that_was_chosen_before_a_branch_is_used_in_its_arms(void **state)
{
    (void)state;
    const char *buffer =
        "%chosen = OpAccessChain %Buffer %buffers %n %first = OpAccessChain %Word %chosen %zero";
    const char *image = "%slot = OpAccessChain %Slot %images %n %image = OpLoad %Image %slot";
    assert_int_equal(count(text_of_arms(buffer, "%uint", "OpLoad %uint %first"), "OpLoad"), 3);
    assert_int_equal(count(text_of_arms(buffer, "%uint", "OpArrayLength %uint %chosen 1"), "OpArrayLength"),
                     2);
    assert_int_equal(
        count(text_of_arms(image, "%uvec4", "OpImageFetch %uvec4 %image %origin"), "OpImageFetch"), 2);

    image = "%slot = OpAccessChain %Slot %images %zero %image = OpLoad %Image %slot";
    assert_int_equal(
        count(text_of_arms(image, "%uvec4", "OpImageFetch %uvec4 %image %origin"), "OpImageFetch"), 1);
}

static void what_both_arms_end_with_is_computed_once_but_for_their_constants(void **state)
{
    (void)state;
    const char *text = optimized_text(compiled("optimize_common_end"));
    assert_int_equal(count(text, " Sqrt "), 1);
    assert_int_equal(count(text, "OpFMul"), 2);
}

static void calls_stay_where_inlining_would_take_too_much(void **state)
{
    (void)state;
    SpirvResult result;
    assert_int_equal(optimize(compiled("optimize_doubling"), NULL, &result), SPIRV_LOWERED);
    assert_in_range(result.count, 10000, 1000000);
    assert_non_null(first_instruction((SpirvWords){result.words, result.count}, SpvOpFunctionCall));
    spirv_result_free(&result, NULL);
}

static void a_module_with_no_spare_ids_is_optimized(void **state)
{
    (void)state;
    const SpirvWords module = compiled("optimize_memory");
    ((uint32_t *)module.words)[3] = MAX_ID_BOUND;
    assert_has(optimized_text(module), "OpPhi");
}

/* The return becomes a second way to the loop's merge block, on which %found was never computed. */
static void a_value_outlasts_a_loop_that_also_returns(void **state)
{
    (void)state;
    const char *text = optimized_text(shader(
        "%get = OpFunction %uint None %Getter %limit = OpFunctionParameter %uint %first = OpLabel "
        "OpBranch %header %header = OpLabel %i = OpPhi %uint %zero %first %next %step "
        "OpLoopMerge %after %step None OpBranch %body %body = OpLabel %ends = OpIEqual %bool %i %limit "
        "OpSelectionMerge %rest None OpBranchConditional %ends %early %rest %early = OpLabel OpReturnValue "
        "%one "
        "%rest = OpLabel %found = OpIMul %uint %i %limit %place = OpAccessChain %Word %buffer %zero "
        "%is_large = OpUGreaterThan %bool %found %forty OpBranchConditional %is_large %after %step "
        "%step = OpLabel %next = OpIAdd %uint %i %one OpBranch %header "
        "%after = OpLabel OpStore %place %zero OpReturnValue %found OpFunctionEnd",
        "%value = OpFunctionCall %uint %get %n OpStore %word %value"));
    assert_lacks(text, "OpFunctionCall");
    assert_lacks(text, "OpTypePointer Function");
}

static void a_call_in_a_loops_header_gets_its_initializer_each_time(void **state)
{
    (void)state;
    const char *text = optimized_text(shader(
        "%get = OpFunction %uint None %Getter %unused = OpFunctionParameter %uint %first = OpLabel "
        "%sum = OpVariable %Local Function %forty %old = OpLoad %uint %sum %new = OpIAdd %uint %old %one "
        "OpStore %sum %new OpReturnValue %new OpFunctionEnd",
        "OpBranch %header %header = OpLabel %value = OpFunctionCall %uint %get %n %now = OpLoad %uint %word "
        "%goes_on = OpULessThan %bool %now %value OpLoopMerge %after %step None "
        "OpBranchConditional %goes_on %step %after %step = OpLabel OpBranch %header %after = OpLabel"));
    assert_has(text, " %uint_41\n");
    assert_lacks(text, "OpPhi");
}

static void a_selection_stays_if_another_branch_leads_to_its_merge_block(void **state)
{
    (void)state;
    const char *text = optimized_text(
        shader("", "OpSelectionMerge %after None OpBranchConditional %true %then %after %then = OpLabel "
                   "%is_zero = OpIEqual %bool %n %zero OpBranchConditional %is_zero %after %rest "
                   "%rest = OpLabel OpStore %word %one OpBranch %after %after = OpLabel"));
    assert_has(text, "OpSelectionMerge");
}

static void a_case_stays_if_a_conditional_branch_falls_through_to_it(void **state)
{
    (void)state;
    const char *text = optimized_text(
        shader("", "OpSelectionMerge %after None OpSwitch %zero %after 0 %first 1 %second %first = OpLabel "
                   "%is_zero = OpIEqual %bool %n %zero OpBranchConditional %is_zero %second %rest "
                   "%rest = OpLabel OpStore %word %one OpBranch %second "
                   "%second = OpLabel OpStore %word %forty OpBranch %after %after = OpLabel"));
    assert_has(text, "OpSwitch");
}

static void a_sampled_image_is_made_in_the_block_that_uses_its_copy(void **state)
{
    (void)state;
    const char *text = optimized_text(compiled("optimize_sampled_copies"));
    assert_lacks(text, "OpFunctionCall");
    assert_int_equal(count(text, "OpImageSample"), 3);
    for (const char *use = text; (use = strstr(use + 1, "OpImageSample"));) {
        const char *block = use;
        while (strncmp(block, "OpLabel", strlen("OpLabel")) != 0)
            block--;
        assert_true(count(block, "OpSampledImage") > count(use, "OpSampledImage"));
    }
}

static void a_variable_for_a_returned_value_has_no_layout(void **state)
{
    (void)state;
    const char *text = optimized_text(assembled(
        "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main \"main\" %buffer "
        "OpExecutionMode %main LocalSize 1 1 1 OpName %Block \"Block\" OpName %Table \"Table\" "
        "OpDecorate %Block Block OpMemberDecorate %Block 0 Offset 0 OpDecorate %Table ArrayStride 4 "
        "OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0 "
        "%void = OpTypeVoid %bool = OpTypeBool %uint = OpTypeInt 32 0 %zero = OpConstant %uint 0 "
        "%length = OpConstant %uint 100 %Table = OpTypeArray %uint %length %empty = OpConstantNull %Table "
        "%Block = OpTypeStruct %Table %Buffer = OpTypePointer StorageBuffer %Block "
        "%Place = OpTypePointer StorageBuffer %Table %buffer = OpVariable %Buffer StorageBuffer "
        "%Main = OpTypeFunction %void %Filter = OpTypeFunction %Table %Table "
        "%filter = OpFunction %Table None %Filter %table = OpFunctionParameter %Table %first = OpLabel "
        "%n = OpCompositeExtract %uint %table 0 %is_zero = OpIEqual %bool %n %zero "
        "OpSelectionMerge %rest None OpBranchConditional %is_zero %early %rest "
        "%early = OpLabel OpReturnValue %empty %rest = OpLabel OpReturnValue %table OpFunctionEnd "
        "%main = OpFunction %void None %Main %start = OpLabel %place = OpAccessChain %Place %buffer %zero "
        "%old = OpLoad %Table %place %new = OpFunctionCall %Table %filter %old OpStore %place %new "
        "OpReturn OpFunctionEnd"));
    assert_has(text, "OpTypePointer Function");
    assert_lacks(text, "OpTypePointer Function %Table");
}

static void undefined_results_are_left_to_the_device(void **state)
{
    (void)state;
    const char *text =
        optimized_text(shader("", "%a = OpUDiv %uint %one %zero OpStore %word %a "
                                  "%b = OpShiftLeftLogical %uint %one %forty OpStore %word %b"));
    assert_has(text, "OpUDiv");
    assert_has(text, "OpShiftLeftLogical");
}

static void a_load_is_shared_until_something_is_written(void **state)
{
    (void)state;
    const char *text = optimized_text(
        shader("", "%same = OpLoad %uint %word %sum = OpIAdd %uint %n %same OpStore %word %sum "
                   "%other = OpLoad %uint %word %polled = OpLoad %uint %word Volatile OpStore %word %other"));
    assert_int_equal(count(text, "OpLoad"), 3);
}

static void assert_not_optimized(SpirvWords module)
{
    SpirvResult result;
    assert_int_equal(optimize(module, NULL, &result), SPIRV_REFUSED);
    assert_null(result.words);
}

static void what_is_not_understood_is_refused(void **state)
{
    (void)state;
    assert_not_optimized(compiled("debug_information"));
    assert_not_optimized(shader("",
                                "OpBranch %again %again = OpLabel OpBranchConditional %true %again %after "
                                "%after = OpLabel"));
    const SpirvWords unknown = shader("", "OpNop");
    *first_instruction(unknown, SpvOpNop) |= 65000;
    assert_not_optimized(unknown);
}

static void modules_with_lowered_queries_stay_valid(void **state)
{
    (void)state;
    static const char *const names[] = {"comp", "frag",       "tesc",
                                        "mesh", "parameters", "loop_returning_optimized"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        SpirvResult lowered;
        assert_int_equal(
            spirv_lower(compiled(names[i]), spirv_trace_library(SPIRV_FORM_32_BIT), NULL, &lowered),
            SPIRV_LOWERED);
        assert_has(optimized_text((SpirvWords){lowered.words, lowered.count}), "OpPhi %v");
        spirv_result_free(&lowered, NULL);
    }
}

static SpirvWords large_module;

static SpirvStatus optimize_large_module(const VkAllocationCallbacks *allocator, SpirvResult *result)
{
    return optimize(large_module, allocator, result);
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    SpirvResult lowered;
    assert_int_equal(
        spirv_lower(compiled("loop_returning"), spirv_trace_library(SPIRV_FORM_32_BIT), NULL, &lowered),
        SPIRV_LOWERED);
    large_module = (SpirvWords){lowered.words, lowered.count};
    fail_each_allocation(optimize_large_module);
    spirv_result_free(&lowered, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_known_folds_to_one_store),
        cmocka_unit_test(returns_from_selections_need_no_switch_and_no_flag),
        cmocka_unit_test(returns_from_loops_are_inlined_and_add_no_loop),
        cmocka_unit_test(only_what_is_indexed_and_read_stays_in_memory),
        cmocka_unit_test(a_constant_is_followed_around_a_loop_and_through_a_shuffle),
        cmocka_unit_test(decorations_hints_and_floating_point_arithmetic_stay),
        cmocka_unit_test(only_a_short_arm_that_is_harmless_in_every_lane_is_flattened),
        cmocka_unit_test(built_ins_and_push_constants_are_loaded_early_unless_an_index_varies),
        cmocka_unit_test(a_test_of_bits_is_decided_only_if_all_of_them_are_known),
        cmocka_unit_test(what_all_arms_begin_with_is_computed_once),
        cmocka_unit_test(descriptors_subgroups_and_loads_after_a_store_stay_in_their_arms),
        cmocka_unit_test(a_descriptor_that_was_chosen_before_a_branch_is_used_in_its_arms),
        cmocka_unit_test(a_module_with_no_spare_ids_is_optimized),
        cmocka_unit_test(what_both_arms_end_with_is_computed_once_but_for_their_constants),
        cmocka_unit_test(calls_stay_where_inlining_would_take_too_much),
        cmocka_unit_test(a_value_outlasts_a_loop_that_also_returns),
        cmocka_unit_test(a_call_in_a_loops_header_gets_its_initializer_each_time),
        cmocka_unit_test(a_selection_stays_if_another_branch_leads_to_its_merge_block),
        cmocka_unit_test(a_case_stays_if_a_conditional_branch_falls_through_to_it),
        cmocka_unit_test(a_sampled_image_is_made_in_the_block_that_uses_its_copy),
        cmocka_unit_test(a_variable_for_a_returned_value_has_no_layout),
        cmocka_unit_test(undefined_results_are_left_to_the_device),
        cmocka_unit_test(a_load_is_shared_until_something_is_written),
        cmocka_unit_test(what_is_not_understood_is_refused),
        cmocka_unit_test(modules_with_lowered_queries_stay_valid),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
