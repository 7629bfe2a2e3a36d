/* Updates with other counts than the build had. Vulkan forbids them, yet shipped programs make them. Scratch
 * and destination are sized for the smaller counts, and their guards show any write beyond. */
#include "support/expect.h"
#include "support/indirect.h"
#include "support/tlas_array.h"

enum {
    KINDS = 3
};

static void skip_if_validated(void)
{
    skip_unless_layered();
    skip_unless(!validation_is_above(), "an update with other counts is invalid");
}

static Geometry of_kind(uint32_t kind, uint32_t count)
{
    if (kind == 0)
        return terrain(count);
    return kind == 1 ? scattered_aabbs(count) : scattered_instances(count, built(terrain(2), 0));
}

/* Rays at all that `whole` holds hit just what the acceleration structure was given. */
static void expect_given(const AccelStruct *accel_struct, const AccelStruct *whole)
{
    (accel_struct->contents.count ? expect_scene : expect_empty)(accel_struct);
    expect_rays(accel_struct, 32, sample_rays(whole, 32));
    serialized(accel_struct);
}

static const AccelStruct *snapshot(const AccelStruct *accel_struct)
{
    return as_tlas(cloned(accel_struct));
}

TEST_EACH_FLAG(fewer_primitives_in_place_and_then_all_again)
{
    skip_if_validated();
    static const uint32_t counts[] = {1499, 751, 9, 0, 1500};
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        AccelStruct *accel_struct = compacted(built(of_kind(kind, 1500), ALLOW_UPDATE | ALLOW_COMPACTION));
        const AccelStruct *whole = snapshot(accel_struct);
        for (uint32_t i = 0; i < COUNT(counts); i++) {
            context("%u of kind %u", counts[i], kind);
            accel_struct->geometries[0].count = counts[i];
            jitter(accel_struct->geometries[0], 0.02f);
            expect_given(update(accel_struct), whole);
        }
    }
}

TEST_EACH_FLAG(fewer_primitives_into_another_accel_struct)
{
    skip_if_validated();
    static const uint32_t counts[] = {2900, 1101, 65, 1, 0};
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        const AccelStruct *source = built(of_kind(kind, 3000), ALLOW_UPDATE), *whole = as_tlas(source);
        for (uint32_t i = 0; i < COUNT(counts); i++) {
            context("%u of kind %u", counts[i], kind);
            source->geometries[0].count = counts[i];
            expect_given(updated_copy(source), whole);
        }
    }
}

/* The leaves outnumber the scratch, and the nodes take several workgroups. */
TEST(a_tenth_of_twenty_thousand_triangles)
{
    skip_if_validated();
    AccelStruct *accel_struct = built(scattered_triangles(20000), ALLOW_UPDATE);
    const AccelStruct *whole = snapshot(accel_struct);
    accel_struct->geometries[0].count = 2000;
    jitter(accel_struct->geometries[0], 0.05f);
    expect_given(update(accel_struct), whole);
}

/* One workgroup gets the whole BVH, and must stay within the loop iterations that lavapipe 22 allows. */
TEST(five_of_forty_thousand_aabbs)
{
    skip_if_validated();
    AccelStruct *accel_struct = built(scattered_aabbs(40000), ALLOW_UPDATE);
    accel_struct->geometries[0].count = 5;
    jitter(accel_struct->geometries[0], 0.5f);
    expect_scene(updated_copy(accel_struct));
    expect_scene(update(accel_struct));
}

/* With these flags a build would open the instances. */
TEST(an_update_that_leaves_out_allow_update)
{
    skip_if_validated();
    AccelStruct *tlas = built(scattered_instances(20, built(terrain(2), 0)), ALLOW_UPDATE | FAST_TRACE);
    Build without_flag = plan_update(tlas, tlas);
    without_flag.info.flags = FAST_TRACE;
    run_builds(1, &without_flag);
    expect_scene(tlas);
}

/* The BVH has no place for the extra ones. */
TEST_EACH_FLAG(extra_primitives_leave_those_of_the_build_correct)
{
    skip_if_validated();
    for (uint32_t i = 0; i < 2 * KINDS; i++) {
        const uint32_t count = (i % 2) ? 1101 : 41;
        context("%u of kind %u", count, i / 2);
        const Geometry all = of_kind(i / 2, 2500);
        Geometry first = all;
        first.count = count;
        const AccelStruct *source = built(first, ALLOW_UPDATE);
        jitter(all, 0.02f);

        AccelStruct *destination =
            (i % 2) ? create_like(source, source->storage.size) : duplicate(source, sizeof *source);
        destination->geometries = duplicate(&all, sizeof all);
        run_builds(1, (Build[]){plan_update(source, destination)});
        destination->contents = contents_of(source);
        expect_scene(destination);
        serialized(destination);
    }
}

TEST_EACH_FLAG(other_geometries_and_other_counts_in_each)
{
    skip_if_validated();
    for (uint32_t i = 0; i < 4; i++) {
        context("case %u", i);
        Geometry geometries[7];
        for (uint32_t n = 0; n < COUNT(geometries); n++)
            geometries[n] = of_kind(i % 2, (i / 2) ? 400 : 30);
        AccelStruct *accel_struct = build(describe(ALLOW_UPDATE, 6, geometries));
        const AccelStruct *whole = snapshot(accel_struct);

        accel_struct->geometry_count = 3;
        accel_struct->geometries[0].count = 7;
        accel_struct->geometries[1].count = 0;
        expect_given(updated_copy(accel_struct), whole);
        expect_given(update(accel_struct), whole);
        accel_struct->geometry_count = 0;
        expect_given(update(accel_struct), whole);

        accel_struct->geometries = geometries;
        accel_struct->geometry_count = 7;
        update(accel_struct);
        accel_struct->geometry_count = 6;
        accel_struct->contents = contents_of(accel_struct);
        expect_given(accel_struct, whole);
    }
}

TEST_EACH_FLAG(fewer_primitives_by_an_indirect_update)
{
    skip_if_validated();
    for (uint32_t kind = 0; kind < KINDS; kind++) {
        context("kind %u", kind);
        AccelStruct *accel_struct = built(of_kind(kind, 1500), ALLOW_UPDATE);
        const AccelStruct *whole = snapshot(accel_struct);
        accel_struct->geometries[0].count = kind == 1 ? 1500 : 300;
        run_indirect(
            1, (Build[]){with_primitive_count(accel_struct, plan_update(accel_struct, accel_struct), 201)});
        expect_given(accel_struct, whole);
    }
}
