/* The page of `whet explain --html`: one file, with no script and nothing to fetch. */
#ifndef WHET_AUTOTUNE_CLI_PAGE_PAGE_H
#define WHET_AUTOTUNE_CLI_PAGE_PAGE_H

#include "autotune/report/review.h"

/* There is at least one review. */
const char *page_text(Arena *arena, ReviewList reviews);

/* The sections of an entry, each without its frame. */

/* plots.c */
void add_search_plot(Text *page, const Review *review);
void add_roofline(Text *page, const Review *review);

/* tables.c */
void add_pass_table(Text *page, const Review *review);
void add_choice_table(Text *page, const Review *review);
void add_failure_table(Text *page, const Review *review);

/* loops.c */
void add_loop_list(Text *page, const Review *review);

#endif
