/* Loops over candidates that the lowering fuses with the traversal. Optimized, their counters are phis. */
#include "support/expect.h"

#include "loops.h"

enum {
    RAY_COUNT = 256
};

static void expect_loop(Shader shader)
{
    const Geometry parts[] = {opaque(scattered_triangles(40)), scattered_triangles(200)};
    const Geometry placed = scattered_instances(8, build(describe(0, COUNT(parts), parts)));
    placed.instances[0].blas = built(scattered_aabbs(20), 0);
    const AccelStruct *tlas = built(placed, 0);
    Ray *rays = sample_rays(tlas, RAY_COUNT);
    for (uint32_t i = 0; i < RAY_COUNT; i++)
        rays[i].terminate_at = random_below(3) ? 0 : 1 + random_below(3);

    const Trace prepared = trace_prepare(RAY_COUNT, rays);
    trace_record(commands(), &prepared, tlas, shader);
    const Result *results = trace_collect(&prepared);
    uint32_t without = 0, with_several = 0;
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        REQUIRE(results[i].committed.kind <= HIT_AABB, "a counter of ray %u is wrong", i);
        without += results[i].candidate_count == 0;
        with_several += results[i].candidate_count > 2;
    }
    assert_true(without > 0 && with_several > 0);
    assert_true(expect_results(tlas, RAY_COUNT, rays, results) > RAY_COUNT / 4);
}

TEST(a_for_loop_with_break_and_continue)
{
    expect_loop(SHADER(counted_comp));
    expect_loop(SHADER(optimized_counted_comp));
}

TEST(stores_before_proceed_and_in_its_wrapper_happen_once_for_each_candidate)
{
    expect_loop(SHADER(budget_comp));
}

TEST(proceed_as_the_second_condition)
{
    expect_loop(SHADER(bounded_comp));
    expect_loop(SHADER(optimized_bounded_comp));
}

TEST(a_loop_that_only_returns)
{
    expect_loop(SHADER(returning_comp));
}

TEST(a_loop_that_tests_a_flag_at_its_end)
{
    expect_loop(SHADER(optimized_flagged_comp));
}

TEST(a_rotated_loop)
{
    expect_loop(SHADER(optimized_rotated_comp));
}
