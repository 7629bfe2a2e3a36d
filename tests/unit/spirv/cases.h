/* A module that assemble.py has made from assembly/frame.spvasm and one case. */
#ifndef TESTS_SPIRV_CASES_H
#define TESTS_SPIRV_CASES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Case {
    const char *name;
    const uint32_t *words;
    size_t count;

    float result;     /* what the shader writes */
    uint32_t queries; /* how many states it needs; 0 if a specialization constant decides */
    /* Text in the disassembly of the lowered module. */
    const char *has;
    const char *lacks;
    const char *refusal;
    const char *needs; /* a capability that a device may lack */
    bool irregular;    /* validators reject it, yet we lower it */
} Case;

#endif
