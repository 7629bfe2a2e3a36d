#include "support.h"

const GrlLibrary *library_of(const char *text, const char *other)
{
    static GrlFile modules[2];
    static GrlLibrary library;
    modules[0] = (GrlFile){"m.grl", text, strlen(text)};
    modules[1] = (GrlFile){"other.grl", other, other ? strlen(other) : 0};
    library = (GrlLibrary){modules, other ? 2 : 1, test_library.kernels, test_library.kernel_count};
    return &library;
}

void expect_outcome(GrlContext *context, const char *input, const char *expected)
{
    grl_release(context);
    if (expected ? !strstr(context->error, expected) : context->failed)
        fail_msg("%.300s\nexpected: %s\n     got: %s", input, expected ? expected : "no error",
                 context->error);
}
