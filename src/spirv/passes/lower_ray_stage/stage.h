/* What the files of lower_ray_stage share. */
#ifndef COPPICE_SPIRV_STAGE_H
#define COPPICE_SPIRV_STAGE_H

#include "spirv/ir/annotations.h"
#include "spirv/ir/build.h"
#include "spirv/ir/hit_object_instructions.h"
#include "spirv/passes/lower_ray_stage/lower_ray_stage.h"

typedef struct StagePass {
    Module *module;
    SpvExecutionModel model;
    DecorationIndex decorations;
    RayStage result;

    /* Variables that have become Private, or 0. */
    uint32_t incoming, attributes;
    WordList built_ins; /* each followed by its SpvBuiltIn */
    uint32_t record_address;

    IdMap passing_functions, taking_functions; /* by the variable that they copy */
    IdMap filled;                              /* by taking function: that variable */
    IdMap hit_object_types;
} StagePass;

/* lower_ray_stage.c: saves or restores the words of the payload that the shader does not declare. */
void build_tail_copy(StagePass *pass, Cursor at, bool is_saving);

/* imports.c */
uint32_t import(StagePass *pass, const char *name);
/* The runtime's functions take at most this many. */
enum {
    MAX_RUNTIME_ARGUMENTS = 11
};
uint32_t call_runtime(StagePass *pass, Cursor at, const char *name, BasicType result,
                      const uint32_t *arguments, size_t count);
/* Copy a variable to and from the runtime's array of that name, and return its length in words. No function
 * may be open after all others. */
uint32_t build_pass_words(StagePass *pass, Cursor at, const char *array, uint32_t variable);
uint32_t build_take_words(StagePass *pass, Cursor at, const char *array, uint32_t variable);
void build_pass_attributes(StagePass *pass, Cursor at, uint32_t variable);
void build_take_attributes(StagePass *pass, Cursor at, uint32_t variable);

/* interface.c: the variables through which the shader meets the pipeline become Private. */
void make_interface_private(StagePass *pass);

/* blocks.c: push constants and the shader record are read through their addresses. */
void address_blocks(StagePass *pass);
/* Of the record's data or else of the push constants, as a uvec2. */
uint32_t build_block_address(StagePass *pass, Cursor at, bool is_record);

/* built_ins.c: sets those that differ from ray to ray, or else the others. */
void build_built_ins(StagePass *pass, Cursor at, bool of_the_ray);
/* After a report. */
void build_new_tmax(StagePass *pass, Cursor at);

/* ray_flags.c */
RayFlags find_ray_flags(const Module *module);

/* operations.c: the instructions of SPV_KHR_ray_tracing become calls. */
void lower_ray_operations(StagePass *pass);
bool may_trace(SpvExecutionModel model);
/* Among the operands of OpTraceRayKHR. */
enum {
    TRACE_FLAGS = 1,
    TRACE_MISS_INDEX = 5,
    TRACE_PAYLOAD = 10
};
/* The instruction has those from `first` on. */
void build_trace(StagePass *pass, Cursor at, const Instruction *trace, uint32_t first);
/* The shader is suspended in `request`, so what follows that runs when the callee has ended. */
void build_shader_call(StagePass *pass, Cursor at, const char *request, const uint32_t *arguments,
                       size_t count, uint32_t payload);

/* hit_objects.c: the first gives their types a definition. */
void declare_hit_objects(StagePass *pass);
void lower_hit_instruction(StagePass *pass, Instruction *instruction, const HitInstruction *what);

/* raw_chains.c: works round a crash of NVIDIA's compiler. */
void detach_raw_chain_indices(Module *module);

/* reset.c */
void build_private_resets(Cursor at);
void reset_small_locals(Module *module);

#endif
