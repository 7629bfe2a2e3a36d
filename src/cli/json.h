#ifndef COPPICE_CLI_JSON_H
#define COPPICE_CLI_JSON_H

/* Prints `before`, and then `text` as a JSON string. Each byte that is not part of UTF-8 becomes U+FFFD. */
void print_json_string(const char *before, const char *text);

#endif
