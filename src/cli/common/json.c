#include "cli/common/json.h"

#include "cli/common/command.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_CHARACTER_SIZE 4
#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

#define FIGURE_DIGITS 6

/* The bytes in the first character, or 0 if it is malformed: Jansson makes strings only of valid UTF-8. */
static size_t character_size(const char *text)
{
    for (size_t size = 1; size <= MAX_CHARACTER_SIZE && text[size - 1]; size++) {
        json_t *character = json_stringn(text, size);
        if (character) {
            json_decref(character);
            return size;
        }
    }
    return 0;
}

/* The caller frees the result. */
static char *repair_utf8(const char *text)
{
    const size_t replacement_size = strlen(REPLACEMENT_CHARACTER);
    char *repaired = allocate(strlen(text) + 1, replacement_size);
    for (char *next = repaired; *text;) {
        const size_t size = character_size(text), written = size ? size : replacement_size;
        memcpy(next, size ? text : REPLACEMENT_CHARACTER, written);
        next += written;
        text += size ? size : 1;
    }
    return repaired;
}

json_t *text_to_json(const char *text)
{
    char *repaired = repair_utf8(text);
    json_t *string = json_string(repaired);
    free(repaired);
    return string;
}

/* Jansson prints a whole document at one precision, which the floats set. */
json_t *number_to_json(double number)
{
    char rounded[32];
    snprintf(rounded, sizeof(rounded), "%.*g", FIGURE_DIGITS, number);
    return fabs(number) <= DBL_MAX ? json_real(strtod(rounded, NULL)) : json_null();
}

void add_json_member(json_t *object, const char *key, json_t *value)
{
    char *repaired = repair_utf8(key);
    if (json_object_set_new(object, repaired, value) != 0)
        fail("out of memory");
    free(repaired);
}

json_t *create_json_array(void)
{
    json_t *array = json_array();
    if (!array)
        fail("out of memory");
    return array;
}

void add_json_element(json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) != 0)
        fail("out of memory");
}

void print_json(json_t *value, bool on_one_line)
{
    const size_t layout = on_one_line ? 0 : JSON_INDENT(2);
    char *text = json_dumps(value, layout | JSON_REAL_PRECISION(FLT_DECIMAL_DIG));
    if (!text)
        fail("out of memory");
    puts(text);
    free(text);
    json_decref(value);
}
