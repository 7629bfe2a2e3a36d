/* The device extensions that the application sees, and who provides each. */
#ifndef COPPICE_LAYER_DEVICE_EXTENSIONS_H
#define COPPICE_LAYER_DEVICE_EXTENSIONS_H

#include "layer/device/physical_device.h"

typedef enum ExtensionSource {
    EXTENSION_PASSED_THROUGH, /* left to the driver or another layer */
    EXTENSION_RAY_TRACING,    /* ours, whether or not the driver has it too */
    EXTENSION_EMULATED,       /* ours, because the driver lacks it */
    EXTENSION_UNAVAILABLE,    /* hidden, or in our manifest but not in a driver that we don't take over */
} ExtensionSource;

ExtensionSource extension_source(const PhysicalDevice *physical, const char *name);

/* Whether a struct of features or properties belongs to one of the layer's ray tracing extensions. */
bool is_layer_extension_struct(VkStructureType type);
/* The same, or to a hidden extension. The driver sees neither kind. */
bool is_answered_by_layer(VkStructureType type);

#endif
