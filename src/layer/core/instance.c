#include "layer/core/instance.h"

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_next_proc_addr(VkInstance handle, const char *name)
{
    return instance_dispatch_find(&instance_of(handle)->next, handle, name);
}
