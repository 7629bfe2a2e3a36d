/* PREFER_FAST_TRACE rebraids a TLAS: it opens instances that overlap, giving each a leaf per child of its
 * BLAS's root. The geometries here forbid duplicates, so the oracle fails any candidate that comes twice. */
#include "support/expect.h"
#include "support/indirect.h"

#include <math.h>

static void expect_rebraided(const AccelStruct *tlas, bool rebraided)
{
    const CoppiceHeader header = header_of(tlas);
    REQUIRE((header.leaf_count > header.primitive_count) == rebraided &&
                (header.plain_block != 0) == rebraided,
            "%u instances have %u leaves, and a plain TLAS at block %u", header.primitive_count,
            header.leaf_count, header.plain_block);
}

static Geometry overlapping_instances(uint32_t count, const AccelStruct *blas)
{
    const Geometry geometry = scattered_instances(count, blas);
    for (uint32_t i = 0; i < count; i++)
        geometry.instances[i].transform = random_transform(count < 100 ? 0.3f : 4);
    return geometry;
}

static void expect_correct_and_rebraided(const AccelStruct *tlas)
{
    expect_scene(tlas);
    expect_rebraided(tlas, true);
}

TEST(instances_or_pointers_directly_or_indirectly)
{
    const AccelStruct *blas = built(terrain(150), 0);
    for (uint32_t form = 0; form < 4; form++) {
        context("form %u", form);
        Geometry geometry = overlapping_instances(32, blas);
        geometry.layout = (Layout){.pointers = form & 1, .primitive_offset = 3};
        AccelStruct *tlas = describe(FAST_TRACE, 1, &geometry);
        if (form & 2)
            run_indirect(1, (Build[]){with_primitive_count(tlas, plan_build(tlas), 25)});
        else
            build(tlas);
        expect_correct_and_rebraided(tlas);
    }
}

TEST(thousands_of_instances)
{
    expect_correct_and_rebraided(
        built(overlapping_instances(2100, built(scattered_triangles(40), 0)), FAST_TRACE));
}

/* With so many instances there is only one round of rebraiding. */
TEST(forty_five_thousand_instances)
{
    const AccelStruct *tlas =
        built(overlapping_instances(45000, built(scattered_triangles(3), 0)), FAST_TRACE);
    expect_rebraided(tlas, true);
    expect_rays(tlas, 32, sample_rays(tlas, 32));
}

TEST(an_instance_is_not_opened_if_each_child_is_as_large_as_it)
{
    const Geometry same = triangles(8);
    for (uint32_t i = 0; i < same.count; i++)
        set_flat_triangle(same, i, vec(0, 0, 0), 1);
    expect_rebraided(built(overlapping_instances(24, built(same, 0)), FAST_TRACE), false);
}

/* Eight clusters of eight triangles. The root's children are the clusters, which are small. */
static Geometry clusters(float triangle_size, float spread)
{
    const Geometry geometry = triangles(64);
    for (uint32_t i = 0; i < geometry.count; i++) {
        const Vec cluster = vec((float)((i >> 3) & 1), (float)((i >> 4) & 1), (float)(i >> 5));
        set_flat_triangle(geometry, i, plus(cluster, random_point(spread)), triangle_size);
    }
    return geometry;
}

TEST(opening_depends_on_the_aabbs_below_the_children_of_the_blas_root)
{
    expect_correct_and_rebraided(
        built(overlapping_instances(48, built(clusters(0.03f, 0.2f), 0)), FAST_TRACE));
    expect_rebraided(built(overlapping_instances(48, built(clusters(0.3f, 0.01f), 0)), FAST_TRACE), false);
}

TEST(an_infinite_vertex_hides_no_neighbour)
{
    const Geometry surface = terrain(150);
    for (uint32_t i = 0; i < surface.vertex_count; i += 41)
        surface.vertices[i].y = (i % 2) ? INFINITY : -INFINITY;
    expect_correct_and_rebraided(built(overlapping_instances(44, built(surface, 0)), FAST_TRACE));
}

