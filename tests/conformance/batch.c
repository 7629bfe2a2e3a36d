/* Many builds in one call, directly or with counts that the device reads. */
#include "support/expect.h"
#include "support/indirect.h"

static void expect_all(uint32_t count, AccelStruct *const *blases)
{
    const Geometry geometry = scattered_instances(count, NULL);
    for (uint32_t i = 0; i < count; i++)
        geometry.instances[i].blas = blases[i];
    expect_scene(built(geometry, 0));
}

TEST(hundreds_of_small_blases_built_and_updated)
{
    enum {
        BATCH = 300
    };
    AccelStruct *accel_structs[BATCH];
    Build *builds = allocate(BATCH, sizeof *builds);
    for (uint32_t i = 0; i < BATCH; i++) {
        const Geometry geometry = terrain(1 + (i % 27));
        accel_structs[i] = describe(ALLOW_UPDATE, 1, &geometry);
        builds[i] = plan_build(accel_structs[i]);
    }
    run_builds(BATCH, builds);
    expect_all(BATCH, accel_structs);

    for (uint32_t i = 0; i < BATCH; i++) {
        jitter(accel_structs[i]->geometries[0], 0.5f);
        builds[i] = plan_update(accel_structs[i], accel_structs[i]);
    }
    run_builds(BATCH, builds);
    expect_all(BATCH, accel_structs);
}

TEST(any_mix_of_sizes_kinds_flags_and_modes)
{
    static const uint32_t sizes[] = {5, 2300, 1024, 1025};
    static const uint32_t flags[] = {0, FAST_TRACE, FAST_BUILD, LOW_MEMORY, FAST_TRACE | ALLOW_COMPACTION};
    enum {
        BATCH = 24
    };
    const AccelStruct *part = built(terrain(2), 0);
    AccelStruct *accel_structs[BATCH];
    Build builds[BATCH + 1];
    for (uint32_t i = 0; i < BATCH; i++) {
        const uint32_t size = sizes[i % COUNT(sizes)], kind = i / 8, mode = i % 3;
        const Geometry geometry = kind == 0   ? terrain(size)
                                  : kind == 1 ? scattered_aabbs(size)
                                              : scattered_instances(size, part);
        AccelStruct *source = describe(flags[i % COUNT(flags)] | (mode ? ALLOW_UPDATE : 0), 1, &geometry);
        if (mode)
            jitter(build(source)->geometries[0], 0.05f);
        accel_structs[i] = mode == 2 ? create_like(source, source->storage.size) : source;
        builds[i] = mode ? plan_update(source, accel_structs[i]) : plan_build(source);
    }
    AccelStruct *empty = describe(0, 0, NULL);
    builds[BATCH] = plan_build(empty);
    run_builds(COUNT(builds), builds);

    for (uint32_t i = 0; i < BATCH; i++) {
        context("structure %u", i);
        expect_scene(accel_structs[i]);
    }
    expect_empty(empty);
}

TEST(indirect_builds_and_updates_with_counts_up_to_the_maximum)
{
    static const struct {
        uint32_t maximum, count;
    } cases[] = {{40, 40}, {40, 17}, {40, 0}, {1500, 1500}, {1500, 1100}, {1500, 3}, {1500, 0}};
    enum {
        BATCH = 2 * COUNT(cases)
    };
    const AccelStruct *part = built(terrain(2), 0);
    AccelStruct *accel_structs[BATCH];
    Build builds[BATCH];
    for (uint32_t i = 0; i < BATCH; i++) {
        const uint32_t maximum = cases[i / 2].maximum;
        Geometry geometries[] = {(i % 2) ? scattered_instances(maximum, part) : terrain(maximum),
                                 scattered_triangles(maximum)};
        geometries[0].layout = geometries[1].layout = (Layout){.first_vertex = 3, .primitive_offset = 5};
        accel_structs[i] = describe(ALLOW_UPDATE, 2 - (i % 2), geometries);
    }
    for (uint32_t updating = 0; updating < 2; updating++) {
        for (uint32_t i = 0; i < BATCH; i++) {
            jitter(accel_structs[i]->geometries[0], 0.05f);
            const Build whole =
                updating ? plan_update(accel_structs[i], accel_structs[i]) : plan_build(accel_structs[i]);
            builds[i] = with_primitive_count(accel_structs[i], whole, cases[i / 2].count);
        }
        run_indirect(BATCH, builds);
        for (uint32_t i = 0; i < BATCH; i++) {
            context("%s %u", updating ? "update" : "build", i);
            (cases[i / 2].count ? expect_scene : expect_empty)(accel_structs[i]);
        }
    }
}

TEST(an_indirect_build_reads_the_transform_offset)
{
    Geometry geometry = terrain(10);
    geometry.transform = (Transform[]){random_transform(5)};
    geometry.layout.transform_offset = 4;
    AccelStruct *accel_struct = describe(0, 1, &geometry);
    run_indirect(1, (Build[]){plan_build(accel_struct)});
    expect_scene(accel_struct);
}

/* More geometries than a subgroup has lanes, each with a count of its own. */
static void check_indirect_recording(Geometry (*make)(uint32_t count), uint32_t maximum)
{
    enum {
        GEOMETRY_COUNT = 150
    };
    Geometry *geometries = allocate(GEOMETRY_COUNT, sizeof *geometries);
    for (uint32_t i = 0; i < GEOMETRY_COUNT; i++)
        geometries[i] = make(maximum);
    AccelStruct *accel_struct = describe(ALLOW_UPDATE | ALLOW_COMPACTION, GEOMETRY_COUNT, geometries);
    accel_struct->geometry_pointers = true;
    const Build planned = plan_build(accel_struct);
    const uint32_t stride = sizeof *planned.ranges, *maxima = planned.counts;
    const Buffer ranges = buffer_create("ranges", (VkDeviceSize)GEOMETRY_COUNT * stride, 4);
    VkCommandBuffer recorded = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    device.CmdBuildAccelerationStructuresIndirectKHR(recorded, 1, &planned.info, &ranges.address, &stride,
                                                     &maxima);
    CHECK(vkEndCommandBuffer(recorded));

    const uint32_t bounds[] = {1, maximum, 2};
    for (uint32_t run = 0; run < COUNT(bounds); run++) {
        context("at most %u of %u", bounds[run], maximum);
        for (uint32_t i = 0; i < GEOMETRY_COUNT; i++)
            accel_struct->geometries[i].count = planned.ranges[i].primitiveCount =
                random_below(bounds[run] + 1);
        buffer_write(ranges, planned.ranges);
        accel_struct->contents = contents_of(accel_struct);
        submit_commands(recorded);
        expect_scene(accel_struct);
    }
    /* A direct update has the scratch of the true counts alone. */
    jitter(accel_struct->geometries[0], 0.05f);
    expect_scene(update(compacted(deserialized(serialized(accel_struct), accel_struct))));
}

TEST(an_indirect_build_reads_its_counts_at_each_submission)
{
    skip_unless(device.accel_struct_features.accelerationStructureIndirectBuild,
                "the driver has no indirect builds");
    check_indirect_recording(scattered_triangles, 4);
    check_indirect_recording(scattered_aabbs, 20);
}

TEST(a_blas_is_rebuilt_with_fewer_primitives_in_the_same_memory)
{
    const Geometry geometry = scattered_triangles(2500);
    AccelStruct *accel_struct = built(geometry, 0);
    for (uint32_t count = 1500; count; count /= 6) {
        context("%u triangles", count);
        run_builds(1, (Build[]){with_primitive_count(accel_struct, plan_build(accel_struct), count)});
        expect_scene(accel_struct);
    }
}
