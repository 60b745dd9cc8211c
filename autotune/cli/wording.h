/* Phrases that several commands share, and lines that are safe for a terminal. */
#ifndef WHET_AUTOTUNE_CLI_WORDING_H
#define WHET_AUTOTUNE_CLI_WORDING_H

#include "autotune/report/ratio.h"

/* One line. Control characters in the user's text must not reach a terminal, so each becomes a question mark. */
void add_safe_line(Text *text, const char *margin, const char *line);

/* The same for a message that may have several, the later ones behind a margin of their own. */
void add_safe_lines(Text *text, const char *first_margin, const char *margin, const char *lines);

/* "n=1000, m=20"; or "". */
const char *entry_sizes_text(Arena *arena, const Entry *entry);

/* "blur in blur.c with n=1000, on cpu (Some CPU)" */
const char *entry_title(Arena *arena, const Entry *entry);

/* "3.53x (3.41 to 3.62 at 95%)", "3.53x" or ">3.53x". */
const char *ratio_text(Arena *arena, Ratio ratio);

/* "1 trial", "2 trials" */
const char *counted(Arena *arena, int count, const char *noun);

#endif
