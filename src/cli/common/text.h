/* What ISO C lacks for strings. */
#ifndef COPPICE_CLI_COMMON_TEXT_H
#define COPPICE_CLI_COMMON_TEXT_H

#include <stdbool.h>

/* Both ignore the case of ASCII letters. In a pattern, * stands for any text. */
bool text_contains(const char *text, const char *part);
bool text_matches(const char *text, const char *pattern);

/* Cuts the next item that is not empty off a list, or returns NULL. */
char *text_next_item(char **list, char separator);

#endif
