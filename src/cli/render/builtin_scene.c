/* The built-in scene. The camera stands near the origin and looks up the stream, towards -z and the sun. Its
 * numbers only shape the picture. */
#include "cli/mesh/vegetation.h"
#include "cli/render/scene.h"

#include <stdbool.h>

enum {
    VARIANTS = 3
};

/* Each number is the model of a plant's stems; that of its leaves follows it. */
struct plant_models {
    uint32_t hazels[VARIANTS], birches[VARIANTS], bluebells, grass;
};

static float distance_to_stream(float x, float z)
{
    return fabsf(x - 1.9f * sinf(0.17f * z + 0.5f) - 0.6f * sinf(0.41f * z) + 0.06f * z);
}

/* The water lies at height 0. */
static vec3 ground_point(float x, float z)
{
    float shore = distance_to_stream(x, z);
    float bank = 0.45f * tanhf(0.8f * (shore - 1.7f)) + 1.6f * tanhf(0.03f * shore);
    return (vec3){x, bank + 0.1f * sinf(0.7f * x + 0.3f * z) * sinf(0.5f * z), z};
}

/* From 0 to 1, in drifts a few metres wide. */
static float flower_density(vec3 position)
{
    return 0.5f +
           0.5f * sinf(0.55f * position.x + 1.6f * sinf(0.31f * position.z)) * sinf(0.42f * position.z + 1);
}

static void add_terrain(struct scene *scene)
{
    /* A grid whose cells widen away from the camera. */
    enum {
        SIDE = 121
    };
    struct mesh mesh = {0};
    for (uint32_t row = 0; row < SIDE; row++) {
        for (uint32_t column = 0; column < SIDE; column++) {
            float x = 3 * sinhf(10 * ((float)column / (SIDE - 1) - 0.5f));
            float z = 6 * sinhf(9 * ((float)row / (SIDE - 1) - 0.5f)) - 10;
            uint32_t corner = mesh_add_vertex(&mesh, ground_point(x, z));
            if (row && column)
                mesh_add_quad(&mesh, corner, corner - 1, corner - SIDE - 1, corner - SIDE);
        }
    }
    scene_add_object(scene, scene_add_model(scene, mesh, MATERIAL_DIFFUSE), IDENTITY,
                     (vec3){0.07f, 0.08f, 0.025f});
    scene_add_plane(scene, 200, MATERIAL_WATER, (vec3){0.008f, 0.014f, 0.012f});
}

static uint32_t add_plant(struct scene *scene, struct plant plant, uint32_t stem_material)
{
    uint32_t stems = scene_add_model(scene, plant.stems, stem_material);
    scene_add_model(scene, plant.leaves, MATERIAL_LEAF);
    return stems;
}

static vec3 blend(vec3 from, vec3 to, float fraction)
{
    return add_scaled(from, subtract(to, from), fraction);
}

static VkTransformMatrixKHR random_upright_transform(vec3 position, float size, uint64_t *random)
{
    vec3 up = normalize(add_scaled(UP, random_direction(random), 0.07f));
    return make_transform(position, up, random_between(random, 0, 2 * PI), size);
}

static void place_tree(struct scene *scene, const struct plant_models *models, vec3 position, bool birch,
                       uint64_t *random)
{
    uint32_t model = (birch ? models->birches : models->hazels)[random_bits(random) % VARIANTS];
    VkTransformMatrixKHR transform =
        random_upright_transform(position, random_between(random, 0.85f, 1.2f), random);
    scene_add_object(scene, model, transform,
                     birch ? (vec3){0.78f, 0.74f, 0.66f} : (vec3){0.2f, 0.13f, 0.08f});
    scene_add_object(
        scene, model + 1, transform,
        blend((vec3){0.13f, 0.3f, 0.025f}, (vec3){0.36f, 0.4f, 0.035f}, random_between(random, 0, 1)));
}

