/* Devices whose driver is the mock of mock_driver.h. */
#ifndef CONFORMANCE_MOCK_H
#define CONFORMANCE_MOCK_H

#include "mock_driver.h"
#include "tlas_array.h"

/* As device_push, with a mock that starts as `driver` and is put back when the test ends. */
void push_mock_device(const MockDriver *driver, DeviceOptions options);

/* The library on the current device, until the test ends. */
CoppiceDevice *library_with(CoppiceDeviceInfo info);

#endif
