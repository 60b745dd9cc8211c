/* Checks one variant at many sizes, and finds small ones at which a failure shows. */
#ifndef WHET_AUTOTUNE_VERIFY_SIZING_H
#define WHET_AUTOTUNE_VERIFY_SIZING_H

#include "autotune/measure/bench.h"
#include "autotune/specialize/choice.h"

typedef struct {
    Arena *arena;
    Bench *bench;
    const Arguments *arguments; /* their sizes are the upper scale */
    Candidate candidate;
} Examinee;

/* The winner's check, and then random sizes. Those depend only on the seed and the variant's text. If it declines
 * most of them, more are drawn that resemble the upper scale. Here and below, a check that it declines does not count.
 */
Verdict examine_everywhere(const Examinee *examinee, AnswerList answers, unsigned long seed);

/* At these sizes alone, on several inputs. */
Verdict examine_at(const Examinee *examinee, const long *integers);

/* The same failure at sizes that are as small as were found, and at which examine_at() gives it. If that does not
 * repeat it at all, the result is `failure` without its sizes. */
Verdict shrink_failure(const Examinee *examinee, Verdict failure);

/* The sizes that checks vary, each as NAME=VALUE. */
StringList free_sizes(Arena *arena, const Arguments *arguments, const long *integers);

/* The arguments' integers, with those that such words give. Returns NULL on bad input. */
const long *sizes_parse(Arena *arena, const Arguments *arguments, StringList words, const char **error);

#endif