TEST(every_kind_of_blas_with_masks_and_flags)
{
    const AccelStruct *blases[] = {
        built(terrain(300), LOW_MEMORY),
        built(scattered_aabbs(100), 0),
        built(scattered_triangles(1), 0),
        built(triangles(0), 0),
        compacted(built(scattered_triangles(9), ALLOW_COMPACTION)),
        built(slivers(1100), FAST_TRACE),
        NULL,
    };
    const Geometry geometry = overlapping_instances(4 * COUNT(blases), NULL);
    for (uint32_t i = 0; i < geometry.count; i++) {
        geometry.instances[i].blas = blases[i % COUNT(blases)];
        geometry.instances[i].mask = 1u << (i % 3);
        geometry.instances[i].flags = i % 12;
    }
    const AccelStruct *tlas = built(geometry, FAST_TRACE);
    Ray *rays = sample_rays(tlas, 96);
    for (uint32_t i = 0; i < 96; i++) {
        rays[i].mask = random_below(8);
        rays[i].flags |= (i % 2) ? RAY_CULL_BACK_FACING : 0;
    }
    assert_true(expect_rays(tlas, 96, rays) > 0);
    expect_correct_and_rebraided(tlas);
}

TEST(clones_and_compacted_copies_stay_rebraided)
{
    const AccelStruct *original =
        built(overlapping_instances(20, built(terrain(200), 0)), FAST_TRACE | ALLOW_COMPACTION);
    const AccelStruct *copies[] = {cloned(original), compacted(original)};
    buffer_poison(original->storage);
    for (uint32_t i = 0; i < COUNT(copies); i++) {
        context("copy %u", i);
        expect_scene(deserialized(serialized(copies[i]), copies[i]));
        expect_correct_and_rebraided(copies[i]);
    }
}

/* The same triangles in another order make another BVH, so that no inner node keeps its meaning. */
TEST(blases_may_be_rebuilt_before_or_after_the_tlas_is_deserialized)
{
    for (int tlas_first = 0; tlas_first < 2; tlas_first++) {
        const Geometry surface = terrain(150);
        AccelStruct *blas = built(surface, 0);
        const AccelStruct *original = built(overlapping_instances(32, blas), FAST_TRACE);
        Serialized *data = serialized(original);
        buffer_poison(blas->storage);

        Geometry reordered = unindexed(surface);
        for (uint32_t i = 0; i < 3 * surface.count; i++)
            reordered.vertices[i] = *corner(surface, ((i / 3) * 7) % surface.count, i % 3);
        *blas = *describe(LOW_MEMORY, 1, &reordered);
        const Build planned = plan_build(blas);
        for (uint32_t i = 0; i < data->handle_count; i++)
            data->handles[i] = blas->address;

        const AccelStruct *tlas = tlas_first ? deserialized(data, original) : NULL;
        run_builds(1, &planned);
        expect_scene(tlas ? tlas : deserialized(data, original));
        expect_rebraided(original, true);
    }
}

TEST(an_updatable_tlas_is_not_rebraided_and_may_swap_its_blases)
{
    const Geometry geometry = overlapping_instances(20, built(terrain(200), 0));
    AccelStruct *tlas = built(geometry, FAST_TRACE | ALLOW_UPDATE);
    const AccelStruct *other = built(scattered_aabbs(30), 0);
    for (uint32_t i = 0; i < geometry.count; i += 2)
        geometry.instances[i].blas = other;
    expect_scene(update(tlas));
    expect_rebraided(tlas, false);
}

TEST(a_larger_tlas_in_the_same_call_does_not_change_the_rebraiding)
{
    const Geometry overlapping = overlapping_instances(32, built(terrain(150), 0));
    const Geometry many = scattered_instances(15000, built(scattered_triangles(3), 0));
    AccelStruct *tlas = describe(FAST_TRACE, 1, &overlapping);
    run_builds(2, (Build[]){plan_build(tlas), plan_build(describe(FAST_TRACE, 1, &many))});
    expect_rebraided(tlas, true);
    assert_int_equal(header_of(tlas).leaf_count, header_of(built(overlapping, FAST_TRACE)).leaf_count);
}

TEST(one_call_opens_overlapping_instances_and_not_separate_ones)
{
    const AccelStruct *blas = built(terrain(100), 0);
    const Geometry row = instances(30);
    for (uint32_t i = 0; i < row.count; i++)
        row.instances[i] = instance_of(blas, translation(vec(3 * (float)i, 0, 0)));
    const Geometry geometries[] = {overlapping_instances(30, blas), row, overlapping_instances(50, blas),
                                   overlapping_instances(30, NULL)};
    AccelStruct *tlases[COUNT(geometries)];
    Build builds[COUNT(geometries)];
    for (uint32_t i = 0; i < COUNT(geometries); i++)
        builds[i] = plan_build(tlases[i] = describe(FAST_TRACE, 1, &geometries[i]));
    run_builds(COUNT(builds), builds);

    for (uint32_t i = 0; i < COUNT(geometries); i++) {
        context("TLAS %u", i);
        (geometries[i].instances[0].blas ? expect_scene : expect_empty)(tlases[i]);
        expect_rebraided(tlases[i], i % 2 == 0);
    }
}
