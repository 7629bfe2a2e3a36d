#include "spirv/ir/containers.h"

#include <stdlib.h>

bool word_list_grow(Context *context, WordList *list, size_t count)
{
    const size_t capacity = 2 * list->capacity + count;
    uint32_t *grown = context_allocate(context, capacity * sizeof *grown);
    if (!grown)
        return false;
    if (list->count)
        memcpy(grown, list->words, list->count * sizeof *grown);
    list->words = grown;
    list->capacity = capacity;
    return true;
}

void word_list_include(Context *context, WordList *list, uint32_t word)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->words[i] == word)
            return;
    word_list_append(context, list, &word, 1);
}

static int compare_words(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void word_list_sort(WordList *list)
{
    if (list->count)
        qsort(list->words, list->count, sizeof *list->words, compare_words);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!kept || list->words[kept - 1] != list->words[i])
            list->words[kept++] = list->words[i];
    list->count = kept;
}

IdEntry *id_map_add_page(Context *context, IdMap *map, uint32_t id)
{
    const uint32_t page = id / ID_PAGE_LENGTH;
    if (id > MAX_WORKING_ID_BOUND)
        return NULL;
    if (page >= map->page_count) {
        const uint32_t page_count = 2 * (page + 1);
        IdEntry **pages = context_allocate(context, page_count * sizeof(IdEntry *));
        if (!pages)
            return NULL;
        if (map->page_count)
            memcpy(pages, map->pages, map->page_count * sizeof(IdEntry *));
        *map = (IdMap){pages, page_count};
    }
    return map->pages[page] = context_allocate(context, ID_PAGE_LENGTH * sizeof(IdEntry));
}
