#include "mock.h"

#include <stdlib.h>

static void reset_mock(void *unused)
{
    (void)unused;
    memset(&mock, 0, sizeof mock);
}

void push_mock_device(const MockDriver *driver, DeviceOptions options)
{
    skip_unless(!getenv("COPPICE_TEST_NATIVE"), "the mock driver is for Coppice alone");
    defer(reset_mock, NULL);
    memcpy(&mock, driver, sizeof mock);
    options.mocked = true;
    device_push(&options);
}

static void destroy_library(void *library)
{
    coppice_device_destroy(library);
}

CoppiceDevice *library_with(CoppiceDeviceInfo info)
{
    CoppiceDevice *library;
    CHECK(coppice_device_create(&info, &library));
    defer(destroy_library, library);
    return library;
}
