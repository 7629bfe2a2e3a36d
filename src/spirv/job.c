#include "spirv/job.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void job_refuse(Job *job, const char *format, ...)
{
    if (!job_ok(job))
        return;
    job->status = SPIRV_REFUSED;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(job->result->error, sizeof job->result->error, format, arguments);
    va_end(arguments);
}

static void *reallocate(Job *job, void *memory, size_t size)
{
    if (!job_ok(job))
        return NULL;
    /* The result may live as long as a shader module, so the scope is an object's. */
    const VkAllocationCallbacks *callbacks = job->allocator;
    void *grown = callbacks ? callbacks->pfnReallocation(callbacks->pUserData, memory, size, sizeof(uint64_t),
                                                         VK_SYSTEM_ALLOCATION_SCOPE_OBJECT)
                            : realloc(memory, size);
    if (!grown)
        job->status = SPIRV_OUT_OF_MEMORY;
    return grown;
}

void *job_allocate(Job *job, size_t size)
{
    void *memory = reallocate(job, NULL, size);
    return memory ? memset(memory, 0, size) : NULL;
}

void job_free(const Job *job, void *memory)
{
    if (job->allocator)
        job->allocator->pfnFree(job->allocator->pUserData, memory);
    else
        free(memory);
}

void word_list_append(Job *job, WordList *list, const uint32_t *words, size_t count)
{
    if (count == 0)
        return;
    if (count > list->capacity - list->count) {
        size_t capacity = 2 * list->capacity + count + 64;
        uint32_t *grown = reallocate(job, list->words, capacity * sizeof *grown);
        if (!grown)
            return;
        list->words = grown;
        list->capacity = capacity;
    }
    memcpy(list->words + list->count, words, count * sizeof *words);
    list->count += count;
}

void word_list_include(Job *job, WordList *list, uint32_t word)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->words[i] == word)
            return;
    word_list_append(job, list, &word, 1);
}
