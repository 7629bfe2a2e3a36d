/* What the linker makes of a pipeline. The conformance suite runs the results of other pipelines. */
#include "ray_support.h"

#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <string.h>

static SpirvRayShader raygen, shadows, mirror, sky, flushes, preserves, cut_out, sphere, calls, queries;

static int load_shaders(void **state)
{
    (void)state;
    raygen = load("raygen", VK_SHADER_STAGE_RAYGEN_BIT_KHR);
    shadows = load("shadows", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
    mirror = load("mirror", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
    sky = load("sky", VK_SHADER_STAGE_MISS_BIT_KHR);
    flushes = load("flushes", VK_SHADER_STAGE_MISS_BIT_KHR);
    preserves = load("preserves", VK_SHADER_STAGE_MISS_BIT_KHR);
    cut_out = load("cut_out", VK_SHADER_STAGE_ANY_HIT_BIT_KHR);
    sphere = load("sphere", VK_SHADER_STAGE_INTERSECTION_BIT_KHR);
    calls = load("calls", VK_SHADER_STAGE_CALLABLE_BIT_KHR);
    queries = load("queries", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
    return 0;
}

static void a_frame_holds_only_what_is_live(void **state)
{
    (void)state;
    const char *text = linked_text((SpirvRayPipeline){SHADERS(raygen), .max_recursion_depth = 1});
    assert_int_equal(constant(text, "raygen_frame_words"), 1 + 3 + 1);
    assert_int_equal(constant(text, "payload_words"), 4);
    assert_int_equal(constant(text, "hit_frame_count"), 0);
    assert_int_equal(constant(text, "callable_frame_count"), 0);
}

static void a_site_saves_only_the_members_that_are_live_there(void **state)
{
    (void)state;
    const char *text =
        linked_text((SpirvRayPipeline){SHADERS(load("members", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR))});
    /* The number of what resumes it, and the larger of 3 + 2 and 6. */
    assert_int_equal(constant(text, "hit_frame_words"), 1 + 6);
}

static void inlining_keeps_an_unused_volatile_load(void **state)
{
    (void)state;
    const SpirvRayShader polls = load("polls", VK_SHADER_STAGE_RAYGEN_BIT_KHR);
    assert_has(linked_text((SpirvRayPipeline){SHADERS(polls)}), "OpLoad %double");
}

static void work_stealing_asks_for_reconvergence(void **state)
{
    (void)state;
    SpirvRayPipeline pipeline = {SHADERS(raygen), .has_uniform_control_flow = true};
    assert_null(strstr(linked_text(pipeline), "SubgroupUniformControlFlow"));
    pipeline.steals_work = true;
    pipeline.max_subgroup_size = 64;
    assert_non_null(strstr(linked_text(pipeline), "SubgroupUniformControlFlow"));
}

static void a_pipeline_that_the_optimizer_refuses_is_still_linked(void **state)
{
    (void)state;
    const SpirvRayShader unstructured = ray_shader(
        assembled(
            "OpCapability RayTracingKHR OpExtension \"SPV_KHR_ray_tracing\" OpMemoryModel Logical GLSL450 "
            "OpEntryPoint MissKHR %main \"main\" %void = OpTypeVoid %Main = OpTypeFunction %void "
            "%bool = OpTypeBool %true = OpConstantTrue %bool %main = OpFunction %void None %Main "
            "%start = OpLabel OpBranch %again %again = OpLabel OpBranchConditional %true %again %after "
            "%after = OpLabel OpReturn OpFunctionEnd"),
        VK_SHADER_STAGE_MISS_BIT_KHR);
    SpirvRayPipeline pipeline = {SHADERS(raygen, unstructured)};
    SpirvResult result, unoptimized;
    assert_int_equal(spirv_link_ray_pipeline(&pipeline, NULL, &result), SPIRV_LOWERED);
    assert_string_equal(result.error, "");
    pipeline.stays_unoptimized = true;
    assert_int_equal(spirv_link_ray_pipeline(&pipeline, NULL, &unoptimized), SPIRV_LOWERED);
    assert_int_equal(result.count, unoptimized.count);
    assert_memory_equal(result.words, unoptimized.words, result.count * sizeof *result.words);
    spirv_result_free(&unoptimized, NULL);
    spirv_result_free(&result, NULL);
}

static void only_a_pipeline_that_asks_loads_64_bit_integers(void **state)
{
    (void)state;
    assert_null(strstr(linked_text((SpirvRayPipeline){SHADERS(raygen, queries)}), "Int64"));
    assert_non_null(
        strstr(linked_text((SpirvRayPipeline){SHADERS(raygen), .form = SPIRV_FORM_64_BIT}), "Int64"));
    assert_non_null(strstr(
        linked_text((SpirvRayPipeline){SHADERS(raygen, queries), .form = SPIRV_FORM_64_BIT}), "Int64"));
}

static unsigned count_loops(SpirvRayShader shader)
{
    unsigned count = 0;
    for (const char *text = linked_text((SpirvRayPipeline){SHADERS(shader)});
         (text = strstr(text, "OpLoopMerge")); text++)
        count++;
    return count;
}

static void a_loop_that_always_traces_is_left_to_the_runtimes_loop(void **state)
{
    (void)state;
    assert_int_equal(count_loops(load("bounces", VK_SHADER_STAGE_RAYGEN_BIT_KHR)), count_loops(shadows));
}

static void so_is_one_that_traces_in_a_helper_function(void **state)
{
    (void)state;
    assert_int_equal(count_loops(load("helped", VK_SHADER_STAGE_RAYGEN_BIT_KHR)), count_loops(shadows));
}

static void only_shaders_that_can_recurse_get_a_stack(void **state)
{
    (void)state;
    const char *text =
        linked_text((SpirvRayPipeline){SHADERS(raygen, shadows, sky), .max_recursion_depth = 31});
    assert_int_equal(constant(text, "hit_frame_count"), 1);
    text =
        linked_text((SpirvRayPipeline){SHADERS(raygen, shadows, mirror, calls), .max_recursion_depth = 31});
    assert_int_equal(constant(text, "hit_frame_count"), 31);
    assert_int_equal(constant(text, "callable_frame_count"), 32);
}

static void long_frames_of_callables_are_fewer(void **state)
{
    (void)state;
    const char *text = linked_text(
        (SpirvRayPipeline){SHADERS(raygen, load("long_calls", VK_SHADER_STAGE_CALLABLE_BIT_KHR))});
    assert_int_equal(constant(text, "callable_frame_count"), 10);
}

/* The instruction that defines `id` and has a type. */
static const uint32_t *definition(SpirvWords module, uint32_t opcode, uint32_t id)
{
    for (size_t i = 5; i < module.count; i += module.words[i] >> 16)
        if ((module.words[i] & 0xffff) == opcode && module.words[i + 2] == id)
            return &module.words[i];
    fail_msg("%%%u does not have opcode %u", id, opcode);
    return module.words;
}

/* Debian's SPIRV-Tools lacks OpRawAccessChainNV, so another instruction holds its place. */
static void a_raw_access_chain_gets_its_descriptor_index_from_a_variable(void **state)
{
    (void)state;
    const uint32_t raw_access_chain = 5398;
    const SpirvWords code = assembled(
        "OpCapability RayTracingKHR OpCapability RuntimeDescriptorArray OpExtension \"SPV_KHR_ray_tracing\"\n"
        "OpMemoryModel Logical GLSL450 OpEntryPoint RayGenerationKHR %main \"main\" %constants %buffers\n"
        "OpDecorate %block Block OpMemberDecorate %block 0 Offset 0\n"
        "OpDecorate %buffers DescriptorSet 0 OpDecorate %buffers Binding 0\n"
        "%void = OpTypeVoid %function = OpTypeFunction %void %uint = OpTypeInt 32 0\n"
        "%zero = OpConstant %uint 0 %block = OpTypeStruct %uint %array = OpTypeRuntimeArray %block\n"
        "%to_constants = OpTypePointer PushConstant %block %to_constant = OpTypePointer PushConstant %uint\n"
        "%to_array = OpTypePointer StorageBuffer %array %to_block = OpTypePointer StorageBuffer %block\n"
        "%to_word = OpTypePointer StorageBuffer %uint\n"
        "%constants = OpVariable %to_constants PushConstant %buffers = OpVariable %to_array StorageBuffer\n"
        "%main = OpFunction %void None %function %start = OpLabel\n"
        "%place = OpAccessChain %to_constant %constants %zero %index = OpLoad %uint %place\n"
        "%buffer = OpAccessChain %to_block %buffers %index\n"
        "%raw = OpInBoundsAccessChain %to_word %buffer %zero %zero %zero %word = OpLoad %uint %raw Volatile\n"
        "OpReturn OpFunctionEnd\n");
    *first_instruction(code, SpvOpInBoundsAccessChain) += raw_access_chain - SpvOpInBoundsAccessChain;

    SpirvResult result;
    const SpirvRayPipeline pipeline = {SHADERS(ray_shader(code, VK_SHADER_STAGE_RAYGEN_BIT_KHR))};
    assert_int_equal(spirv_link_ray_pipeline(&pipeline, NULL, &result), SPIRV_LOWERED);
    const SpirvWords linked = {result.words, result.count};
    const uint32_t *buffer =
        definition(linked, SpvOpAccessChain, first_instruction(linked, raw_access_chain)[3]);
    const uint32_t *index = definition(linked, SpvOpLoad, buffer[4]);
    assert_int_equal(definition(linked, SpvOpVariable, index[3])[3], SpvStorageClassFunction);
    spirv_result_free(&result, NULL);
}

static void a_shader_keeps_the_payload_words_that_it_overwrites_but_does_not_declare(void **state)
{
    (void)state;
    const char *text = linked_text((SpirvRayPipeline){SHADERS(raygen, shadows), .max_recursion_depth = 2});
    assert_int_equal(constant(text, "hit_tail_start"), 1);
    assert_int_equal(constant(text, "hit_tail_end"), 3);
}

static void specialization_can_size_a_payload(void **state)
{
    (void)state;
    SpirvRayShader wide = sky;
    wide.specialization =
        &(VkSpecializationInfo){1, &(VkSpecializationMapEntry){7, 0, 4}, 4, &(uint32_t){10}};
    const char *text = linked_text((SpirvRayPipeline){SHADERS(wide)});
    assert_int_equal(constant(text, "payload_words"), 20);
    assert_lacks(text, "SpecId");

    wide.specialization =
        &(VkSpecializationInfo){1, &(VkSpecializationMapEntry){7, 1, 4}, 4, &(uint32_t){10}};
    assert_link_refused((SpirvRayPipeline){SHADERS(wide)},
                        "constant 7 is too large or lies outside its data");
    wide.specialization =
        &(VkSpecializationInfo){1, &(VkSpecializationMapEntry){7, 0, 4}, 4, &(uint32_t){1 << 20}};
    assert_link_refused((SpirvRayPipeline){SHADERS(wide)}, "exceeds 16384 words");
}

static void an_any_hit_shader_of_aabbs_is_not_called_for_triangles(void **state)
{
    (void)state;
    const SpirvHitGroup groups[] = {{0, 1}, {0, VK_SHADER_UNUSED_KHR}};
    for (uint32_t count = 1; count <= 2; count++) {
        const char *text = linked_text((SpirvRayPipeline){SHADERS(cut_out, sphere), groups, count});
        assert_int_equal(constant(text, "triangle_any_hit_count"), count - 1);
        assert_int_equal(constant(text, "attribute_words"), 3);
    }
}

static void declarations_of_one_binding_are_aliased_if_one_is_written(void **state)
{
    (void)state;
    assert_lacks(linked_text((SpirvRayPipeline){SHADERS(sky, flushes)}), " Aliased\n");
    assert_has(linked_text((SpirvRayPipeline){SHADERS(raygen, sky)}), " Aliased\n");
}

static void the_ray_queries_of_all_shaders_share_their_slots(void **state)
{
    (void)state;
    SpirvRayShader shaders[20];
    for (uint32_t i = 0; i < 20; i++) {
        shaders[i] = queries;
        shaders[i].hash += i;
    }
    /* Two slots for a shader that is running, of which `third` leaves one free, and one for each level. */
    assert_has(linked_text((SpirvRayPipeline){shaders, 20, .max_recursion_depth = 9}),
               "OpTypeArray %CoppiceQuery %uint_11");
}

static void a_default_for_fast_math_moves_onto_the_instructions(void **state)
{
    (void)state;
    const SpirvWords code = assembled(
        "OpCapability RayTracingKHR OpExtension \"SPV_KHR_ray_tracing\" OpMemoryModel Logical GLSL450 "
        "OpEntryPoint MissKHR %main \"main\" OpExecutionModeId %main !6028 %float %no_nans "
        "%void = OpTypeVoid %float = OpTypeFloat 32 %uint = OpTypeInt 32 0 %type = OpTypeFunction %void "
        "%no_nans = OpConstant %uint 1 %one = OpConstant %float 1 "
        "%main = OpFunction %void None %type %start = OpLabel %sum = OpFAdd %float %one %one OpReturn "
        "OpFunctionEnd");
    const SpirvRayPipeline pipeline = {
        SHADERS({1, VK_SHADER_STAGE_MISS_BIT_KHR, code, .entry_point = "main"}), .stays_unoptimized = true};
    SpirvResult result;
    assert_int_equal(spirv_link_ray_pipeline(&pipeline, NULL, &result), SPIRV_LOWERED);

    /* Older validators don't know the mode. The shader's decorations come last. */
    const uint32_t *last = first_instruction((SpirvWords){result.words, result.count}, SpvOpTypeVoid) - 4;
    assert_int_equal(last[0], (4u << SpvWordCountShift) | SpvOpDecorate);
    assert_int_equal(last[2], SpvDecorationFPFastMathMode);
    assert_int_equal(last[3], SpvFPFastMathModeNotNaNMask);
    spirv_result_free(&result, NULL);
}

static void float_modes_are_united_unless_they_conflict(void **state)
{
    (void)state;
    assert_has(linked_text((SpirvRayPipeline){SHADERS(sky, flushes)}), "%main DenormFlushToZero 32");
    assert_link_refused((SpirvRayPipeline){SHADERS(flushes, preserves)},
                        "stage 1, the miss shader \"main\": its denormal mode for 32-bit floats conflicts");
}

static void an_instruction_of_another_stage_is_refused(void **state)
{
    (void)state;
    uint32_t *words = test_malloc(shadows.code.count * sizeof *words);
    SpirvRayShader any_hit = {
        1, VK_SHADER_STAGE_ANY_HIT_BIT_KHR, {words, shadows.code.count}, .entry_point = "main"};
    memcpy(words, shadows.code.words, shadows.code.count * sizeof *words);
    first_instruction(any_hit.code, SpvOpEntryPoint)[1] = SpvExecutionModelAnyHitKHR;
    assert_link_refused((SpirvRayPipeline){SHADERS(any_hit)}, "OpTraceRayKHR is not allowed in this stage");
    test_free(words);
}

/* A ray generation shader with callable data at location 1, and attributes too long for a hit object. */
static void assert_code_refused(const char *decorations, const char *code, const char *cause)
{
    char text[2048];
    const int length =
        snprintf(text, sizeof text,
                 "OpCapability RayTracingNV OpMemoryModel Logical GLSL450 OpEntryPoint RayGenerationNV "
                 "%%main \"main\" "
                 "OpDecorate %%data Location 1 %s %%void = OpTypeVoid %%Main = OpTypeFunction %%void %%uint "
                 "= OpTypeInt 32 0 "
                 "%%one = OpConstant %%uint 1 %%many = OpConstant %%uint 17 %%Data = OpTypePointer "
                 "CallableDataNV %%uint "
                 "%%data = OpVariable %%Data CallableDataNV %%other = OpVariable %%Data CallableDataNV "
                 "%%Hit = OpTypeHitObjectNV %%Object = OpTypePointer Private %%Hit %%object = OpVariable "
                 "%%Object Private "
                 "%%Words = OpTypeArray %%uint %%many %%Long = OpTypePointer HitObjectAttributeNV %%Words "
                 "%%long = OpVariable %%Long HitObjectAttributeNV "
                 "%%main = OpFunction %%void None %%Main %%start = OpLabel %s OpReturn OpFunctionEnd",
                 decorations, code);
    assert_in_range(length, 1, sizeof text - 1);
    assert_link_refused(
        (SpirvRayPipeline){SHADERS(ray_shader(assembled(text), VK_SHADER_STAGE_RAYGEN_BIT_KHR))}, cause);
}

static void a_location_that_is_ambiguous_or_not_constant_is_refused(void **state)
{
    (void)state;
    assert_code_refused("", "OpExecuteCallableNV %one %data", "no constant");
    assert_code_refused("OpDecorate %other Location 1", "OpExecuteCallableNV %one %one", "several variables");
}

static void a_misused_hit_object_is_refused(void **state)
{
    (void)state;
    assert_code_refused("", "OpHitObjectRecordEmptyNV %data", "not a pointer to a hit object");
    assert_code_refused("", "OpHitObjectRecordMissNV %object %one %one %one %one %one", "wrong type");
    assert_code_refused("", "OpHitObjectGetAttributesNV %object %long", "attributes of 17 scalars");
}

/* glslang declares no extension for it. */
static void a_hit_object_with_motion_blur_is_refused(void **state)
{
    (void)state;
    assert_code_refused("", "OpHitObjectRecordMissMotionNV %object %one %one %one %one %one %one",
                        "motion blur");
}

static void the_order_of_the_stages_makes_no_difference(void **state)
{
    (void)state;
    SpirvResult a, b;
    assert_int_equal(spirv_link_ray_pipeline(&(SpirvRayPipeline){SHADERS(raygen, sky, mirror)}, NULL, &a),
                     SPIRV_LOWERED);
    assert_int_equal(spirv_link_ray_pipeline(&(SpirvRayPipeline){SHADERS(mirror, raygen, sky)}, NULL, &b),
                     SPIRV_LOWERED);
    assert_int_equal(a.count, b.count);
    assert_memory_equal(a.words, b.words, a.count * sizeof *a.words);
    spirv_result_free(&a, NULL);
    spirv_result_free(&b, NULL);
}

static void a_module_of_ray_stages_alone_lowers_to_an_empty_shader(void **state)
{
    (void)state;
    assert_true(spirv_has_ray_stages(raygen.code));
    assert_false(spirv_has_ray_stages(compiled("comp")));
    SpirvResult result;
    const char *text = text_of_result(
        spirv_lower(raygen.code, spirv_trace_library(SPIRV_FORM_32_BIT), NULL, &result), &result);
    assert_has(text, "OpEntryPoint GLCompute");
    assert_lacks(text, "OpVariable");
}

static void mapped_samplers_are_split_and_mapped_buffers_become_references(void **state)
{
    (void)state;
    const SpirvHeapOffset by_record = {{SPIRV_IN_SHADER_RECORD, 4, 0}, 64, 64, 64};
    SpirvMapping mappings[] = {
        {0, 1, 1, SPIRV_RESOURCE_COMBINED_IMAGE, .resource = by_record, .embedded_sampler = 9},
        {0, 0, 3, SPIRV_RESOURCE_ANY, .resource = by_record, .sampler = by_record},
        {0, 3, 1, SPIRV_RESOURCE_READ_WRITE_BUFFER, SPIRV_MAPS_ADDRESS, .resource = by_record},
    };
    SpirvRayShader textures = load("textures", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
    textures.mappings = mappings;
    textures.mapping_count = sizeof mappings / sizeof *mappings;
    const SpirvHeaps heaps = {{16, 64, 32}, (const uint64_t[]){8, 9}, 2};
    const SpirvRayPipeline pipeline = {SHADERS(textures), .max_recursion_depth = 2, .heaps = &heaps};
    const char *text = linked_text(pipeline);
    assert_has(text, " OpSampledImage ");
    assert_has(text, " Binding 4\n");
    assert_lacks(text, " Binding 3\n");
    assert_has(text, " NonUniform\n");

    mappings[0].converts_ycbcr = VK_TRUE;
    assert_link_refused(pipeline, "YCbCr");
    mappings[1].kind = SPIRV_MAPS_DATA;
    assert_link_refused(pipeline, "binding 2 of set 0 is mapped to memory");
}

static SpirvStatus link_every_stage(const VkAllocationCallbacks *allocator, SpirvResult *result)
{
    SpirvRayShader shaders[] = {raygen, mirror, sky, cut_out, sphere, calls};
    const SpirvRayPipeline pipeline = {shaders, 6, &(SpirvHitGroup){3, 4}, 1, .max_recursion_depth = 3};
    SpirvStatus status = spirv_prepare_ray_shaders(shaders, 2, NULL, allocator, result);
    if (status == SPIRV_LOWERED)
        status = spirv_link_ray_pipeline(&pipeline, allocator, result);
    for (uint32_t i = 0; i < 2; i++)
        spirv_prepared_shader_free(shaders[i].prepared, allocator);
    return status;
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    fail_each_allocation(link_every_stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_holds_only_what_is_live),
        cmocka_unit_test(a_site_saves_only_the_members_that_are_live_there),
        cmocka_unit_test(long_frames_of_callables_are_fewer),
        cmocka_unit_test(a_raw_access_chain_gets_its_descriptor_index_from_a_variable),
        cmocka_unit_test(a_pipeline_that_the_optimizer_refuses_is_still_linked),
        cmocka_unit_test(only_a_pipeline_that_asks_loads_64_bit_integers),
        cmocka_unit_test(inlining_keeps_an_unused_volatile_load),
        cmocka_unit_test(work_stealing_asks_for_reconvergence),
        cmocka_unit_test(a_loop_that_always_traces_is_left_to_the_runtimes_loop),
        cmocka_unit_test(so_is_one_that_traces_in_a_helper_function),
        cmocka_unit_test(only_shaders_that_can_recurse_get_a_stack),
        cmocka_unit_test(a_shader_keeps_the_payload_words_that_it_overwrites_but_does_not_declare),
        cmocka_unit_test(specialization_can_size_a_payload),
        cmocka_unit_test(an_any_hit_shader_of_aabbs_is_not_called_for_triangles),
        cmocka_unit_test(declarations_of_one_binding_are_aliased_if_one_is_written),
        cmocka_unit_test(the_ray_queries_of_all_shaders_share_their_slots),
        cmocka_unit_test(a_default_for_fast_math_moves_onto_the_instructions),
        cmocka_unit_test(float_modes_are_united_unless_they_conflict),
        cmocka_unit_test(an_instruction_of_another_stage_is_refused),
        cmocka_unit_test(a_location_that_is_ambiguous_or_not_constant_is_refused),
        cmocka_unit_test(a_misused_hit_object_is_refused),
        cmocka_unit_test(a_hit_object_with_motion_blur_is_refused),
        cmocka_unit_test(the_order_of_the_stages_makes_no_difference),
        cmocka_unit_test(a_module_of_ray_stages_alone_lowers_to_an_empty_shader),
        cmocka_unit_test(mapped_samplers_are_split_and_mapped_buffers_become_references),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, load_shaders, NULL);
}
