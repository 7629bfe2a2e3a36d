#include "support.h"

#include <spirv-tools/libspirv.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <string.h>

SpirvWords compiled(const char *name)
{
    static uint32_t words[1 << 15];
    char path[64];
    snprintf(path, sizeof path, "%s.spv", name);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t count = fread(words, sizeof *words, sizeof words / sizeof *words, file);
    assert_true(feof(file));
    fclose(file);
    return (SpirvWords){words, count};
}

SpirvWords assembled(const char *text)
{
    static spv_binary binary;
    spvBinaryDestroy(binary);
    spv_context context = spvContextCreate(SPV_ENV_VULKAN_1_2);
    assert_int_equal(spvTextToBinary(context, text, strlen(text), &binary, NULL), SPV_SUCCESS);
    spvContextDestroy(context);
    return (SpirvWords){binary->code, binary->wordCount};
}

void assert_has(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is missing from: %.256s", part, text);
}

void assert_lacks(const char *text, const char *part)
{
    const char *found = strstr(text, part);
    if (found)
        fail_msg("\"%s\" is left over in: %.80s", part, found);
}

/* The oldest Vulkan that takes this version of SPIR-V. */
static spv_target_env environment_of(uint32_t version)
{
    static const spv_target_env by_minor[] = {
        SPV_ENV_VULKAN_1_0,           SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1, SPV_ENV_VULKAN_1_1,
        SPV_ENV_VULKAN_1_1_SPIRV_1_4, SPV_ENV_VULKAN_1_2, SPV_ENV_VULKAN_1_3};
    return by_minor[version >> 8 & 0xff];
}

void assert_valid(SpirvWords module)
{
    spv_context context = spvContextCreate(environment_of(module.words[1]));
    spv_diagnostic diagnostic = NULL;
    if (spvValidateBinary(context, module.words, module.count, &diagnostic) != SPV_SUCCESS)
        fail_msg("%s", diagnostic->error);
    spvContextDestroy(context);
}

const char *text_of_result(SpirvStatus status, SpirvResult *result)
{
    assert_string_equal(result->error, "");
    assert_int_equal(status, SPIRV_LOWERED);

    assert_valid((SpirvWords){result->words, result->count});
    spv_context context = spvContextCreate(environment_of(result->words[1]));
    static spv_text text;
    spvTextDestroy(text);
    assert_int_equal(spvBinaryToText(context, result->words, result->count,
                                     SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES, &text, NULL),
                     SPV_SUCCESS);
    spvContextDestroy(context);
    spirv_result_free(result, NULL);

    /* Without these, a valid module can hold none of their types or instructions. */
    assert_lacks(text->str, "OpCapability Ray");
    assert_lacks(text->str, "OpExtension \"SPV_KHR_ray");
    return text->str;
}

const char *lowered_text(SpirvWords module)
{
    SpirvResult result;
    SpirvStatus status = spirv_lower(module, spirv_trace_library(SPIRV_FORM_32_BIT), NULL, &result);
    assert_true(status != SPIRV_LOWERED || result.words[1] == module.words[1]);
    return text_of_result(status, &result);
}

void assert_refused(SpirvWords module, const char *cause)
{
    SpirvResult result;
    assert_int_equal(spirv_lower(module, spirv_trace_library(SPIRV_FORM_32_BIT), NULL, &result),
                     SPIRV_REFUSED);
    assert_null(result.words);
    assert_has(result.error, cause);
}

uint32_t *first_instruction(SpirvWords module, uint32_t opcode)
{
    uint32_t *words = (uint32_t *)module.words + 5;
    while ((*words & SpvOpCodeMask) != opcode)
        words += *words >> SpvWordCountShift;
    return words;
}

/* cmocka fails a test that leaks these allocations or writes past one. */
static void *reallocate_while_allowed(void *allowance, void *memory, size_t size, size_t alignment,
                                      VkSystemAllocationScope scope)
{
    (void)alignment, (void)scope;
    return (*(int *)allowance)-- == 0 ? NULL : test_realloc(memory, size);
}

static void release(void *allowance, void *memory)
{
    (void)allowance;
    test_free(memory);
}

void fail_each_allocation(SpirvStatus (*work)(const VkAllocationCallbacks *, SpirvResult *))
{
    int allowance = 0;
    const VkAllocationCallbacks allocator = {
        .pUserData = &allowance, .pfnReallocation = reallocate_while_allowed, .pfnFree = release};
    int allowed = 0;
    for (; allowance <= 0; allowed++) {
        allowance = allowed;
        SpirvResult result;
        SpirvStatus status = work(&allocator, &result);
        assert_int_equal(status, allowance < 0 ? SPIRV_OUT_OF_MEMORY : SPIRV_LOWERED);
        spirv_result_free(&result, &allocator);
    }
    assert_true(allowed > 10);
}
