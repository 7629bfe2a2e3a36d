/* PREFER_FAST_TRACE opens instances that overlap. The geometries here forbid duplicates, so the oracle fails
 * any candidate that comes twice. */
#include "support/expect.h"
#include "support/indirect.h"

#include <math.h>

static void expect_opened(const Structure *top, bool opened)
{
    const CoppiceHeader header = header_of(top);
    REQUIRE((header.leaf_count > header.primitive_count) == opened && (header.plain_block != 0) == opened,
            "%u instances have %u leaves, and a plain tree at block %u", header.primitive_count,
            header.leaf_count, header.plain_block);
}

static Geometry heaped_instances(uint32_t count, const Structure *of)
{
    const Geometry geometry = scattered_instances(count, of);
    for (uint32_t i = 0; i < count; i++)
        geometry.instances[i].transform = random_transform(count < 100 ? 0.3f : 4);
    return geometry;
}

static void expect_whole(const Structure *top)
{
    expect_scene(top);
    expect_opened(top, true);
}

TEST(instances_or_pointers_directly_or_indirectly)
{
    const Structure *bottom = built(terrain(150), 0);
    for (uint32_t form = 0; form < 4; form++) {
        context("form %u", form);
        Geometry geometry = heaped_instances(32, bottom);
        geometry.layout = (Layout){.pointers = form & 1, .primitive_offset = 3};
        Structure *top = describe(FAST_TRACE, 1, &geometry);
        if (form & 2)
            run_indirect(1, (Build[]){cut_short(top, plan_build(top), 25)});
        else
            build(top);
        expect_whole(top);
    }
}

TEST(thousands_of_instances)
{
    expect_whole(built(heaped_instances(2100, built(scattered_triangles(40), 0)), FAST_TRACE));
}

/* So many get a single round. */
TEST(forty_five_thousand_instances)
{
    const Structure *top = built(heaped_instances(45000, built(scattered_triangles(3), 0)), FAST_TRACE);
    expect_opened(top, true);
    expect_rays(top, 32, probing_rays(top, 32));
}

TEST(a_heap_stays_whole_if_each_child_is_as_large_as_its_instance)
{
    const Geometry same = triangles(8);
    for (uint32_t i = 0; i < same.count; i++)
        set_flat_triangle(same, i, vec(0, 0, 0), 1);
    expect_opened(built(heaped_instances(24, built(same, 0)), FAST_TRACE), false);
}

/* Eight knots of eight triangles. The root's children are the knots, which are small. */
static Geometry knots(float triangle_size, float spread)
{
    const Geometry geometry = triangles(64);
    for (uint32_t i = 0; i < geometry.count; i++) {
        const Vec knot = vec((float)(i >> 3 & 1), (float)(i >> 4 & 1), (float)(i >> 5));
        set_flat_triangle(geometry, i, plus(knot, random_point(spread)), triangle_size);
    }
    return geometry;
}

TEST(a_heap_is_judged_by_what_lies_below_the_children_of_its_roots)
{
    expect_whole(built(heaped_instances(48, built(knots(0.03f, 0.2f), 0)), FAST_TRACE));
    expect_opened(built(heaped_instances(48, built(knots(0.3f, 0.01f), 0)), FAST_TRACE), false);
}

TEST(an_infinite_vertex_hides_no_neighbour)
{
    const Geometry surface = terrain(150);
    for (uint32_t i = 0; i < surface.vertex_count; i += 41)
        surface.vertices[i].y = i % 2 ? INFINITY : -INFINITY;
    expect_whole(built(heaped_instances(44, built(surface, 0)), FAST_TRACE));
}

TEST(every_sort_of_bottom_level_with_masks_and_flags)
{
    const Structure *bottoms[] = {
        built(terrain(300), LOW_MEMORY),
        built(scattered_boxes(100), 0),
        built(scattered_triangles(1), 0),
        built(triangles(0), 0),
        compacted(built(scattered_triangles(9), ALLOW_COMPACTION)),
        built(slivers(1100), FAST_TRACE),
        NULL,
    };
    const Geometry geometry = heaped_instances(4 * COUNT(bottoms), NULL);
    for (uint32_t i = 0; i < geometry.count; i++) {
        geometry.instances[i].of = bottoms[i % COUNT(bottoms)];
        geometry.instances[i].mask = 1u << i % 3;
        geometry.instances[i].flags = i % 12;
    }
    const Structure *top = built(geometry, FAST_TRACE);
    Ray *rays = probing_rays(top, 96);
    for (uint32_t i = 0; i < 96; i++) {
        rays[i].mask = random_below(8);
        rays[i].flags |= i % 2 ? RAY_CULL_BACK : 0;
    }
    assert_true(expect_rays(top, 96, rays) > 0);
    expect_whole(top);
}

