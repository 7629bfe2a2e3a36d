/* The benchmark's check of hits must refuse wrong ones, and only those. */
#include "cli/bench/oracle.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

/* Two unit squares, at z = 1 and z = 2. Each is a lower triangle (y < x), then an upper one. */
static vec3 vertices[] = {{0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1},
                          {0, 0, 2}, {1, 0, 2}, {1, 1, 2}, {0, 1, 2}};
static struct triangle triangles[] = {{{0, 1, 2}}, {{0, 2, 3}}, {{4, 5, 6}}, {{4, 6, 7}}};

static const struct hit miss = {.primitive = NO_HIT};

/* Under two instances in one place, so that every hit is a tie. */
static const char *check(float x, float y, struct hit hit)
{
    struct mesh mesh = {.vertices = vertices, .triangles = triangles, .vertex_count = 8, .triangle_count = 4};
    struct oracle_instance instances[] = {{0, 4, IDENTITY}, {0, 4, IDENTITY}};
    struct oracle oracle = oracle_create(&mesh, instances, 2);
    struct ray ray = {{x, y, 0}, 0, {0, 0, 1}, 100};
    const char *fault = oracle_check_hit(&oracle, &ray, oracle_max_t(&oracle, &ray), &hit);
    oracle_destroy(&oracle);
    return fault ? fault : "right";
}

static void right_answers_pass(void **state)
{
    (void)state;
    assert_string_equal(check(0.75f, 0.25f, (struct hit){.t = 1, .u = 0.5f, .v = 0.25f}), "right");
    assert_string_equal(check(2, 2, miss), "right");
}

static void ties_and_edges_go_either_way(void **state)
{
    (void)state;
    struct hit twin = {.t = 1, .u = 0.5f, .v = 0.25f, .instance = 1, .custom_index = 1};
    assert_string_equal(check(0.75f, 0.25f, twin), "right");
    assert_string_equal(check(0.5f, 0.5f, (struct hit){.t = 1, .v = 0.5f, .primitive = 0}), "right");
    assert_string_equal(check(0.5f, 0.5f, (struct hit){.t = 1, .u = 0.5f, .primitive = 1}), "right");
    assert_string_equal(check(1, 0.5f, miss), "right");
}

static void wrong_answers_are_named(void **state)
{
    (void)state;
    const struct {
        struct hit hit;
        const char *fault;
    } cases[] = {
        {miss, "a triangle was missed"},
        {{.t = 2, .u = 0.5f, .v = 0.25f, .primitive = 2}, "a nearer triangle was missed"},
        {{.t = 1, .u = 0.5f, .v = 0.25f, .primitive = 1}, "the ray passes this triangle by"},
        {{.t = 1, .u = 0.5f, .v = 0.25f, .primitive = 4}, "no triangle has these indices"},
        {{.t = 1, .u = 0.5f, .v = 0.25f, .instance = 1}, "no triangle has these indices"},
        {{.t = 0.999f, .u = 0.5f, .v = 0.25f}, "the distance is wrong"},
        {{.t = NAN, .u = 0.5f, .v = 0.25f}, "the distance is out of the ray's range"},
        {{.t = 1, .u = 0.25f, .v = 0.5f}, "the barycentrics are wrong"},
        {{.t = 1, .u = 0.5f, .v = 0.25f, .front_face = 1}, "the facing is wrong"},
    };
    for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++)
        assert_string_equal(check(0.75f, 0.25f, cases[i].hit), cases[i].fault);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_answers_pass),
        cmocka_unit_test(ties_and_edges_go_either_way),
        cmocka_unit_test(wrong_answers_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
