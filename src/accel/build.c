/* Builds and updates. Those of one call are sorted into classes by mode and size, and each class is one
 * metakernel call, so the number of dispatches does not grow with the number of builds. */
#include "accel/device.h"
#include "accel/geometry.h"
#include "accel/recorder.h"
#include "coppice/format.h"

enum {
    /* Small, and then by powers of four: a class's dispatches are sized for its largest. */
    SIZE_CLASSES = 16,
    CLASS_INDIRECT = SIZE_CLASSES,
    CLASS_UPDATE = 2 * SIZE_CLASSES,
    CLASS_COUNT = 4 * SIZE_CLASSES,
    /* The y of a dispatch picks the build. */
    MAX_BUILDS_PER_CALL = 65535,
};

typedef struct BuildClass {
    uint32_t count;
    uint32_t placed;
    uint32_t first; /* among the records */
    uint64_t items;
    uint64_t nodes;
    uint64_t partitions;
} BuildClass;

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* As item_count in shaders/build/write_table.glsl. */
static uint64_t item_count(const AccelShape *shape)
{
    return larger(shape->primitive_count, shape->geometry_count + COPPICE_BLOCK / sizeof(CoppiceGeometry));
}

static bool is_update(const CoppiceBuild *build)
{
    return build->info->mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR;
}

static uint32_t class_of(const CoppiceBuild *build, const AccelShape *shape)
{
    uint32_t size_class = 0;
    if (!accel_is_small(shape)) {
        for (uint64_t rest = item_count(shape) / SMALL_BUILD; rest > 0; rest /= 4)
            size_class++;
    }
    return size_class | (build->ranges ? 0u : CLASS_INDIRECT) | (is_update(build) ? CLASS_UPDATE : 0u);
}

static const char *broken_limit(const AccelShape *shape)
{
    if (shape->geometry_count > COPPICE_MAX_GEOMETRIES)
        return "it has more than 16,777,215 geometries";
    if (shape->geometry_type != COPPICE_INSTANCES)
        return shape->primitive_count > COPPICE_MAX_PRIMITIVES ? "it has more than 536,870,911 primitives" : NULL;
    if (shape->geometry_count > 1)
        return "it is a top level with more than one geometry";
    return shape->primitive_count > COPPICE_MAX_INSTANCES ? "it has more than 16,777,215 instances" : NULL;
}

static VkResult refuse(CoppiceRecorder *recorder, uint32_t index, const char *fault)
{
    accel_log(accel_recorder_device(recorder), COPPICE_LOG_ERROR, "cannot record build %u: %s", index, fault);
    return VK_ERROR_UNKNOWN;
}

static BuildRecord make_record(const CoppiceBuild *build, const AccelShape *shape, VkDeviceAddress geometries)
{
    BuildRecord record = {
        .geometry_type = shape->geometry_type,
        .flags = shape->flags,
        .geometry_count = shape->geometry_count,
        .primitive_count = (uint32_t)shape->primitive_count,
        .geometries = geometries,
        .destination = build->destination,
        .source = build->source,
        .indirect_ranges = build->indirect_ranges,
        .indirect_stride = build->indirect_stride,
    };
    accel_lay_out(shape, is_update(build), build->info->scratchData.deviceAddress, &record);
    return record;
}

static AccelCall make_call(uint32_t index, const BuildClass *class, VkDeviceAddress records, uint32_t count)
{
    AccelCall call = {
        .arguments = {records, count, (index & CLASS_INDIRECT) != 0, class->items, class->nodes, class->partitions, 5},
    };
    const bool small = index % SIZE_CLASSES == 0;
    if (index & CLASS_UPDATE) {
        call.metakernel = small ? "update.small" : "update.large";
        call.argument_count = small ? 3 : 5;
    } else {
        call.metakernel = small ? "build.small" : "build.large";
        call.argument_count = small ? 3 : 7;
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
            calls[call_count++] = make_call(i, &classes[i], records + (classes[i].first + done) * sizeof(BuildRecord),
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
    size_t geometry_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const AccelShape shape = accel_shape(&builds[i]);
        const char *fault = broken_limit(&shape);
        if (fault)
            return refuse(recorder, i, fault);
        BuildClass *class = &classes[class_of(&builds[i], &shape)];
        class->count++;
        class->items = larger(class->items, item_count(&shape));
        class->nodes = larger(class->nodes, accel_max_nodes(&shape));
        class->partitions = larger(class->partitions, accel_sort_partitions(&shape));
        geometry_count += shape.geometry_count;
    }
    for (uint32_t i = 1; i < CLASS_COUNT; i++)
        classes[i].first = classes[i - 1].first + classes[i - 1].count;

    /* One spare geometry, so that even a build without any points at memory. */
    void *space;
    VkDeviceAddress address;
    const VkResult result = accel_upload(
        recorder, count * sizeof(BuildRecord) + (geometry_count + 1) * sizeof(GeometryRecord), &space, &address);
    if (result != VK_SUCCESS)
        return result;

    BuildRecord *records = space;
    GeometryRecord *geometries = (GeometryRecord *)(records + count);
    for (uint32_t i = 0; i < count; i++) {
        const char *fault = accel_describe_geometries(&builds[i], geometries);
        if (fault)
            return refuse(recorder, i, fault);
        const AccelShape shape = accel_shape(&builds[i]);
        BuildClass *class = &classes[class_of(&builds[i], &shape)];
        records[class->first + class->placed++] =
            make_record(&builds[i], &shape, address + (size_t)((char *)geometries - (char *)space));
        geometries += shape.geometry_count;
    }
    return run_classes(recorder, classes, address);
}
