#include "cli/bench/startup.h"

#include "cli/client/accel_struct.h"
#include "cli/common/command.h"
#include "cli/common/environment.h"
#include "os/clock.h"
#include "os/process/child.h"
#include "os/process/temporary_folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct startup {
    gpu_opener *open_gpu;
    const void *user;
    enum provider provider;
    const struct mesh *mesh;
    const char *process_name;
    char caches[OS_PATH_MAX];
};

/* Uploading counts as well, as kernels may be compiling meanwhile. */
static struct build_seconds time_first_builds(const struct gpu *gpu, const struct mesh *mesh)
{
    double start = os_clock_seconds();
    struct buffer vertices = buffer_upload(gpu, mesh->vertices, mesh->vertex_count * sizeof(vec3));
    struct buffer indices =
        buffer_upload(gpu, mesh->triangles, mesh->triangle_count * sizeof(struct triangle));
    struct geometry geometry =
        triangle_geometry(vertices.address, mesh->vertex_count, indices.address, mesh->triangle_count);
    struct build blas = build_create(gpu, &geometry, 1, FAST_TRACE);
    VkAccelerationStructureInstanceKHR instance =
        accel_struct_instance(blas.accel_structs, make_transform((vec3){0}, UP, 0, 1), 0);
    struct buffer instances = buffer_upload(gpu, &instance, sizeof(instance));
    geometry = instance_geometry(instances.address, 1);
    struct build tlas = build_create(gpu, &geometry, 1, FAST_TRACE);

    struct build_seconds seconds = {.first = os_clock_seconds() - start};
    build_run_twice(gpu, &blas, &seconds);
    build_run_twice(gpu, &tlas, &seconds);
    build_destroy(gpu, &tlas);
    build_destroy(gpu, &blas);
    buffer_destroy(gpu, &instances);
    buffer_destroy(gpu, &indices);
    buffer_destroy(gpu, &vertices);
    return seconds;
}

/* The layer's cache and Mesa's serve all programs. NVIDIA's serves one executable, so each process gets its
 * own. */
static void child_main(const void *argument, void *result)
{
    const struct startup *start = argument;
    char own_cache[2 * OS_PATH_MAX];
    snprintf(own_cache, sizeof(own_cache), "%s/%s", start->caches, start->process_name);
    int error = os_folder_create(own_cache);
    if (error)
        fail("%s: %s", own_cache, strerror(error));
    environment_set("XDG_CACHE_HOME", start->caches);
    environment_set("MESA_SHADER_CACHE_DIR", start->caches);
    environment_set("__GL_SHADER_DISK_CACHE_PATH", own_cache);

    struct instance instance;
    struct gpu gpu;
    if (start->open_gpu(start->user, start->provider, &instance, &gpu)) {
        *(struct build_seconds *)result = time_first_builds(&gpu, start->mesh);
        gpu_destroy(&gpu);
    }
    instance_destroy(&instance);
}

static OsChildExit run_child(struct startup *start, const char *name, struct build_seconds *seconds)
{
    start->process_name = name;
    OsChildExit child;
    int error = os_process_call_in_child(child_main, start, seconds, sizeof(*seconds), &child);
    if (error)
        fail("cannot run a second process: %s", strerror(error));
    return child;
}

void measure_startup(gpu_opener *open_gpu, const void *user, enum provider provider, const struct mesh *mesh,
                     struct results *results)
{
    struct startup start = {.open_gpu = open_gpu, .user = user, .provider = provider, .mesh = mesh};
    int error = os_temporary_folder_create(start.caches);
    if (error)
        fail("%s: %s", start.caches, strerror(error));

    struct build_seconds cold = {0}, cached = {0};
    OsChildExit child = run_child(&start, "first", &cold);
    if (!child.status && !child.signal)
        child = run_child(&start, "second", &cached);
    error = os_temporary_folder_remove(start.caches);
    if (error)
        fail("%s: %s", start.caches, strerror(error));
    if (child.signal)
        fail("the first builds ended with signal %d", child.signal);
    if (child.status)
        exit(STATUS_FAILURE); /* The child has said why. */
    results->figures[FIGURE_START_COLD] = 1e3 * cold.first;
    results->figures[FIGURE_START_COMPILATION] = 1e3 * cold.compilation;
    results->figures[FIGURE_START_CACHED] = 1e3 * cached.first;
}
