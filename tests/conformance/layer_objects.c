/* The handles that the layer makes itself: acceleration structures, their query pools, and deferred
 * operations. */
#include "support/tlas_array.h"

typedef struct Object {
    VkObjectType type;
    uint64_t handle;
} Object;

enum {
    OBJECTS = 4
};

static AccelStruct *unbuilt_accel_struct(void)
{
    AccelStruct *accel_struct = describe(0, 1, (Geometry[]){scattered_triangles(1)});
    create(accel_struct, sizes_of(accel_struct).accelerationStructureSize);
    return accel_struct;
}

/* One of each of ours, and a query pool of the driver's. */
static const Object *objects(void)
{
    const Object all[OBJECTS] = {
        {VK_OBJECT_TYPE_ACCELERATION_STRUCTURE_KHR, (uint64_t)unbuilt_accel_struct()->handle},
        {VK_OBJECT_TYPE_QUERY_POOL,
         (uint64_t)query_pool(VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR, 1)},
        {VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)query_pool(VK_QUERY_TYPE_TIMESTAMP, 1)},
        {VK_OBJECT_TYPE_DEFERRED_OPERATION_KHR, (uint64_t)deferred_operation()},
    };
    return duplicate(all, sizeof all);
}

TEST(debug_names_and_tags)
{
    const PFN_vkSetDebugUtilsObjectNameEXT namers[] = {
        DEVICE_FUNCTION(vkSetDebugUtilsObjectNameEXT),
        (PFN_vkSetDebugUtilsObjectNameEXT)vkGetInstanceProcAddr(device.instance,
                                                                "vkSetDebugUtilsObjectNameEXT"),
    };
    const Object *all = objects();
    for (const Object *object = all; object < all + OBJECTS; object++) {
        context("object type %d", object->type);
        const VkDebugUtilsObjectNameInfoEXT name = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                                    object->type, object->handle, "a name"};
        const VkDebugUtilsObjectTagInfoEXT tag = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_TAG_INFO_EXT,
                                                  NULL,
                                                  object->type,
                                                  object->handle,
                                                  1,
                                                  3,
                                                  "tag"};
        for (uint32_t i = 0; i < COUNT(namers); i++)
            CHECK(namers[i](device.handle, &name));
        CHECK(DEVICE_FUNCTION(vkSetDebugUtilsObjectTagEXT)(device.handle, &tag));
    }
}

static VkPrivateDataSlot new_slot(void)
{
    const VkPrivateDataSlotCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO};
    VkPrivateDataSlot slot;
    CHECK(vkCreatePrivateDataSlot(device.handle, &info, NULL, &slot));
    return slot;
}

static uint64_t private_data(Object object, VkPrivateDataSlot slot)
{
    uint64_t data = ~0ull;
    vkGetPrivateData(device.handle, object.type, object.handle, slot, &data);
    return data;
}

TEST(private_data_is_kept_for_each_object_and_slot)
{
    push_device_with(NULL, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIVATE_DATA_FEATURES);
    const Object *all = objects();
    /* The second round's slots are likely to have the handles of the first's. */
    for (int round = 0; round < 2; round++) {
        const VkPrivateDataSlot slots[] = {new_slot(), new_slot()};
        for (uint32_t i = 0; i < 2 * OBJECTS; i++) {
            assert_int_equal(private_data(all[i / 2], slots[i % 2]), 0);
            CHECK(vkSetPrivateData(device.handle, all[i / 2].type, all[i / 2].handle, slots[i % 2], 100 + i));
        }
        for (uint32_t i = 0; i < 2 * OBJECTS; i++)
            assert_int_equal(private_data(all[i / 2], slots[i % 2]), 100 + i);
        for (uint32_t i = 0; i < COUNT(slots); i++)
            vkDestroyPrivateDataSlot(device.handle, slots[i], NULL);
    }
}

TEST(private_data_is_freed_with_its_object)
{
    push_device_with(NULL, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIVATE_DATA_FEATURES);
    VkPrivateDataSlot slot = new_slot();
    OWN(vkDestroyPrivateDataSlot, slot);
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_ACCELERATION_STRUCTURE_COMPACTED_SIZE_KHR,
                                        .queryCount = 1};
    for (int round = 0; round < 8; round++) {
        VkQueryPool pool;
        CHECK(vkCreateQueryPool(device.handle, &info, NULL, &pool));
        assert_int_equal(private_data((Object){VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)pool}, slot), 0);
        CHECK(vkSetPrivateData(device.handle, VK_OBJECT_TYPE_QUERY_POOL, (uint64_t)pool, slot, 1));
        vkDestroyQueryPool(device.handle, pool, NULL);
    }
}

TEST(an_unused_deferred_operation_is_complete)
{
    VkDeferredOperationKHR operation = deferred_operation();
    assert_ptr_not_equal(operation, deferred_operation());
    CHECK(DEVICE_FUNCTION(vkDeferredOperationJoinKHR)(device.handle, operation));
    CHECK(DEVICE_FUNCTION(vkGetDeferredOperationResultKHR)(device.handle, operation));
}

TEST(a_buffer_with_usage_flags_2_holds_a_blas)
{
    push_device_with(EXTENSIONS(VK_KHR_MAINTENANCE_5_EXTENSION_NAME),
                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES_KHR);
    static const VkBufferUsageFlags2CreateInfoKHR usage = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR,
        .usage = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR |
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT,
    };
    AccelStruct *accel_struct = describe(0, 1, (Geometry[]){scattered_triangles(20)});
    const VkDeviceSize size = sizes_of(accel_struct).accelerationStructureSize;
    VkBuffer buffer = buffer_unbound(size + 2 * (VkDeviceSize)GUARD_SIZE, 0, 0, &usage);
    buffer_bind(buffer, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, NULL);
    const VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL, buffer};
    create_in(accel_struct, (Buffer){buffer, GUARD_SIZE, size,
                                     vkGetBufferDeviceAddress(device.handle, &info) + GUARD_SIZE});
    expect_scene(build(accel_struct));
}
