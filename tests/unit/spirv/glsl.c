/* What glslang emits. */
#include "support.h"

#include <spirv/unified1/spirv.h>

static void every_stage_calls_every_operation(void **state)
{
    (void)state;
    const char *stages[] = {"vert", "tesc", "tese", "geom", "frag", "comp", "task", "mesh"};
    const char *functions[] = {"_initialize(",
                               "_step(",
                               "_terminate(",
                               "_confirm(",
                               "_generate(",
                               "_tmin(",
                               "_flags(",
                               "_world_origin(",
                               "_world_direction(",
                               "_candidate_box_opaque(",
                               "_type(",
                               "_custom_index(",
                               "_instance(",
                               "_binding_offset(",
                               "_geometry(",
                               "_primitive(",
                               "query_t(",
                               "_barycentrics(",
                               "_front_face(",
                               "_object_origin(",
                               "_object_direction(",
                               "_object_to_world(",
                               "_world_to_object("};
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        const char *text = lowered_text(compiled(stages[i]));
        for (size_t k = 0; k < sizeof functions / sizeof *functions; k++)
            assert_has(text, functions[k]);
        assert_lacks(text, "coppice_query_vertex");
    }
}

static void the_library_keeps_its_precision_but_not_its_constant(void **state)
{
    (void)state;
    const char *text = lowered_text(compiled("comp"));
    assert_has(text, "NoContraction");
    assert_has(text, "Private %"); /* an initializer */
    assert_lacks(text, "OpSpecConstant ");
    assert_lacks(text, "SpecId");
}

static void the_memory_model_stays(void **state)
{
    (void)state;
    assert_has(lowered_text(compiled("memory_model")), "OpMemoryModel PhysicalStorageBuffer64 Vulkan");
}

static void debug_information_stays(void **state)
{
    (void)state;
    assert_has(lowered_text(compiled("debug_information")), "DebugGlobalVariable");
    assert_has(lowered_text(compiled("parameters_lines")), "OpLine");
}

static void arrays_and_parameters(void **state)
{
    (void)state;
    const char *text = lowered_text(compiled("parameters"));
    assert_has(text, "OpCapability StorageBufferArrayNonUniformIndexing");
    assert_has(text, "OpDecorate %bindless Binding 1");
    assert_has(text, "OpDecorate %count SpecId 0");
}

static void a_constant_index_is_passed_as_a_constant(void **state)
{
    (void)state;
    const char *text = lowered_text(compiled("one_getter"));
    assert_has(text, "OpFunctionCall %float %coppice_query_tmin_u1_ %uint_3");
    assert_lacks(text, "coppice_query_proceed");
    assert_lacks(text, "coppice_stacks");
}

static void slots_are_shared_unless_the_calls_are_too_many_to_follow(void **state)
{
    (void)state;
    assert_has(lowered_text(compiled("level8")), "OpTypeArray %CoppiceQuery %uint_1");
    assert_has(lowered_text(compiled("level28")), "OpTypeArray %CoppiceQuery %uint_2");
}

static void the_only_slot_is_a_constant_even_for_a_parameter(void **state)
{
    (void)state;
    assert_has(lowered_text(compiled("shared_slot")), "%coppice_query_tmin_u1_ %uint_0");
}

static void without_a_query_no_library_is_linked(void **state)
{
    (void)state;
    const char *text = lowered_text(compiled("structure"));
    assert_has(text, "OpMemoryModel Logical");
    assert_has(text, "%scene = OpVariable %_ptr_StorageBuffer");
    assert_lacks(text, "coppice");
}

static void a_capability_that_implied_shader_leaves_it_behind(void **state)
{
    (void)state;
    SpirvWords module = compiled("nothing");
    uint32_t *capability = (uint32_t *)&module.words[6];
    assert_int_equal(*capability, SpvCapabilityShader);
    *capability = SpvCapabilityRayQueryKHR;
    assert_has(lowered_text(module), "OpCapability Shader");
}

static void a_module_without_rays_is_unchanged(void **state)
{
    (void)state;
    SpirvResult result;
    assert_int_equal(spirv_lower(compiled("nothing"), spirv_trace_library(SPIRV_FORM_32_BIT), NULL, &result),
                     SPIRV_UNCHANGED);
    assert_null(result.words);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_stage_calls_every_operation),
        cmocka_unit_test(the_library_keeps_its_precision_but_not_its_constant),
        cmocka_unit_test(the_memory_model_stays),
        cmocka_unit_test(debug_information_stays),
        cmocka_unit_test(arrays_and_parameters),
        cmocka_unit_test(a_constant_index_is_passed_as_a_constant),
        cmocka_unit_test(slots_are_shared_unless_the_calls_are_too_many_to_follow),
        cmocka_unit_test(the_only_slot_is_a_constant_even_for_a_parameter),
        cmocka_unit_test(without_a_query_no_library_is_linked),
        cmocka_unit_test(a_capability_that_implied_shader_leaves_it_behind),
        cmocka_unit_test(a_module_without_rays_is_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
