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

#endif
