/* Writes and reads the members of a config's objects. */
#ifndef WHET_AUTOTUNE_RECORD_MEMBERS_H
#define WHET_AUTOTUNE_RECORD_MEMBERS_H

#include "autotune/record/json.h"

/* A list with one text for each line. */
json_t *lines_to_json(Arena *arena, const char *text);

/* The object takes the value over. The last of these does nothing with NULL. */
void set_member(json_t *object, const char *key, json_t *value);
void set_text(json_t *object, const char *key, const char *text);
void set_optional_text(json_t *object, const char *key, const char *text);

/* Each returns what it has added. With no key, an object goes to the end of a list. */
json_t *add_object(json_t *parent, const char *key);
json_t *add_array(json_t *parent, const char *key);

/* A value and the way to it. The first error sticks and later reads give empty values, so there is no plumbing. */
typedef struct {
    Arena *arena;
    const char **error;
    json_t *value; /* NULL for a member that is absent */
    const char *place;
} Cursor;

/* Unless it holds, notes that the value should be `what`. */
Cursor cursor_expect(Cursor cursor, bool holds, const char *what);

Cursor cursor_member(Cursor cursor, const char *key);
StringList cursor_keys(Cursor cursor);
size_t cursor_length(Cursor cursor);
Cursor cursor_element(Cursor cursor, size_t index);

const char *read_text(Cursor cursor);
const char *read_optional_text(Cursor cursor);
StringList read_texts(Cursor cursor);
const char *read_lines(Cursor cursor);
long read_integer(Cursor cursor);
double read_number(Cursor cursor);
double read_amount(Cursor cursor); /* 0 or more */
bool read_boolean(Cursor cursor);

#endif
