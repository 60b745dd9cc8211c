/* From the words of `whet compare` to the command line of each tuning. */
#ifndef WHET_AUTOTUNE_CLI_COMPARE_PLAN_H
#define WHET_AUTOTUNE_CLI_COMPARE_PLAN_H

#include "autotune/report/comparison.h"

/* Each text holds options of `whet tune`, quoted as for a shell: `common` alone, a kernel's after its file, and a
 * setting's after "NAME=". Where they give the same option, a setting's counts over a kernel's, and that over a common
 * one, and that over `evaluations`. Returns what is wrong with them or with a kernel, or NULL; it runs nothing. */
const char *compare_plan(Arena *arena, long evaluations, const char *common, StringList kernels, StringList settings,
                         Comparison *comparison);

#endif
