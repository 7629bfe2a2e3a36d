// GL_EXT_shader_invocation_reorder, which Debian's glslang lacks. Payloads and attributes pass as variables.
#extension GL_EXT_spirv_intrinsics : require

#define REORDER extensions = ["SPV_EXT_shader_invocation_reorder"], capabilities = [5388]
#define HitObject spirv_type(REORDER, id = 5313)
#define OBJECT_ATTRIBUTES(location) spirv_storage_class(REORDER, 5411)
#define OP(opcode) spirv_instruction(id = opcode)
#define OBJECT spirv_by_reference HitObject object
#define RAY vec3 origin, float t_min, vec3 direction, float t_max
#define TRACE_OPERANDS accelerationStructureEXT scene, uint flags, uint mask, uint offset, uint stride, uint miss, RAY
#define PAYLOAD spirv_by_reference uint payload
#define ATTRIBUTES spirv_by_reference vec2 attributes

OP(5304) void record_from_query(OBJECT, spirv_by_reference rayQueryEXT query, uint index, ATTRIBUTES, uint kind);
OP(5305) void record_miss(OBJECT, uint flags, uint index, RAY);
OP(5307) vec3[3] get_vertices(OBJECT);
OP(5308) uint get_flags(OBJECT);
OP(5309) void set_index(OBJECT, uint index);
OP(5310) void reorder_execute(OBJECT, PAYLOAD, uint hint, uint bits);
OP(5311) void trace_reorder_execute(OBJECT, TRACE_OPERANDS, PAYLOAD);
OP(5314) void reorder(uint hint, uint bits);
OP(5315) void reorder(OBJECT);
OP(5316) void trace(OBJECT, TRACE_OPERANDS, PAYLOAD);
OP(5318) void record_empty(OBJECT);
OP(5319) void execute(OBJECT, PAYLOAD);
OP(5321) void get_attributes(OBJECT, ATTRIBUTES);
OP(5322) uint get_hit_kind(OBJECT);
OP(5323) int get_primitive(OBJECT);
OP(5324) int get_geometry(OBJECT);
OP(5325) int get_instance(OBJECT);
OP(5326) int get_custom_index(OBJECT);
OP(5327) vec3 get_object_origin(OBJECT);
OP(5328) vec3 get_object_direction(OBJECT);
OP(5329) vec3 get_world_direction(OBJECT);
OP(5330) vec3 get_world_origin(OBJECT);
OP(5331) mat4x3 get_object_to_world(OBJECT);
OP(5332) mat4x3 get_world_to_object(OBJECT);
OP(5333) float get_t_max(OBJECT);
OP(5347) float get_t_min(OBJECT);
OP(5348) uint get_index(OBJECT);
OP(5349) uvec2 get_record(OBJECT);
OP(5350) bool is_empty(OBJECT);
OP(5351) bool is_hit(OBJECT);
OP(5352) bool is_miss(OBJECT);
