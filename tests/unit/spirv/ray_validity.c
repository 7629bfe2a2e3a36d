/* Valid shaders that would be invalid as they are in a linked module: as a compute shader's code, across a
 * call, or under another stage's version of SPIR-V. */
#include "ray_support.h"

#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <string.h>

/* The parts of a miss shader. */
typedef struct Source {
    const char *capabilities, *interface, *decorations, *globals, *code;
    uint32_t minor_version;
} Source;

static SpirvRayShader miss_shader(Source source)
{
    char text[4096];
    int length = snprintf(
        text, sizeof text,
        "OpCapability RayTracingKHR %s OpExtension \"SPV_KHR_ray_tracing\" OpMemoryModel Logical GLSL450 "
        "OpEntryPoint MissKHR %%main \"main\" %s %s %s "
        "%%void = OpTypeVoid %%Main = OpTypeFunction %%void %%uint = OpTypeInt 32 0 %%float = OpTypeFloat 32 "
        "%%zero = OpConstant %%uint 0 %%one = OpConstant %%uint 1 %%two = OpConstant %%uint 2 "
        "%%Data = OpTypePointer CallableDataKHR %%uint %%data = OpVariable %%Data CallableDataKHR %s "
        "%%main = OpFunction %%void None %%Main %%start = OpLabel %s OpReturn OpFunctionEnd",
        source.capabilities, source.minor_version >= 4 ? "%data" : "", source.interface, source.decorations,
        source.globals, source.code);
    assert_in_range(length, 1, sizeof text - 1);
    const SpirvRayShader shader = ray_shader(assembled(text), VK_SHADER_STAGE_MISS_BIT_KHR);
    ((uint32_t *)shader.code.words)[1] = 0x10000 | (source.minor_version << 8);
    assert_valid(shader.code);
    return shader;
}

static const char *linked_beside_version_1_6(Source source)
{
    return linked_text(
        (SpirvRayPipeline){SHADERS(miss_shader(source), miss_shader((Source){"", "", "", "", "", 6}))});
}

#define CALL "OpExecuteCallableKHR %zero %data "
#define BUFFER_DECORATIONS                                                                                   \
    "OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0 OpDecorate %Block Block "               \
    "OpMemberDecorate %Block 0 Offset 0 "
#define BUFFER_OF(type)                                                                                      \
    "%Block = OpTypeStruct " type " %Buffer = OpTypePointer StorageBuffer %Block "                           \
    "%buffer = OpVariable %Buffer StorageBuffer %Member = OpTypePointer StorageBuffer " type " "
#define MEMBER "%member = OpAccessChain %Member %buffer %zero "

/* Older validators don't know this rule. */
static void assert_no_local_has_a_layout(SpirvRayPipeline pipeline)
{
    SpirvResult result;
    assert_int_equal(spirv_link_ray_pipeline(&pipeline, NULL, &result), SPIRV_LOWERED);
    bool *has_layout = test_calloc(result.words[3], sizeof *has_layout);
    for (const uint32_t *each = result.words + 5; each < result.words + result.count;
         each += *each >> SpvWordCountShift) {
        const uint32_t opcode = *each & SpvOpCodeMask, length = *each >> SpvWordCountShift;
        if (opcode == SpvOpDecorate)
            has_layout[each[1]] |= each[2] == SpvDecorationArrayStride || each[2] == SpvDecorationBlock;
        if (opcode == SpvOpMemberDecorate)
            has_layout[each[1]] |= each[3] == SpvDecorationOffset;
        for (uint32_t i = 2; (opcode == SpvOpTypeStruct || opcode == SpvOpTypeArray) && i < length; i++)
            has_layout[each[1]] |= has_layout[each[i]];
        if (opcode == SpvOpTypePointer &&
            (each[2] == SpvStorageClassPrivate || each[2] == SpvStorageClassFunction))
            assert_false(has_layout[each[3]]);
    }
    test_free(has_layout);
    text_of_result(SPIRV_LOWERED, &result);
}

#define LAID_OUT_DECORATIONS                                                                                 \
    BUFFER_DECORATIONS "OpDecorate %Pair ArrayStride 4 OpMemberDecorate %Outer 0 Offset 0 "                  \
                       "OpMemberDecorate %Outer 1 Offset 4 "
#define LAID_OUT_TYPES "%Pair = OpTypeArray %uint %two %Outer = OpTypeStruct %uint %Pair " BUFFER_OF("%Outer")

