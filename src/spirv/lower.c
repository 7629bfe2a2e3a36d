/* Decides whether a module needs lowering, and runs the passes in order. */
#include "spirv/ir/build.h"
#include "spirv/ir/read.h"
#include "spirv/ir/write.h"
#include "spirv/passes/extract.h"
#include "spirv/passes/lower_queries/lower_queries.h"
#include "spirv/passes/passes.h"
#include "spirv/passes/uniformity.h"
#include "spirv/ray_pipeline.h"

typedef struct Contents {
    bool has_rays;
    bool has_ray_stage, has_other_stage;
} Contents;

static bool is_ray_stage(uint32_t model)
{
    return model >= SpvExecutionModelRayGenerationKHR && model <= SpvExecutionModelCallableKHR;
}

/* Reads no further than the first function, and allocates nothing. */
static Contents scan(Context *context, SpirvWords code)
{
    Contents contents = {0};
    for (Scanner each = scanner_open(context, code); scanner_next(&each) && each.opcode != SpvOpFunction;) {
        contents.has_rays |= declares_ray_feature(each.opcode, each.words) ||
                             each.opcode == SpvOpTypeAccelerationStructureKHR ||
                             each.opcode == SpvOpTypeRayQueryKHR;
        if (each.opcode == SpvOpEntryPoint && each.words.count)
            *(is_ray_stage(each.words.words[0]) ? &contents.has_ray_stage : &contents.has_other_stage) = true;
    }
    return contents;
}

bool spirv_has_ray_stages(SpirvWords code)
{
    Context context = {.result = &(SpirvResult){0}, .status = SPIRV_LOWERED};
    return scan(&context, code).has_ray_stage;
}

bool spirv_uses_subgroups(SpirvWords code)
{
    Context context = {.result = &(SpirvResult){0}, .status = SPIRV_LOWERED};
    for (Scanner each = scanner_open(&context, code); scanner_next(&each) && each.opcode == SpvOpCapability;)
        if (each.words.count && is_subgroup_capability(each.words.words[0]))
            return true;
    return false;
}

/* A module needs an entry point. */
static Module *create_empty_shader(Context *context)
{
    Module *module = module_create(context, VERSION_1_0, SpvAddressingModelLogical, SpvMemoryModelGLSL450);
    if (!module)
        return NULL;
    uint32_t entry = module_new_id(module);
    build_statement(cursor_in_section(module, SECTION_ENTRY_POINTS), SpvOpEntryPoint,
                    OPERANDS(SpvExecutionModelGLCompute, entry, '_'));
    build_statement(cursor_in_section(module, SECTION_MODES), SpvOpExecutionMode,
                    OPERANDS(entry, SpvExecutionModeLocalSize, 1, 1, 1));
    build_function_start(module, entry, 0);
    build_function_end(module);
    return module;
}

static Module *read_without_ray_stages(Context *context, SpirvWords code, Contents contents)
{
    if (contents.has_ray_stage && !contents.has_other_stage)
        return create_empty_shader(context);
    Module *module = module_read(context, code);
    if (!module || !contents.has_ray_stage)
        return module;
    for (Instruction *each = module->sections[SECTION_ENTRY_POINTS].first; each; each = each->next)
        if (is_ray_stage(operand(each, 0)))
            instruction_remove(module, each);
    const LinkSource source = prepare_extraction(module);
    return extract_all_entry_points(&source);
}

/* A word of glslang's takes some 24 bytes. Past 32 MiB glibc maps each allocation anew. */
static size_t estimate_arena_size(SpirvWords code, SpirvWords library)
{
    const size_t words = code.count + library.count, bytes_per_word = 32, most = (size_t)16 << 20;
    return words < most / bytes_per_word ? words * bytes_per_word : most;
}

SpirvStatus spirv_lower(SpirvWords code, SpirvTraceLibrary library, const VkAllocationCallbacks *allocator,
                        SpirvResult *result)
{
    *result = (SpirvResult){0};
    Context context = {allocator, result, .status = SPIRV_LOWERED};
    const Contents contents = scan(&context, code);
    if (context_ok(&context) && !contents.has_rays && !contents.has_ray_stage)
        return SPIRV_UNCHANGED;

    context_reserve(&context, estimate_arena_size(code, library.code));
    Module *module = read_without_ray_stages(&context, code, contents);
    if (module) {
        lower_descriptors(module);
        lower_queries(module, library, NULL);
        strip_ray_features(module);
        module_write(module);
    }
    context_release(&context);
    return context.status;
}

void spirv_result_free(SpirvResult *result, const VkAllocationCallbacks *allocator)
{
    context_free_result(allocator, result->words);
    result->words = NULL;
    result->count = 0;
}
