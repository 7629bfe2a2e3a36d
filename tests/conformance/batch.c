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
