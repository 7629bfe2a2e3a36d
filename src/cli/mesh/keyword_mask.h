/* Some of Assimp's importers give up at what they dislike in a material, a light, an animation or a vertex
 * colour, and have no option to skip those. They do skip words that they don't know, so we misspell the words
 * that bring such parts in. */
#ifndef COPPICE_CLI_MESH_KEYWORD_MASK_H
#define COPPICE_CLI_MESH_KEYWORD_MASK_H

#include <stdbool.h>
#include <stddef.h>

/* Whether a file of this name has words to mask. */
bool keyword_mask_is_needed(const char *path);

/* Changes the contents of such a file in place. */
void keyword_mask_apply(const char *path, char *bytes, size_t size);

#endif
