/* The judge of the broad phase's benchmark must pass the right list and no other. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cli/bench/crowd.h"

/* So few that each is a sample. */
enum {
    BOXES = CROWD_SAMPLES
};

/* A pair that is true, though alone, is at worst an incomplete list. */
static uint32_t list_true_pairs(const struct crowd *crowd, bool of_rays, CoppicePair *pairs)
{
    const char *incomplete = crowd_judge(crowd, of_rays, NULL, 0);
    assert_non_null(incomplete);
    uint32_t count = 0;
    for (uint32_t i = 0; i < BOXES * BOXES; i++) {
        pairs[count] = (CoppicePair){i / BOXES, i % BOXES};
        count += crowd_judge(crowd, of_rays, &pairs[count], 1) == incomplete;
    }
    return count;
}

static void only_the_whole_list_passes(void **state)
{
    (void)state;
    static CoppicePair pairs[BOXES * BOXES + 1];
    const struct crowd crowd = crowd_create(BOXES);
    for (int of_rays = 0; of_rays < 2; of_rays++) {
        const uint32_t count = list_true_pairs(&crowd, of_rays, pairs);
        assert_in_range(count, BOXES / 2, 8 * BOXES);
        assert_null(crowd_judge(&crowd, of_rays, pairs, count));
        assert_non_null(crowd_judge(&crowd, of_rays, pairs, count - 1));
        pairs[count] = pairs[0];
        assert_non_null(crowd_judge(&crowd, of_rays, pairs, count + 1));
        assert_non_null(crowd_judge(&crowd, of_rays, pairs + 2, count - 1));
        pairs[0].second = BOXES;
        assert_non_null(crowd_judge(&crowd, of_rays, pairs, count));
    }
    crowd_destroy(&crowd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_whole_list_passes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
