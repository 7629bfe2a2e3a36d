/* A tool of the build: optimize-runtime INPUT.spv OUTPUT.spv. It does for shaders/ray_pipeline/runtime.comp
 * what the optimizer would otherwise do anew for each pipeline. */
#include "os/file_writer.h"
#include "spirv/ir/annotations.h"
#include "spirv/ir/hit_object_instructions.h"
#include "spirv/ir/read.h"
#include "spirv/ir/write.h"
#include "spirv/passes/optimize/optimize.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_INPUT_SIZE = 16 << 20
};

/* The functions and variables that the linker finds by name. Any other may be gone afterwards. */
/* clang-format off */
static const char *const exported_names[] = {
    /* linkage.glsl */
    "current_shader", "select_raygen", "select_closest_hit", "select_miss", "select_callable", "run_raygen",
    "run_closest_hit", "run_miss", "run_callable", "run_triangle_any_hit", "run_intersection",
    /* frames.glsl */
    "suspended", "payload", "raygen_frames", "hit_frames", "callable_frames", "raygen_frame", "hit_frame",
    "callable_frame", "hit_level", "callable_level", "end_raygen", "end_hit_shader", "copy_hit_tail",
    "copy_callable_tail",
    /* launch.glsl and sbt.glsl */
    "push_constants_address", "resource_heap_address", "launch_id", "launch_size", "subgroup_size",
    "subgroup_invocation_id", "shader_record_address",
    /* builtins.glsl */
    "world_ray_origin", "world_ray_direction", "ray_tmin", "ray_tmax", "incoming_ray_flags",
    "incoming_cull_mask", "object_ray_origin", "object_ray_direction", "object_to_world", "world_to_object",
    "instance_id", "instance_custom_index", "geometry_index", "primitive_id", "incoming_hit_kind",
    "triangle_vertex",
    /* trace.glsl and runtime.comp */
    "attributes", "end_any_hit", "begin_report", "end_report", "request_trace", "request_callable",
    "leave_shader", "request_execution",
    /* hit_object.glsl, beside the functions in hit_object_instructions.c */
    "hit_object", "pack_hit_object", "unpack_hit_object", "defer_shader", "record_trace",
};
/* clang-format on */

static void add_export(const Module *module, WordList *exports, const char *name)
{
    const uint32_t id = module_find_name(module, name);
    if (!id)
        context_refuse(module->context, "it has no %s", name);
    word_list_append(module->context, exports, &id, 1);
}

static WordList find_exports(const Module *module)
{
    WordList exports = {0};
    for (size_t i = 0; i < LENGTH_OF(exported_names); i++)
        add_export(module, &exports, exported_names[i]);
    for (size_t i = 0; i < hit_instruction_count; i++)
        if (hit_instructions[i].function)
            add_export(module, &exports, hit_instructions[i].function);
    return exports;
}

static int fail(const char *path, const char *cause)
{
    fprintf(stderr, "optimize-runtime: %s: %s\n", path, cause);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return fail("usage", "optimize-runtime INPUT.spv OUTPUT.spv");
    void *bytes;
    size_t size;
    int error = os_file_read(argv[1], MAX_INPUT_SIZE, &bytes, &size);
    if (error)
        return fail(argv[1], strerror(error));
    SpirvResult result = {0};
    Context context = {.result = &result, .status = SPIRV_LOWERED};
    Module *module = module_read(&context, (SpirvWords){bytes, size / sizeof(uint32_t)});
    free(bytes);
    if (module) {
        optimize_library(module, find_exports(module));
        module_write(module);
    }
    context_release(&context);
    if (!context_ok(&context))
        return fail(argv[1], context.status == SPIRV_REFUSED ? result.error : "out of memory");
    error = os_file_write(argv[2], OS_WRITE_REPLACE, result.words, result.count * sizeof *result.words);
    context_free_result(NULL, result.words);
    return error ? fail(argv[2], strerror(error)) : EXIT_SUCCESS;
}
