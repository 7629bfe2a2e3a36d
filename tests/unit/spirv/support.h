/* What the lowering's tests share. */
#ifndef TESTS_SPIRV_SUPPORT_H
#define TESTS_SPIRV_SUPPORT_H

#include "spirv/lower.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A module compiled from glsl/; it lasts until the next call. */
SpirvWords compiled(const char *name);

/* Lowers a module, checks that the result is valid for Vulkan and free of rays, and returns its
 * disassembly, which lasts until the next call. */
const char *lowered_text(SpirvWords module);

void assert_has(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);
void assert_refused(SpirvWords module, const char *cause);

#endif
