/* What `whet schedules` writes about one call of the scheduler. */
#ifndef WHET_AUTOTUNE_CLI_SCHEDULES_OUTPUT_H
#define WHET_AUTOTUNE_CLI_SCHEDULES_OUTPUT_H

#include "autotune/record/json.h"
#include "autotune/schedule/listing.h"

/* Both have the dead end if there is no schedule, if the search was cut short, or if a `depth` other than -1 was asked
 * for. `device` is its label. */
const char *search_text(Arena *arena, const ScheduleSearch *search, const char *device, int depth);
json_t *search_to_json(Arena *arena, const ScheduleSearch *search, const char *device, int depth);

#endif
