/* Builds and updates. Those of one call are sorted into classes by mode and size, and each class is one
 * metakernel call, so the number of dispatches does not grow with the number of builds. */
#include "accel/builder.h"
#include "accel/device.h"
#include "accel/geometry.h"
#include "accel/recorder.h"
#include "accel/stamp.h"
#include "coppice/format.h"

enum {
    /* Small, and then by powers of four: a class's dispatches are sized for its largest. */
    SIZE_CLASSES = 12,
    /* An ordinary build (0), ROLE_PRESPLIT, ROLE_REBRAIDED, the build of an updatable TLAS, or an update. */
    KIND_COUNT = 5,
    KIND_UPDATABLE_TLAS = KIND_COUNT - 2,
    KIND_UPDATE = KIND_COUNT - 1,
    /* Direct or indirect, which the library allows in one call; and by H-PLOC, the join kernel or neither. */
    CLASS_COUNT = SIZE_CLASSES * KIND_COUNT * 2 * 3,
    /* The y of a dispatch picks the record, and goes up to 65,535. The two records of a rebraided TLAS read
     * each other's totals, so this is even, which keeps them in one round. */
    MAX_BUILDS_PER_CALL = 65534,
};

static_assert(offsetof(BuildRecord, stamp_counter) == STAMP_COUNTER_OFFSET, "the kernels advance it there");

typedef struct BuildClass {
    uint32_t count;   /* of records */
    uint32_t written; /* records so far */
    uint32_t first;   /* record */
    /* The greatest among its builds. */
    uint32_t items;
    uint32_t nodes;
    uint32_t partitions;
    uint32_t kind;
    uint32_t builder;
    bool small;
    bool indirect;
} BuildClass;

static uint32_t max_u32(uint32_t a, uint64_t b)
{
    return a > b ? a : (uint32_t)b;
}

/* As item_count in shaders/build/write_table.glsl. */
static uint32_t item_count(const AccelBuildParams *params)
{
    return max_u32(params->geometry_count + COPPICE_BLOCK / (uint32_t)sizeof(CoppiceGeometry),
                   accel_max_leaves(params));
}

static bool is_update(const CoppiceBuild *build)
{
    return build->info->mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
}

/* An update neither presplits nor rebraids, even if its flags are not those of its source's build. This
 * works in place, as a copy of what was just written stalls the processor. */
static void adapt_params(const CoppiceDevice *device, const CoppiceBuild *build, AccelBuildParams *params)
{
    params->on_cpu = accel_is_cpu(device);
    if (is_update(build))
        params->role = params->max_extra_leaves = 0;
}

static uint32_t kind_of(const CoppiceBuild *build, const AccelBuildParams *params)
{
    if (is_update(build))
        return KIND_UPDATE;
    return accel_is_updatable_tlas(params) ? KIND_UPDATABLE_TLAS : params->role;
}

static inline uint32_t class_index(const CoppiceBuild *build, const AccelBuildParams *params,
                                   uint32_t builder)
{
    const uint32_t kind = kind_of(build, params);
    uint32_t size_class = 0;
    for (uint32_t rest = accel_is_small(params) ? 0 : item_count(params) / SMALL_BUILD; rest > 0; rest /= 4)
        size_class++;

    /* The linear and the implicit builder share a kernel. */
    const uint32_t route = kind == KIND_UPDATE || builder == BUILDER_HPLOC ? 0
                           : builder == BUILDER_NONE                       ? 1
                                                                           : 2;
    return ((size_class * KIND_COUNT + kind) * 2 + !build->ranges) * 3 + route;
}

static void add_to_class(BuildClass *classes, const CoppiceBuild *build, const AccelBuildParams *params,
                         uint32_t builder)
{
    BuildClass *class = &classes[class_index(build, params, builder)];
    if (class->count == 0) {
        class->kind = kind_of(build, params);
        class->builder = builder;
        class->small = accel_is_small(params);
        class->indirect = !build->ranges;
    }
    class->count += accel_record_count(params);
    class->items = max_u32(class->items, item_count(params));
    class->nodes = max_u32(class->nodes, accel_max_nodes(params));
    class->partitions = max_u32(class->partitions, accel_sort_partitions(params));
}

/* These two return what is wrong, or NULL. */
static const char *check_limits(const AccelBuildParams *params)
{
    if (params->geometry_count > COPPICE_MAX_GEOMETRIES)
        return "it has more than 16,777,215 geometries";
    if (params->geometry_type != COPPICE_INSTANCES)
        return params->primitive_count > COPPICE_MAX_PRIMITIVES ? "it has more than 536,870,911 primitives"
                                                                : NULL;
    if (params->geometry_count > 1)
        return "it is a TLAS with more than one geometry";
    return params->primitive_count > COPPICE_MAX_INSTANCES ? "it has more than 16,777,215 instances" : NULL;
}

static const char *check_addresses(const CoppiceBuild *build)
{
    if (!build->destination)
        return "its destination's address is null";
    if (!build->info->scratchData.deviceAddress)
        return "its scratch address is null";
    if (is_update(build) && !build->source)
        return "its source's address is null";
    return !build->ranges && build->info->geometryCount && !build->indirect_ranges
               ? "its ranges' address is null"
               : NULL;
}

