/* Updates of BLASes and TLASes. */
#include "support/expect.h"

static uint32_t primitive_count(void)
{
    return variant.large ? 2100 : 150;
}

/* Far enough that stale bounds lose every hit. */
static void move_away(Geometry geometry)
{
    const Vec offset = times(random_direction(), 50);
    for (uint32_t i = 0; i < geometry.vertex_count; i++)
        geometry.vertices[i] = plus(geometry.vertices[i], offset);
    for (uint32_t i = 0; geometry.aabbs && i < geometry.count; i++)
        geometry.aabbs[i] = (Aabb){plus(geometry.aabbs[i].low, offset), plus(geometry.aabbs[i].high, offset)};
    jitter(geometry, geometry.instances ? 5 : 0.02f);
}

static Geometry of_kind(uint32_t kind)
{
    context("kind %u", kind);
    if (kind == 0)
        return terrain(primitive_count());
    if (kind == 1)
        return scattered_aabbs(primitive_count());
    return scattered_instances(primitive_count(), built(terrain(2), 0));
}

static void for_each_kind_and_size(void (*check)(AccelStruct *accel_struct, Geometry geometry))
{
    for (uint32_t i = 0; i < 6; i++) {
        variant.large = i >= 3;
        const Geometry geometry = of_kind(i % 3);
        deactivate(geometry, 7);
        check(built(geometry, ALLOW_UPDATE | ALLOW_COMPACTION), geometry);
    }
}

static void check_in_place(AccelStruct *accel_struct, Geometry geometry)
{
    move_away(geometry);
    update(accel_struct);
    move_away(geometry);
    expect_scene(update(accel_struct));
}

static void check_into_another(AccelStruct *accel_struct, Geometry geometry)
{
    move_away(geometry);
    AccelStruct *other = updated_copy(accel_struct);
    expect_scene(accel_struct);
    buffer_poison(accel_struct->storage);
    expect_scene(other);
    move_away(geometry);
    expect_scene(update(other));
}

static void check_after_compaction(AccelStruct *accel_struct, Geometry geometry)
{
    AccelStruct *small = compacted(accel_struct), *other = create_like(small, small->storage.size);
    check_in_place(small, geometry);
    /* The compacted size is enough for another destination too. */
    move_away(geometry);
    run_builds(1, (Build[]){plan_update(small, other)});
    expect_scene(other);
}

static void check_after_deserialization(AccelStruct *accel_struct, Geometry geometry)
{
    check_in_place(deserialized(serialized(accel_struct), accel_struct), geometry);
}

TEST_EACH_FLAG(in_place)
{
    for_each_kind_and_size(check_in_place);
}

TEST(into_another_accel_struct)
{
    for_each_kind_and_size(check_into_another);
}

TEST(after_compaction)
{
    for_each_kind_and_size(check_after_compaction);
}

TEST(after_deserialization)
{
    for_each_kind_and_size(check_after_deserialization);
}

TEST(of_forty_thousand_triangles)
{
    const Geometry geometry = scattered_triangles(40000);
    check_in_place(built(geometry, ALLOW_UPDATE), geometry);
}

TEST(reads_a_new_geometry_transform)
{
    Transform transform = translation(vec(0, 0, 0));
    Geometry geometries[] = {terrain(20), terrain(20)};
    geometries[1].transform = &transform;
    AccelStruct *scene = build(describe(ALLOW_UPDATE, 2, geometries));

    transform = random_transform(10);
    expect_scene(update(scene));
}

TEST(reads_every_field_of_an_instance)
{
    const AccelStruct *first = built(terrain(8), 0), *second = built(scattered_aabbs(5), 0);
    const Geometry geometry = scattered_instances(40, first);
    for (uint32_t i = 0; i < geometry.count; i += 3)
        geometry.instances[i].mask = 0;
    AccelStruct *scene = built(geometry, ALLOW_UPDATE);

    const Geometry changed = scattered_instances(geometry.count, second);
    for (uint32_t i = 0; i < geometry.count; i++) {
        geometry.instances[i] = changed.instances[i];
        geometry.instances[i].mask = (i % 5) ? random_below(256) : 0;
        geometry.instances[i].flags = VK_GEOMETRY_INSTANCE_FORCE_OPAQUE_BIT_KHR;
    }
    expect_scene(update(scene));
}

TEST(a_tlas_follows_its_updated_blas)
{
    const Geometry geometry = terrain(100);
    AccelStruct *blas = built(geometry, ALLOW_UPDATE);
    AccelStruct *tlas = built(scattered_instances(20, blas), ALLOW_UPDATE);

    move_away(geometry);
    update(blas);
    expect_scene(update(tlas));
}

TEST(an_instance_of_an_empty_blas_gets_a_blas_with_triangles)
{
    const Geometry geometry = scattered_instances(12, built(triangles(0), 0));
    AccelStruct *tlas = built(geometry, ALLOW_UPDATE);
    expect_empty(tlas);

    const AccelStruct *real = built(terrain(8), 0);
    for (uint32_t i = 0; i < geometry.count; i++)
        geometry.instances[i].blas = real;
    expect_scene(update(tlas));
}

/* Bounds that only grew would leave candidates where the AABBs used to be. */
TEST(bounds_shrink)
{
    skip_unless_layered();
    const Geometry geometry = aabbs(64);
    for (uint32_t i = 0; i < geometry.count; i++)
        geometry.aabbs[i] = aabb_around(random_point(1), 100);
    AccelStruct *scene = built(geometry, ALLOW_UPDATE);
    const Ray beside = list_all_hits(ray(vec(50, 50, -200), vec(0, 0, 1)));
    expect_candidates(scene, beside, geometry.count);

    for (uint32_t i = 0; i < geometry.count; i++)
        geometry.aabbs[i] = aabb_around(random_point(1), 0.1f);
    expect_candidates(update(scene), beside, 0);
}
