#ifndef COPPICE_TESTS_METAKERNEL_SUPPORT_H
#define COPPICE_TESTS_METAKERNEL_SUPPORT_H

#include "metakernel/run.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* The first line of a test's module, so that the test's own text starts on line 2. */
#define MODULE                                                                                               \
    "module m; kernel fill <source=\"kernels/fill.comp\"> kernel peek <source=\"kernels/peek.comp\"> "       \
    "kernel note <source=\"kernels/note.comp\">\n"

/* device.grl, the kernels beside it and the register kernel. */
extern const GrlLibrary test_library;

/* The test kernels with `text` as m.grl and, unless it is NULL, `other` as other.grl. It lasts until the
 * next call. */
const GrlLibrary *library_of(const char *text, const char *other);

/* Releases the context, which must have failed with `expected` in its message, or else, for NULL, not at all.
 */
void expect_outcome(GrlContext *context, const char *input, const char *expected);

#endif
