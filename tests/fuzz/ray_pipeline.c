/* A libFuzzer target. The input is a module, whose first entry points are linked as a ray tracing pipeline.
 * One of an odd length uses descriptor heaps. */
#include "spirv/ray_pipeline.h"
#include "spirv/ir/read.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SHADERS = 4
};

static const SpirvHeaps heaps = {{16, 64, 32}, (const uint64_t[]){1}, 1};
static const SpirvMapping mappings[] = {
    {0, 1, 1, SPIRV_RESOURCE_ANY, SPIRV_MAPS_ADDRESS, .resource.place = {SPIRV_AT_PUSHED_ADDRESS, 8, 8}},
    {0, 0, 8, SPIRV_RESOURCE_ANY, SPIRV_MAPS_DESCRIPTORS,
     .resource = {{SPIRV_IN_SHADER_RECORD, 4, 0}, 64, 64, 64}},
    {1, 0, 1, SPIRV_RESOURCE_ANY, .kind = SPIRV_MAPS_INDEX_ARRAY, .embedded_sampler = 1},
    {1, 1, 8, SPIRV_RESOURCE_ANY, SPIRV_MAPS_HEAP_DATA, .resource.place.memory = SPIRV_IN_PUSH_DATA},
};

/* An entry point counts twice, so that equal declarations meet. */
static uint32_t find_shaders(SpirvWords code, SpirvRayShader *shaders)
{
    static const VkShaderStageFlagBits stages[] = {
        VK_SHADER_STAGE_RAYGEN_BIT_KHR,  VK_SHADER_STAGE_INTERSECTION_BIT_KHR,
        VK_SHADER_STAGE_ANY_HIT_BIT_KHR, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
        VK_SHADER_STAGE_MISS_BIT_KHR,    VK_SHADER_STAGE_CALLABLE_BIT_KHR};
    Context context = {.result = &(SpirvResult){0}, .status = SPIRV_LOWERED};
    uint32_t count = 0;
    for (Scanner each = scanner_open(&context, code); count < MAX_SHADERS && scanner_next(&each);) {
        const uint32_t *words = each.words.words;
        if (each.opcode != SpvOpEntryPoint || each.words.count < 3 ||
            !memchr(words + 2, 0, (each.words.count - 2) * sizeof *words))
            continue;
        VkShaderStageFlagBits stage =
            stages[(words[0] - SpvExecutionModelRayGenerationKHR) % LENGTH_OF(stages)];
        for (int i = 0; i < 2; i++, count++)
            shaders[count] = (SpirvRayShader){
                count + 1, stage, code, (const char *)(words + 2), NULL, mappings, LENGTH_OF(mappings), NULL};
    }
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t count = size / sizeof(uint32_t);
    uint32_t *words = count ? malloc(count * sizeof *words) : NULL;
    if (!words)
        return 0;
    memcpy(words, data, count * sizeof *words);

    SpirvRayShader shaders[MAX_SHADERS];
    const SpirvHitGroup groups[] = {{0, VK_SHADER_UNUSED_KHR}, {1, 2}, {2, 1}};
    const SpirvRayPipeline pipeline = {shaders,
                                       find_shaders((SpirvWords){words, count}, shaders),
                                       groups,
                                       LENGTH_OF(groups),
                                       .max_recursion_depth = 3,
                                       .heaps = count % 2 ? &heaps : NULL};
    SpirvResult result = {0};
    SpirvStatus status =
        pipeline.shader_count ? spirv_link_ray_pipeline(&pipeline, NULL, &result) : SPIRV_UNCHANGED;
    if ((status == SPIRV_REFUSED) != (result.error[0] != 0) ||
        (status == SPIRV_LOWERED) != (result.count != 0))
        abort();
    spirv_result_free(&result, NULL);
    free(words);
    return 0;
}