TEST(clones_and_compacted_copies_stay_opened)
{
    const Structure *original =
        built(heaped_instances(20, built(terrain(200), 0)), FAST_TRACE | ALLOW_COMPACTION);
    const Structure *copies[] = {cloned(original), compacted(original)};
    buffer_spoil(original->storage);
    for (uint32_t i = 0; i < COUNT(copies); i++) {
        context("copy %u", i);
        expect_scene(deserialized(serialized(copies[i]), copies[i]));
        expect_whole(copies[i]);
    }
}

/* The same triangles in another order make another tree, so that no inner node keeps its meaning. */
TEST(bottom_levels_may_be_rebuilt_before_or_after_it_is_loaded)
{
    for (int top_first = 0; top_first < 2; top_first++) {
        const Geometry surface = terrain(150);
        Structure *bottom = built(surface, 0);
        const Structure *original = built(heaped_instances(32, bottom), FAST_TRACE);
        Serialized *data = serialized(original);
        buffer_spoil(bottom->storage);

        Geometry reordered = unindexed(surface);
        for (uint32_t i = 0; i < 3 * surface.count; i++)
            reordered.vertices[i] = *corner(surface, i / 3 * 7 % surface.count, i % 3);
        *bottom = *describe(LOW_MEMORY, 1, &reordered);
        const Build planned = plan_build(bottom);
        for (uint32_t i = 0; i < data->handle_count; i++)
            data->handles[i] = bottom->address;

        const Structure *top = top_first ? deserialized(data, original) : NULL;
        run_builds(1, &planned);
        expect_scene(top ? top : deserialized(data, original));
        expect_opened(original, true);
    }
}

TEST(an_updatable_top_level_is_not_opened_and_may_swap_its_bottom_levels)
{
    const Geometry geometry = heaped_instances(20, built(terrain(200), 0));
    Structure *top = built(geometry, FAST_TRACE | ALLOW_UPDATE);
    const Structure *other = built(scattered_boxes(30), 0);
    for (uint32_t i = 0; i < geometry.count; i += 2)
        geometry.instances[i].of = other;
    expect_scene(update(top));
    expect_opened(top, false);
}

TEST(a_heap_is_opened_as_far_in_a_call_with_a_larger_one)
{
    const Geometry heap = heaped_instances(32, built(terrain(150), 0));
    const Geometry crowd = scattered_instances(15000, built(scattered_triangles(3), 0));
    Structure *top = describe(FAST_TRACE, 1, &heap);
    run_builds(2, (Build[]){plan_build(top), plan_build(describe(FAST_TRACE, 1, &crowd))});
    expect_opened(top, true);
    assert_int_equal(header_of(top).leaf_count, header_of(built(heap, FAST_TRACE)).leaf_count);
}

TEST(one_call_opens_the_heaps_and_leaves_separate_instances_whole)
{
    const Structure *bottom = built(terrain(100), 0);
    const Geometry row = instances(30);
    for (uint32_t i = 0; i < row.count; i++)
        row.instances[i] = instance_of(bottom, moved(vec(3 * (float)i, 0, 0)));
    const Geometry geometries[] = {heaped_instances(30, bottom), row, heaped_instances(50, bottom),
                                   heaped_instances(30, NULL)};
    Structure *tops[COUNT(geometries)];
    Build builds[COUNT(geometries)];
    for (uint32_t i = 0; i < COUNT(geometries); i++)
        builds[i] = plan_build(tops[i] = describe(FAST_TRACE, 1, &geometries[i]));
    run_builds(COUNT(builds), builds);

    for (uint32_t i = 0; i < COUNT(geometries); i++) {
        context("top level %u", i);
        (geometries[i].instances[0].of ? expect_scene : expect_empty)(tops[i]);
        expect_opened(tops[i], i % 2 == 0);
    }
}
