/* Module identifiers, pipeline keys and pipeline binaries. */
#include "ray_mock.h"

/* SPIR-V with one entry point, of ray generation or of a compute shader that declares ray queries. */
#define MODULE(capability, model)                                                                            \
    {                                                                                                        \
        0x07230203, 0x10400, 0, 5, 0, 0x20011, 1, 0x20011, capability, 0x3000E, 0, 1, 0x4000F, model, 1,     \
            'm', 0x20013, 2, 0x30021, 3, 2, 0x50036, 2, 1, 0, 3, 0x200F8, 4, 0x100FD, 0x10038                \
    }
static const uint32_t raygen_words[] = MODULE(4479, 5313), query_words[] = MODULE(4472, 5);

static VkPipelineBinaryKeyKHR key_of(const void *info)
{
    VkPipelineBinaryKeyKHR key = {0};
    const VkPipelineCreateInfoKHR head = {.pNext = (void *)info};
    assert_int_equal(CALL(pipeline_binary_hooks, vkGetPipelineKeyKHR)(DEVICE, info ? &head : NULL, &key),
                     VK_SUCCESS);
    return key;
}

static void the_driver_identifies_lowered_code_under_a_global_key_of_the_layers(void **state)
{
    (void)state;
    const VkShaderModuleCreateInfo code = {inline_code.sType, NULL, 0, sizeof query_words, query_words};
    const VkComputePipelineCreateInfo compute = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                                 .stage.pNext = &code};
    VkShaderModuleIdentifierEXT identifier;
    CALL(module_identifier_hooks, vkGetShaderModuleCreateInfoIdentifierEXT)(DEVICE, &code, &identifier);
    assert_in_range(identifier.identifierSize, VK_UUID_SIZE, sizeof query_words - 1);
    assert_int_equal(key_of(&compute).keySize, identifier.identifierSize);
    const VkPipelineBinaryKeyKHR global = key_of(NULL);
    assert_memory_not_equal(global.key, (uint8_t[8]){0}, 8);
}

static void an_identifier_of_a_ray_stage_gives_its_key_and_requires_compiling(void **state)
{
    (void)state;
    const VkShaderModuleCreateInfo code = {inline_code.sType, NULL, 0, sizeof raygen_words, raygen_words};
    Stage stages[] = {{.stage = VK_SHADER_STAGE_RAYGEN_BIT_KHR, .pName = "m"}};
    assert_int_equal(CALL(shader_module_hooks, vkCreateShaderModule)(DEVICE, &code, NULL, &stages->module),
                     VK_SUCCESS);
    VkShaderModuleIdentifierEXT of_module = {0}, of_code = {0};
    CALL(module_identifier_hooks, vkGetShaderModuleIdentifierEXT)(DEVICE, stages->module, &of_module);
    CALL(module_identifier_hooks, vkGetShaderModuleCreateInfoIdentifierEXT)(DEVICE, &code, &of_code);
    assert_memory_equal(of_module.identifier, of_code.identifier, sizeof of_code.identifier);
    Info info = INFO(stages, first_stage);
    info.sType = VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR;
    const VkPipelineBinaryKeyKHR by_module = key_of(&info);
    CALL(ray_module_hooks, vkDestroyShaderModule)(DEVICE, stages->module, NULL);

    stages->module = VK_NULL_HANDLE;
    stages->pNext = &(VkPipelineShaderStageModuleIdentifierCreateInfoEXT){
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT, NULL,
        of_code.identifierSize, of_code.identifier};
    const VkPipelineBinaryKeyKHR by_identifier = key_of(&info);
    assert_memory_equal(by_identifier.key, by_module.key, sizeof by_module.key);
    VkPipeline pipeline;
    assert_int_equal(try_pipelines(1, &info, &pipeline), VK_PIPELINE_COMPILE_REQUIRED);
    assert_true(!pipeline && !mock.errors);
    info.pStages = raygen;
    const VkPipelineBinaryKeyKHR of_another = key_of(&info);
    assert_memory_not_equal(of_another.key, by_module.key, sizeof by_module.key);
}

