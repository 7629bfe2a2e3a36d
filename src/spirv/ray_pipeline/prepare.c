/* Reads each module once, and takes its shaders out of it. Only one module and one shader are in memory at a
 * time, beside the packed results. */
#include "spirv/ir/read.h"
#include "spirv/passes/extract.h"
#include "spirv/passes/optimize/optimize.h"
#include "spirv/passes/passes.h"
#include "spirv/ray_pipeline/prepared.h"

#include <stdlib.h>
#include <string.h>

typedef struct EntryPoint {
    uint32_t model;
    const char *name;
    const Instruction *instruction;
} EntryPoint;

typedef struct Source {
    LinkSource indexed;
    EntryPoint *entry_points; /* sorted */
    size_t entry_point_count;
} Source;

static void refuse_other_ray_extensions(const Module *module)
{
    static const char *const parts[] = {"_motion_blur", "_cluster_acceleration_structure",
                                        "_linear_swept_spheres", "_displacement_micromap"};
    for (const Instruction *each = module->sections[SECTION_EXTENSIONS].first; each; each = each->next)
        for (size_t i = 0; i < LENGTH_OF(parts); i++)
            if (strstr(operand_string(each, 0), parts[i]))
                context_refuse(module->context, "it uses %s, which is not supported",
                               operand_string(each, 0));
}

/* An interface may list what its shader never uses. */
static void drop_interfaces(Module *module)
{
    for (Instruction *each = module->sections[SECTION_ENTRY_POINTS].first; each; each = each->next)
        if (each->opcode == SpvOpEntryPoint)
            each->count = (uint16_t)(3 + strlen(operand_string(each, 2)) / sizeof(uint32_t));
}

static int compare_entry_points(const void *left, const void *right)
{
    const EntryPoint *a = left, *b = right;
    return a->model != b->model ? (a->model > b->model) - (a->model < b->model) : strcmp(a->name, b->name);
}

static Source read_source(Context *context, SpirvWords code)
{
    Module *module = module_read(context, code);
    if (!module)
        return (Source){0};
    refuse_other_ray_extensions(module);
    resolve_payload_locations(module);
    drop_interfaces(module);
    const Instruction *first = module->sections[SECTION_ENTRY_POINTS].first;
    size_t most = 0;
    for (const Instruction *each = first; each; each = each->next)
        most++;
    Source source = {prepare_extraction(module), context_allocate(context, most * sizeof(EntryPoint)), 0};
    if (!source.entry_points)
        return source;
    for (const Instruction *each = first; each; each = each->next)
        if (each->opcode == SpvOpEntryPoint)
            source.entry_points[source.entry_point_count++] =
                (EntryPoint){operand(each, 0), operand_string(each, 2), each};
    qsort(source.entry_points, source.entry_point_count, sizeof(EntryPoint), compare_entry_points);
    return source;
}

static void prepare_shader(const Preparation *preparation, const Source *source, SpirvRayShader *shader)
{
    Context context = {preparation->context->allocator, &(SpirvResult){0}, .status = SPIRV_LOWERED};
    const EntryPoint wanted = {execution_model_of(shader->stage), shader->entry_point, NULL};
    const EntryPoint *entry = bsearch(&wanted, source->entry_points, source->entry_point_count, sizeof wanted,
                                      compare_entry_points);
    if (!entry)
        context_refuse(&context, "its module has no such entry point");
    Module *module = entry ? extract_entry_point(&context, &source->indexed, entry->instruction) : NULL;
    if (module && !inline_suspending_functions(module))
        module = extract_entry_point(&context, &source->indexed, entry->instruction);
    if (module)
        shader->prepared = lower_and_pack(module, shader, preparation);
    close_shader_context(preparation->context, &context, preparation->shaders,
                         (size_t)(shader - preparation->shaders));
}

static void prepare_shaders_of_module(const Preparation *preparation, SpirvRayShader **list, uint32_t count)
{
    uint32_t first = 0;
    while (first < count && list[first]->prepared)
        first++;
    if (first == count)
        return;
    Context *whole = preparation->context;
    Context context = {whole->allocator, &(SpirvResult){0}, .status = SPIRV_LOWERED};
    const Source source = read_source(&context, list[first]->code);
    for (uint32_t i = first; i < count && source.entry_points && context_ok(&context) && context_ok(whole);
         i++)
        if (!list[i]->prepared && (i == 0 || list[i]->hash != list[i - 1]->hash))
            prepare_shader(preparation, &source, list[i]);
    close_shader_context(whole, &context, preparation->shaders, (size_t)(list[first] - preparation->shaders));
}

static bool have_one_module(const SpirvRayShader *a, const SpirvRayShader *b)
{
    return a->code.words == b->code.words && a->code.count == b->code.count;
}

static int compare_modules(const void *left, const void *right)
{
    const SpirvRayShader *a = *(SpirvRayShader *const *)left, *b = *(SpirvRayShader *const *)right;
    uintptr_t code_a = (uintptr_t)a->code.words, code_b = (uintptr_t)b->code.words;
    if (code_a != code_b)
        return code_a < code_b ? -1 : 1;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a > b) - (a < b);
}

void prepare_shaders(const Preparation *preparation, SpirvRayShader **list, uint32_t count)
{
    Context *context = preparation->context;
    qsort(list, count, sizeof(SpirvRayShader *), compare_modules);
    uint64_t words = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_ray_shader_stage(list[i]->stage))
            context_refuse(context, "stage %td is none of a ray tracing pipeline",
                           list[i] - preparation->shaders);
        if (i == 0 || !have_one_module(list[i - 1], list[i]))
            words += list[i]->code.count;
    }
    if (words > SPIRV_MAX_RAY_PIPELINE_WORDS)
        context_refuse(context, "the modules of its stages add up to more than %d MiB",
                       SPIRV_MAX_RAY_PIPELINE_WORDS / (1 << 18));

    for (uint32_t first = 0, end = 0; first < count && context_ok(context); first = end) {
        while (end < count && have_one_module(list[first], list[end]))
            end++;
        prepare_shaders_of_module(preparation, list + first, end - first);
    }
}

SpirvStatus spirv_prepare_ray_shaders(SpirvRayShader *shaders, uint32_t count, const SpirvHeaps *heaps,
                                      const VkAllocationCallbacks *allocator, SpirvResult *result)
{
    *result = (SpirvResult){0};
    Context context = {allocator, result, .status = SPIRV_LOWERED};
    SpirvRayShader **list = context_allocate(&context, count * sizeof(SpirvRayShader *));
    for (uint32_t i = 0; list && i < count; i++)
        list[i] = &shaders[i];
    if (list)
        prepare_shaders(&(Preparation){&context, shaders, .heaps = heaps}, list, count);
    context_release(&context);
    return context.status;
}

void spirv_prepared_shader_free(const SpirvPreparedShader *prepared, const VkAllocationCallbacks *allocator)
{
    if (prepared)
        context_free_result(allocator, (void *)prepared);
}
