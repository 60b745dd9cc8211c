/* How whet's values are written in JSON. */
#ifndef WHET_AUTOTUNE_RECORD_JSON_H
#define WHET_AUTOTUNE_RECORD_JSON_H

#include "ast/text.h"
#include "autotune/specialize/choice.h"

#include <jansson.h>

/* As json_loadb(), past any byte-order mark. */
json_t *json_from_file_contents(const Text *contents, size_t flags, json_error_t *fault);

/* Users' text need not be UTF-8. Text that is not becomes {"latin1": "..."}, with one character for each byte. */
json_t *json_from_text(const char *text);
json_t *json_from_texts(StringList texts);

/* NULL if the value is neither form of text. */
const char *text_from_json(Arena *arena, const json_t *value);

/* Keeps four digits, which is more than a timing has. */
json_t *json_from_measurement(double value);

/* {"name": answer, ...} */
json_t *json_from_answers(AnswerList answers);

/* The value as a string in the arena, with no last newline. `layout` is JSON_COMPACT or JSON_INDENT(n). */
const char *json_print(Arena *arena, const json_t *value, size_t layout);

#endif
