/* The check of the broad phase's benchmark must pass the right list and no other. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "cli/bench/aabb_scene.h"

/* So few that each is a sample. */
enum {
    BOXES = AABB_SCENE_SAMPLES
};

/* A pair that is true, though alone, is at worst an incomplete list. */
static uint32_t list_true_pairs(const struct aabb_scene *scene, bool ray_pairs, CoppicePair *pairs)
{
    const char *incomplete = aabb_scene_check_pairs(scene, ray_pairs, NULL, 0);
    assert_non_null(incomplete);
    uint32_t count = 0;
    for (uint32_t i = 0; i < BOXES * BOXES; i++) {
        pairs[count] = (CoppicePair){i / BOXES, i % BOXES};
        count += aabb_scene_check_pairs(scene, ray_pairs, &pairs[count], 1) == incomplete;
    }
    return count;
}

static void only_the_whole_list_passes(void **state)
{
    (void)state;
    static CoppicePair pairs[BOXES * BOXES + 1];
    const struct aabb_scene scene = aabb_scene_create(BOXES);
    for (int ray_pairs = 0; ray_pairs < 2; ray_pairs++) {
        const uint32_t count = list_true_pairs(&scene, ray_pairs, pairs);
        assert_in_range(count, BOXES / 2, 8 * BOXES);
        assert_null(aabb_scene_check_pairs(&scene, ray_pairs, pairs, count));
        assert_non_null(aabb_scene_check_pairs(&scene, ray_pairs, pairs, count - 1));
        pairs[count] = pairs[0];
        assert_non_null(aabb_scene_check_pairs(&scene, ray_pairs, pairs, count + 1));
        assert_non_null(aabb_scene_check_pairs(&scene, ray_pairs, pairs + 2, count - 1));
        pairs[0].second = BOXES;
        assert_non_null(aabb_scene_check_pairs(&scene, ray_pairs, pairs, count));
    }
    aabb_scene_destroy(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_whole_list_passes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
