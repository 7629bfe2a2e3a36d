#include "spirv/passes/lower_ray_stage/stage.h"

typedef enum Source {
    FROM_RAY,    /* a function of builtins.glsl */
    FROM_LAUNCH, /* a function of launch.glsl */
    FROM_INPUT,  /* the compute shader's built-in of the same name */
} Source;

typedef struct BuiltIn {
    uint32_t built_in;
    BasicType type;
    Source source;
    const char *function;
} BuiltIn;

static const BuiltIn built_ins[] = {
    {SpvBuiltInWorldRayOriginKHR, TYPE_VEC3, FROM_RAY, "world_ray_origin"},
    {SpvBuiltInWorldRayDirectionKHR, TYPE_VEC3, FROM_RAY, "world_ray_direction"},
    {SpvBuiltInRayTminKHR, TYPE_FLOAT, FROM_RAY, "ray_tmin"},
    {SpvBuiltInRayTmaxKHR, TYPE_FLOAT, FROM_RAY, "ray_tmax"},
    {SpvBuiltInIncomingRayFlagsKHR, TYPE_UINT, FROM_RAY, "incoming_ray_flags"},
    {SpvBuiltInCullMaskKHR, TYPE_UINT, FROM_RAY, "incoming_cull_mask"},
    {SpvBuiltInObjectRayOriginKHR, TYPE_VEC3, FROM_RAY, "object_ray_origin"},
    {SpvBuiltInObjectRayDirectionKHR, TYPE_VEC3, FROM_RAY, "object_ray_direction"},
    {SpvBuiltInObjectToWorldKHR, TYPE_MAT4X3, FROM_RAY, "object_to_world"},
    {SpvBuiltInWorldToObjectKHR, TYPE_MAT4X3, FROM_RAY, "world_to_object"},
    {SpvBuiltInInstanceId, TYPE_UINT, FROM_RAY, "instance_id"},
    {SpvBuiltInInstanceCustomIndexKHR, TYPE_UINT, FROM_RAY, "instance_custom_index"},
    {SpvBuiltInRayGeometryIndexKHR, TYPE_UINT, FROM_RAY, "geometry_index"},
    {SpvBuiltInPrimitiveId, TYPE_UINT, FROM_RAY, "primitive_id"},
    {SpvBuiltInHitKindKHR, TYPE_UINT, FROM_RAY, "incoming_hit_kind"},
    {BUILT_IN_HIT_TRIANGLE_VERTEX_POSITIONS, TYPE_VEC3, FROM_RAY, "triangle_vertex"},

    {SpvBuiltInLaunchIdKHR, TYPE_UVEC3, FROM_LAUNCH, "launch_id"},
    {SpvBuiltInLaunchSizeKHR, TYPE_UVEC3, FROM_LAUNCH, "launch_size"},
    {SpvBuiltInSubgroupSize, TYPE_UINT, FROM_LAUNCH, "subgroup_size"},
    {SpvBuiltInSubgroupLocalInvocationId, TYPE_UINT, FROM_LAUNCH, "subgroup_invocation_id"},

    {SpvBuiltInSubgroupEqMask, TYPE_UVEC4, FROM_INPUT, NULL},
    {SpvBuiltInSubgroupGeMask, TYPE_UVEC4, FROM_INPUT, NULL},
    {SpvBuiltInSubgroupGtMask, TYPE_UVEC4, FROM_INPUT, NULL},
    {SpvBuiltInSubgroupLeMask, TYPE_UVEC4, FROM_INPUT, NULL},
    {SpvBuiltInSubgroupLtMask, TYPE_UVEC4, FROM_INPUT, NULL},
    {SpvBuiltInDeviceIndex, TYPE_UINT, FROM_INPUT, NULL},
    {SpvBuiltInWarpsPerSMNV, TYPE_UINT, FROM_INPUT, NULL},
    {SpvBuiltInSMCountNV, TYPE_UINT, FROM_INPUT, NULL},
    {SpvBuiltInWarpIDNV, TYPE_UINT, FROM_INPUT, NULL},
    {SpvBuiltInSMIDNV, TYPE_UINT, FROM_INPUT, NULL},
    {SpvBuiltInCoreIDARM, TYPE_UINT, FROM_INPUT, NULL},
    {SpvBuiltInCoreCountARM, TYPE_UINT, FROM_INPUT, NULL},
    {SpvBuiltInCoreMaxIDARM, TYPE_UINT, FROM_INPUT, NULL},
    {SpvBuiltInWarpIDARM, TYPE_UINT, FROM_INPUT, NULL},
    {SpvBuiltInWarpMaxIDARM, TYPE_UINT, FROM_INPUT, NULL},
};

