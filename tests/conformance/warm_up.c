/* The library's warm-up call, its pipeline cache, and threads that compile side by side. */
#include "support/mock.h"

#include <pthread.h>
#include <semaphore.h>

static sem_t arrived, released;
static atomic_bool hold_next;
static atomic_uint compiled;
static VkPipelineCache cache_used;

static VKAPI_ATTR VkResult VKAPI_CALL create_pipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                                       const VkComputePipelineCreateInfo *infos,
                                                       const VkAllocationCallbacks *allocator,
                                                       VkPipeline *pipelines)
{
    if (atomic_exchange(&hold_next, false)) {
        sem_post(&arrived);
        sem_wait(&released);
    } else {
        cache_used = cache;
    }
    compiled += count;
    return vkCreateComputePipelines(handle, cache, count, infos, allocator, pipelines);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL watching_proc_addr(VkDevice handle, const char *name)
{
    return strcmp(name, "vkCreateComputePipelines") ? vkGetDeviceProcAddr(handle, name)
                                                    : (PFN_vkVoidFunction)create_pipelines;
}

static CoppiceDeviceInfo watched_info(void)
{
    CoppiceDeviceInfo info = library_info();
    info.get_device_proc_addr = watching_proc_addr;
    compiled = 0;
    return info;
}

static void *warm_up_one(void *library)
{
    return coppice_device_warm_up(library, COPPICE_KERNELS_BROADPHASE, 1) == VK_INCOMPLETE ? library : NULL;
}

TEST(many_threads_compile_each_kernel_once_and_none_waits_for_anothers)
{
    CoppiceDevice *library = library_with(watched_info());
    assert_int_equal(sem_init(&arrived, 0, 0) | sem_init(&released, 0, 0), 0);
    hold_next = true;
    pthread_t held;
    assert_int_equal(pthread_create(&held, NULL, warm_up_one, library), 0);
    sem_wait(&arrived);
    const VkResult rest = coppice_device_warm_up(library, COPPICE_KERNELS_BROADPHASE, UINT32_MAX);
    const uint32_t meanwhile = compiled;
    sem_post(&released);
    void *more_were_left;
    pthread_join(held, &more_were_left);

    CHECK(rest);
    assert_null(more_were_left);
    assert_true(meanwhile > 0);
    CHECK(coppice_device_warm_up(library, COPPICE_KERNELS_BROADPHASE, 0));
    CoppiceCompileTimes times;
    coppice_device_compile_times(library, &times);
    assert_int_equal(compiled, meanwhile + 1);
    assert_int_equal(times.kernel_count, compiled);
    assert_true(times.milliseconds > 0 && times.stalled_milliseconds == 0);
    assert_int_equal(coppice_device_warm_up(library, COPPICE_KERNELS_BROADPHASE << 1, 1), VK_ERROR_UNKNOWN);
}

TEST(the_pipeline_cache_is_used_unless_the_struct_ends_before_it)
{
    CoppiceDeviceInfo info = watched_info();
    const VkPipelineCacheCreateInfo empty = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
    CHECK(vkCreatePipelineCache(device.handle, &empty, NULL, &info.pipeline_cache));
    OWN(vkDestroyPipelineCache, info.pipeline_cache);
    assert_non_null(warm_up_one(library_with(info)));
    assert_ptr_equal(cache_used, info.pipeline_cache);

    info.size = offsetof(CoppiceDeviceInfo, pipeline_cache);
    assert_non_null(warm_up_one(library_with(info)));
    assert_null(cache_used);
}
