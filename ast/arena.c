#include "ast/arena.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 18 };

typedef struct Chunk {
    struct Chunk *previous;
    size_t used, capacity;
    alignas(max_align_t) char bytes[];
} Chunk;

struct Arena {
    Chunk *last;
    jmp_buf *escape;
};

/* Stands before a list's items. `used` tells the longest copy of the list, which may grow in place, from the others. */
typedef struct {
    alignas(max_align_t) int capacity;
    int used;
} ListHeader;

Arena *arena_try_new(void)
{
    return calloc(1, sizeof(Arena));
}

Arena *arena_new(void)
{
    Arena *arena = arena_try_new();
    if (!arena)
        abort();
    return arena;
}

bool arena_attempt(Arena *arena, void (*work)(Arena *arena, void *data), void *data)
{
    jmp_buf escape, *const outer = arena->escape;
    if (setjmp(escape)) {
        arena->escape = outer;
        return false;
    }
    arena->escape = &escape;
    work(arena, data);
    arena->escape = outer;
    return true;
}

void arena_give_up(Arena *arena)
{
    if (arena->escape)
        longjmp(*arena->escape, 1);
    abort();
}

void arena_free(Arena *arena)
{
    while (arena && arena->last) {
        Chunk *previous = arena->last->previous;
        free(arena->last);
        arena->last = previous;
    }
    free(arena);
}

void *arena_allocate(Arena *arena, size_t bytes)
{
    bytes = (bytes + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    Chunk *chunk = arena->last;
    if (!chunk || chunk->capacity - chunk->used < bytes) {
        size_t capacity = bytes > CHUNK_BYTES ? bytes : CHUNK_BYTES;
        chunk = calloc(1, sizeof(Chunk) + capacity);
        if (!chunk)
            arena_give_up(arena);
        chunk->previous = arena->last;
        chunk->capacity = capacity;
        arena->last = chunk;
    }
    chunk->used += bytes;
    return chunk->bytes + chunk->used - bytes;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes)
{
    void *copy = arena_allocate(arena, bytes);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_allocate(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments)
{
    char brief[256];
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(brief, sizeof brief, format, again);
    va_end(again);
    if (length < 0)
        arena_give_up(arena);
    if ((size_t)length < sizeof brief)
        return arena_string(arena, brief, (size_t)length);
    char *text = arena_allocate(arena, (size_t)length + 1);
    if (vsnprintf(text, (size_t)length + 1, format, arguments) < 0)
        arena_give_up(arena);
    return text;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}

void *list_grow(Arena *arena, void *items, int count, size_t item_bytes)
{
    ListHeader *header = items ? (ListHeader *)items - 1 : NULL;
    if (!header || header->used != count || header->capacity == count) {
        int capacity = 2 * count + 2;
        header = arena_allocate(arena, sizeof(ListHeader) + (size_t)capacity * item_bytes);
        header->capacity = capacity;
        if (items)
            memcpy(header + 1, items, (size_t)count * item_bytes);
    }
    header->used = count + 1;
    return header + 1;
}
