/* Copies a prepared shader into the runtime's module. */
#include "spirv/ir/annotations.h"
#include "spirv/ray_pipeline/pipeline.h"

#include <stdlib.h>

static int compare_hashes(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* A prepared shader numbers its embedded samplers by their mappings. */
static const uint32_t *list_bindings(Context *context, const SpirvHeaps *heaps, const SpirvRayShader *shader)
{
    const uint32_t first = SPIRV_FIRST_EMBEDDED_SAMPLER;
    uint32_t *bindings = context_allocate(context, (first + shader->mapping_count) * sizeof *bindings);
    for (uint32_t i = 0; bindings && i < first + shader->mapping_count; i++) {
        const uint64_t *found =
            i >= first && heaps->embedded_sampler_count
                ? bsearch(&shader->mappings[i - first].embedded_sampler, heaps->embedded_samplers,
                          heaps->embedded_sampler_count, sizeof *found, compare_hashes)
                : NULL;
        bindings[i] = found ? first + (uint32_t)(found - heaps->embedded_samplers)
                            : (i < first ? i : SPIRV_HEAP_SAMPLERS);
    }
    return bindings;
}

/* Shaders import the same few of the runtime's names. */
uint32_t find_import(Pipeline *pipeline, const char *name)
{
    for (const Import *each = pipeline->imports; each; each = each->next)
        if (each->name == name)
            return each->id;
    Import *added = context_allocate(pipeline->module->context, sizeof *added);
    if (!added)
        return 0;
    *added = (Import){name, module_find_name(pipeline->module, name), pipeline->imports};
    pipeline->imports = added;
    if (!added->id)
        context_refuse(pipeline->module->context, "optimize_runtime.c does not export %s", name);
    return added->id;
}

static void copy_shader(Context *context, Pipeline *pipeline, LinkedShader *linked)
{
    const SpirvRayShader *shader = linked->shader;
    const SpirvPreparedShader *prepared = shader->prepared;
    const SpirvHeaps *heaps = pipeline->info->heaps;
    Module *module = pipeline->module;
    /* A shader has ended or saved its variables before another of its stage runs. */
    PackedLink link = {context,
                       module,
                       &prepared->code,
                       context_allocate(context, prepared->code.bound * sizeof(uint32_t)),
                       .group = shader->stage,
                       .bindings = heaps ? list_bindings(context, heaps, shader) : NULL,
                       .binding_count = SPIRV_FIRST_EMBEDDED_SAMPLER + shader->mapping_count};
    if (!context_ok(context))
        return;
    for (const Import *each = prepared->stage.imports; each; each = each->next)
        link.new_ids[each->id] = find_import(pipeline, each->name);
    if (prepared->stage.run_any_hit)
        linked->run_any_hit = link.new_ids[prepared->stage.run_any_hit] = module_new_id(module);
    const WordList *continuations = &prepared->stage.frame.continuations;
    for (size_t i = continuations->count; i >= 2; i -= 2) {
        link_packed(&link, continuations->words[i - 2]);
        link.new_ids[continuations->words[i - 1]] =
            declare_continuation_number(pipeline, shader->stage, link.new_ids[continuations->words[i - 2]]);
    }
    link_packed(&link, 0);
    linked->root = link.new_ids[prepared->stage.root];
    linked->entry = link.new_ids[prepared->stage.entry];
    linked->run_entry = link.new_ids[prepared->stage.run_entry];
    add_query_plan(pipeline, shader, link.new_ids);
    if (prepared->version > module->version)
        module->version = prepared->version;
}

void link_shader(Pipeline *pipeline, LinkedShader *linked)
{
    Context *whole = pipeline->module->context;
    Context context = {whole->allocator, &(SpirvResult){0}, .status = SPIRV_LOWERED};
    unite_float_modes(pipeline, &context, linked->shader->prepared->float_modes);
    copy_shader(&context, pipeline, linked);
    close_shader_context(whole, &context, pipeline->stages, (size_t)(linked->shader - pipeline->stages));
}
