/* The order of a lowering, and the module's preamble: capabilities, memory model and entry points. */
#include "spirv/lowering.h"

#include <string.h>

/* Compilers declare some of these for what a shader might have used, such as micromaps for one ray flag. */
static bool is_ray_capability(uint32_t capability)
{
    switch (capability) {
    case SpvCapabilityRayQueryKHR:
    case SpvCapabilityRayQueryProvisionalKHR:
    case SpvCapabilityRayTracingKHR:
    case SpvCapabilityRayTracingProvisionalKHR:
    case SpvCapabilityRayTracingNV:
    case SpvCapabilityRayTracingMotionBlurNV:
    case SpvCapabilityRayTraversalPrimitiveCullingKHR:
    case SpvCapabilityRayCullMaskKHR:
    case CAPABILITY_RAY_QUERY_POSITION_FETCH:
    case CAPABILITY_RAY_TRACING_POSITION_FETCH:
    case CAPABILITY_OPACITY_MICROMAP:
    case CAPABILITY_OPACITY_MICROMAP_EXECUTION_MODE:
        return true;
    default:
        return false;
    }
}

static bool is_ray_extension(const char *name)
{
    return strstr(name, "_ray_") || strstr(name, "_opacity_micromap");
}

/* Whether the driver must not see this instruction of the preamble. */
static bool is_ray_declaration(Instruction instruction)
{
    return (instruction.opcode == SpvOpCapability && is_ray_capability(word_of(instruction, 1))) ||
           (instruction.opcode == SpvOpExtension && is_ray_extension(string_of(instruction, 1))) ||
           (instruction.opcode == SpvOpExecutionModeId &&
            word_of(instruction, 2) == EXECUTION_MODE_OPACITY_MICROMAP_ID);
}

/* Reads no further than the first function, and allocates nothing. */
static bool needs_lowering(Job *job, const Module *module)
{
    bool has_rays = false;
    bool has_queries = false;
    bool has_ray_stage = false;
    Instruction each = module_first(module);
    for (; each.count && each.opcode != SpvOpFunction; each = module_next(module, each)) {
        has_rays |= is_ray_declaration(each) || each.opcode == SpvOpTypeAccelerationStructureKHR;
        has_queries |= each.opcode == SpvOpTypeRayQueryKHR;
        has_ray_stage |= each.opcode == SpvOpEntryPoint &&
                         word_of(each, 1) >= SpvExecutionModelRayGenerationKHR &&
                         word_of(each, 1) <= SpvExecutionModelCallableKHR;
    }
    if (!each.count)
        module_check_end(job, module, each);
    if (has_queries && has_ray_stage)
        job_refuse(job, "the module has ray queries and a stage of a ray tracing pipeline");
    return job_ok(job) && (has_rays || has_queries) && !has_ray_stage;
}

/* Goes first, so that we never declare a type that the module declares later. */
static void adopt_types(Lowering *lowering)
{
    const Module *module = &lowering->module;
    for (Instruction each = module_first(module); each.count && each.opcode != SpvOpFunction;
         each = module_next(module, each)) {
        if (type_is_unique(each.opcode))
            writer_adopt_type(&lowering->writer, each);
        if (section_of(each.opcode) == SECTION_BASICS)
            writer_copy(&lowering->writer, SECTION_BASICS, each);
    }
}

static void gather_facts(Lowering *lowering)
{
    const Module *module = &lowering->module;
    for (Instruction each = module_first(module); each.count; each = module_next(module, each)) {
        if (each.opcode == SpvOpStore || each.opcode == SpvOpCopyMemory)
            lowering->facts[each.words[1]].assigned = true;
        lowering->non_uniform |= each.opcode == SpvOpDecorate && each.words[2] == SpvDecorationNonUniform;
    }
}

/* All but the entry points. */
static void lower_instructions(Lowering *lowering)
{
    const Module *module = &lowering->module;
    Section section = SECTION_CAPABILITIES;
    for (Instruction each = module_first(module); each.count && job_ok(&lowering->job);
         each = module_next(module, each)) {
        if (each.opcode == SpvOpFunction || section == SECTION_FUNCTIONS) {
            section = SECTION_FUNCTIONS;
            lower_local(lowering, each);
            continue;
        }
        /* An instruction newer than our grammar stays with the one before it. */
        if (opcode_is_known(each.opcode))
            section = section_of(each.opcode);
        if (section == SECTION_BASICS)
            section = SECTION_GLOBALS;
        if (section_of(each.opcode) != SECTION_BASICS && each.opcode != SpvOpEntryPoint &&
            !is_ray_declaration(each))
            lower_global(lowering, each, section);
    }
}

