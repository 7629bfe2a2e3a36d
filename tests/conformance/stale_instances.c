/* A BLAS changes under a TLAS that is neither rebuilt nor updated. The geometries forbid duplicates, so the
 * oracle fails any candidate that comes twice. */
#include "support/expect.h"

enum {
    INSTANCE_COUNT = 24,
    TRIANGLES = 600,
    RAYS = 128,
};

/* Every third instance is of another BLAS, which stays as it is. */
static const AccelStruct *overlapping_tlas_of(const AccelStruct *blas)
{
    const Geometry placed = scattered_instances(INSTANCE_COUNT, blas);
    const AccelStruct *other = built(terrain(150), 0);
    for (uint32_t i = 0; i < INSTANCE_COUNT; i++) {
        placed.instances[i].transform = random_transform(0.3f);
        placed.instances[i].blas = (i % 3) ? blas : other;
    }
    AccelStruct *tlas = describe(FAST_TRACE, 1, &placed);
    tlas->flags &= ~(VkFlags)FAST_BUILD;
    build(tlas);
    if (device.layered && !(tlas->flags & (ALLOW_UPDATE | LOW_MEMORY)) && !(blas->flags & ALLOW_UPDATE))
        REQUIRE(header_of(tlas).plain_block != 0, "no instance was opened");
    return tlas;
}

/* The same surface, whose BVH has other nodes and leaves at the same places. */
static Geometry reordered(Geometry surface)
{
    const Geometry geometry = triangles(surface.count);
    for (uint32_t i = 0; i < 3 * surface.count; i++)
        geometry.vertices[i] = *corner(surface, ((i / 3) * 7) % surface.count, i % 3);
    return geometry;
}

static void expect_right_hits(const AccelStruct *tlas)
{
    Ray *rays = sample_rays(tlas, RAYS);
    for (uint32_t i = 0; i < RAYS; i++) {
        rays[i].flags |= i % 8 == 0 ? RAY_TERMINATE_ON_FIRST_HIT : 0;
        rays[i].terminate_at = i % 8 == 4 ? 1 + (i % 3) : 0;
    }
    assert_true(expect_rays(tlas, RAYS, rays) > 0);
}

TEST_EACH_FLAG(a_rebuild_from_the_same_triangles_keeps_every_hit)
{
    const Geometry surface = terrain(TRIANGLES);
    AccelStruct *blas = built(reordered(surface), 0);
    const AccelStruct *tlas = overlapping_tlas_of(blas), *clone = cloned(tlas);
    expect_right_hits(tlas);

    build(blas);
    expect_right_hits(tlas);
    blas->geometries[0] = unindexed(surface);
    build(blas);
    expect_right_hits(tlas);
    expect_right_hits(clone);
}

TEST_EACH_FLAG(a_rebuild_from_other_input_gives_only_real_hits)
{
    const Geometry inputs[] = {terrain(20), scattered_aabbs(40), triangles(0)};
    AccelStruct *blas = built(terrain(2000), 0);
    const AccelStruct *tlas = overlapping_tlas_of(blas);
    for (uint32_t i = 0; i < COUNT(inputs); i++) {
        context("input %u", i);
        const Ray *rays = sample_rays(tlas, RAYS);
        blas->geometries[0] = inputs[i];
        buffer_poison(blas->storage);
        build(blas);
        expect_real_hits(tlas, RAYS, rays);
    }
}

/* The triangles move to the eight corners of their old bounds, which none of the root's children reached. */
TEST_EACH_FLAG(an_update_within_the_old_bounds_keeps_every_hit)
{
    const Geometry geometry = triangles(TRIANGLES);
    for (uint32_t i = 0; i < geometry.count; i++) {
        const float along = random_between(-1, 1);
        set_flat_triangle(geometry, i,
                          i % 3 == 0   ? vec(along, 0, 0)
                          : i % 3 == 1 ? vec(0, along, 0)
                                       : vec(0, 0, along),
                          0.02f);
    }
    AccelStruct *blas = built(geometry, ALLOW_UPDATE);
    const AccelStruct *tlas = overlapping_tlas_of(blas);
    for (uint32_t i = 0; i < geometry.count; i++) {
        const Vec place = vec((i & 1) ? 0.8f : -0.8f, (i & 2) ? 0.8f : -0.8f, (i & 4) ? 0.8f : -0.8f);
        set_flat_triangle(geometry, i, plus(place, random_point(0.1f)), 0.02f);
    }
    update(blas);
    expect_right_hits(tlas);
}

static void copy_into(AccelStruct *destination, const AccelStruct *source,
                      VkCopyAccelerationStructureModeKHR mode)
{
    if (mode == VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR) {
        const Serialized *data = serialized(source);
        record_deserialize(commands(), buffer_with_data("serialized data", data, data->size, 0), destination);
    } else {
        record_copy(commands(), source, destination, mode);
    }
    submit();
    destination->contents = source->contents;
}

/* Each kind of copy is opened in its turn, and then overwritten by the same kind. */
TEST_EACH_FLAG(a_copy_of_another_bvh_keeps_every_hit)
{
    static const VkCopyAccelerationStructureModeKHR modes[] = {
        VK_COPY_ACCELERATION_STRUCTURE_MODE_CLONE_KHR, VK_COPY_ACCELERATION_STRUCTURE_MODE_COMPACT_KHR,
        VK_COPY_ACCELERATION_STRUCTURE_MODE_DESERIALIZE_KHR};
    const Geometry surface = terrain(TRIANGLES);
    const AccelStruct *first = built(reordered(surface), ALLOW_COMPACTION);
    const AccelStruct *second = built(surface, ALLOW_COMPACTION);
    for (uint32_t i = 0; i < COUNT(modes); i++) {
        context("mode %d", modes[i]);
        AccelStruct *blas = create_like(first, first->storage.size);
        copy_into(blas, first, modes[i]);
        const AccelStruct *tlas = overlapping_tlas_of(blas);
        copy_into(blas, second, modes[i]);
        expect_right_hits(tlas);
    }
}

TEST_EACH_FLAG(a_resubmitted_build_with_another_bvh_keeps_every_hit)
{
    const Geometry surface = unindexed(terrain(TRIANGLES)), other = reordered(surface);
    AccelStruct *blas = describe(0, 1, &other);
    const Build planned = plan_build(blas);
    VkCommandBuffer recorded = begin_commands(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
    record_builds(recorded, 1, &planned);
    CHECK(vkEndCommandBuffer(recorded));
    submit_commands(recorded);
    const AccelStruct *tlas = overlapping_tlas_of(blas);

    buffer_poison(blas->storage);
    buffer_write(planned.inputs[0].data, surface.vertices);
    blas->geometries[0] = surface;
    blas->contents = contents_of(blas);
    submit_commands(recorded);
    expect_right_hits(tlas);
}
