/* A libFuzzer target. The input is a module, which is parsed, checked against the unit tests' kernels and
 * run; and it is also read as SPIR-V. */
#include "metakernel/hazards.h"
#include "metakernel/reflect.h"
#include "metakernel/run.h"

#include <stdlib.h>
#include <string.h>

extern const GrlLibrary test_library;

static bool check_dispatch(void *user, const GrlDispatch *dispatch)
{
    (void)user;
    for (int i = 0; i < 3; i++)
        if (dispatch->groups[i] > GRL_MAX_GROUPS || (dispatch->groups[i] == 0 && !dispatch->slot))
            abort();
    return true;
}

static void ignore_barrier(void *user, bool for_indirect)
{
    (void)user, (void)for_indirect;
}

static bool take_space(void *context, size_t size, void **host, uint64_t *address)
{
    *host = grl_allocate(context, size);
    *address = (uintptr_t)*host;
    return *host;
}

static void run_metakernel(const GrlProgram *program, const GrlDeclaration *metakernel)
{
    static const uint64_t arguments[GRL_MAX_PARAMETERS] = {3, 70000, 0, 1, UINT32_MAX};
    GrlContext context = {0};
    GrlRecorder recorder = {check_dispatch, ignore_barrier, take_space, &context};
    grl_run(&context, program, &recorder, 1,
            &(GrlCall){metakernel->full_name, metakernel->signature->count, arguments});
    grl_release(&context);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    GrlFile file = {"input", data, size};
    GrlLibrary library = {&file, 1, test_library.kernels, test_library.kernel_count};
    GrlContext context = {0};
    const GrlProgram *program = grl_check(&context, &library);
    for (const GrlDeclaration *next = program ? program->modules->declarations : NULL; next;
         next = next->next)
        if (next->kind == GRL_METAKERNEL)
            run_metakernel(program, next);
    grl_release(&context);

    context = (GrlContext){0};
    grl_reflect(&context, &(GrlKernel){.spirv = file});
    grl_release(&context);
    return 0;
}
