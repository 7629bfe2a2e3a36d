/* The driver's extensions that a device loses when we take it over. All others pass, even unknown ones. */
#ifndef COPPICE_LAYER_DEVICE_HIDDEN_EXTENSIONS_H
#define COPPICE_LAYER_DEVICE_HIDDEN_EXTENSIONS_H

#include <vulkan/vulkan_core.h>

typedef struct HiddenExtension {
    const char *name;
    uint32_t number; /* in the registry */
    const char *reason;
} HiddenExtension;

/* The number of the extension that brought a struct, or 0 for one of the core. */
static inline uint32_t extension_number_of(VkStructureType type)
{
    const uint32_t first = 1000000000, each = 1000;
    return (uint32_t)type < first ? 0 : ((uint32_t)type - first) / each + 1;
}

/* Both return NULL if it is not hidden. */
const HiddenExtension *hidden_extension_named(const char *name);
const HiddenExtension *hidden_extension_of(VkStructureType type);

#endif
