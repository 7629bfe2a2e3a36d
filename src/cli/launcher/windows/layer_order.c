/* The registry's layers are found after those of VK_ADD_LAYER_PATH, but current loaders keep the order of
 * VK_INSTANCE_LAYERS. */
#include "cli/launcher/layer_order.h"

#include "cli/common/environment.h"

void layer_order_enable_last(void)
{
    environment_find_layer();
    environment_drop_layer();
    environment_append("VK_INSTANCE_LAYERS", LAYER_NAME);
}
