/* The tags of loops, and which of them go together. */
#ifndef WHET_AUTOTUNE_SCHEDULE_TAGS_H
#define WHET_AUTOTUNE_SCHEDULE_TAGS_H

#include "autotune/schedule/nest.h"

#include <whet/specializer.h>

typedef struct {
    const Symbol *iterator;
    whet_loop_tag kind;
    int size;
} Tag;

typedef LIST(Tag) TagList;

/* "threads"; NULL past the last. */
const char *tag_name(whet_loop_tag kind);

/* NULL if the loop has none. */
const Tag *tag_of(TagList tags, const Symbol *iterator);

/* WHET_SEQUENTIAL if it has none. */
whet_loop_tag nest_tag(const Nest *nest, TagList tags, int loop);

/* Whether a loop with the first tag must stand outside any with the second. */
bool tag_goes_outside(whet_loop_tag outer, whet_loop_tag inner);

/* Returns false after refusing tags that contradict the device or each other, however the loops were to move. */
bool check_tags(Pass *pass, const Nest *nest, TagList tags, bool on_opencl);

#endif
