/* Which queries keep their stack in shared memory. Each result is validated. */
#include "support.h"

#include <spirv/unified1/spirv.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
    BYTES_FOR_64 = 64 * 128
};

static const char *text_with(SpirvWords module, uint32_t max_bytes)
{
    SpirvTraceLibrary library = spirv_trace_library(SPIRV_FORM_32_BIT);
    library.max_shared_stack_bytes = max_bytes;
    SpirvResult result;
    return text_of_result(spirv_lower(module, library, NULL, &result), &result);
}

/* Vulkan 1.0's SPIR-V has the size in a built-in and lists only inputs. That of 1.3 has LocalSizeId. */
static void expect_shared(const char *shader, uint32_t max_bytes, bool is_shared)
{
    for (int minor = 0; minor <= 3; minor += 3) {
        char name[64];
        snprintf(name, sizeof name, "workgroups_%s_1_%d", shader, minor);
        const char *text = text_with(compiled(name), max_bytes);
        assert_int_equal(strstr(text, "%coppice_shared_groups = OpVariable") != NULL, is_shared);
        if (is_shared) {
            assert_has(text, "OpTypeArray %v2uint %uint_64");
            assert_lacks(strstr(text, "BuiltIn LocalInvocationIndex") + 1, "BuiltIn LocalInvocationIndex");
        }
    }
}

static void the_workgroup_must_fit(void **state)
{
    (void)state;
    expect_shared("plain", BYTES_FOR_64, true);
    expect_shared("plain", BYTES_FOR_64 - 1, false);
    expect_shared("plain", 0, false);
    expect_shared("specialized", UINT32_MAX, false);
}

static void the_shaders_own_index_is_used(void **state)
{
    (void)state;
    expect_shared("own_index", BYTES_FOR_64, true);
}

/* It has a signed LocalInvocationIndex, and 8 invocations by its first size. */
static SpirvWords module_with_two_sizes(void)
{
    return assembled("OpCapability Shader\n"
                     "OpCapability RayQueryKHR\n"
                     "OpExtension \"SPV_KHR_ray_query\"\n"
                     "OpMemoryModel Logical GLSL450\n"
                     "OpEntryPoint GLCompute %main \"main\" %index %query\n"
                     "OpDecorate %index BuiltIn LocalInvocationIndex\n"
                     "OpDecorate %small BuiltIn WorkgroupSize\n"
                     "OpDecorate %large BuiltIn WorkgroupSize\n"
                     "%void = OpTypeVoid\n"
                     "%bool = OpTypeBool\n"
                     "%int = OpTypeInt 32 1\n"
                     "%size = OpTypeVector %int 3\n"
                     "%one = OpConstant %int 1\n"
                     "%eight = OpConstant %int 8\n"
                     "%small = OpConstantComposite %size %eight %one %one\n"
                     "%large = OpConstantComposite %size %eight %eight %one\n"
                     "%input = OpTypePointer Input %int\n"
                     "%index = OpVariable %input Input\n"
                     "%type = OpTypeRayQueryKHR\n"
                     "%private = OpTypePointer Private %type\n"
                     "%query = OpVariable %private Private\n"
                     "%function = OpTypeFunction %void\n"
                     "%main = OpFunction %void None %function\n"
                     "%start = OpLabel\n"
                     "%found = OpRayQueryProceedKHR %bool %query\n"
                     "OpReturn\n"
                     "OpFunctionEnd\n");
}

static void an_index_that_is_signed_keeps_the_stack_private(void **state)
{
    (void)state;
    assert_lacks(text_with(module_with_two_sizes(), BYTES_FOR_64), "coppice_shared_groups");
}

static void the_greatest_size_counts(void **state)
{
    (void)state;
    const SpirvWords module = module_with_two_sizes();
    first_instruction(module, SpvOpTypeInt)[3] = 0; /* unsigned */
    assert_has(text_with(module, BYTES_FOR_64), "OpTypeArray %v2uint %uint_64");
}

static void other_users_of_shared_memory_and_other_stages_keep_it_private(void **state)
{
    (void)state;
    expect_shared("own_memory", UINT32_MAX, false);
    expect_shared("two_queries", UINT32_MAX, false);
    assert_lacks(text_with(compiled("frag"), UINT32_MAX), "coppice_shared_groups");
    assert_lacks(text_with(compiled("mesh"), UINT32_MAX), "coppice_shared_groups");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_workgroup_must_fit),
        cmocka_unit_test(the_shaders_own_index_is_used),
        cmocka_unit_test(an_index_that_is_signed_keeps_the_stack_private),
        cmocka_unit_test(the_greatest_size_counts),
        cmocka_unit_test(other_users_of_shared_memory_and_other_stages_keep_it_private),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
