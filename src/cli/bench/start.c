#include "cli/bench/start.h"

#include "cli/client/structure.h"
#include "cli/command.h"
#include "cli/environment.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

struct start {
    gpu_opener *open_gpu;
    const void *user;
    enum provider provider;
    const struct mesh *mesh;
    char caches[PATH_MAX];
};

/* Uploading counts as well, as kernels may be compiling meanwhile. */
static struct build_seconds first_builds(const struct gpu *gpu, const struct mesh *mesh)
{
    double start = seconds_now();
    struct buffer vertices = buffer_upload(gpu, mesh->vertices, mesh->vertex_count * sizeof(vec3));
    struct buffer indices =
        buffer_upload(gpu, mesh->triangles, mesh->triangle_count * sizeof(struct triangle));
    struct geometry geometry =
        triangle_geometry(vertices.address, mesh->vertex_count, indices.address, mesh->triangle_count);
    struct build blas = build_create(gpu, &geometry, 1, FAST_TRACE);
    VkAccelerationStructureInstanceKHR instance =
        instance_of(blas.structures, placement((vec3){0}, UP, 0, 1), 0);
    struct buffer instances = buffer_upload(gpu, &instance, sizeof(instance));
    geometry = instance_geometry(instances.address, 1);
    struct build tlas = build_create(gpu, &geometry, 1, FAST_TRACE);

    struct build_seconds seconds = {.first = seconds_now() - start};
    build_run_twice(gpu, &blas, &seconds);
    build_run_twice(gpu, &tlas, &seconds);
    build_destroy(gpu, &tlas);
    build_destroy(gpu, &blas);
    buffer_destroy(gpu, &instances);
    buffer_destroy(gpu, &indices);
    buffer_destroy(gpu, &vertices);
    return seconds;
}

/* The layer's cache and Mesa's serve all programs. NVIDIA's serves one, so each gets its own. */
static struct build_seconds be_program(const struct start *start, const char *name)
{
    char own[sizeof(start->caches) + 16];
    snprintf(own, sizeof(own), "%s/%s", start->caches, name);
    if (mkdir(own, 0700) != 0)
        fail("%s: %s", own, strerror(errno));
    environment_set("XDG_CACHE_HOME", start->caches);
    environment_set("MESA_SHADER_CACHE_DIR", start->caches);
    environment_set("__GL_SHADER_DISK_CACHE_PATH", own);

    struct instance instance;
    struct gpu gpu;
    struct build_seconds seconds = {0};
    if (start->open_gpu(start->user, start->provider, &instance, &gpu)) {
        seconds = first_builds(&gpu, start->mesh);
        gpu_destroy(&gpu);
    }
    instance_destroy(&instance);
    return seconds;
}

/* Returns the child's status, as waitpid has it. */
static int run_program(const struct start *start, const char *name, struct build_seconds *seconds)
{
    int ends[2], status;
    pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child == 0) {
        *seconds = be_program(start, name);
        _exit(write(ends[1], seconds, sizeof(*seconds)) == sizeof(*seconds) ? 0 : STATUS_FAILURE);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0 ||
        (!status && read(ends[0], seconds, sizeof(*seconds)) < 0))
        fail("cannot run a second process: %s", strerror(errno));
    close(ends[0]);
    close(ends[1]);
    return status;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void measure_start(gpu_opener *open_gpu, const void *user, enum provider provider, const struct mesh *mesh,
                   struct results *results)
{
    struct start start = {open_gpu, user, provider, mesh, ""};
    const char *temporary = getenv("TMPDIR");
    snprintf(start.caches, sizeof(start.caches), "%s/coppice-XXXXXX",
             temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(start.caches))
        fail("%s: %s", start.caches, strerror(errno));

    struct build_seconds cold, cached;
    int status = run_program(&start, "first", &cold);
    if (!status)
        status = run_program(&start, "second", &cached);
    if (nftw(start.caches, remove_entry, 8, FTW_DEPTH | FTW_PHYS) != 0)
        fail("%s: %s", start.caches, strerror(errno));
    if (WIFSIGNALED(status))
        fail("the first builds ended with signal %d", WTERMSIG(status));
    if (status)
        exit(STATUS_FAILURE); /* The child has said why. */
    results->figures[FIGURE_START_COLD] = 1e3 * cold.first;
    results->figures[FIGURE_START_COMPILATION] = 1e3 * cold.compilation;
    results->figures[FIGURE_START_CACHED] = 1e3 * cached.first;
}
