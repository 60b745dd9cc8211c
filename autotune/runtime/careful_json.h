/* Parses JSON, and tells a lack of memory from a fault in the text. */
#ifndef WHET_AUTOTUNE_RUNTIME_CAREFUL_JSON_H
#define WHET_AUTOTUNE_RUNTIME_CAREFUL_JSON_H

#include "autotune/record/json.h"

/* As json_from_file_contents(), but the arena gives up if Jansson runs out of memory. */
json_t *careful_json(Arena *arena, const Text *contents, json_error_t *fault);

#endif
