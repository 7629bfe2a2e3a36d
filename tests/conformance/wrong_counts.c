/* Updates with other counts than the build had. Vulkan forbids them, yet shipped programs make them. Scratch
 * and destination are sized for the smaller counts, and their guards show any write beyond. */
#include "support/expect.h"
#include "support/indirect.h"
#include "support/towers.h"

enum {
    KINDS = 3
};

static void skip_if_checked(void)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "an update with other counts is invalid");
}

static Geometry of_kind(uint32_t kind, uint32_t count)
{
    if (kind == 0)
        return terrain(count);
    return kind == 1 ? scattered_boxes(count) : scattered_instances(count, built(terrain(2), 0));
}

/* Rays at all that `whole` holds hit just what the structure was given. */
static void expect_given(const Structure *structure, const Structure *whole)
{
    (structure->contents.count ? expect_scene : expect_empty)(structure);
    expect_rays(structure, 32, probing_rays(whole, 32));
    serialized(structure);
}

static const Structure *snapshot(const Structure *structure)
{
    return as_top(cloned(structure));
}

TEST_EACH_FLAG(fewer_in_place_and_then_all_again)
{
    skip_if_checked();
    static const uint32_t counts[] = {1499, 751, 9, 0, 1500};
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        Structure *structure = compacted(built(of_kind(kind, 1500), ALLOW_UPDATE | ALLOW_COMPACTION));
        const Structure *whole = snapshot(structure);
        for (uint32_t i = 0; i < COUNT(counts); i++) {
            context("%u of kind %u", counts[i], kind);
            structure->geometries[0].count = counts[i];
            shake(structure->geometries[0], 0.02f);
            expect_given(update(structure), whole);
        }
    }
}

TEST_EACH_FLAG(fewer_into_another_structure)
{
    skip_if_checked();
    static const uint32_t counts[] = {2900, 1101, 65, 1, 0};
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        const Structure *source = built(of_kind(kind, 3000), ALLOW_UPDATE), *whole = as_top(source);
        for (uint32_t i = 0; i < COUNT(counts); i++) {
            context("%u of kind %u", counts[i], kind);
            source->geometries[0].count = counts[i];
            expect_given(updated_copy(source), whole);
        }
    }
}

/* The leaves outnumber the scratch, and the nodes take several workgroups. */
TEST(a_tenth_of_twenty_thousand)
{
    skip_if_checked();
    Structure *structure = built(scattered_triangles(20000), ALLOW_UPDATE);
    const Structure *whole = snapshot(structure);
    structure->geometries[0].count = 2000;
    shake(structure->geometries[0], 0.05f);
    expect_given(update(structure), whole);
}

/* One workgroup gets the whole tree, and must stay within the loop trips that lavapipe 22 allows. */
TEST(five_of_forty_thousand)
{
    skip_if_checked();
    Structure *structure = built(scattered_boxes(40000), ALLOW_UPDATE);
    structure->geometries[0].count = 5;
    shake(structure->geometries[0], 0.5f);
    expect_scene(updated_copy(structure));
    expect_scene(update(structure));
}

/* With these flags a build would open the instances. */
TEST(an_update_that_leaves_out_allow_update)
{
    skip_if_checked();
    Structure *top = built(scattered_instances(20, built(terrain(2), 0)), ALLOW_UPDATE | FAST_TRACE);
    Build careless = plan_update(top, top);
    careless.info.flags = FAST_TRACE;
    run_builds(1, &careless);
    expect_scene(top);
}

/* The tree has no place for the extra ones. */
TEST_EACH_FLAG(more_leave_those_of_the_build_right)
{
    skip_if_checked();
    for (uint32_t i = 0; i < 2 * KINDS; i++) {
        const uint32_t count = i % 2 ? 1101 : 41;
        context("%u of kind %u", count, i / 2);
        const Geometry all = of_kind(i / 2, 2500);
        Geometry first = all;
        first.count = count;
        const Structure *source = built(first, ALLOW_UPDATE);
        shake(all, 0.02f);

        Structure *destination =
            i % 2 ? twin_of(source, source->storage.size) : duplicate(source, sizeof *source);
        destination->geometries = duplicate(&all, sizeof all);
        run_builds(1, (Build[]){plan_update(source, destination)});
        destination->contents = contents_of(source);
        expect_scene(destination);
        serialized(destination);
    }
}

TEST_EACH_FLAG(other_geometries_and_other_counts_in_each)
{
    skip_if_checked();
    for (uint32_t i = 0; i < 4; i++) {
        context("case %u", i);
        Geometry geometries[7];
        for (uint32_t n = 0; n < COUNT(geometries); n++)
            geometries[n] = of_kind(i % 2, i / 2 ? 400 : 30);
        Structure *structure = build(describe(ALLOW_UPDATE, 6, geometries));
        const Structure *whole = snapshot(structure);

        structure->geometry_count = 3;
        structure->geometries[0].count = 7;
        structure->geometries[1].count = 0;
        expect_given(updated_copy(structure), whole);
        expect_given(update(structure), whole);
        structure->geometry_count = 0;
        expect_given(update(structure), whole);

        structure->geometries = geometries;
        structure->geometry_count = 7;
        update(structure);
        structure->geometry_count = 6;
        structure->contents = contents_of(structure);
        expect_given(structure, whole);
    }
}

TEST_EACH_FLAG(fewer_by_an_indirect_update)
{
    skip_if_checked();
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        context("kind %u", kind);
        Structure *structure = built(of_kind(kind, 1500), ALLOW_UPDATE);
        const Structure *whole = snapshot(structure);
        structure->geometries[0].count = kind == 1 ? 1500 : 300;
        run_indirect(1, (Build[]){cut_short(structure, plan_update(structure, structure), 201)});
        expect_given(structure, whole);
    }
}
