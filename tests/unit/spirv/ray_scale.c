/* What linking costs as pipelines grow, counted in words, ids and bytes. */
#include "ray_support.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

static SpirvRayShader raygen, shadows, sky, queries, many_sites, material, coherent, scoped;

static int load_shaders(void **state)
{
    (void)state;
    raygen = load("raygen", VK_SHADER_STAGE_RAYGEN_BIT_KHR);
    shadows = load("shadows", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
    sky = load("sky", VK_SHADER_STAGE_MISS_BIT_KHR);
    queries = load("queries", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
    many_sites = load("many_sites", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
    material = load("material", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
    coherent = load("coherent", VK_SHADER_STAGE_MISS_BIT_KHR);
    scoped = load("scoped", VK_SHADER_STAGE_MISS_BIT_KHR);
    return 0;
}

typedef struct Cost {
    size_t words, ids, functions, variables, square_roots;
    size_t bytes, peak_bytes; /* allocated */
} Cost;

static void *allocate_counted(void *user, void *memory, size_t size, size_t alignment,
                              VkSystemAllocationScope scope)
{
    (void)memory, (void)alignment, (void)scope;
    Cost *cost = user;
    uint64_t *header = malloc(sizeof *header + size);
    assert_non_null(header);
    *header = size;
    cost->bytes += size;
    cost->peak_bytes = cost->bytes > cost->peak_bytes ? cost->bytes : cost->peak_bytes;
    return header + 1;
}

static void free_counted(void *user, void *memory)
{
    uint64_t *header = (uint64_t *)memory - 1;
    ((Cost *)user)->bytes -= (size_t)*header;
    free(header);
}

/* Links copies of a shader whose constant 0 counts up from `first` by `step`. */
static Cost cost_of_copies(SpirvRayShader shader, uint32_t count, uint32_t first, uint32_t step)
{
    static const VkSpecializationMapEntry entry = {0, 0, sizeof(uint32_t)};
    SpirvRayShader *shaders = test_calloc(count, sizeof *shaders);
    VkSpecializationInfo *constants = test_calloc(count, sizeof *constants);
    uint32_t *values = test_calloc(count, sizeof *values);
    for (uint32_t i = 0; i < count; i++) {
        values[i] = first + i * step;
        constants[i] = (VkSpecializationInfo){1, &entry, sizeof *values, &values[i]};
        shaders[i] = shader;
        shaders[i].hash += values[i] * 0x9e3779b97f4a7c15u;
        shaders[i].specialization = &constants[i];
    }
    Cost cost = {0};
    const VkAllocationCallbacks allocator = {&cost, .pfnReallocation = allocate_counted,
                                             .pfnFree = free_counted};
    SpirvResult result;
    const SpirvRayPipeline pipeline = {shaders, count, .max_recursion_depth = 2, .stays_unoptimized = true};
    assert_int_equal(spirv_link_ray_pipeline(&pipeline, &allocator, &result), SPIRV_LOWERED);
    cost.words = result.count;
    cost.ids = result.words[3];
    for (const uint32_t *each = result.words + 5; each < result.words + result.count;
         each += *each >> SpvWordCountShift) {
        cost.functions += (*each & SpvOpCodeMask) == SpvOpFunction;
        cost.square_roots += (*each & SpvOpCodeMask) == SpvOpExtInst && each[4] == GLSLstd450Sqrt;
        cost.variables += (*each & SpvOpCodeMask) == SpvOpVariable && each[3] != SpvStorageClassFunction;
    }
    spirv_result_free(&result, &allocator);
    assert_int_equal(cost.bytes, 0);
    test_free(values);
    test_free(constants);
    test_free(shaders);
    return cost;
}

static void the_result_grows_in_proportion_to_the_distinct_shaders(void **state)
{
    (void)state;
    size_t one = cost_of_copies(material, 1, 0, 1).words;
    assert_int_equal(cost_of_copies(material, SPIRV_MAX_RAY_SHADERS, 0, 0).words, one);
    size_t three_hundred_more = cost_of_copies(material, 301, 0, 1).words - one;
    assert_in_range(cost_of_copies(material, 1201, 0, 1).words - one, 3 * three_hundred_more,
                    5 * three_hundred_more);
}

static void shaders_share_their_variables_and_equal_functions(void **state)
{
    (void)state;
    const Cost one = cost_of_copies(material, 1, 0, 1), many = cost_of_copies(material, 101, 0, 1);
    assert_int_equal(many.variables, one.variables + 1); /* the table of their numbers */
    /* The entry point, which has the constant. Even its wrapper is shared. */
    assert_int_equal(many.functions - one.functions, 100);
}

static void shaders_that_end_alike_share_the_function_that_resumes_them(void **state)
{
    (void)state;
    const SpirvRayShader lit = load("lit", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
    const Cost one = cost_of_copies(lit, 1, 0, 1), many = cost_of_copies(lit, 21, 0, 1);
    assert_int_equal(many.functions - one.functions, 20);
    assert_int_equal(many.square_roots, one.square_roots);
}

/* Each may take the index that it has saved to be the same in all its lanes. */
static void shaders_that_rely_on_uniform_values_resume_apart(void **state)
{
    (void)state;
    const SpirvRayShader lit = load("lit_by_array", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
    assert_int_equal(cost_of_copies(lit, 3, 0, 1).square_roots,
                     cost_of_copies(lit, 1, 0, 1).square_roots + 2);
}

static void shaders_with_any_subgroup_capability_resume_apart(void **state)
{
    (void)state;
    static const SpvCapability capabilities[] = {
        SpvCapabilityGroupNonUniformBallot, SpvCapabilitySubgroupVoteKHR,
        SpvCapabilityGroupNonUniformRotateKHR, SpvCapabilityGroupNonUniformPartitionedNV};
    const size_t header = 5;
    for (size_t i = 0; i < sizeof capabilities / sizeof *capabilities; i++) {
        SpirvRayShader lit = load("lit", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
        uint32_t *words = test_malloc((lit.code.count + 2) * sizeof *words);
        memcpy(words + 2, lit.code.words, lit.code.count * sizeof *words);
        memcpy(words, lit.code.words, header * sizeof *words);
        words[header] = 2 << SpvWordCountShift | SpvOpCapability;
        words[header + 1] = capabilities[i];
        lit.code = (SpirvWords){words, lit.code.count + 2};
        assert_int_equal(cost_of_copies(lit, 3, 0, 1).square_roots,
                         cost_of_copies(lit, 1, 0, 1).square_roots + 2);
        test_free(words);
    }
}

static void memory_is_a_small_multiple_of_the_code(void **state)
{
    (void)state;
    const Cost few = cost_of_copies(many_sites, 2, 1, 1), more = cost_of_copies(many_sites, 22, 1, 1);
    assert_in_range(more.peak_bytes - few.peak_bytes, 1, 4 * (more.words - few.words) * sizeof(uint32_t));
}

static void a_long_payload_takes_no_more_code_than_a_short_one(void **state)
{
    (void)state;
    assert_in_range(cost_of_copies(many_sites, 1, 4096, 0).ids, 1,
                    cost_of_copies(many_sites, 1, 16, 0).ids + 100);
}

/* A loop's index would keep them out of registers. */
static void only_long_payloads_are_copied_by_loops(void **state)
{
    (void)state;
    uint32_t length = 256;
    SpirvRayShader shader = many_sites;
    shader.specialization = &(VkSpecializationInfo){1, &(VkSpecializationMapEntry){0, 0, 4}, 4, &length};
    assert_lacks(linked_text((SpirvRayPipeline){SHADERS(shader)}), "DontUnroll");
    length++;
    const char *text = linked_text((SpirvRayPipeline){SHADERS(shader)});
    assert_has(text, "DontUnroll");
    /* The shader's number, where it resumes, and its own payload, but not the one that it traces with. */
    assert_in_range(constant(text, "hit_frame_words"), length, length + 4);
}

static void a_prepared_shader_is_linked_without_reading_a_word_of_its_module(void **state)
{
    (void)state;
    SpirvRayShader shaders[] = {sky, raygen, shadows, queries, coherent, raygen};
    const SpirvRayPipeline pipeline = {shaders, 6, .max_recursion_depth = 2};
    SpirvResult direct, result;
    assert_int_equal(spirv_link_ray_pipeline(&pipeline, NULL, &direct), SPIRV_LOWERED);
    assert_int_equal(spirv_prepare_ray_shaders(shaders + 1, 5, NULL, NULL, &result), SPIRV_LOWERED);
    assert_null(shaders[5].prepared);
    for (uint32_t i = 1; i < 6; i++)
        shaders[i].code = (SpirvWords){0};
    for (int link = 0; link < 2; link++) {
        assert_int_equal(spirv_link_ray_pipeline(&pipeline, NULL, &result), SPIRV_LOWERED);
        assert_int_equal(result.count, direct.count);
        assert_memory_equal(result.words, direct.words, direct.count * sizeof *direct.words);
        spirv_result_free(&result, NULL);
    }
    spirv_result_free(&direct, NULL);
    for (uint32_t i = 0; i < 6; i++)
        spirv_prepared_shader_free(shaders[i].prepared, NULL);
}

static void only_a_shader_that_the_memory_model_changes_is_prepared_again(void **state)
{
    (void)state;
    SpirvRayShader shaders[] = {coherent, scoped, raygen};
    SpirvResult result;
    assert_int_equal(spirv_prepare_ray_shaders(shaders, 3, NULL, NULL, &result), SPIRV_LOWERED);
    shaders[1].code = shaders[2].code = (SpirvWords){0};
    const char *text = linked_text((SpirvRayPipeline){shaders, 3, .max_recursion_depth = 1});
    assert_has(text, "MakePointerAvailable");
    assert_lacks(text, " Coherent");
    for (uint32_t i = 0; i < 3; i++)
        spirv_prepared_shader_free(shaders[i].prepared, NULL);
}

static void a_pipeline_past_the_limits_is_refused_unread(void **state)
{
    (void)state;
    SpirvRayShader first = raygen, second = sky;
    first.code.count = second.code.count = SPIRV_MAX_RAY_PIPELINE_WORDS / 2 + 1;
    assert_link_refused((SpirvRayPipeline){SHADERS(first, second)}, "more than 256 MiB");
    assert_link_refused((SpirvRayPipeline){.shader_count = SPIRV_MAX_RAY_SHADERS + 1},
                        "16385 stages, over the limit of 16384");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_result_grows_in_proportion_to_the_distinct_shaders),
        cmocka_unit_test(shaders_share_their_variables_and_equal_functions),
        cmocka_unit_test(shaders_that_end_alike_share_the_function_that_resumes_them),
        cmocka_unit_test(shaders_that_rely_on_uniform_values_resume_apart),
        cmocka_unit_test(shaders_with_any_subgroup_capability_resume_apart),
        cmocka_unit_test(memory_is_a_small_multiple_of_the_code),
        cmocka_unit_test(a_long_payload_takes_no_more_code_than_a_short_one),
        cmocka_unit_test(only_long_payloads_are_copied_by_loops),
        cmocka_unit_test(a_prepared_shader_is_linked_without_reading_a_word_of_its_module),
        cmocka_unit_test(only_a_shader_that_the_memory_model_changes_is_prepared_again),
        cmocka_unit_test(a_pipeline_past_the_limits_is_refused_unread),
    };
    return cmocka_run_group_tests(tests, load_shaders, NULL);
}