/* Saves the binary of a pipeline, and returns the handle of its first group. */
static GroupHandle save_binary(Info info, VkPipelineBinaryDataKHR *data)
{
    info.pNext =
        &(VkPipelineCreateFlags2CreateInfoKHR){VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR,
                                               NULL, VK_PIPELINE_CREATE_2_CAPTURE_DATA_BIT_KHR};
    const VkPipelineBinaryCreateInfoKHR source = {.pipeline = create(info, 0, 0, NULL)};
    const GroupHandle handle = handle_of(source.pipeline, 0);
    VkPipelineBinaryDataInfoKHR binary = {0};
    VkPipelineBinaryHandlesInfoKHR created = {.pipelineBinaryCount = 1, &binary.pipelineBinary};
    assert_int_equal(
        CALL(pipeline_binary_hooks, vkCreatePipelineBinariesKHR)(DEVICE, &source, NULL, &created),
        VK_SUCCESS);
    const VkReleaseCapturedPipelineDataInfoKHR release = {.pipeline = source.pipeline};
    assert_int_equal(CALL(pipeline_binary_hooks, vkReleaseCapturedPipelineDataKHR)(DEVICE, &release, NULL),
                     VK_SUCCESS);
    destroy(source.pipeline);

    const PFN_vkGetPipelineBinaryDataKHR get = CALL(pipeline_binary_hooks, vkGetPipelineBinaryDataKHR);
    VkPipelineBinaryKeyKHR key;
    assert_int_equal(get(DEVICE, &binary, &key, &data->dataSize, data->pData), VK_ERROR_NOT_ENOUGH_SPACE_KHR);
    assert_int_equal(get(DEVICE, &binary, &key, &data->dataSize, data->pData), VK_SUCCESS);
    CALL(pipeline_binary_hooks, vkDestroyPipelineBinaryKHR)(DEVICE, binary.pipelineBinary, NULL);
    return handle;
}

static void a_saved_binary_gives_the_same_pipeline_without_modules(void **state)
{
    (void)state;
    const VkShaderModuleCreateInfo other_code = {inline_code.sType, NULL, 0, sizeof raygen_words,
                                                 raygen_words};
    Stage stages[] = {hit_stages[0], hit_stages[1], hit_stages[2]};
    stages[1].pNext = &other_code;
    Info info = INFO(stages, hit_group);
    uint32_t saved[64];
    VkPipelineBinaryDataKHR data[3] = {{0, saved}, {sizeof words, (void *)words}};
    const GroupHandle original = save_binary(info, &data[0]);
    data[2] = (VkPipelineBinaryDataKHR){data[0].dataSize - 4, saved};

    VkPipelineBinaryKHR binaries[COUNT_OF(data)];
    const VkPipelineBinaryKeysAndDataKHR all = {COUNT_OF(data), (VkPipelineBinaryKeyKHR[COUNT_OF(data)]){{0}},
                                                data};
    const VkPipelineBinaryCreateInfoKHR source = {.pKeysAndDataInfo = &all};
    VkPipelineBinaryHandlesInfoKHR created = {.pipelineBinaryCount = COUNT_OF(data), binaries};
    assert_int_equal(
        CALL(pipeline_binary_hooks, vkCreatePipelineBinariesKHR)(DEVICE, &source, NULL, &created),
        VK_SUCCESS);
    for (uint32_t i = 0; i < COUNT_OF(stages); i++)
        stages[i].pNext = NULL;
    VkPipelineBinaryInfoKHR from = {VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR, NULL, 1, binaries};
    info.pNext = &from;
    VkPipeline pipeline = create(info, VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT, 0, NULL);
    const GroupHandle loaded = handle_of(pipeline, 0);
    assert_memory_equal(&loaded, &original, sizeof loaded);
    destroy(pipeline);

    /* One of the driver's, and one that is cut short. */
    for (from.pPipelineBinaries = binaries + 1; from.pPipelineBinaries < binaries + COUNT_OF(binaries);
         from.pPipelineBinaries++)
        expect_refusal(info, VK_ERROR_INVALID_SHADER_NV, "binary");
    for (uint32_t i = 0; i < COUNT_OF(binaries); i++)
        CALL(pipeline_binary_hooks, vkDestroyPipelineBinaryKHR)(DEVICE, binaries[i], NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_driver_identifies_lowered_code_under_a_global_key_of_the_layers),
        TEST(an_identifier_of_a_ray_stage_gives_its_key_and_requires_compiling),
        TEST(a_saved_binary_gives_the_same_pipeline_without_modules),
    };
    return cmocka_run_group_tests(tests, register_device, NULL);
}
