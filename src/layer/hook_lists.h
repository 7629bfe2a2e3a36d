/* Every array of hooks, with when it applies. entry.c answers the loader from these two lists. */
#ifndef COPPICE_LAYER_HOOK_LISTS_H
#define COPPICE_LAYER_HOOK_LISTS_H

#include "layer/core/hook.h"

/* Each of these exists only where the next layer has the function too. */
#define INSTANCE_HOOK_LISTS(X)                                                                               \
    X(instance_hooks)                                                                                        \
    X(device_hooks)                                                                                          \
    X(extension_hooks)                                                                                       \
    X(properties_hooks)                                                                                      \
    X(tool_properties_hooks)                                                                                 \
    X(messenger_hooks)                                                                                       \
    X(debug_utils_hooks)

typedef enum HookKind {
    HOOK_WRAPS,      /* it calls the next layer's function, and so exists only where that does */
    HOOK_IMPLEMENTS, /* it belongs to an extension that the layer provides */
} HookKind;

/* The last column is the test that a device must pass. One that fails it gets the next layer's function. */
#define DEVICE_HOOK_LISTS(X)                                                                                 \
    X(accel_struct_hooks, HOOK_IMPLEMENTS, device_has_ray_tracing)                                           \
    X(accel_struct_address_hooks, HOOK_IMPLEMENTS, device_has_address_commands)                              \
    X(nv_accel_struct_hooks, HOOK_IMPLEMENTS, device_has_nv_ray_tracing)                                     \
    X(host_command_hooks, HOOK_IMPLEMENTS, device_has_ray_tracing)                                           \
    X(deferred_operation_hooks, HOOK_IMPLEMENTS, device_emulates_deferred_operations)                        \
    X(buffer_hooks, HOOK_WRAPS, device_has_ray_tracing)                                                      \
    X(ext_buffer_address_hooks, HOOK_IMPLEMENTS, device_emulates_ext_buffer_addresses)                       \
    X(device_memory_hooks, HOOK_WRAPS, device_has_ray_tracing)                                               \
    X(private_data_hooks, HOOK_WRAPS, device_has_layer_handles)                                              \
    X(query_pool_hooks, HOOK_WRAPS, device_has_ray_tracing)                                                  \
    X(ray_module_hooks, HOOK_WRAPS, device_has_ray_pipelines_or_heaps)                                       \
    X(ray_pipeline_hooks, HOOK_WRAPS, device_has_ray_pipelines)                                              \
    X(shadow_layout_hooks, HOOK_WRAPS, device_has_ray_pipelines)                                             \
    X(capture_hooks, HOOK_WRAPS, capture_is_on)                                                              \
    X(debug_marker_hooks, HOOK_WRAPS, device_has_ray_tracing)                                                \
    X(debug_utils_hooks, HOOK_WRAPS, device_has_layer_handles)                                               \
    X(accel_struct_command_hooks, HOOK_IMPLEMENTS, device_has_ray_tracing)                                   \
    X(address_command_hooks, HOOK_WRAPS, device_has_address_commands)                                        \
    X(bound_state_hooks, HOOK_WRAPS, device_has_ray_tracing)                                                 \
    X(command_buffer_hooks, HOOK_WRAPS, device_has_ray_tracing)                                              \
    X(conditional_rendering_hooks, HOOK_WRAPS, device_has_ray_tracing)                                       \
    X(heap_state_hooks, HOOK_WRAPS, device_has_descriptor_heaps)                                             \
    X(nv_command_hooks, HOOK_IMPLEMENTS, device_has_nv_ray_tracing)                                          \
    X(query_command_hooks, HOOK_WRAPS, device_has_ray_tracing)                                               \
    X(trace_command_hooks, HOOK_IMPLEMENTS, device_has_ray_pipelines)                                        \
    X(barrier_hooks, HOOK_WRAPS, device_has_ray_tracing)                                                     \
    X(queue_hooks, HOOK_WRAPS, device_has_ray_tracing)                                                       \
    X(render_pass_hooks, HOOK_WRAPS, device_has_ray_tracing)                                                 \
    X(timestamp_hooks, HOOK_WRAPS, device_has_ray_tracing)                                                   \
    X(bind_point_hooks, HOOK_WRAPS, device_has_ray_pipelines_or_heaps)                                       \
    X(descriptor_buffer_hooks, HOOK_IMPLEMENTS, device_has_descriptor_buffers)                               \
    X(descriptor_heap_hooks, HOOK_WRAPS, device_has_descriptor_heaps)                                        \
    X(descriptor_layout_hooks, HOOK_WRAPS, device_has_ray_tracing)                                           \
    X(descriptor_write_hooks, HOOK_WRAPS, device_has_ray_tracing)                                            \
    X(update_template_hooks, HOOK_WRAPS, device_has_ray_tracing)                                             \
    X(pipeline_hooks, HOOK_WRAPS, device_has_ray_tracing)                                                    \
    X(pipeline_binary_hooks, HOOK_WRAPS, device_has_ray_tracing)                                             \
    X(module_identifier_hooks, HOOK_WRAPS, device_has_ray_tracing)                                           \
    X(ray_creation_hooks, HOOK_IMPLEMENTS, device_has_ray_pipelines)                                         \
    X(ray_group_hooks, HOOK_IMPLEMENTS, device_has_ray_pipelines)                                            \
    X(ray_executable_hooks, HOOK_WRAPS, device_has_ray_pipelines)                                            \
    X(nv_pipeline_hooks, HOOK_IMPLEMENTS, device_has_nv_ray_tracing)                                         \
    X(nv_group_hooks, HOOK_IMPLEMENTS, device_has_nv_ray_tracing)                                            \
    X(shader_module_hooks, HOOK_WRAPS, device_has_ray_tracing)                                               \
    X(shader_object_hooks, HOOK_WRAPS, device_has_ray_tracing)

#define DECLARE_INSTANCE_HOOKS(list) extern const Hook list[];
#define DECLARE_DEVICE_HOOKS(list, kind, applies) extern const Hook list[];
INSTANCE_HOOK_LISTS(DECLARE_INSTANCE_HOOKS)
DEVICE_HOOK_LISTS(DECLARE_DEVICE_HOOKS)

#endif
