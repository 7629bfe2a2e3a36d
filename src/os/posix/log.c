#include "os/log.h"

#include <stdarg.h>
#include <stdio.h>

void os_log(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}
