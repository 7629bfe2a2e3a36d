#include "layer/debugging/validation_order.h"

#include "layer/core/log.h"
#include "layer/core/names.h"
#include "os/shared_library.h"

#include <stdatomic.h>

#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"
#define VALIDATION_LIBRARY "VkLayer_khronos_validation"

bool validation_is_misplaced(const VkInstanceCreateInfo *info, const VkLayerInstanceLink *below)
{
    if (names_include(info->ppEnabledLayerNames, info->enabledLayerCount, LAYER_NAME) &&
        names_include(info->ppEnabledLayerNames, info->enabledLayerCount, VALIDATION_LAYER))
        return false;
    for (; below; below = below->pNext)
        if (strstr(os_shared_library_path((const void *)below->pfnNextGetInstanceProcAddr),
                   VALIDATION_LIBRARY))
            return true;
    return false;
}

void validation_warn_once(Instance *instance)
{
    static atomic_bool warned;
    if (atomic_exchange(&warned, true))
        return;
    /* The loader unloads us with the last instance, and `warned` would be forgotten. */
    os_shared_library_pin(&warned);
    instance_log(
        instance, COPPICE_LOG_WARNING,
        "validation lies beneath this layer and does not see ray tracing calls; to put it above, use "
        "'VK_INSTANCE_LAYERS=" VALIDATION_LAYER " coppice run PROGRAM', or name both layers in "
        "ppEnabledLayerNames alone, validation first");
}
