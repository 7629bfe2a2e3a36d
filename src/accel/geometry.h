/* The application's geometries, as records for the kernels. */
#ifndef COPPICE_ACCEL_GEOMETRY_H
#define COPPICE_ACCEL_GEOMETRY_H

#include "accel/layout.h"

/* Fills in a record for each geometry. Returns NULL, or what is wrong with one of them. */
const char *accel_describe_geometries(const CoppiceBuild *build, GeometryRecord *records);

#endif
