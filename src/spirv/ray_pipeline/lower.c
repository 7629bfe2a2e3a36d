/* The passes that each shader goes through on its own. */
#include "spirv/passes/passes.h"
#include "spirv/ray_pipeline/prepared.h"

#include <string.h>

/* Of a shader's allocation. With no `start` it only counts. */
typedef struct Space {
    char *start;
    size_t size;
} Space;

/* Pieces with pointers must come before those without. */
static void *keep(Space *space, const void *piece, size_t size)
{
    void *copy = space->start && size ? memcpy(space->start + space->size, piece, size) : NULL;
    space->size += size;
    return copy;
}

static void keep_shader(Space *space, const SpirvPreparedShader *shader)
{
    SpirvPreparedShader kept = *shader;
    space->size = sizeof kept;
    kept.stage.frame.live_queries = (IdMap){0};
    kept.stage.imports = NULL;
    for (const Import *each = shader->stage.imports; each; each = each->next)
        kept.stage.imports = keep(space, &(Import){each->name, each->id, kept.stage.imports}, sizeof *each);
    kept.queries.places = NULL;
    for (const QueryPlace *each = shader->queries.places; each; each = each->next) {
        QueryPlace place = *each;
        place.outlasts_call = id_map_word(&shader->stage.frame.live_queries, each->variable);
        place.next = kept.queries.places;
        kept.queries.places = keep(space, &place, sizeof place);
    }
    const PackedCode *code = &shader->code;
    kept.code.words = keep(space, code->words, code->count * sizeof(uint32_t));
    kept.code.id_bits = keep(space, code->id_bits, id_bits_length(code->count) * sizeof(uint32_t));
    kept.float_modes.words =
        keep(space, shader->float_modes.words, shader->float_modes.count * sizeof(uint32_t));
    const WordList *continuations = &shader->stage.frame.continuations;
    kept.stage.frame.continuations.words =
        keep(space, continuations->words, continuations->count * sizeof(uint32_t));
    if (space->start)
        memcpy(space->start, &kept, sizeof kept);
}

static PackedCode pack_stage(Module *module, const RayStage *stage)
{
    WordList imports = {0};
    for (const Import *each = stage->imports; each; each = each->next)
        word_list_append(module->context, &imports, &each->id, 1);
    word_list_append(module->context, &imports, &stage->run_any_hit, stage->run_any_hit != 0);
    word_list_append(module->context, &imports, &stage->run_entry, stage->run_entry != 0);
    WordList roots = {0};
    const WordList *continuations = &stage->frame.continuations;
    for (size_t i = continuations->count; i >= 2; i -= 2) {
        word_list_append(module->context, &roots, &continuations->words[i - 2], 1);
        word_list_append(module->context, &imports, &continuations->words[i - 1], 1);
    }
    word_list_append(module->context, &roots, OPERANDS(stage->entry, stage->root));
    return pack_functions(module, roots.words, roots.count, &imports);
}

SpirvPreparedShader *lower_and_pack(Module *module, const SpirvRayShader *shader,
                                    const Preparation *preparation)
{
    SpirvPreparedShader lowered = {.version = module->version, .uses_heaps = preparation->heaps};
    fit_version_1_4(module);
    specialize(module, shader->specialization);
    lowered.has_vulkan_memory_model =
        operand(module->sections[SECTION_MEMORY_MODEL].first, 1) == SpvMemoryModelVulkan;
    if (!lowered.has_vulkan_memory_model && preparation->has_vulkan_memory_model)
        upgrade_memory_model(module);
    else if (!lowered.has_vulkan_memory_model)
        lowered.needs_upgrade = needs_memory_model_upgrade(module);
    spell_out_fast_math(module);
    const WordList float_modes = list_float_modes(module);
    lowered.float_modes = (SpirvWords){float_modes.words, float_modes.count};
    const StageHeaps heaps = {preparation->heaps, shader->mappings, shader->mapping_count,
                              lower_descriptors(module)};
    lowered.queries = plan_queries(module);
    lowered.stage = lower_ray_stage(module, &heaps);
    if (!context_ok(module->context))
        return NULL;
    strip_local_layouts(module);
    fit_version_1_6(module);
    lowered.code = pack_stage(module, &lowered.stage);

    Space space = {0};
    keep_shader(&space, &lowered);
    space.start = context_allocate_result(module->context, space.size);
    keep_shader(&space, &lowered);
    return (SpirvPreparedShader *)space.start;
}
