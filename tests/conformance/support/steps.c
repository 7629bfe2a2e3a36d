#include "steps.h"

#include "steps_comp.h"

uint32_t traversal_steps(const Structure *top, uint32_t count, const Ray *rays)
{
    skip_unless_layered();
    const Trace prepared = trace_prepare(count, rays);
    const Buffer tally = buffer_part(prepared.details, 0, sizeof(StepTally));
    buffer_write(tally, &(StepTally){(uint32_t)top->address, (uint32_t)(top->address >> 32), 0});
    trace_record(commands(), &prepared, top, SHADER(steps_comp));
    return ((StepTally *)buffer_read(tally))->steps;
}
