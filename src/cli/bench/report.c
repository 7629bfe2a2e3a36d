#include "cli/bench/report.h"

#include "cli/common/json.h"

#include <inttypes.h>
#include <stdio.h>

#define COMPARISON(first, key, label, with, without)                                                         \
    [(first) + COMPARISON_WITH] = {key "_" with, label ", " with, "Mrays/s"},                                \
               [(first) + COMPARISON_WITHOUT] = {key "_" without, label ", " without, "Mrays/s"},            \
               [(first) + COMPARISON_GAIN] = {key "_gain", label ", gain", "times"}

/* In the order of path_variant_index. */
#define PATH_MATERIALS(key, label)                                                                           \
    {key "_1", label ", 1", "ms"}, {key "_8", label ", 8", "ms"}, {key "_64", label ", 64", "ms"},           \
    {                                                                                                        \
        key "_256", label ", 256", "ms"                                                                      \
    }
#define PATH_ROWS(key, label)                                                                                \
    PATH_MATERIALS(key "_queries_opaque", label ", queries, opaque"),                                        \
        PATH_MATERIALS(key "_queries_cut_out", label ", queries, cut out"),                                  \
        PATH_MATERIALS(key "_pipeline_opaque", label ", pipeline, opaque"),                                  \
        PATH_MATERIALS(key "_pipeline_cut_out", label ", pipeline, cut out")

static const struct {
    const char *key, *label, *unit;
} figures[FIGURE_COUNT] = {
    [FIGURE_BUILD] = {"fast_build", "fast build", "ms"},
    [FIGURE_BUILD + 1] = {"fast_trace_build", "fast trace build", "ms"},
    [FIGURE_UPDATE] = {"update", "update", "ms"},
    [FIGURE_BATCH] = {"batch", "batch", "ms"},
    [FIGURE_BATCH_RECORDING] = {"batch_recording", "batch, recording", "ms"},
    [FIGURE_TLAS] = {"top_level", "top level", "ms"},
    [FIGURE_CLONE] = {"clone", "clone", "ms"},
    [FIGURE_COMPACT] = {"compact", "compact", "ms"},
    [FIGURE_SERIALIZE] = {"serialize", "serialize", "ms"},
    [FIGURE_DESERIALIZE] = {"deserialize", "deserialize", "ms"},
    [FIGURE_BUFFER_COPY] = {"buffer_copy", "buffer copy of that size", "ms"},
    [FIGURE_CAMERA_RAYS] = {"camera_rays_fast_build", "camera rays, fast build", "Mrays/s"},
    [FIGURE_CAMERA_RAYS + 1] = {"camera_rays_fast_trace", "camera rays, fast trace", "Mrays/s"},
    [FIGURE_SCATTERED_RAYS] = {"scattered_rays_fast_build", "scattered rays, fast build", "Mrays/s"},
    [FIGURE_SCATTERED_RAYS + 1] = {"scattered_rays_fast_trace", "scattered rays, fast trace", "Mrays/s"},
    [FIGURE_INSTANCE_RAYS] = {"instance_rays", "rays through instances", "Mrays/s"},
    [FIGURE_COMPACTED_BYTES] = {"compacted_fast_build", "compacted, fast build", "B/triangle"},
    [FIGURE_COMPACTED_BYTES + 1] = {"compacted_fast_trace", "compacted, fast trace", "B/triangle"},
    [FIGURE_BUILD_BYTES] = {"memory_fast_build", "storage + scratch, fast build", "B/triangle"},
    [FIGURE_BUILD_BYTES + 1] = {"memory_fast_trace", "storage + scratch, fast trace", "B/triangle"},
    [FIGURE_SAH_COST] = {"sah_fast_build", "SAH cost, fast build", "tests/ray"},
    [FIGURE_SAH_COST + 1] = {"sah_fast_trace", "SAH cost, fast trace", "tests/ray"},
    [FIGURE_SAH_COST_UNSPLIT] = {"sah_unsplit", "SAH cost, unsplit", "tests/ray"},
    COMPARISON(FIGURE_SPLIT, "camera_rays", "camera rays", "split", "unsplit"),
    COMPARISON(FIGURE_SPLIT + COMPARISON_FIGURES, "scattered_rays", "scattered rays", "split", "unsplit"),
    COMPARISON(FIGURE_INTERLEAVED, "interleaved_camera", "interleaved, camera", "opened", "plain"),
    COMPARISON(FIGURE_INTERLEAVED + COMPARISON_FIGURES, "interleaved_scattered", "interleaved, scattered",
               "opened", "plain"),
    COMPARISON(FIGURE_OVERLAPPING, "overlapping_camera", "overlapping, camera", "opened", "plain"),
    COMPARISON(FIGURE_OVERLAPPING + COMPARISON_FIGURES, "overlapping_scattered", "overlapping, scattered",
               "opened", "plain"),
    COMPARISON(FIGURE_SEPARATE, "separate_camera", "separate, camera", "opened", "plain"),
    COMPARISON(FIGURE_SEPARATE + COMPARISON_FIGURES, "separate_scattered", "separate, scattered", "opened",
               "plain"),
    [FIGURE_TLAS_OPENED] = {"overlapping_build_opened", "overlapping, build, opened", "ms"},
    [FIGURE_TLAS_PLAIN] = {"overlapping_build_plain", "overlapping, build, plain", "ms"},
    [FIGURE_DEVICE_CREATION] = {"device_creation", "device creation", "ms"},
    [FIGURE_SHADER_MODULE] = {"shader_module", "shader module of 200 KB", "ms"},
    [FIGURE_RECORDING] = {"recording", "recording, no ray tracing", "ms"},
    [FIGURE_RECORDING_RAY_TRACING] = {"recording_ray_tracing", "recording, ray tracing enabled", "ms"},
    [FIGURE_START_COLD] = {"start_cold", "start, every cache empty", "ms"},
    [FIGURE_START_COMPILATION] = {"start_compilation", "start, compilation alone", "ms"},
    [FIGURE_START_CACHED] = {"start_second_program", "start, second program", "ms"},
    [FIGURE_PATH_FRAME] = PATH_ROWS("paths", "paths"),
    [FIGURE_PATH_CREATION] = PATH_ROWS("create", "create"),
    [FIGURE_LARGE_CREATION] = {"create_large_hit_shaders", "create, large hit shaders", "ms"},
};