static void a_payload_loses_its_layout(void **state)
{
    (void)state;
    const SpirvRayShader shader = miss_shader(
        (Source){"", "%buffer %payload", LAID_OUT_DECORATIONS,
                 LAID_OUT_TYPES "%Payload = OpTypePointer IncomingRayPayloadKHR %Outer "
                                "%Part = OpTypePointer IncomingRayPayloadKHR %Pair "
                                "%payload = OpVariable %Payload IncomingRayPayloadKHR",
                 MEMBER "%loaded = OpLoad %Outer %member OpCopyMemory %member %payload Aligned 4 Volatile "
                        "%part = OpAccessChain %Part %payload %one %pair = OpLoad %Pair %part " CALL
                        "OpStore %payload %loaded OpCopyMemory %payload %member OpStore %part %pair",
                 5});
    assert_no_local_has_a_layout((SpirvRayPipeline){SHADERS(shader)});
}

static void the_variables_of_an_older_stage_lose_their_layouts(void **state)
{
    (void)state;
    const SpirvRayShader shader = miss_shader((Source){
        "", "%buffer %global", LAID_OUT_DECORATIONS,
        LAID_OUT_TYPES "%pair = OpConstantNull %Pair %first = OpConstantComposite %Outer %one %pair "
                       "%Global = OpTypePointer Private %Outer %Local = OpTypePointer Function %Outer "
                       "%global = OpVariable %Global Private %first",
        "%local = OpVariable %Local Function %first " MEMBER
        "OpCopyMemory %member %local %loaded = OpLoad %Outer %global OpStore %local %loaded " CALL
        "OpCopyMemory %member %local",
        4});
    assert_no_local_has_a_layout((SpirvRayPipeline){SHADERS(shader)});
}

#define STORAGE_ONLY "OpCapability StorageBuffer16BitAccess OpCapability StorageBuffer8BitAccess"

static void a_value_that_can_only_be_stored_outlasts_a_call(void **state)
{
    (void)state;
    static const char *const globals[] = {
        "%T = OpTypeFloat 16 " BUFFER_OF("%T"),
        "%T = OpTypeInt 16 1 " BUFFER_OF("%T"),
        "%T = OpTypeInt 8 0 " BUFFER_OF("%T"),
        "%half = OpTypeFloat 16 %T = OpTypeVector %half 3 " BUFFER_OF("%T"),
        "%byte = OpTypeInt 8 1 %T = OpTypeVector %byte 4 " BUFFER_OF("%T"),
    };
    for (size_t i = 0; i < sizeof globals / sizeof *globals; i++) {
        const SpirvRayShader shader =
            miss_shader((Source){STORAGE_ONLY, "%buffer", BUFFER_DECORATIONS, globals[i],
                                 MEMBER "%value = OpLoad %T %member " CALL "OpStore %member %value", 5});
        const char *text = linked_text((SpirvRayPipeline){SHADERS(shader)});
        assert_lacks(text, "OpCapability Int");
        assert_lacks(text, "OpCapability Float");
    }
}

static void push_constants_may_hold_what_can_only_be_stored(void **state)
{
    (void)state;
    const SpirvRayShader shader = miss_shader((Source){
        "OpCapability StoragePushConstant16", "%block",
        "OpDecorate %Block Block OpMemberDecorate %Block 0 Offset 0",
        "%half = OpTypeFloat 16 %Block = OpTypeStruct %half %Whole = OpTypePointer PushConstant %Block "
        "%block = OpVariable %Whole PushConstant %Member = OpTypePointer PushConstant %half",
        "%member = OpAccessChain %Member %block %zero %value = OpLoad %half %member "
        "%wide = OpFConvert %float %value %word = OpConvertFToU %uint %wide OpExecuteCallableKHR %word %data",
        5});
    assert_lacks(linked_text((SpirvRayPipeline){SHADERS(shader)}), "OpCapability Float");
}

static void a_conversion_keeps_its_rounding_mode_across_a_call(void **state)
{
    (void)state;
    const SpirvRayShader shader = miss_shader(
        (Source){STORAGE_ONLY, "%buffer", BUFFER_DECORATIONS "OpDecorate %value FPRoundingMode RTZ",
                 "%half = OpTypeFloat 16 " BUFFER_OF("%half"),
                 MEMBER "%word = OpLoad %uint %data %wide = OpBitcast %float %word "
                        "%value = OpFConvert %half %wide " CALL "OpStore %member %value",
                 5});
    assert_has(strstr(linked_text((SpirvRayPipeline){SHADERS(shader)}), "Mode RTZ") + 1, "Mode RTZ");
}

