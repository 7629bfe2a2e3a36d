/* What presplitting and rebraiding gain: rays on a tree that has them, and on its rival that has not. */
#ifndef COPPICE_CLI_BENCH_RIVALS_H
#define COPPICE_CLI_BENCH_RIVALS_H

#include "cli/bench/rig.h"

/* `split` is the compacted fast-trace build of the mesh. */
void measure_presplitting(const struct bench *bench, const struct structure *split);
void measure_rebraiding(const struct bench *bench);

#endif