/* The layer's, the driver's and their ratio. Each is a normal number or else absent. */
enum {
    COLUMN_RATIO = PROVIDER_COUNT,
    COLUMN_COUNT
};

static bool read_row(const struct report *report, int figure, double columns[COLUMN_COUNT])
{
    for (int i = 0; i < PROVIDER_COUNT; i++)
        columns[i] = report->results[i].figures[figure];
    columns[COLUMN_RATIO] = columns[PROVIDER_LAYER] / columns[PROVIDER_DRIVER];
    return isnormal(columns[PROVIDER_LAYER]) || isnormal(columns[PROVIDER_DRIVER]);
}

static void print_statistic_value(const VkPipelineExecutableStatisticKHR *statistic)
{
    switch (statistic->format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
        fputs(statistic->value.b32 ? "true" : "false", stdout);
        break;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
        printf("%" PRId64, statistic->value.i64);
        break;
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
        printf("%" PRIu64, statistic->value.u64);
        break;
    default:
        printf("%g", statistic->value.f64);
    }
}

static const char *method(const struct results *results)
{
    return results->used_ray_pipelines ? "ray pipeline" : "ray query";
}

static void print_footnotes(const char *provider, const struct results *results)
{
    printf("%s: traced by %s; %u rays checked, %u hit, %u wrong\n", provider, method(results),
           results->rays_checked, results->rays_that_hit, results->wrong_hits);
    for (uint32_t i = 0; i < results->statistic_count; i++) {
        printf("%s%s ", i ? ", " : "  trace shader: ", results->statistics[i].name);
        print_statistic_value(&results->statistics[i]);
    }
    if (results->statistic_count)
        putchar('\n');
    if (results->pictures_compared)
        printf("  path tracer: %u pictures compared, %u wrong; %u sampled pixels hit, %u differ\n",
               results->pictures_compared, results->wrong_pictures, results->pixels_that_hit,
               results->differing_pixels);
}

static double sah_ratio(const struct report *report)
{
    return report->results[PROVIDER_LAYER].figures[FIGURE_SAH_COST + 1] / report->embree_cost;
}

void report_table(const struct report *report)
{
    const struct settings *settings = &report->settings;
    printf("%s, %s\n", report->physical_device.properties.deviceName, report->physical_device.driver);
    printf("%s%s, %ux%u: %u triangles, %u vertices\n", report->mesh_name, settings->turned ? ", turned" : "",
           settings->tile, settings->tile, report->triangle_count, report->vertex_count);
    printf("%ux%u rays, a batch of %u, %u instances, %u draws and dispatches, best of up to %u runs\n\n",
           settings->side, settings->side, settings->batch, settings->instances, settings->draws,
           settings->run_limits.runs);

    printf("%-41s%13s%13s%13s\n", "", "layer", "driver", "layer/driver");
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        double columns[COLUMN_COUNT];
        if (!read_row(report, figure, columns))
            continue;
        printf("%-31s%-10s", figures[figure].label, figures[figure].unit);
        for (int i = 0; i < COLUMN_COUNT; i++) {
            if (isnormal(columns[i]))
                printf("%13.*f", (columns[i] < 1000) + (columns[i] < 100) + (columns[i] < 10), columns[i]);
            else
                printf("%13s", "-");
        }
        putchar('\n');
    }
    putchar('\n');
    for (int i = 0; i < PROVIDER_COUNT; i++)
        if (report->results[i].measured)
            print_footnotes(provider_names[i], &report->results[i]);
    if (isnormal(sah_ratio(report)))
        printf("Embree, high quality: SAH cost %.2f; the layer's fast trace has %.3f times that\n",
               report->embree_cost, sah_ratio(report));
}

