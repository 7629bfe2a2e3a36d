/* The lists of layers' manifests that the Vulkan loader reads from Windows's registry. Each int is 0, or an
 * errno value. */
#ifndef COPPICE_OS_PROCESS_LAYER_REGISTRY_H
#define COPPICE_OS_PROCESS_LAYER_REGISTRY_H

#include <stdbool.h>

typedef struct OsLayerList {
    bool for_all_users, is_implicit;
} OsLayerList;

/* The loader reads only ASCII paths rightly, so another folder is listed by its short name. Fails with EILSEQ
 * if it has none. Once the manifest is listed, every other with its file name is removed. */
int os_layer_list_add(OsLayerList list, const char *folder, const char *file_name);

/* Removes the manifests with this file name, whatever their folders. Fails with ENOENT if there is none. */
int os_layer_list_remove(OsLayerList list, const char *file_name);

#endif
