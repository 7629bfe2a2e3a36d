#include "cli/json.h"

#include "cli/command.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <string.h>

#define LAST_CODE_POINT 0x10ffff

/* The bytes in the first character, or 0 if it is malformed. */
static size_t character_size(iconv_t decoder, const char *text)
{
    wchar_t character = 0;
    char *in = (char *)text, *out = (char *)&character;
    iconv(decoder, &in, &(size_t){strnlen(text, 4)}, &out, &(size_t){sizeof(character)});
    return character <= LAST_CODE_POINT ? (size_t)(in - text) : 0;
}

void print_json_string(const char *before, const char *text)
{
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    if (decoder == (iconv_t)-1)
        fail("cannot decode UTF-8: %s", strerror(errno));
    printf("%s\"", before);
    while (*text) {
        size_t size = character_size(decoder, text);
        if (!size)
            fputs("\\ufffd", stdout);
        else if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            printf("\\u%04x", (unsigned)*text);
        else
            fwrite(text, 1, size, stdout);
        text += size ? size : 1;
    }
    putchar('"');
    iconv_close(decoder);
}