static json_t *statistic_to_json(const VkPipelineExecutableStatisticKHR *statistic)
{
    switch (statistic->format) {
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_BOOL32_KHR:
        return json_boolean(statistic->value.b32);
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_INT64_KHR:
        return json_integer(statistic->value.i64);
    case VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR:
        /* Jansson's integers are signed. */
        return statistic->value.u64 <= INT64_MAX ? json_integer((json_int_t)statistic->value.u64)
                                                 : number_to_json((double)statistic->value.u64);
    default:
        return number_to_json(statistic->value.f64);
    }
}

static json_t *provider_to_json(const struct results *results)
{
    if (!results->measured)
        return json_null();
    json_t *statistics = json_object();
    for (uint32_t i = 0; i < results->statistic_count; i++)
        add_json_member(statistics, results->statistics[i].name, statistic_to_json(&results->statistics[i]));

    json_t *provider = json_object();
    add_json_member(provider, "traced_by", text_to_json(method(results)));
    add_json_member(provider, "rays_checked", json_integer(results->rays_checked));
    add_json_member(provider, "rays_that_hit", json_integer(results->rays_that_hit));
    add_json_member(provider, "wrong_hits", json_integer(results->wrong_hits));
    add_json_member(provider, "trace_shader", statistics);
    add_json_member(provider, "pictures_compared", json_integer(results->pictures_compared));
    add_json_member(provider, "wrong_pictures", json_integer(results->wrong_pictures));
    add_json_member(provider, "pixels_that_hit", json_integer(results->pixels_that_hit));
    add_json_member(provider, "differing_pixels", json_integer(results->differing_pixels));
    return provider;
}

static json_t *embree_to_json(const struct report *report)
{
    if (!isnormal(sah_ratio(report)))
        return json_null();
    json_t *embree = json_object();
    add_json_member(embree, "sah_cost", number_to_json(report->embree_cost));
    add_json_member(embree, "ratio", number_to_json(sah_ratio(report)));
    return embree;
}

static json_t *rows_to_json(const struct report *report)
{
    json_t *rows = json_object();
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        double columns[COLUMN_COUNT];
        if (!read_row(report, figure, columns))
            continue;
        json_t *row = json_object();
        add_json_member(row, "unit", text_to_json(figures[figure].unit));
        for (int i = 0; i < COLUMN_COUNT; i++)
            add_json_member(row, i == COLUMN_RATIO ? "ratio" : provider_names[i],
                            isnormal(columns[i]) ? number_to_json(columns[i]) : json_null());
        add_json_member(rows, figures[figure].key, row);
    }
    return rows;
}

void report_json(const struct report *report)
{
    const struct settings *settings = &report->settings;
    json_t *root = json_object();
    add_json_member(root, "device", text_to_json(report->physical_device.properties.deviceName));
    add_json_member(root, "driver_version", text_to_json(report->physical_device.driver));
    add_json_member(root, "mesh", text_to_json(report->mesh_name));
    add_json_member(root, "turned", json_boolean(settings->turned));
    add_json_member(root, "tile", json_integer(settings->tile));
    add_json_member(root, "triangles", json_integer(report->triangle_count));
    add_json_member(root, "vertices", json_integer(report->vertex_count));
    add_json_member(root, "rays", json_integer((json_int_t)settings->side * settings->side));
    add_json_member(root, "batch", json_integer(settings->batch));
    add_json_member(root, "instances", json_integer(settings->instances));
    add_json_member(root, "crowding", json_integer(settings->crowding));
    add_json_member(root, "draws", json_integer(settings->draws));
    add_json_member(root, "hit_shaders", json_integer(settings->hit_shaders));
    add_json_member(root, "runs", json_integer(settings->run_limits.runs));
    for (int i = 0; i < PROVIDER_COUNT; i++)
        add_json_member(root, provider_names[i], provider_to_json(&report->results[i]));
    add_json_member(root, "embree", embree_to_json(report));
    add_json_member(root, "rows", rows_to_json(report));
    print_json(root, false);
}
