#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for dladdr */
#include "layer/validation_order.h"

#include "layer/physical_device.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

#define VALIDATION_LAYER "VK_LAYER_KHRONOS_validation"
#define VALIDATION_LIBRARY "libVkLayer_khronos_validation"

static const char *library_of(const void *address)
{
    Dl_info found;
    return dladdr(address, &found) && found.dli_fname ? found.dli_fname : "";
}

bool validation_is_misplaced(const VkInstanceCreateInfo *info, const VkLayerInstanceLink *beneath)
{
    if (names_include(info->ppEnabledLayerNames, info->enabledLayerCount, LAYER_NAME) &&
        names_include(info->ppEnabledLayerNames, info->enabledLayerCount, VALIDATION_LAYER))
        return false;
    for (; beneath; beneath = beneath->pNext)
        if (strstr(library_of((const void *)beneath->pfnNextGetInstanceProcAddr), VALIDATION_LIBRARY))
            return true;
    return false;
}

void validation_warn_once(Instance *instance)
{
    static atomic_bool warned;
    if (atomic_exchange(&warned, true))
        return;
    /* The loader unloads us with the last instance, and `warned` would be forgotten. */
    void *self = dlopen(library_of(&warned), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    if (self)
        dlclose(self);
    instance_log(
        instance, COPPICE_LOG_WARNING,
        "validation lies beneath this layer and does not see ray tracing calls; to put it above, use "
        "'VK_INSTANCE_LAYERS=" VALIDATION_LAYER " coppice run PROGRAM', or name both layers in "
        "ppEnabledLayerNames alone, validation first");
}
