/* A hit object becomes a struct of words, which only shaders/ray_pipeline/hit_object.glsl understands. Each
 * instruction copies it to or from the runtime's, around a call. The optimizer leaves little of that. */
#include "shared/ray_pipeline.h"
#include "spirv/ir/word_copies.h"
#include "spirv/passes/lower_ray_stage/stage.h"

static bool is_hit_object_type(uint32_t opcode)
{
    return opcode == SpvOpTypeHitObjectNV || opcode == OP_TYPE_HIT_OBJECT;
}

void declare_hit_objects(StagePass *pass)
{
    Module *module = pass->module;
    for (Instruction *each = module->sections[SECTION_GLOBALS].first; each; each = each->next) {
        if (!is_hit_object_type(each->opcode))
            continue;
        uint32_t quads[HIT_OBJECT_QUADS];
        for (size_t i = 0; i < LENGTH_OF(quads); i++)
            quads[i] = declare_type(module, TYPE_UVEC4);
        instruction_rewrite(module, each, SpvOpTypeStruct, quads, LENGTH_OF(quads));
        id_map_set_word(module->context, &pass->hit_object_types, each->result, true);
    }
    for (Instruction *each = module->sections[SECTION_DECORATIONS].first; each; each = each->next)
        if (decoration_kind(each) == SpvDecorationHitObjectShaderRecordBufferNV ||
            decoration_kind(each) == DECORATION_HIT_OBJECT_SHADER_RECORD_BUFFER)
            instruction_remove(module, each);
}

static WordCursor open_words(StagePass *pass, Cursor at)
{
    return word_cursor_open(at, import(pass, "hit_object"), 0, 0);
}

static void pass_object(StagePass *pass, Cursor at, uint32_t object)
{
    WordCursor words = open_words(pass, at);
    build_copy(at, &words, object, TO_WORDS);
    call_runtime(pass, at, "unpack_hit_object", TYPE_VOID, NULL, 0);
}

static void take_object(StagePass *pass, Cursor at, uint32_t object)
{
    call_runtime(pass, at, "pack_hit_object", TYPE_VOID, NULL, 0);
    WordCursor words = open_words(pass, at);
    build_copy(at, &words, object, FROM_WORDS);
}

static uint32_t build_argument(Cursor at, char letter, uint32_t id)
{
    const BasicType type = letter == 't' ? TYPE_UVEC2 : (letter == 'v' ? TYPE_VEC3 : TYPE_FLOAT);
    if (letter == 'u')
        return uint_id(at.module, build_uint_from(at, id));
    if (module_definition(at.module, id)->type != declare_type(at.module, type))
        context_refuse(at.module->context, "%%%u has the wrong type for a hit object", id);
    return id;
}

static uint32_t build_call(StagePass *pass, Cursor at, const HitInstruction *what,
                           const Instruction *original)
{
    uint32_t arguments[MAX_RUNTIME_ARGUMENTS], count = 0;
    for (; what->operands[count] && what->operands[count] != 'a'; count++)
        arguments[count] = build_argument(at, what->operands[count], operand(original, 1 + count));
    if (what->operands[count]) {
        pass->result.records_hits = true;
        build_pass_attributes(pass, at, operand(original, 1 + count));
    }
    return call_runtime(pass, at, what->function, what->result, arguments, count);
}

/* Queries are lowered later, in the linked module. */
static void build_record_from_query(StagePass *pass, Cursor at, const HitInstruction *what,
                                    const Instruction *record)
{
    enum {
        QUERY = 1,
        RECORD_INDEX,
        ATTRIBUTES,
        HIT_KIND
    };
    Module *module = pass->module;
    WordCursor words = open_words(pass, at);
    for (uint32_t i = 0; i < QUERY_QUADS; i++)
        build_store_words(at, &words,
                          build_value(at, OP_RAY_QUERY_GET_QUAD, declare_type(module, TYPE_UVEC4),
                                      OPERANDS(operand(record, QUERY), declare_uint(module, i))));
    build_pass_attributes(pass, at, operand(record, ATTRIBUTES));
    /* Early revisions of the extension had no hit kind. */
    const uint32_t kind = record->count > HIT_KIND ? build_argument(at, 'u', operand(record, HIT_KIND))
                                                   : declare_uint(module, 0);
    call_runtime(pass, at, what->function, TYPE_VOID,
                 OPERANDS(build_argument(at, 'u', operand(record, RECORD_INDEX)), kind));
}

