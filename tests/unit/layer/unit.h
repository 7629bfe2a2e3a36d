/* cmocka, after the headers that it needs, and a way to call the layer's hooks. */
#ifndef COPPICE_TESTS_UNIT_LAYER_UNIT_H
#define COPPICE_TESTS_UNIT_LAYER_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define CALL(hooks, name) ((PFN_##name)hook_find(hooks, #name))

#endif
