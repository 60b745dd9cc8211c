#include "autotune/record/members.h"

#include <string.h>

json_t *lines_to_json(Arena *arena, const char *text)
{
    json_t *lines = json_array();
    for (;; text++) {
        size_t length = strcspn(text, "\n");
        json_array_append_new(lines, json_from_text(arena_string(arena, text, length)));
        text += length;
        if (!*text)
            return lines;
    }
}

void set_member(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

void set_text(json_t *object, const char *key, const char *text)
{
    set_member(object, key, json_from_text(text));
}

void set_optional_text(json_t *object, const char *key, const char *text)
{
    if (text)
        set_text(object, key, text);
}

json_t *add_object(json_t *parent, const char *key)
{
    json_t *object = json_object();
    if (key)
        set_member(parent, key, object);
    else
        json_array_append_new(parent, object);
    return object;
}

json_t *add_array(json_t *parent, const char *key)
{
    json_t *array = json_array();
    set_member(parent, key, array);
    return array;
}

Cursor cursor_expect(Cursor cursor, bool holds, const char *what)
{
    if (!holds && !*cursor.error)
        *cursor.error = arena_format(cursor.arena, "%s %s %s", cursor.place,
                                     cursor.value ? "should be" : "is missing; it should be", what);
    return cursor;
}

Cursor cursor_member(Cursor cursor, const char *key)
{
    cursor_expect(cursor, json_is_object(cursor.value), "an object");
    cursor.value = json_object_get(cursor.value, key);
    cursor.place = arena_format(cursor.arena, "%s.%s", cursor.place, key);
    return cursor;
}

size_t cursor_length(Cursor cursor)
{
    return json_array_size(cursor_expect(cursor, json_is_array(cursor.value), "a list").value);
}

Cursor cursor_element(Cursor cursor, size_t index)
{
    cursor.value = json_array_get(cursor.value, index);
    cursor.place = arena_format(cursor.arena, "%s[%zu]", cursor.place, index);
    return cursor;
}

StringList cursor_keys(Cursor cursor)
{
    StringList keys = {0};
    json_t *object = cursor_expect(cursor, json_is_object(cursor.value), "an object").value;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        PUSH(cursor.arena, keys, arena_format(cursor.arena, "%s", json_object_iter_key(at)));
    return keys;
}

const char *read_text(Cursor cursor)
{
    const char *text = text_from_json(cursor.arena, cursor.value);
    cursor_expect(cursor, text != NULL, "a string");
    return text ? text : "";
}

const char *read_optional_text(Cursor cursor)
{
    return cursor.value ? read_text(cursor) : NULL;
}

StringList read_texts(Cursor cursor)
{
    StringList texts = {0};
    for (size_t index = 0; index < cursor_length(cursor); index++)
        PUSH(cursor.arena, texts, read_text(cursor_element(cursor, index)));
    return texts;
}

long read_integer(Cursor cursor)
{
    return json_integer_value(cursor_expect(cursor, json_is_integer(cursor.value), "a whole number").value);
}

double read_number(Cursor cursor)
{
    return json_number_value(cursor_expect(cursor, json_is_number(cursor.value), "a number").value);
}

bool read_boolean(Cursor cursor)
{
    cursor_expect(cursor, json_is_boolean(cursor.value), "true or false");
    return json_is_true(cursor.value);
}

const char *read_lines(Cursor cursor)
{
    StringList lines = read_texts(cursor);
    cursor_expect(cursor, lines.count > 0, "a list of one or more lines");
    Text text = {.arena = cursor.arena};
    for (int index = 0; index < lines.count; index++) {
        text_add_raw(&text, "\n", index > 0);
        text_add_raw(&text, lines.items[index], strlen(lines.items[index]));
    }
    return text_string(&text);
}

double read_amount(Cursor cursor)
{
    double value = read_number(cursor);
    cursor_expect(cursor, value >= 0, "0 or more");
    return value;
}
