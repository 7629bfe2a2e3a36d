/* Random scenes, put through random chains of actions, against the oracle. */
#include <stdlib.h>

#include "support/expect.h"

enum {
    USUAL_SEEDS = 24,
    BLAS_COUNT = 3,
    CHAIN_LENGTH = 4
};

static uint32_t random_count(void)
{
    return random_below(6) ? random_below(1u << random_below(9)) : 900 + random_below(1500);
}

static uint32_t random_flags(void)
{
    static const uint32_t preferences[] = {0, FAST_TRACE, FAST_BUILD};
    const uint32_t allowed = random_bits() & (ALLOW_UPDATE | ALLOW_COMPACTION | LOW_MEMORY);
    return allowed | preferences[random_below(COUNT(preferences))];
}

/* Lays a geometry out at random, and may make some of its primitives inactive. */
static Geometry varied(Geometry geometry)
{
    Layout *layout = &geometry.layout;
    layout->format = vertex_formats[random_below(2) ? 0 : random_below(MANDATORY_FORMAT_COUNT)].format;
    layout->short_indices = random_below(2);
    layout->misaligned = random_below(2);
    layout->pointers = random_below(2);
    layout->first_vertex = random_below(4);
    layout->stride_padding = random_below(4);
    layout->primitive_offset = random_below(4);
    layout->transform_offset = random_below(4);
    geometry.flags = random_below(4);
    if (geometry.vertex_count && random_below(3) == 0)
        geometry.transform = duplicate((Transform[]){random_transform(1)}, sizeof(Transform));
    for (uint32_t left = random_below(2) * geometry.count / 16; left; left--)
        deactivate(geometry, random_below(geometry.count));
    return geometry;
}

static AccelStruct *random_blas(void)
{
    const bool of_aabbs = random_below(4) == 0;
    Geometry geometries[3];
    const uint32_t count = 1 + random_below(COUNT(geometries));
    for (uint32_t i = 0; i < count; i++) {
        /* The first is never empty, so that there is something to hit. */
        const uint32_t size = random_count() + (i ? 0 : 4);
        geometries[i] = varied(of_aabbs          ? scattered_aabbs(size)
                               : random_below(2) ? terrain(size)
                                                 : scattered_triangles(size));
    }
    AccelStruct *accel_struct = describe(random_flags(), count, geometries);
    accel_struct->geometry_pointers = random_below(2);
    return accel_struct;
}

static AccelStruct *random_action(AccelStruct *accel_struct)
{
    const uint32_t action = random_below(6);
    if (action < 2 && (accel_struct->flags & ALLOW_UPDATE)) {
        for (uint32_t i = 0; i < accel_struct->geometry_count; i++)
            jitter(accel_struct->geometries[i], 0.03f);
        return action ? update(accel_struct) : updated_copy(accel_struct);
    }
    if (action == 2 && (accel_struct->flags & ALLOW_COMPACTION))
        return compacted(accel_struct);
    if (action == 3)
        return cloned(accel_struct);
    if (action == 4)
        return deserialized(serialized(accel_struct), accel_struct);
    return build(describe(random_flags(), accel_struct->geometry_count, accel_struct->geometries));
}

static AccelStruct *random_chain(AccelStruct *accel_struct)
{
    for (uint32_t left = random_below(CHAIN_LENGTH + 1); left; left--) {
        AccelStruct *next = random_action(accel_struct);
        if (next != accel_struct)
            buffer_poison(accel_struct->storage);
        accel_struct = next;
    }
    return accel_struct;
}

static void check_seed(uint32_t seed)
{
    context("seed %u", seed);
    random_seed(seed);
    AccelStruct *blases[BLAS_COUNT];
    Build builds[BLAS_COUNT];
    for (uint32_t i = 0; i < BLAS_COUNT; i++)
        builds[i] = plan_build(blases[i] = random_blas());
    run_builds(BLAS_COUNT, builds);
    for (uint32_t i = 0; i < BLAS_COUNT; i++)
        blases[i] = random_chain(blases[i]);

    const Geometry placed = scattered_instances(BLAS_COUNT + random_count() / 16, NULL);
    for (uint32_t i = 0; i < placed.count; i++) {
        placed.instances[i].blas = blases[i % BLAS_COUNT];
        placed.instances[i].flags = random_below(12);
    }
    expect_scene(random_chain(built(varied(placed), random_flags())));
    reset_test_state();
}

TEST(each_seed)
{
    const char *seeds = getenv("COPPICE_TEST_SEEDS");
    const unsigned long count = seeds ? strtoul(seeds, NULL, 10) : USUAL_SEEDS;
    REQUIRE(count > 0, "COPPICE_TEST_SEEDS is not a positive number");
    for (uint32_t seed = 1; seed <= count; seed++)
        check_seed(seed);
}
