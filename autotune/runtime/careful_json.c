/* When Jansson's buffer for a token cannot grow, it drops a byte and goes on. Its allocator is the whole program's, and
 * so not for a library to replace. Instead the text comes second in a list, after a string that makes the buffer as
 * large as it will need to be. Jansson reports every other failed allocation. */
#include "autotune/runtime/careful_json.h"

#include <errno.h>
#include <string.h>

enum { ATTEMPTS = 2 }; /* malloc may set errno on its way to success, when it moves from brk to mmap */

typedef struct {
    const char *next, *end;
    const char *quote; /* that closes the first string */
} Feed;

static size_t longest_line(const Text *contents)
{
    size_t longest = 0;
    for (size_t at = 0, length = 0; at < contents->length; at++) {
        length = contents->data[at] == '\n' ? 0 : length + 1;
        longest = length > longest ? length : longest;
    }
    return longest;
}

/* It pauses before the quote, since only a string that is still open can safely be given up. */
static size_t feed_jansson(void *buffer, size_t room, void *data)
{
    Feed *feed = data;
    if (errno == ENOMEM && feed->next <= feed->quote)
        return (size_t)-1;
    size_t left = (size_t)((feed->next < feed->quote ? feed->quote : feed->end) - feed->next);
    size_t length = left < room ? left : room;
    memcpy(buffer, feed->next, length);
    feed->next += length;
    return length;
}

json_t *careful_json(Arena *arena, const Text *contents, json_error_t *fault)
{
    /* The buffer doubles, so it has just done that when the string ends. */
    size_t padding = 64, longest = longest_line(contents), mark = byte_order_mark_length(text_string(contents));
    while (padding < longest)
        padding *= 2;
    padding += 8;
    Text list = {.arena = arena};
    text_add_raw(&list, "[\"", 2);
    text_add_raw(&list, memset(arena_allocate(arena, padding), ' ', padding), padding);
    text_add_raw(&list, "\",", 2);
    text_add_raw(&list, text_string(contents) + mark, contents->length - mark);
    text_add_raw(&list, "]", 1);

    json_t *whole = NULL;
    bool lacks_memory = true;
    for (int attempt = 0; attempt < ATTEMPTS && lacks_memory; attempt++) {
        Feed feed = {list.data, list.data + list.length, list.data + 2 + padding};
        errno = 0;
        whole = json_load_callback(feed_jansson, &feed, JSON_REJECT_DUPLICATES, fault);
        lacks_memory = !whole && (errno == ENOMEM || !*fault->text);
    }
    json_t *root = json_array_size(whole) == 2 ? json_incref(json_array_get(whole, 1)) : NULL;
    json_decref(whole);
    if (lacks_memory)
        arena_give_up(arena);
    return root ? root : json_from_file_contents(contents, JSON_REJECT_DUPLICATES, fault); /* for the fault's place */
}
