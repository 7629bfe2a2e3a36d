#include "spirv/ir/declarations.h"

#include <string.h>

typedef struct Declaration {
    struct Declaration *next; /* in its bucket */
    uint32_t hash;
    uint32_t id;
    size_t count;
    uint32_t key[];
} Declaration;

typedef struct Declarations {
    size_t count;
    size_t bucket_count; /* a power of two */
    Declaration *buckets[];
} Declarations;

/* FNV-1a by words. The shift brings the high bits of each word down to those that choose a bucket. */
static uint32_t hash_words(const WordList *key)
{
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < key->count; i++) {
        hash = (hash ^ key->words[i]) * 16777619u;
        hash ^= hash >> 15;
    }
    return hash;
}

static void insert(Declarations *table, Declaration *declaration)
{
    Declaration **bucket = &table->buckets[declaration->hash & (table->bucket_count - 1)];
    declaration->next = *bucket;
    *bucket = declaration;
    table->count++;
}

static Declarations *grow(Context *context, const Declarations *old)
{
    size_t bucket_count = old ? 4 * old->bucket_count : 256;
    Declarations *table = context_allocate(context, sizeof *table + bucket_count * sizeof(Declaration *));
    if (!table)
        return NULL;
    table->bucket_count = bucket_count;
    for (size_t i = 0; old && i < old->bucket_count; i++) {
        for (Declaration *each = old->buckets[i], *next; each; each = next) {
            next = each->next;
            insert(table, each);
        }
    }
    return table;
}

uint32_t *declarations_find(Module *module, const WordList *key)
{
    if (!module->declarations || module->declarations->count == module->declarations->bucket_count)
        module->declarations = grow(module->context, module->declarations);
    Declarations *table = module->declarations;
    if (!table || !key->count)
        return NULL;

    uint32_t hash = hash_words(key);
    size_t size = key->count * sizeof *key->words;
    for (Declaration *each = table->buckets[hash & (table->bucket_count - 1)]; each; each = each->next)
        if (each->hash == hash && each->count == key->count && !memcmp(each->key, key->words, size))
            return &each->id;

    Declaration *added = context_allocate(module->context, sizeof *added + size);
    if (!added)
        return NULL;
    *added = (Declaration){.hash = hash, .count = key->count};
    memcpy(added->key, key->words, size);
    insert(table, added);
    return &added->id;
}
