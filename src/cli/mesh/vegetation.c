#include "cli/mesh/vegetation.h"

/* The branches at one depth of a tree. The children of the last depth are leaves. */
struct branch_params {
    uint32_t segments, sides;
    float jitter, rise;   /* how each segment turns: at random, and towards the sky */
    float bare_fraction;  /* of the length, which has no children */
    uint32_t child_count; /* on each other segment */
    float child_length;   /* relative to the branch's; a leaf's is in metres */
    const struct branch_params *next;
};

static const struct branch_params hazel_twig = {3, 3, 0.25f, 0, 0, 5, 0.15f, NULL};
static const struct branch_params hazel_branch = {4, 4, 0.2f, 0.05f, 0.2f, 2, 0.5f, &hazel_twig};
static const struct branch_params hazel_pole = {12, 6, 0.09f, 0.04f, 0.45f, 1, 0.27f, &hazel_branch};

static const struct branch_params birch_twig = {4, 3, 0.2f, -0.5f, 0, 6, 0.16f, NULL};
static const struct branch_params birch_branch = {6, 4, 0.16f, 0.12f, 0.2f, 2, 0.45f, &birch_twig};
static const struct branch_params birch_trunk = {20, 12, 0.06f, 0.08f, 0.35f, 2, 0.27f, &birch_branch};

static vec3 sideways(vec3 axis, uint64_t *random)
{
    return perpendicular(axis, random_between(random, 0, 2 * PI));
}

static void add_leaf(struct mesh *mesh, vec3 stalk, vec3 direction, float size, uint64_t *random)
{
    vec3 side = sideways(direction, random), middle = add_scaled(stalk, direction, 0.42f * size);
    uint32_t first = mesh_add_vertex(mesh, stalk);
    mesh_add_vertex(mesh, add_scaled(middle, side, 0.36f * size));
    mesh_add_vertex(mesh, add_scaled(stalk, direction, size));
    mesh_add_vertex(mesh, add_scaled(middle, side, -0.36f * size));
    mesh_add_quad(mesh, first, first + 1, first + 2, first + 3);
}

/* `side` is any unit vector at right angles to the axis. */
static void add_ring(struct mesh *mesh, vec3 centre, vec3 axis, vec3 side, float radius, uint32_t sides)
{
    for (uint32_t i = 0; i < sides; i++) {
        float angle = 2 * PI * (float)i / (float)sides;
        vec3 outward = add_scaled(scale(side, cosf(angle)), cross(axis, side), sinf(angle));
        mesh_add_vertex(mesh, add_scaled(centre, outward, radius));
    }
}

static void join_rings(struct mesh *mesh, uint32_t lower, uint32_t upper, uint32_t sides)
{
    for (uint32_t i = 0; i < sides; i++)
        mesh_add_quad(mesh, lower + i, lower + (i + 1) % sides, upper + (i + 1) % sides, upper + i);
}

static void grow_branch(struct plant *plant, const struct branch_params *params, vec3 tip, vec3 heading,
                        float span, float radius, uint64_t *random)
{
    float step = span / (float)params->segments;
    vec3 side = perpendicular(heading, 0);
    uint32_t lower = plant->stems.vertex_count;
    add_ring(&plant->stems, tip, heading, side, 1.25f * radius, params->sides);

    for (uint32_t i = 1; i <= params->segments; i++) {
        float progress = (float)i / (float)params->segments, ring_radius = radius * (1 - 0.85f * progress);
        tip = add_scaled(tip, heading, step);
        uint32_t upper = plant->stems.vertex_count;
        add_ring(&plant->stems, tip, heading, side, ring_radius, params->sides);
        join_rings(&plant->stems, lower, upper, params->sides);
        lower = upper;

        for (uint32_t j = 0; progress > params->bare_fraction && j < params->child_count; j++) {
            vec3 fork = add_scaled(tip, heading, -random_between(random, 0, step));
            vec3 outward = normalize(add_scaled(sideways(heading, random), heading, 0.6f));
            float size = params->child_length * random_between(random, 0.7f, 1.2f);
            if (params->next)
                grow_branch(plant, params->next, fork, outward, span * size * (1.3f - 0.7f * progress),
                            0.45f * ring_radius, random);
            else
                add_leaf(&plant->leaves, add_scaled(fork, outward, 0.4f * size), outward, size, random);
        }
        heading = normalize(
            add_scaled(add_scaled(heading, random_direction(random), params->jitter), UP, params->rise));
        side = normalize(add_scaled(side, heading, -dot(side, heading)));
    }
}

struct plant generate_hazel(uint64_t *random)
{
    struct plant plant = {0};
    for (int pole = 0; pole < 9; pole++) {
        vec3 outward = perpendicular(UP, 2.4f * (float)pole);
        vec3 heading = normalize(add_scaled(UP, outward, random_between(random, 0.12f, 0.62f)));
        float span = random_between(random, 3.8f, 6.2f);
        grow_branch(&plant, &hazel_pole, add_scaled(scale(outward, 0.16f), UP, -0.2f), heading, span,
                    0.01f * span, random);
    }
    return plant;
}

struct plant generate_birch(uint64_t *random)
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
    vec3 knee = add_scaled(add_scaled(root, UP, 0.6f * height), lean, 0.3f * arch);
    vec3 tip = add_scaled(add_scaled(root, UP, height), lean, arch);

    uint32_t first = mesh_add_vertex(mesh, add_scaled(root, UP, -0.08f));
    mesh_add_vertex(mesh, add_scaled(knee, side, width));
    mesh_add_vertex(mesh, add_scaled(knee, side, -width));
    mesh_add_vertex(mesh, tip);
    mesh_add_quad(mesh, first + 1, first + 3, first + 2, first);
    return tip;
}

struct plant generate_bluebells(uint64_t *random)
{
    struct plant plant = {0};
    for (int stem = 0; stem < 110; stem++) {
        vec3 tip = add_blade(&plant.stems, 0.34f, 0.007f, random);
        for (int bell = 0; bell < 5; bell++) {
            vec3 hanging = normalize(add_scaled(sideways(UP, random), UP, -0.9f));
            add_leaf(&plant.leaves, add_scaled(tip, UP, -0.018f * (float)bell), hanging, 0.042f, random);
        }
    }
    return plant;
}

struct mesh generate_grass(uint64_t *random)
{
    struct mesh mesh = {0};
    for (int blade = 0; blade < 320; blade++)
        add_blade(&mesh, 0.3f, 0.009f, random);
    return mesh;
}