static const BuiltIn *find_built_in(Context *context, uint32_t built_in)
{
    for (size_t i = 0; i < LENGTH_OF(built_ins); i++)
        if (built_ins[i].built_in == built_in)
            return &built_ins[i];
    context_refuse(context, "built-in %u is none of a ray tracing pipeline", built_in);
    return NULL;
}

/* An intersection shader has no hit yet, so its RayTmax is that of the committed one. */
static uint32_t declare_is_committed(const StagePass *pass, const BuiltIn *built_in)
{
    bool is_candidate =
        pass->model == SpvExecutionModelAnyHitKHR ||
        (pass->model == SpvExecutionModelIntersectionKHR && built_in->built_in != SpvBuiltInRayTmaxKHR);
    return declare_bool(pass->module, !is_candidate);
}

static uint32_t build_vertices(StagePass *pass, Cursor at, const BuiltIn *built_in, uint32_t type)
{
    uint32_t vertices[3];
    uint32_t is_committed = declare_is_committed(pass, built_in);
    for (uint32_t i = 0; i < LENGTH_OF(vertices); i++)
        vertices[i] = call_runtime(pass, at, built_in->function, TYPE_VEC3,
                                   OPERANDS(is_committed, declare_uint(at.module, i)));
    return build_value(at, SpvOpCompositeConstruct, type, vertices, LENGTH_OF(vertices));
}

static uint32_t build_built_in(StagePass *pass, Cursor at, const BuiltIn *built_in, uint32_t type)
{
    if (built_in->built_in == BUILT_IN_HIT_TRIANGLE_VERTEX_POSITIONS)
        return build_vertices(pass, at, built_in, type);
    if (built_in->source == FROM_RAY)
        return call_runtime(pass, at, built_in->function, built_in->type,
                            OPERANDS(declare_is_committed(pass, built_in)));
    if (built_in->source == FROM_LAUNCH)
        return call_runtime(pass, at, built_in->function, built_in->type, NULL, 0);
    uint32_t input =
        declare_variable(at.module, SpvStorageClassInput, declare_type(at.module, built_in->type));
    build_decoration(at.module, SpvOpDecorate, OPERANDS(input, SpvDecorationBuiltIn, built_in->built_in));
    return build_load(at, input);
}

static void set_built_in(StagePass *pass, Cursor at, uint32_t variable, const BuiltIn *built_in)
{
    uint32_t type = module_pointee_of(at.module, variable)->result;
    build_store(at, variable, build_bitcast(at, type, build_built_in(pass, at, built_in, type)));
}

void build_built_ins(StagePass *pass, Cursor at, bool of_the_ray)
{
    for (size_t i = 0; i + 1 < pass->built_ins.count; i += 2) {
        const BuiltIn *built_in = find_built_in(at.module->context, pass->built_ins.words[i + 1]);
        if (built_in && (built_in->source == FROM_RAY) == of_the_ray)
            set_built_in(pass, at, pass->built_ins.words[i], built_in);
    }
}

void build_new_tmax(StagePass *pass, Cursor at)
{
    for (size_t i = 0; i + 1 < pass->built_ins.count; i += 2)
        if (pass->built_ins.words[i + 1] == SpvBuiltInRayTmaxKHR)
            set_built_in(pass, at, pass->built_ins.words[i],
                         find_built_in(at.module->context, SpvBuiltInRayTmaxKHR));
}
