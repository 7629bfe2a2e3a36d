/* Many builds in one call, directly or with counts that the device reads. */
#include "support/expect.h"
#include "support/indirect.h"

static void expect_all(uint32_t count, Structure *const *bottoms)
{
    const Geometry geometry = scattered_instances(count, NULL);
    for (uint32_t i = 0; i < count; i++)
        geometry.instances[i].of = bottoms[i];
    expect_scene(built(geometry, 0));
}

TEST(hundreds_of_small_structures_built_and_refitted)
{
    enum {
        BATCH = 300
    };
    Structure *structures[BATCH];
    Build *builds = allocate(BATCH, sizeof *builds);
    for (uint32_t i = 0; i < BATCH; i++) {
        const Geometry geometry = terrain(1 + i % 27);
        structures[i] = describe(ALLOW_UPDATE, 1, &geometry);
        builds[i] = plan_build(structures[i]);
    }
    run_builds(BATCH, builds);
    expect_all(BATCH, structures);

    for (uint32_t i = 0; i < BATCH; i++) {
        shake(structures[i]->geometries[0], 0.5f);
        builds[i] = plan_update(structures[i], structures[i]);
    }
    run_builds(BATCH, builds);
    expect_all(BATCH, structures);
}

TEST(any_mix_of_sizes_kinds_flags_and_modes)
{
    static const uint32_t sizes[] = {5, 2300, 1024, 1025};
    static const uint32_t flags[] = {0, FAST_TRACE, FAST_BUILD, LOW_MEMORY, FAST_TRACE | ALLOW_COMPACTION};
    enum {
        BATCH = 24
    };
    const Structure *part = built(terrain(2), 0);
    Structure *structures[BATCH];
    Build builds[BATCH + 1];
    for (uint32_t i = 0; i < BATCH; i++) {
        const uint32_t size = sizes[i % COUNT(sizes)], kind = i / 8, mode = i % 3;
        const Geometry geometry = kind == 0   ? terrain(size)
                                  : kind == 1 ? scattered_boxes(size)
                                              : scattered_instances(size, part);
        Structure *source = describe(flags[i % COUNT(flags)] | (mode ? ALLOW_UPDATE : 0), 1, &geometry);
        if (mode)
            shake(build(source)->geometries[0], 0.05f);
        structures[i] = mode == 2 ? twin_of(source, source->storage.size) : source;
        builds[i] = mode ? plan_update(source, structures[i]) : plan_build(source);
    }
    Structure *empty = describe(0, 0, NULL);
    builds[BATCH] = plan_build(empty);
    run_builds(COUNT(builds), builds);

    for (uint32_t i = 0; i < BATCH; i++) {
        context("structure %u", i);
        expect_scene(structures[i]);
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
    const Structure *part = built(terrain(2), 0);
    Structure *structures[BATCH];
    Build builds[BATCH];
    for (uint32_t i = 0; i < BATCH; i++) {
        const uint32_t maximum = cases[i / 2].maximum;
        Geometry geometries[] = {i % 2 ? scattered_instances(maximum, part) : terrain(maximum),
                                 scattered_triangles(maximum)};
        geometries[0].layout = geometries[1].layout = (Layout){.first_vertex = 3, .primitive_offset = 5};
        structures[i] = describe(ALLOW_UPDATE, 2 - i % 2, geometries);
    }
    for (uint32_t updating = 0; updating < 2; updating++) {
        for (uint32_t i = 0; i < BATCH; i++) {
            shake(structures[i]->geometries[0], 0.05f);
            const Build whole =
                updating ? plan_update(structures[i], structures[i]) : plan_build(structures[i]);
            builds[i] = cut_short(structures[i], whole, cases[i / 2].count);
        }
        run_indirect(BATCH, builds);
        for (uint32_t i = 0; i < BATCH; i++) {
            context("%s %u", updating ? "update" : "build", i);
            (cases[i / 2].count ? expect_scene : expect_empty)(structures[i]);
        }
    }
}

TEST(an_indirect_build_reads_the_transform_offset)
{
    Geometry geometry = terrain(10);
    geometry.transform = (Transform[]){random_transform(5)};
    geometry.layout.transform_offset = 4;
    Structure *structure = describe(0, 1, &geometry);
    run_indirect(1, (Build[]){plan_build(structure)});
    expect_scene(structure);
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
    Structure *structure = describe(ALLOW_UPDATE | ALLOW_COMPACTION, GEOMETRY_COUNT, geometries);
    structure->geometry_pointers = true;
    const Build planned = plan_build(structure);
    const uint32_t stride = sizeof *planned.ranges, *maxima = planned.counts;
    const Buffer ranges = buffer_dirty("ranges", (VkDeviceSize)GEOMETRY_COUNT * stride, 4);
    VkCommandBuffer recorded = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    device.CmdBuildAccelerationStructuresIndirectKHR(recorded, 1, &planned.info, &ranges.address, &stride,
                                                     &maxima);
    CHECK(vkEndCommandBuffer(recorded));

    const uint32_t bounds[] = {1, maximum, 2};
    for (uint32_t run = 0; run < COUNT(bounds); run++) {
        context("at most %u of %u", bounds[run], maximum);
        for (uint32_t i = 0; i < GEOMETRY_COUNT; i++)
            structure->geometries[i].count = planned.ranges[i].primitiveCount = random_below(bounds[run] + 1);
        buffer_write(ranges, planned.ranges);
        structure->contents = contents_of(structure);
        submit_commands(recorded);
        expect_scene(structure);
    }
    /* A direct update has the scratch of the true counts alone. */
    shake(structure->geometries[0], 0.05f);
    expect_scene(update(compacted(deserialized(serialized(structure), structure))));
}

TEST(an_indirect_recording_reads_its_counts_each_time_it_runs)
{
    skip_unless(device.structure_features.accelerationStructureIndirectBuild,
                "the driver has no indirect builds");
    check_indirect_recording(scattered_triangles, 4);
    check_indirect_recording(scattered_boxes, 20);
}

TEST(a_structure_is_rebuilt_with_fewer_primitives_in_the_same_memory)
{
    const Geometry geometry = scattered_triangles(2500);
    Structure *structure = built(geometry, 0);
    for (uint32_t count = 1500; count; count /= 6) {
        context("%u triangles", count);
        run_builds(1, (Build[]){cut_short(structure, plan_build(structure), count)});
        expect_scene(structure);
    }
}
