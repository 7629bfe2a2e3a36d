#include "spirv/ir/containers.h"

#include <stdlib.h>
#include <string.h>

void word_list_append(Context *context, WordList *list, const uint32_t *words, size_t count)
{
    if (count == 0)
        return;
    if (count > list->capacity - list->count) {
        size_t capacity = 2 * list->capacity + count;
        uint32_t *grown = context_allocate(context, capacity * sizeof *grown);
        if (!grown)
            return;
        if (list->count)
            memcpy(grown, list->words, list->count * sizeof *grown);
        list->words = grown;
        list->capacity = capacity;
    }
    memcpy(list->words + list->count, words, count * sizeof *words);
    list->count += count;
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

static void set_entry(Context *context, IdMap *map, uint32_t id, IdEntry entry)
{
    if (!map->pages)
        map->pages = context_allocate(context, (MAX_ID_BOUND / ID_PAGE_LENGTH + 1) * sizeof(IdEntry *));
    if (!map->pages || id > MAX_ID_BOUND)
        return;
    IdEntry **page = &map->pages[id / ID_PAGE_LENGTH];
    if (!*page)
        *page = context_allocate(context, ID_PAGE_LENGTH * sizeof(IdEntry));
    if (*page)
        (*page)[id % ID_PAGE_LENGTH] = entry;
}

void id_map_set(Context *context, IdMap *map, uint32_t id, void *pointer)
{
    set_entry(context, map, id, (IdEntry){.pointer = pointer});
}

void id_map_set_word(Context *context, IdMap *map, uint32_t id, uint32_t word)
{
    set_entry(context, map, id, (IdEntry){.word = word});
}
