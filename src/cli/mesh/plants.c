#include "cli/mesh/plants.h"

/* How a branch grows at one depth of a tree. The last depth bears leaves in the place of branches. */
struct habit {
    uint32_t segments, sides;
    float wander, rise; /* how each segment turns: at random, and towards the sky */
    float bare;         /* the share of the length that bears nothing */
    uint32_t shoots;    /* on each other segment */
    float shoot_length; /* as a share of the branch's; a leaf's in metres */
    const struct habit *next;
};

static const struct habit hazel_twig = {3, 3, 0.25f, 0, 0, 5, 0.15f, NULL};
static const struct habit hazel_branch = {4, 4, 0.2f, 0.05f, 0.2f, 2, 0.5f, &hazel_twig};
static const struct habit hazel_pole = {12, 6, 0.09f, 0.04f, 0.45f, 1, 0.27f, &hazel_branch};

static const struct habit birch_twig = {4, 3, 0.2f, -0.5f, 0, 6, 0.16f, NULL};
static const struct habit birch_branch = {6, 4, 0.16f, 0.12f, 0.2f, 2, 0.45f, &birch_twig};
static const struct habit birch_trunk = {20, 12, 0.06f, 0.08f, 0.35f, 2, 0.27f, &birch_branch};

static vec3 sideways(vec3 axis, uint64_t *random)
{
    return around(axis, random_between(random, 0, 2 * PI));
}

static void add_leaf(struct mesh *mesh, vec3 stalk, vec3 direction, float size, uint64_t *random)
{
    vec3 side = sideways(direction, random), middle = along(stalk, direction, 0.42f * size);
    uint32_t first = mesh_add_vertex(mesh, stalk);
    mesh_add_vertex(mesh, along(middle, side, 0.36f * size));
    mesh_add_vertex(mesh, along(stalk, direction, size));
    mesh_add_vertex(mesh, along(middle, side, -0.36f * size));
    mesh_add_quad(mesh, first, first + 1, first + 2, first + 3);
}

/* `side` is any unit vector at right angles to the axis. */
static void add_ring(struct mesh *mesh, vec3 centre, vec3 axis, vec3 side, float radius, uint32_t sides)
{
    for (uint32_t i = 0; i < sides; i++) {
        float angle = 2 * PI * (float)i / (float)sides;
        vec3 outward = along(scale(side, cosf(angle)), cross(axis, side), sinf(angle));
        mesh_add_vertex(mesh, along(centre, outward, radius));
    }
}

static void join_rings(struct mesh *mesh, uint32_t lower, uint32_t upper, uint32_t sides)
{
    for (uint32_t i = 0; i < sides; i++)
        mesh_add_quad(mesh, lower + i, lower + (i + 1) % sides, upper + (i + 1) % sides, upper + i);
}

static void grow_branch(struct plant *plant, const struct habit *habit, vec3 tip, vec3 heading, float span,
                        float radius, uint64_t *random)
{
    float step = span / (float)habit->segments;
    vec3 side = around(heading, 0);
    uint32_t lower = plant->stems.vertex_count;
    add_ring(&plant->stems, tip, heading, side, 1.25f * radius, habit->sides);

    for (uint32_t i = 1; i <= habit->segments; i++) {
        float progress = (float)i / (float)habit->segments, girth = radius * (1 - 0.85f * progress);
        tip = along(tip, heading, step);
        uint32_t upper = plant->stems.vertex_count;
        add_ring(&plant->stems, tip, heading, side, girth, habit->sides);
        join_rings(&plant->stems, lower, upper, habit->sides);
        lower = upper;

        for (uint32_t j = 0; progress > habit->bare && j < habit->shoots; j++) {
            vec3 fork = along(tip, heading, -random_between(random, 0, step));
            vec3 outward = normalize(along(sideways(heading, random), heading, 0.6f));
            float size = habit->shoot_length * random_between(random, 0.7f, 1.2f);
            if (habit->next)
                grow_branch(plant, habit->next, fork, outward, span * size * (1.3f - 0.7f * progress),
                            0.45f * girth, random);
            else
                add_leaf(&plant->leaves, along(fork, outward, 0.4f * size), outward, size, random);
        }
        heading = normalize(along(along(heading, random_direction(random), habit->wander), UP, habit->rise));
        side = normalize(along(side, heading, -dot(side, heading)));
    }
}

struct plant plant_hazel(uint64_t *random)
{
    struct plant plant = {0};
    for (int pole = 0; pole < 9; pole++) {
        vec3 outward = around(UP, 2.4f * (float)pole);
        vec3 heading = normalize(along(UP, outward, random_between(random, 0.12f, 0.62f)));
        float span = random_between(random, 3.8f, 6.2f);
        grow_branch(&plant, &hazel_pole, along(scale(outward, 0.16f), UP, -0.2f), heading, span, 0.01f * span,
                    random);
    }
    return plant;
}

struct plant plant_birch(uint64_t *random)
{
    struct plant plant = {0};
    grow_branch(&plant, &birch_trunk, scale(UP, -0.3f), UP, random_between(random, 10, 13), 0.16f, random);
    return plant;
}

/* Arches over as it rises, and returns its tip. */
static vec3 add_blade(struct mesh *mesh, float height, float width, uint64_t *random)
{
    vec3 root = sideways(UP, random), lean = sideways(UP, random), side = cross(lean, UP);
    root = scale(root, 0.6f * sqrtf(random_between(random, 0, 1)));
    height *= random_between(random, 0.5f, 1.2f);
    float arch = height * random_between(random, 0.1f, 0.7f);
    vec3 knee = along(along(root, UP, 0.6f * height), lean, 0.3f * arch);
    vec3 tip = along(along(root, UP, height), lean, arch);

    uint32_t first = mesh_add_vertex(mesh, along(root, UP, -0.08f));
    mesh_add_vertex(mesh, along(knee, side, width));
    mesh_add_vertex(mesh, along(knee, side, -width));
    mesh_add_vertex(mesh, tip);
    mesh_add_quad(mesh, first + 1, first + 3, first + 2, first);
    return tip;
}

struct plant plant_bluebells(uint64_t *random)
{
    struct plant plant = {0};
    for (int stem = 0; stem < 110; stem++) {
        vec3 tip = add_blade(&plant.stems, 0.34f, 0.007f, random);
        for (int bell = 0; bell < 5; bell++) {
            vec3 hanging = normalize(along(sideways(UP, random), UP, -0.9f));
            add_leaf(&plant.leaves, along(tip, UP, -0.018f * (float)bell), hanging, 0.042f, random);
        }
    }
    return plant;
}

struct mesh plant_grass(uint64_t *random)
{
    struct mesh mesh = {0};
    for (int blade = 0; blade < 320; blade++)
        add_blade(&mesh, 0.3f, 0.009f, random);
    return mesh;
}
