#include "steps.h"

#include "steps_comp.h"

uint32_t traversal_steps(const AccelStruct *tlas, uint32_t count, const Ray *rays)
{
    skip_unless_layered();
    const Trace prepared = trace_prepare(count, rays);
    const Buffer counter = buffer_part(prepared.details, 0, sizeof(StepCounter));
    buffer_write(counter, &(StepCounter){(uint32_t)tlas->address, (uint32_t)(tlas->address >> 32), 0});
    trace_record(commands(), &prepared, tlas, SHADER(steps_comp));
    return ((StepCounter *)buffer_read(counter))->steps;
}
