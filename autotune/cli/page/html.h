/* Text for a page. Whatever comes from a config, a journal or a source file must pass through one of these. */
#ifndef WHET_AUTOTUNE_CLI_PAGE_HTML_H
#define WHET_AUTOTUNE_CLI_PAGE_HTML_H

#include "ast/text.h"

/* Safe between tags and in a quoted attribute. Bytes that are not UTF-8 are taken for Latin-1, and control characters
 * other than tabs and line ends are shown as U+FFFD. */
const char *escaped(Arena *arena, const char *plain);

/* The same, with what stands between backticks as code. */
const char *prose(Arena *arena, const char *plain);

/* <TAG class="CLASS">the prose</TAG>. `class` may be NULL. */
void add_prose(Text *page, const char *tag, const char *class, const char *plain);

/* Plain text with "5 µs" for each "5 us". */
const char *with_micro_signs(Arena *arena, const char *plain);

/* "1.23 µs" and "3.53×", as plain text. */
const char *time_label(Arena *arena, double seconds);
const char *factor_label(Arena *arena, double factor);

/* listing.c: C with its comments, keywords and numbers marked, and its lines numbered from `first_line`. With `folds`,
 * the support text that all variants carry is folded away. */
void add_listing(Text *page, const char *code, int first_line, bool folds);

#endif
