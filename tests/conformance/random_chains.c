/* Random scenes, put through random chains of actions, against the oracle. */
#include <stdlib.h>

#include "support/expect.h"

enum {
    USUAL_SEEDS = 24,
    BOTTOM_COUNT = 3,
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

static Structure *random_bottom(void)
{
    const bool of_boxes = random_below(4) == 0;
    Geometry geometries[3];
    const uint32_t count = 1 + random_below(COUNT(geometries));
    for (uint32_t i = 0; i < count; i++) {
        /* The first is never empty, so that there is something to hit. */
        const uint32_t size = random_count() + (i ? 0 : 4);
        geometries[i] = varied(of_boxes          ? scattered_boxes(size)
                               : random_below(2) ? terrain(size)
                                                 : scattered_triangles(size));
    }
    Structure *structure = describe(random_flags(), count, geometries);
    structure->geometry_pointers = random_below(2);
    return structure;
}

static Structure *random_action(Structure *structure)
{
    const uint32_t action = random_below(6);
    if (action < 2 && structure->flags & ALLOW_UPDATE) {
        for (uint32_t i = 0; i < structure->geometry_count; i++)
            shake(structure->geometries[i], 0.03f);
        return action ? update(structure) : updated_copy(structure);
    }
    if (action == 2 && structure->flags & ALLOW_COMPACTION)
        return compacted(structure);
    if (action == 3)
        return cloned(structure);
    if (action == 4)
        return deserialized(serialized(structure), structure);
    return build(describe(random_flags(), structure->geometry_count, structure->geometries));
}

static Structure *random_chain(Structure *structure)
{
    for (uint32_t left = random_below(CHAIN_LENGTH + 1); left; left--) {
        Structure *next = random_action(structure);
        if (next != structure)
            buffer_spoil(structure->storage);
        structure = next;
    }
    return structure;
}

static void check_seed(uint32_t seed)
{
    context("seed %u", seed);
    random_seed(seed);
    Structure *bottoms[BOTTOM_COUNT];
    Build builds[BOTTOM_COUNT];
    for (uint32_t i = 0; i < BOTTOM_COUNT; i++)
        builds[i] = plan_build(bottoms[i] = random_bottom());
    run_builds(BOTTOM_COUNT, builds);
    for (uint32_t i = 0; i < BOTTOM_COUNT; i++)
        bottoms[i] = random_chain(bottoms[i]);

    const Geometry placed = scattered_instances(BOTTOM_COUNT + random_count() / 16, NULL);
    for (uint32_t i = 0; i < placed.count; i++) {
        placed.instances[i].of = bottoms[i % BOTTOM_COUNT];
        placed.instances[i].flags = random_below(12);
    }
    expect_scene(random_chain(built(varied(placed), random_flags())));
    start_afresh();
}

TEST(each_seed)
{
    const char *seeds = getenv("COPPICE_TEST_SEEDS");
    const unsigned long count = seeds ? strtoul(seeds, NULL, 10) : USUAL_SEEDS;
    REQUIRE(count > 0, "COPPICE_TEST_SEEDS is not a positive number");
    for (uint32_t seed = 1; seed <= count; seed++)
        check_seed(seed);
}