static void a_matrix_that_can_only_be_stored_outlasts_a_call(void **state)
{
    (void)state;
    const SpirvRayShader shader = miss_shader((Source){
        STORAGE_ONLY, "%buffer",
        BUFFER_DECORATIONS "OpMemberDecorate %Block 0 RowMajor OpMemberDecorate %Block 0 MatrixStride 8",
        "%half = OpTypeFloat 16 %Column = OpTypeVector %half 2 %T = OpTypeMatrix %Column 3 " BUFFER_OF("%T"),
        MEMBER "%value = OpLoad %T %member %copy = OpCopyObject %T %value " CALL
               "OpStore %member %copy Aligned 8",
        5});
    assert_lacks(linked_text((SpirvRayPipeline){SHADERS(shader)}), "OpCapability Float");
}

static void branches_with_equal_targets_join_a_stage_of_version_1_6(void **state)
{
    (void)state;
    linked_beside_version_1_6(
        (Source){"", "", "", "%bool = OpTypeBool",
                 "%word = OpLoad %uint %data %is_one = OpIEqual %bool %word %one "
                 "OpSelectionMerge %empty None OpBranchConditional %is_one %empty %empty "
                 "%empty = OpLabel %phi = OpPhi %uint %word %start "
                 "OpSelectionMerge %plain None OpBranchConditional %is_one %both %both 1 2 "
                 "%both = OpLabel OpStore %data %phi OpBranch %plain "
                 "%plain = OpLabel OpBranchConditional %is_one %loop %loop "
                 "%loop = OpLabel OpLoopMerge %end %test None OpBranchConditional %is_one %test %test "
                 "%test = OpLabel OpBranchConditional %is_one %end %loop %end = OpLabel",
                 5});
}

static void a_sampled_texel_buffer_joins_a_stage_of_version_1_6(void **state)
{
    (void)state;
    const char *text = linked_beside_version_1_6(
        (Source){"OpCapability SampledBuffer", "%texels",
                 "OpDecorate %texels DescriptorSet 0 OpDecorate %texels Binding 0",
                 "%uvec4 = OpTypeVector %uint 4 %Image = OpTypeImage %uint Buffer 0 0 0 1 Unknown "
                 "%Sampled = OpTypeSampledImage %Image %Texels = OpTypePointer UniformConstant %Sampled "
                 "%texels = OpVariable %Texels UniformConstant",
                 "%sampled = OpLoad %Sampled %texels " CALL
                 "%image = OpImage %Image %sampled %texel = OpImageFetch %uvec4 %image %zero",
                 5});
    assert_lacks(text, "OpTypeSampledImage");
}

static void an_array_of_buffer_blocks_becomes_storage_buffers(void **state)
{
    (void)state;
    const SpirvRayShader shader = miss_shader((Source){
        "", "",
        "OpDecorate %buffers DescriptorSet 0 OpDecorate %buffers Binding 0 OpDecorate %Old BufferBlock "
        "OpMemberDecorate %Old 0 Offset 0 OpDecorate %uniform DescriptorSet 0 OpDecorate %uniform Binding 1 "
        "OpDecorate %Block Block OpMemberDecorate %Block 0 Offset 0",
        "%Old = OpTypeStruct %uint %Array = OpTypeArray %Old %two %Buffers = OpTypePointer Uniform %Array "
        "%buffers = OpVariable %Buffers Uniform %Element = OpTypePointer Uniform %Old %Word = OpTypePointer "
        "Uniform %uint "
        "%Block = OpTypeStruct %uint %Uniform = OpTypePointer Uniform %Block %uniform = OpVariable %Uniform "
        "Uniform",
        "%from = OpAccessChain %Word %uniform %zero %element = OpAccessChain %Element %buffers %one "
        "%to = OpAccessChain %Word %element %zero " CALL "OpCopyMemory %to %from",
        3});
    assert_lacks(linked_text((SpirvRayPipeline){SHADERS(shader)}), "BufferBlock");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_payload_loses_its_layout),
        cmocka_unit_test(the_variables_of_an_older_stage_lose_their_layouts),
        cmocka_unit_test(a_value_that_can_only_be_stored_outlasts_a_call),
        cmocka_unit_test(push_constants_may_hold_what_can_only_be_stored),
        cmocka_unit_test(a_conversion_keeps_its_rounding_mode_across_a_call),
        cmocka_unit_test(a_matrix_that_can_only_be_stored_outlasts_a_call),
        cmocka_unit_test(an_array_of_buffer_blocks_becomes_storage_buffers),
        cmocka_unit_test(branches_with_equal_targets_join_a_stage_of_version_1_6),
        cmocka_unit_test(a_sampled_texel_buffer_joins_a_stage_of_version_1_6),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
