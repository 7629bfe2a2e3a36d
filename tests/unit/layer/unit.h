/* cmocka, after the headers that it needs. */
#ifndef COPPICE_TESTS_UNIT_LAYER_UNIT_H
#define COPPICE_TESTS_UNIT_LAYER_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#endif
