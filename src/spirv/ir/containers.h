/* Containers in a context's arena. Zeroed, each is empty. After a failure they take nothing more. */
#ifndef COPPICE_SPIRV_CONTAINERS_H
#define COPPICE_SPIRV_CONTAINERS_H

#include "spirv/ir/context.h"

enum {
    MAX_ID_BOUND = 4194303, /* SPIR-V's universal limit */
    ID_PAGE_LENGTH = 2048,  /* its square root, rounded up */
};

typedef struct WordList {
    uint32_t *words;
    size_t count;
    size_t capacity;
} WordList;

void word_list_append(Context *context, WordList *list, const uint32_t *words, size_t count);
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
} IdMap;

void id_map_set(Context *context, IdMap *map, uint32_t id, void *pointer);
void id_map_set_word(Context *context, IdMap *map, uint32_t id, uint32_t word);

static inline IdEntry id_map_entry(const IdMap *map, uint32_t id)
{
    const IdEntry *page = map->pages && id <= MAX_ID_BOUND ? map->pages[id / ID_PAGE_LENGTH] : NULL;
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
