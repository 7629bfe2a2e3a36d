/* Assimp's access to a mesh and to the files that it names. */
#ifndef COPPICE_CLI_MESH_ASSIMP_IO_H
#define COPPICE_CLI_MESH_ASSIMP_IO_H

#include <assimp/cfileio.h>
#include <stdio.h>

/* Like fopen, but it skips a byte-order mark. */
FILE *assimp_io_open(const char *path);

/* Opens by assimp_io_open, and reads through keyword_mask_apply. A name that no file has is tried as a URI,
 * which is how glTF spells spaces and accents. */
struct aiFileIO assimp_io(void);

#endif