static bool has_fast_math_default(const Module *module)
{
    for (Instruction each = module_first(module); each.count && each.opcode != SpvOpFunction;
         each = module_next(module, each))
        if (each.opcode == SpvOpExecutionModeId && each.words[2] == EXECUTION_MODE_FP_FAST_MATH_DEFAULT)
            return true;
    return false;
}

static void link_library(Lowering *lowering, WordList *variables)
{
    /* A function that nobody calls may take a query though the module has none. */
    Number count = lowering->query_count;
    count.value += count.value == 0;
    library_link(&lowering->library,
                 (LinkOptions){.query_count = number_id(lowering, count),
                               .fast_math_modes = has_fast_math_default(&lowering->module),
                               .variables = variables});
    lowering->writer.sections[SECTION_MEMORY_MODEL].words[1] = SpvAddressingModelPhysicalStorageBuffer64;
}

/* From SPIR-V 1.4 on, an interface lists every global variable that its entry point may use, once. */
static void write_entry_point(Lowering *lowering, Instruction entry, const WordList *variables)
{
    const char *name = string_of(entry, 3);
    if (module_definition(&lowering->module, entry.words[2]).opcode != SpvOpFunction)
        job_refuse(&lowering->job, "entry point \"%s\" has no function", name);

    uint32_t first_variable = 4 + (uint32_t)(strlen(name) / sizeof(uint32_t));
    WordList *operands = &lowering->scratch;
    operands->count = 0;
    word_list_append(&lowering->job, operands, entry.words + 1, entry.count - 1);
    for (size_t i = 0; i < variables->count && lowering->module.version >= VERSION_1_4; i++) {
        uint32_t at = first_variable;
        while (at < entry.count && entry.words[at] != variables->words[i])
            at++;
        if (at == entry.count)
            word_list_append(&lowering->job, operands, &variables->words[i], 1);
    }
    writer_emit(&lowering->writer, SECTION_ENTRY_POINTS, SpvOpEntryPoint, operands->words, operands->count);
}

static void lower_module(Lowering *lowering)
{
    const Module *module = &lowering->module;
    Writer *writer = &lowering->writer;
    adopt_types(lowering);
    gather_facts(lowering);
    lower_instructions(lowering);
    writer_capability(writer, SpvCapabilityShader); /* which a capability that we removed implied */

    const WordList *model = &writer->sections[SECTION_MEMORY_MODEL];
    if (!model->count || (model->words[0] & SpvOpCodeMask) != SpvOpMemoryModel)
        job_refuse(&lowering->job, "the module has no OpMemoryModel");
    if (!job_ok(&lowering->job))
        return;

    if (lowering->fetch_function)
        write_fetch_function(lowering);
    WordList variables = {0};
    word_list_append(&lowering->job, &variables, lowering->passed_arrays.words,
                     lowering->passed_arrays.count);
    if (lowering->library.new_ids)
        link_library(lowering, &variables);
    for (Instruction each = module_first(module); each.count && each.opcode != SpvOpFunction;
         each = module_next(module, each))
        if (each.opcode == SpvOpEntryPoint)
            write_entry_point(lowering, each, &variables);
    job_free(&lowering->job, variables.words);
    writer_finish(writer, module);
}

SpirvStatus spirv_lower(SpirvWords module, SpirvWords library, const VkAllocationCallbacks *allocator,
                        SpirvResult *result)
{
    *result = (SpirvResult){0};
    Lowering lowering = {.job = {allocator, result, SPIRV_LOWERED}, .library_code = library};
    Job *job = &lowering.job;
    if (!module_open(job, &lowering.module, module) || !needs_lowering(job, &lowering.module))
        return job_ok(job) ? SPIRV_UNCHANGED : job->status;

    lowering.writer = (Writer){.job = job, .bound = lowering.module.bound};
    if (module_index(job, &lowering.module))
        lowering.facts = job_allocate(job, lowering.module.bound * sizeof(Facts));
    if (lowering.facts)
        lower_module(&lowering);

    job_free(job, lowering.module.definitions);
    job_free(job, lowering.facts);
    job_free(job, lowering.passed_arrays.words);
    job_free(job, lowering.scratch.words);
    library_free(&lowering.library, job);
    writer_free(&lowering.writer);
    return job->status;
}

void spirv_result_free(SpirvResult *result, const VkAllocationCallbacks *allocator)
{
    job_free(&(Job){.allocator = allocator}, result->words);
    result->words = NULL;
    result->count = 0;
}
