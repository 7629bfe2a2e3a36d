/* What the steps of one lowering share: the allocator, and the first failure. After a failure every
 * step may run on and does no harm, so only loops and the end need to look. */
#ifndef COPPICE_SPIRV_JOB_H
#define COPPICE_SPIRV_JOB_H

#include "spirv/lower.h"

#include <stdbool.h>

#define LENGTH_OF(array) ((uint32_t)(sizeof(array) / sizeof((array)[0])))

typedef struct Job {
    const VkAllocationCallbacks *allocator;
    SpirvResult *result;
    SpirvStatus status; /* SPIRV_LOWERED until something fails */
} Job;

typedef struct WordList {
    uint32_t *words;
    size_t count;
    size_t capacity;
} WordList;

static inline bool job_ok(const Job *job)
{
    return job->status == SPIRV_LOWERED;
}

__attribute__((format(printf, 2, 3))) void job_refuse(Job *job, const char *format, ...);

/* Zeroed memory, or NULL once the job has failed. */
void *job_allocate(Job *job, size_t size);
void job_free(const Job *job, void *memory);

void word_list_append(Job *job, WordList *list, const uint32_t *words, size_t count);
/* Appends `word` unless the list has it. */
void word_list_include(Job *job, WordList *list, uint32_t word);

#endif