static VkResult reject_build(CoppiceRecorder *recorder, uint32_t index, const char *error)
{
    accel_log(accel_recorder_device(recorder), COPPICE_LOG_ERROR, "cannot record build %u: %s", index, error);
    return VK_ERROR_UNKNOWN;
}

static void write_records(BuildRecord *records, const CoppiceBuild *build, const AccelBuildParams *params,
                          uint32_t builder, VkDeviceAddress geometries, uint32_t stamp)
{
    /* Upload memory may be slow to read back. An initializer would first clear it all, which is slow too. */
    BuildRecord staged[2];
    staged->geometry_type = params->geometry_type;
    staged->flags = params->flags;
    staged->primitive_count = (uint32_t)params->primitive_count;
    staged->geometries = geometries;
    staged->destination = build->destination;
    staged->source = build->source;
    staged->indirect_ranges = build->indirect_ranges;
    staged->indirect_stride = build->indirect_stride;
    staged->builder = builder;
    staged->stamp_counter = stamp;
    accel_lay_out(params, is_update(build), build->info->scratchData.deviceAddress, staged);
    records[0] = staged[0];
    if (params->role == ROLE_REBRAIDED)
        records[1] = staged[1];
}

static AccelCall make_call(const CoppiceDevice *device, const BuildClass *class, VkDeviceAddress records,
                           uint32_t count)
{
    AccelCall call = {.arguments = {records, count, class->indirect, class->items, class->nodes,
                                    class->partitions, class->kind, class->builder,
                                    accel_scatter_counts(device, class->partitions)}};
    if (class->kind == KIND_UPDATE) {
        call.metakernel = class->small ? "update.small" : "update.large";
        call.argument_count = class->small ? 3 : 6;
        call.arguments[5] = accel_has_serial_memory(device);
    } else {
        call.metakernel = class->kind == KIND_UPDATABLE_TLAS ? "hidden.bvh" : "build.bvh";
        call.argument_count = 9;
    }
    return call;
}

/* More than one round is needed only for more builds of one class than a dispatch has rows. */
static VkResult run_classes(CoppiceRecorder *recorder, const BuildClass *classes, VkDeviceAddress records)
{
    for (uint64_t done = 0;; done += MAX_BUILDS_PER_CALL) {
        AccelCall calls[CLASS_COUNT];
        uint32_t call_count = 0;
        for (uint32_t i = 0; i < CLASS_COUNT; i++) {
            if (classes[i].count <= done)
                continue;
            const uint64_t rest = classes[i].count - done;
            calls[call_count++] =
                make_call(accel_recorder_device(recorder), &classes[i],
                          records + (classes[i].first + done) * sizeof(BuildRecord),
                          rest < MAX_BUILDS_PER_CALL ? (uint32_t)rest : MAX_BUILDS_PER_CALL);
        }
        if (call_count == 0)
            return VK_SUCCESS;
        const VkResult result = accel_run(recorder, call_count, calls);
        if (result != VK_SUCCESS)
            return result;
    }
}

VkResult coppice_cmd_build(CoppiceRecorder *recorder, uint32_t count, const CoppiceBuild *builds)
{
    if (count == 0)
        return VK_SUCCESS;

    BuildClass classes[CLASS_COUNT] = {0};
    CoppiceDevice *device = accel_recorder_device(recorder);
    size_t record_count = 0, geometry_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (builds[i].size != sizeof *builds || builds[i].flags)
            return reject_build(recorder, i,
                                "its size field is not sizeof(CoppiceBuild), or it has unknown flags");
        AccelBuildParams params = accel_build_params(&builds[i]);
        adapt_params(device, &builds[i], &params);
        const char *error = check_limits(&params);
        if (error || (error = check_addresses(&builds[i])))
            return reject_build(recorder, i, error);
        add_to_class(classes, &builds[i], &params, accel_choose_builder(device, &params));
        record_count += accel_record_count(&params);
        geometry_count += params.geometry_count;
    }
    for (uint32_t i = 1; i < CLASS_COUNT; i++)
        classes[i].first = classes[i - 1].first + classes[i - 1].count;

    /* One extra geometry record, so that even a build without any points at memory. */
    void *space;
    VkDeviceAddress address;
    const VkResult result = accel_upload(
        recorder, record_count * sizeof(BuildRecord) + (geometry_count + 1) * sizeof(GeometryRecord), &space,
        &address);
    if (result != VK_SUCCESS)
        return result;

    const uint32_t first_stamp = accel_take_stamps(device, count);
    BuildRecord *records = space;
    GeometryRecord *geometries = (GeometryRecord *)(records + record_count);
    for (uint32_t i = 0; i < count; i++) {
        const char *error = accel_describe_geometries(&builds[i], geometries);
        if (error)
            return reject_build(recorder, i, error);
        AccelBuildParams params = accel_build_params(&builds[i]);
        adapt_params(device, &builds[i], &params);
        const uint32_t builder = accel_choose_builder(device, &params);
        BuildClass *class = &classes[class_index(&builds[i], &params, builder)];
        write_records(&records[class->first + class->written], &builds[i], &params, builder,
                      address + (size_t)((char *)geometries - (char *)space),
                      first_stamp + i * ACCEL_STAMP_STEP);
        class->written += accel_record_count(&params);
        geometries += params.geometry_count;
    }
    return run_classes(recorder, classes, address);
}