static void build_shader_calls(StagePass *pass, Cursor at, const HitInstruction *what,
                               const Instruction *call)
{
    const uint32_t object = operand(call, 0);
    const uint32_t payload = operand(call, traces_into_hit_object(what) ? 1 + TRACE_PAYLOAD : 1);
    if (traces_into_hit_object(what)) {
        call_runtime(pass, at, "defer_shader", TYPE_VOID, NULL, 0);
        build_trace(pass, at, call, 1);
        call_runtime(pass, at, "record_trace", TYPE_VOID, NULL, 0);
        take_object(pass, at, object);
    }
    if (executes_hit_object(what)) {
        pass_object(pass, at, object);
        build_shader_call(pass, at, "request_execution", NULL, 0, payload);
    }
}

static uint32_t build_result(StagePass *pass, Cursor at, const HitInstruction *what,
                             const Instruction *getter)
{
    if (what->action == HIT_GET)
        return build_bitcast(at, getter->type, build_call(pass, at, what, getter));
    uint32_t vertices[3];
    for (uint32_t i = 0; i < LENGTH_OF(vertices); i++)
        vertices[i] =
            call_runtime(pass, at, what->function, what->result, OPERANDS(declare_uint(at.module, i)));
    return build_value(at, SpvOpCompositeConstruct, getter->type, vertices, LENGTH_OF(vertices));
}

static bool check_use(const StagePass *pass, const Instruction *instruction)
{
    const Module *module = pass->module;
    if (!may_trace(pass->model))
        context_refuse(module->context, "hit objects are not allowed in this stage");
    if (!id_map_word(&pass->hit_object_types, module_pointee_of(module, operand(instruction, 0))->result))
        context_refuse(module->context, "%%%u is not a pointer to a hit object", operand(instruction, 0));
    return context_ok(module->context);
}

void lower_hit_instruction(StagePass *pass, Instruction *instruction, const HitInstruction *what)
{
    Module *module = pass->module;
    const Cursor at = cursor_before(module, instruction);
    const uint32_t object = operand(instruction, 0);
    if (what->action != HIT_REORDER && !check_use(pass, instruction))
        return;
    pass->result.has_hit_objects |= what->action != HIT_REORDER;
    switch (what->action) {
    case HIT_REORDER: /* only a hint */
        break;
    case HIT_WITH_MOTION:
        context_refuse(module->context, "it uses motion blur, which is not supported");
        break;
    case HIT_TRACE:
    case HIT_EXECUTE:
    case HIT_TRACE_AND_EXECUTE:
        build_shader_calls(pass, at, what, instruction);
        break;
    case HIT_CHANGE:
    case HIT_RECORD:
        if (what->action == HIT_CHANGE)
            pass_object(pass, at, object);
        build_call(pass, at, what, instruction);
        take_object(pass, at, object);
        break;
    case HIT_RECORD_FROM_QUERY:
        build_record_from_query(pass, at, what, instruction);
        take_object(pass, at, object);
        break;
    case HIT_GET_ATTRIBUTES:
        pass_object(pass, at, object);
        build_take_attributes(pass, at, operand(instruction, 1));
        break;
    case HIT_GET:
    case HIT_GET_VERTICES:
        pass_object(pass, at, object);
        instruction_rewrite(module, instruction, SpvOpCopyObject,
                            OPERANDS(build_result(pass, at, what, instruction)));
        return;
    }
    instruction_remove(module, instruction);
}