static void add_trees(struct scene *scene, const struct plant_models *models, uint64_t *random)
{
    const float spacing = 4.6f;
    for (int row = 0; row < 24; row++) {
        for (int column = -4 - row; column <= 4 + row; column++) {
            float x = spacing * ((float)column + random_between(random, -0.4f, 0.4f));
            float z = -spacing * ((float)row + random_between(random, -0.4f, 0.4f)) - 12;
            /* A glade opens towards the sun, and lets its light reach the foreground. */
            vec3 sun = scene->view.sun_direction;
            bool in_glade = z > -55 && fabsf(x - z * sun.x / sun.z + 1) < 6.5f;
            float xi = random_between(random, 0, 1);
            if (distance_to_stream(x, z) > 2.6f && xi < (in_glade ? 0.1f : 0.85f))
                place_tree(scene, models, ground_point(x, z), random_bits(random) % 5 < 2, random);
        }
    }
    /* These frame the picture. */
    place_tree(scene, models, ground_point(-4.6f, -8.5f), false, random);
    place_tree(scene, models, ground_point(-6.4f, -6.5f), true, random);
    place_tree(scene, models, ground_point(5.2f, -12), false, random);
    place_tree(scene, models, ground_point(5.4f, -6), true, random);
}

static void add_undergrowth(struct scene *scene, const struct plant_models *models, uint64_t *random)
{
    /* Patches grow with their distance, so that each covers a like part of the picture. */
    for (float z = 0; z > -70;) {
        float size = fmaxf(1, -z / 22), spacing = 0.72f * size;
        int columns = (int)((5 - 0.85f * z) / spacing);
        for (int column = -columns; column <= columns; column++) {
            float x = spacing * ((float)column + random_between(random, -0.4f, 0.4f));
            vec3 position = ground_point(x, z + spacing * random_between(random, -0.4f, 0.4f));
            if (position.y < 0.03f)
                continue;
            VkTransformMatrixKHR transform =
                random_upright_transform(position, size * random_between(random, 0.8f, 1.15f), random);
            float shade = random_between(random, 0, 1);
            vec3 green = blend((vec3){0.06f, 0.17f, 0.025f}, (vec3){0.17f, 0.26f, 0.035f}, shade);
            bool flowers = position.y > 0.2f && flower_density(position) + 0.3f * shade > 0.5f;
            scene_add_object(scene, flowers ? models->bluebells : models->grass, transform, green);
            if (flowers)
                scene_add_object(scene, models->bluebells + 1, transform,
                                 blend((vec3){0.09f, 0.12f, 0.62f}, (vec3){0.16f, 0.14f, 0.62f}, shade));
        }
        z -= spacing;
    }
}

struct scene scene_create_builtin(void)
{
    struct scene scene = {.view = {
                              .eye = {0.2f, 1.9f, 2},
                              .forward = normalize((vec3){0, 0.04f, -1}),
                              .focal_length = 1.2f,
                              .sun_direction = normalize((vec3){0.3f, 0.29f, -1}),
                              .sun_colour = {6.2f, 3.8f, 1.6f},
                              .sky_brightness = 0.6f,
                              .haze = 0.003f,
                              .exposure = 0.8f,
                          }};
    uint64_t random = 7;
    struct plant_models models;
    for (int i = 0; i < VARIANTS; i++) {
        models.hazels[i] = add_plant(&scene, generate_hazel(&random), MATERIAL_DIFFUSE);
        models.birches[i] = add_plant(&scene, generate_birch(&random), MATERIAL_BARK);
    }
    models.bluebells = add_plant(&scene, generate_bluebells(&random), MATERIAL_LEAF);
    models.grass = scene_add_model(&scene, generate_grass(&random), MATERIAL_LEAF);

    add_terrain(&scene);
    add_trees(&scene, &models, &random);
    add_undergrowth(&scene, &models, &random);
    return scene;
}
