/* Builds and prints the JSON of every command, with Jansson. */
#ifndef COPPICE_CLI_COMMON_JSON_H
#define COPPICE_CLI_COMMON_JSON_H

#include <jansson.h>
#include <stdbool.h>

/* Each byte that is not valid UTF-8, as in a Latin-1 file name, becomes U+FFFD. */
json_t *text_to_json(const char *text);

/* Rounded to six significant digits; JSON's null for an infinity or a NaN. A json_real keeps nine, which give
 * back any float. */
json_t *number_to_json(double number);

json_t *create_json_array(void);

/* These three take ownership of `value`, and fail if an argument is NULL, which is how Jansson says that it
 * ran out of memory. A key is repaired as by text_to_json. Keys are printed in the order that they were
 * added. */
void add_json_member(json_t *object, const char *key, json_t *value);
void add_json_element(json_t *array, json_t *value);
void print_json(json_t *value, bool on_one_line);

#endif
