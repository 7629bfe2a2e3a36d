/* The comparison by which the benchmark checks that the forms of its path tracer draw one picture. */
#include "cli/bench/paths/picture.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define HITS 400

/* Compares a picture that is mostly sky with a copy whose first `count` pixels are replaced. */
static struct picture_difference compare_with_changed(uint32_t count, struct pixel replacement)
{
    static struct pixel original[PICTURE_SAMPLES], changed[PICTURE_SAMPLES];
    for (uint32_t i = 0; i < PICTURE_SAMPLES; i++) {
        original[i] = (struct pixel){{0.5f, 0.5f, 0.5f}, i < HITS ? 2 : 0};
        changed[i] = i < count ? replacement : original[i];
    }
    return picture_compare(original, changed);
}

static void rounding_and_a_few_stray_paths_pass(void **state)
{
    (void)state;
    struct picture_difference rounded = compare_with_changed(HITS, (struct pixel){{0.501f, 0.499f, 0.5f}, 2});
    assert_int_equal(rounded.hit, HITS);
    assert_int_equal(rounded.differing, 0);

    struct picture_difference strays = compare_with_changed(HITS / 100, (struct pixel){{0}, 4});
    assert_int_equal(strays.differing, HITS / 100);
    assert_false(strays.wrong);
}

static void one_wrong_material_of_eight_fails_however_much_sky_there_is(void **state)
{
    (void)state;
    assert_true(compare_with_changed(HITS / 8, (struct pixel){{0.5f, 0.5f, 0.55f}, 2}).wrong);
    assert_true(compare_with_changed(HITS / 8, (struct pixel){{0.5f, 0.5f, 0.5f}, 1}).wrong);
    assert_true(compare_with_changed(HITS / 8, (struct pixel){{NAN, 0.5f, 0.5f}, 2}).wrong);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounding_and_a_few_stray_paths_pass),
        cmocka_unit_test(one_wrong_material_of_eight_fails_however_much_sky_there_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
