/* Consecutive triangles that share an edge, which a builder may store together. */
#include <math.h>

#include "support/expect.h"

enum {
    /* Three rotations of each triangle, and two windings of the second. */
    ARRANGEMENTS = 18,
};

/* Pair i has vertices 4i to 4i + 3, and shares the first two. `tip` is the second triangle's own. */
static Geometry pairs(Vec tip)
{
    const uint32_t count = variant.large ? 32 * ARRANGEMENTS : ARRANGEMENTS;
    const Geometry geometry = mesh(2 * count, 4 * count);
    for (uint32_t i = 0; i < count; i++) {
        const Vec corners[] = {vec(0, -1, 0), vec(0, 1, 0), vec(-1, 0, 0), tip};
        const uint32_t row = i / ARRANGEMENTS, arrangement = i % ARRANGEMENTS;
        for (uint32_t n = 0; n < 4; n++)
            geometry.vertices[4 * i + n] = plus(corners[n], vec(4 * (float)arrangement, 4 * (float)row, 0));
        const uint32_t first[] = {0, 1, 2}, second[] = {arrangement < 9, arrangement >= 9, 3};
        for (uint32_t n = 0; n < 3; n++) {
            geometry.indices[6 * i + n] = 4 * i + first[(n + arrangement) % 3];
            geometry.indices[6 * i + 3 + n] = 4 * i + second[(n + arrangement / 3) % 3];
        }
    }
    return geometry;
}

TEST_EACH_BUILDER(each_arrangement_keeps_its_indices_barycentrics_and_facing)
{
    const Geometry geometry = pairs(vec(1, 0.25f, 0.5f));
    expect_scene(built(geometry, 0));
    expect_scene(built(unindexed(geometry), 0));
}

TEST_EACH_FLAG(a_ray_hits_both_triangles_of_a_folded_pair)
{
    Ray rays[ARRANGEMENTS][8];
    for (uint32_t i = 0; i < ARRANGEMENTS; i++) {
        for (uint32_t n = 0; n < 8; n++) {
            const float side = (n % 2) ? 1 : -1;
            rays[i][n] = ray(vec(4 * (float)i - 0.5f, 0.125f, 2 * side), vec(0, 0, -side));
            rays[i][n].flags = n / 2 == 0 ? RAY_OPAQUE : 0;
            rays[i][n].accept = (uint32_t[]){0, 0, 0x55555555, ~0u}[n / 2];
        }
    }
    const uint32_t count = ARRANGEMENTS * 8;
    assert_int_equal(expect_rays(built(pairs(vec(-1, 0, 1)), 0), count, rays[0]), 2 * count);
}

TEST(coincident_triangles_of_either_winding_are_both_candidates)
{
    const AccelStruct *scene = built(unindexed(pairs(vec(-1, 0, 0))), 0);
    for (uint32_t i = 0; i < ARRANGEMENTS; i++)
        expect_candidates(scene, list_all_hits(ray(vec(4 * (float)i - 0.5f, 0, 1), vec(0, 0, -1))), 2);
}

TEST_EACH_BUILDER(vertices_that_were_equal_separate_in_an_update)
{
    const Geometry soup = unindexed(pairs(vec(1, 0, 0)));
    const Geometry indexed = mesh(soup.count, soup.vertex_count);
    for (uint32_t i = 0; i < soup.vertex_count; i++) {
        indexed.indices[i] = i;
        indexed.vertices[i] = soup.vertices[i];
    }
    const Geometry geometries[] = {soup, indexed};
    AccelStruct *scene = compacted(build(describe(ALLOW_UPDATE | ALLOW_COMPACTION, 2, geometries)));

    jitter(soup, 0.5f);
    jitter(indexed, 0.5f);
    expect_scene(update(scene));
}

TEST_EACH_BUILDER(one_triangle_of_a_pair_is_inactive_or_degenerate)
{
    const Geometry geometry = pairs(vec(1, 0, 0));
    for (uint32_t i = 0; i < geometry.count / 2; i++) {
        Vec *own_vertex = &geometry.vertices[4 * i + 2 + (i % 2)];
        *own_vertex = geometry.vertices[(size_t)4 * i];
        if ((i / 2) % 2)
            own_vertex->x = NAN;
    }
    expect_scene(built(geometry, 0));
}

TEST(adjacent_triangles_of_different_geometries_keep_their_own_flags_and_indices)
{
    Geometry halves[] = {opaque(pairs(vec(1, 0, 0))), {0}};
    halves[0].count = 1;
    halves[1] = halves[0];
    halves[1].indices += 3;
    halves[1].flags = 0;
    expect_scene(build(describe(0, 2, halves)));
}
