/* The instructions on hit objects, of SPV_NV_shader_invocation_reorder and SPV_EXT_shader_invocation_reorder.
 */
#ifndef COPPICE_SPIRV_HIT_OBJECT_INSTRUCTIONS_H
#define COPPICE_SPIRV_HIT_OBJECT_INSTRUCTIONS_H

#include "spirv/ir/build.h"

typedef enum HitAction {
    HIT_REORDER,
    HIT_TRACE,
    HIT_EXECUTE,
    HIT_TRACE_AND_EXECUTE,
    HIT_RECORD,
    HIT_RECORD_FROM_QUERY,
    HIT_CHANGE,
    HIT_GET,
    HIT_GET_VERTICES,
    HIT_GET_ATTRIBUTES,
    HIT_WITH_MOTION, /* refused: glslang emits these without declaring SPV_NV_ray_tracing_motion_blur */
} HitAction;

typedef struct HitInstruction {
    uint16_t nv_opcode, ext_opcode; /* 0 if that extension lacks it */
    HitAction action;
    const char *function; /* of shaders/ray_pipeline/hit_object.glsl */
    /* A letter for each operand after the hit object: tlas, uint, float, vec3, and attributes, which are
     * last.
     */
    const char *operands;
    BasicType result;
} HitInstruction;

extern const HitInstruction hit_instructions[];
extern const size_t hit_instruction_count;

/* NULL for any other opcode. */
const HitInstruction *find_hit_instruction(uint32_t opcode);

static inline bool traces_into_hit_object(const HitInstruction *instruction)
{
    return instruction && (instruction->action == HIT_TRACE || instruction->action == HIT_TRACE_AND_EXECUTE);
}

static inline bool executes_hit_object(const HitInstruction *instruction)
{
    return instruction &&
           (instruction->action == HIT_EXECUTE || instruction->action == HIT_TRACE_AND_EXECUTE);
}

#endif
