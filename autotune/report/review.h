/* All that `whet explain` knows of one entry, for whichever form it is shown in. */
#ifndef WHET_AUTOTUNE_REPORT_REVIEW_H
#define WHET_AUTOTUNE_REPORT_REVIEW_H

#include "autotune/report/ablation.h"
#include "autotune/report/influence.h"

typedef struct {
    const Entry *entry;
    Source source;
    Standing standing;
    History history;
    InfluenceList influences;
    const Ablation *ablation; /* NULL unless it was asked for */
} Review;

typedef LIST(Review) ReviewList;

/* Reads the source, and moves the entry's places to today's lines. It runs nothing, so there is no ablation. */
Review review_of(Arena *arena, const Archive *archive, Entry *entry);

/* The function's text as it was tuned; NULL if neither the source nor the entry has it. */
const char *review_original(Arena *arena, const Review *review);

/* review_json.c: the entry without its text, and all that is known besides. The caller owns the result. */
json_t *review_to_json(Arena *arena, const Review *review);

/* The search has levelled off once it is within this factor of its best. */
#define NEAR_THE_BEST 1.05

/* A choice mattered if its values differ by this factor. */
#define WEIGHTY_CHOICE 1.05

#endif
