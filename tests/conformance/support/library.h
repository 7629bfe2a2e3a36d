/* Builds with the library, in place of the layer. */
#ifndef CONFORMANCE_LIBRARY_H
#define CONFORMANCE_LIBRARY_H

#include "accel_struct.h"

/* For commands(), until the test ends. */
CoppiceRecorder *library_recorder(CoppiceDevice *library);

/* Uploads the inputs, and gives the acceleration structure its storage and its address. */
CoppiceBuild library_plan_build(const CoppiceDevice *library, AccelStruct *accel_struct);

#endif
