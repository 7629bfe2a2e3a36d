/* The ABI that compiled programs depend on: offsets of fields, and values of constants. Lines are
 * only ever added. */
#include <assert.h>
#include <coppice/broadphase.h>
#include <coppice/format.h>
#include <coppice/lower.h>

#define AT(type, field, offset)                                                                              \
    static_assert(offsetof(type, field) == (offset), #type "." #field " has moved")
#define IS(constant, value) static_assert((constant) == (value), #constant " has changed")

#if SIZE_MAX == UINT64_MAX
AT(CoppiceDeviceInfo, instance, 8);
AT(CoppiceDeviceInfo, physical_device, 16);
AT(CoppiceDeviceInfo, device, 24);
AT(CoppiceDeviceInfo, get_instance_proc_addr, 32);
AT(CoppiceDeviceInfo, get_device_proc_addr, 40);
AT(CoppiceDeviceInfo, allocator, 48);
AT(CoppiceDeviceInfo, log, 56);
AT(CoppiceDeviceInfo, log_user, 64);
AT(CoppiceDeviceInfo, flags, 72);
AT(CoppiceDeviceInfo, builder, 76);
AT(CoppiceDeviceInfo, pipeline_cache, 80);

AT(CoppiceBuild, info, 8);
AT(CoppiceBuild, source, 16);
AT(CoppiceBuild, destination, 24);
AT(CoppiceBuild, ranges, 32);
AT(CoppiceBuild, max_primitive_counts, 40);
AT(CoppiceBuild, indirect_ranges, 48);
AT(CoppiceBuild, indirect_stride, 56);

AT(CoppiceBroadphase, box_count, 8);
AT(CoppiceBroadphase, box_stride, 12);
AT(CoppiceBroadphase, boxes, 16);
AT(CoppiceBroadphase, tree, 24);
AT(CoppiceBroadphase, scratch, 32);

AT(CoppiceCompileTimes, milliseconds, 8);
AT(CoppiceCompileTimes, stalled_milliseconds, 16);

AT(CoppiceLowerInfo, code_size, 8);
AT(CoppiceLowerInfo, code, 16);
AT(CoppiceLowerInfo, allocator, 24);
AT(CoppiceLowerInfo, log, 32);
AT(CoppiceLowerInfo, log_user, 40);

AT(CoppiceSpirv, code, 8);
IS(sizeof(CoppiceSpirv), 16);
#endif

AT(CoppicePairList, pairs, 8);
AT(CoppicePairList, capacity, 16);
AT(CoppiceRay, t_min, 12);
AT(CoppiceRay, direction, 16);
AT(CoppiceRay, t_max, 28);
AT(CoppiceDecodedHeader, geometry_type, 8);
AT(CoppiceDecodedHeader, geometry_count, 12);
AT(CoppiceDecodedGeometry, primitive_count, 4);
AT(CoppiceDecodedGeometry, flags, 8);
IS(sizeof(CoppiceRay), 32);
IS(sizeof(CoppicePair), 8);
IS(sizeof(CoppiceDecodedHeader), 16);
IS(sizeof(CoppiceDecodedGeometry), 16);

IS(COPPICE_STRUCTURE_ALIGNMENT, 256);
IS(COPPICE_SCRATCH_ALIGNMENT, 128);
IS(COPPICE_TLAS_DESCRIPTOR_SIZE, 64);
IS(COPPICE_TLAS_DESCRIPTOR_ADDRESS_OFFSET, 56);
IS(COPPICE_PAIRS_INCOMPLETE, 0x8000000000000000u);
IS(COPPICE_LOG_ERROR, 0);
IS(COPPICE_LOG_WARNING, 1);
IS(COPPICE_LOG_INFO, 2);
IS(COPPICE_DEVICE_LABELS, 1);
IS(COPPICE_DEVICE_PROFILE, 2);
IS(COPPICE_DEVICE_SUBGROUP_SIZE_CONTROL, 4);
IS(COPPICE_DEVICE_UNIFORM_CONTROL_FLOW, 8);
IS(COPPICE_DEVICE_MAXIMAL_RECONVERGENCE, 16);
IS(COPPICE_KERNELS_STRUCTURES, 1);
IS(COPPICE_KERNELS_BROADPHASE, 2);
IS(COPPICE_BUILDER_AUTOMATIC, 0);
IS(COPPICE_BUILDER_HPLOC, 1);
IS(COPPICE_BUILDER_LINEAR, 2);
IS(COPPICE_BUILDER_IMPLICIT, 3);
IS(COPPICE_PROPERTY_COMPACTED_SIZE, 0);
IS(COPPICE_PROPERTY_SERIALIZED_SIZE, 1);
IS(COPPICE_PROPERTY_CURRENT_SIZE, 2);
IS(COPPICE_PROPERTY_BOTTOM_LEVEL_POINTERS, 3);

/* Version 1 of the format, which compiled traversals read. */
AT(CoppiceHeader, version, 4);
AT(CoppiceHeader, geometry_type, 8);
AT(CoppiceHeader, build_flags, 12);
AT(CoppiceHeader, node_count, 16);
AT(CoppiceHeader, leaf_count, 20);
AT(CoppiceHeader, geometry_count, 24);
AT(CoppiceHeader, primitive_count, 28);
AT(CoppiceHeader, first_leaf_block, 32);
AT(CoppiceHeader, table_block, 36);
AT(CoppiceHeader, block_count, 40);
AT(CoppiceHeader, plain_block, 44);
IS(sizeof(CoppiceHeader), 64);
AT(CoppiceNode, leaf_slots_and_scales, 12);
AT(CoppiceNode, first_node, 16);
AT(CoppiceNode, first_leaf_block, 20);
AT(CoppiceNode, node_slots_and_ranks, 24);
AT(CoppiceNode, parent, 28);
AT(CoppiceNode, low_x, 32);
AT(CoppiceNode, high_x, 40);
AT(CoppiceNode, low_y, 48);
AT(CoppiceNode, high_y, 56);
AT(CoppiceNode, low_z, 64);
AT(CoppiceNode, high_z, 72);
IS(sizeof(CoppiceNode), 80);
AT(CoppiceLeaf, flags, 48);
AT(CoppiceLeaf, geometry, 52);
AT(CoppiceLeaf, first_primitive, 56);
AT(CoppiceLeaf, second_primitive, 60);
IS(sizeof(CoppiceLeaf), 64);
AT(CoppiceInstanceLeaf, structure, 48);
AT(CoppiceInstanceLeaf, index_and_mask, 56);
AT(CoppiceInstanceLeaf, flags_and_entry, 60);
IS(sizeof(CoppiceInstanceLeaf), 64);
AT(CoppiceInstance, custom_index_and_mask, 48);
AT(CoppiceInstance, binding_offset_and_flags, 52);
AT(CoppiceInstance, structure, 56);
IS(sizeof(CoppiceInstance), 64);
AT(CoppiceGeometry, primitive_count, 4);
AT(CoppiceGeometry, flags, 8);
IS(sizeof(CoppiceGeometry), 16);
AT(CoppiceSerializedHeader, format_uuid, 16);
AT(CoppiceSerializedHeader, serialized_size, 32);
AT(CoppiceSerializedHeader, structure_size, 40);
AT(CoppiceSerializedHeader, instance_count, 48);
IS(sizeof(CoppiceSerializedHeader), 56);

IS(COPPICE_MAGIC, 0x43505043);
IS(COPPICE_BLOCK, 64);
IS(COPPICE_TRIANGLES, 0);
IS(COPPICE_BOXES, 1);
IS(COPPICE_INSTANCES, 2);
IS(COPPICE_WIDTH, 8);
IS(COPPICE_LEAF_FIRST, 0x01);
IS(COPPICE_LEAF_SECOND, 0x02);
IS(COPPICE_LEAF_BOX, 0x04);
IS(COPPICE_LEAF_OPAQUE, 0x08);
IS(COPPICE_LEAF_PAIR, 0x10);
IS(COPPICE_LEAF_TURN_SHIFT, 5);
IS(COPPICE_ENTRY_LEAF, 0x08000000);
