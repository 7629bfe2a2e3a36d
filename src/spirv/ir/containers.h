/* Containers in a context's arena. Zeroed, each is empty. After a failure they take nothing more. */
#ifndef COPPICE_SPIRV_CONTAINERS_H
#define COPPICE_SPIRV_CONTAINERS_H

#include "spirv/ir/context.h"

#include <string.h>

enum {
    MAX_ID_BOUND = 4194303, /* SPIR-V's universal limit */
    /* For the optimizer, which drops most of its ids and numbers the rest anew. */
    MAX_WORKING_ID_BOUND = 8 * MAX_ID_BOUND,
    ID_PAGE_LENGTH = 128,
};

typedef struct WordList {
    uint32_t *words;
    size_t count;
    size_t capacity;
} WordList;

/* Makes room for `count` more words. False after a failure. */
bool word_list_grow(Context *context, WordList *list, size_t count);

static inline void word_list_append(Context *context, WordList *list, const uint32_t *words, size_t count)
{
    if (count && context_ok(context) &&
        (count <= list->capacity - list->count || word_list_grow(context, list, count))) {
        memcpy(list->words + list->count, words, count * sizeof *words);
        list->count += count;
    }
}

/* Appends `word` unless the list has it. */
void word_list_include(Context *context, WordList *list, uint32_t word);
/* Sorts it in ascending order, and drops repeats. */
void word_list_sort(WordList *list);

typedef union IdEntry {
    void *pointer;
    uint32_t word;
} IdEntry;

/* From ids to pointers, or else to words. It is paged, so that a large bound with few ids costs little. */
typedef struct IdMap {
    IdEntry **pages;
    uint32_t page_count;
} IdMap;

/* The page that an id belongs to, or NULL. */
static inline IdEntry *id_map_page(const IdMap *map, uint32_t id)
{
    return id / ID_PAGE_LENGTH < map->page_count ? map->pages[id / ID_PAGE_LENGTH] : NULL;
}

/* NULL after a failure, or for a number above MAX_WORKING_ID_BOUND. */
IdEntry *id_map_add_page(Context *context, IdMap *map, uint32_t id);

static inline void id_map_set_entry(Context *context, IdMap *map, uint32_t id, IdEntry entry)
{
    IdEntry *page = id_map_page(map, id);
    if (page || (page = id_map_add_page(context, map, id)))
        page[id % ID_PAGE_LENGTH] = entry;
}

static inline void id_map_set(Context *context, IdMap *map, uint32_t id, void *pointer)
{
    id_map_set_entry(context, map, id, (IdEntry){.pointer = pointer});
}

static inline void id_map_set_word(Context *context, IdMap *map, uint32_t id, uint32_t word)
{
    id_map_set_entry(context, map, id, (IdEntry){.word = word});
}

static inline IdEntry id_map_entry(const IdMap *map, uint32_t id)
{
    const IdEntry *page = id_map_page(map, id);
    return page ? page[id % ID_PAGE_LENGTH] : (IdEntry){0};
}

/* NULL for an id that was never set. */
static inline void *id_map_get(const IdMap *map, uint32_t id)
{
    return id_map_entry(map, id).pointer;
}

/* 0 for an id that was never set. */
static inline uint32_t id_map_word(const IdMap *map, uint32_t id)
{
    return id_map_entry(map, id).word;
}

#endif
