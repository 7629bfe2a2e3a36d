/* What the lowering's tests share. */
#ifndef TESTS_SPIRV_SUPPORT_H
#define TESTS_SPIRV_SUPPORT_H

#include "spirv/lower.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A module compiled from glsl/; it lasts until the next call. */
SpirvWords compiled(const char *name);

/* The same from assembly. */
SpirvWords assembled(const char *text);

/* Checks that a result is valid for Vulkan and free of rays, frees it, and returns its disassembly, which
 * lasts until the next call. */
const char *text_of_result(SpirvStatus status, SpirvResult *result);
const char *lowered_text(SpirvWords module);

uint32_t *first_instruction(SpirvWords module, uint32_t opcode);

/* Repeats the work with each of its allocations failing in turn. */
void fail_each_allocation(SpirvStatus (*work)(const VkAllocationCallbacks *, SpirvResult *));

void assert_valid(SpirvWords module);
void assert_has(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);
void assert_refused(SpirvWords module, const char *cause);

#endif
