/* What a compiled program has taken from the headers: places of fields, and values of constants. Lines are
 * only ever added. */
#include <assert.h>
#include <coppice/broadphase.h>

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
IS(COPPICE_PAIRS_INCOMPLETE, 0x8000000000000000u);
IS(COPPICE_LOG_ERROR, 0);
IS(COPPICE_LOG_WARNING, 1);
IS(COPPICE_LOG_INFO, 2);
IS(COPPICE_DEVICE_LABELS, 1);
IS(COPPICE_DEVICE_PROFILE, 2);
IS(COPPICE_BUILDER_AUTOMATIC, 0);
IS(COPPICE_BUILDER_HPLOC, 1);
IS(COPPICE_BUILDER_LINEAR, 2);
IS(COPPICE_BUILDER_IMPLICIT, 3);
IS(COPPICE_PROPERTY_COMPACTED_SIZE, 0);
IS(COPPICE_PROPERTY_SERIALIZED_SIZE, 1);
IS(COPPICE_PROPERTY_CURRENT_SIZE, 2);
IS(COPPICE_PROPERTY_BOTTOM_LEVEL_POINTERS, 3);
