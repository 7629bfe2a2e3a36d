#ifndef COPPICE_LAYER_CORE_HASH_H
#define COPPICE_LAYER_CORE_HASH_H

#include <stdint.h>
#include <string.h>

/* FNV-1a, by 32-bit words. The last is padded with zeroes. */
static inline uint64_t hash_bytes(const void *bytes, size_t size)
{
    uint64_t hash = 0xcbf29ce484222325u;
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, (const char *)bytes + at, sizeof word);
        else
            memcpy(&word, (const char *)bytes + at, size - at);
        hash = (hash ^ word) * 0x100000001b3u;
    }
    return hash;
}

/* The next two make hashes that stand for their input, as in a shader group handle. FNV would not do: a
 * difference in a word's high bits never reaches the low ones. Here each value passes through SplitMix64's
 * finalizer, a bijection in which every bit affects all others. */
static inline uint64_t hash_append(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) + 0x9e3779b97f4a7c15u;
    hash = (hash ^ (hash >> 30)) * 0xbf58476d1ce4e5b9u;
    hash = (hash ^ (hash >> 27)) * 0x94d049bb133111ebu;
    return hash ^ (hash >> 31);
}

static inline uint64_t hash_append_bytes(uint64_t hash, const void *bytes, size_t size)
{
    hash = hash_append(hash, size);
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t value = 0;
        memcpy(&value, (const char *)bytes + at, size - at < sizeof value ? size - at : sizeof value);
        hash = hash_append(hash, value);
    }
    return hash;
}

#endif
