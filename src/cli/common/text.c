#include "cli/common/text.h"

#include <ctype.h>
#include <stddef.h>
#include <string.h>

static bool is_same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

bool text_contains(const char *text, const char *part)
{
    size_t same = 0;
    while (part[same] && is_same_letter(text[same], part[same]))
        same++;
    return !part[same] || (*text && text_contains(text + 1, part));
}

bool text_matches(const char *text, const char *pattern)
{
    if (*pattern == '*')
        return text_matches(text, pattern + strspn(pattern, "*")) ||
               (*text && text_matches(text + 1, pattern));
    return is_same_letter(*text, *pattern) && (!*text || text_matches(text + 1, pattern + 1));
}

char *text_next_item(char **list, char separator)
{
    const char separators[] = {separator, '\0'};
    char *item = *list + strspn(*list, separators), *end = item + strcspn(item, separators);
    *list = *end ? end + 1 : end;
    *end = '\0';
    return *item ? item : NULL;
}
