/* Pooled memory. Trees share their nodes freely, so nothing is freed until the whole arena is. */
#ifndef WHET_AST_ARENA_H
#define WHET_AST_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct Arena Arena;

Arena *arena_new(void);
void arena_free(Arena *arena);

/* For code that must survive a lack of memory. The first returns NULL for that. The second calls `work`, and returns
 * false if that was cut short because the arena could not grow. */
Arena *arena_try_new(void);
bool arena_attempt(Arena *arena, void (*work)(Arena *arena, void *data), void *data);

/* Does what a failed allocation does. */
void arena_give_up(Arena *arena) __attribute__((noreturn));

/* Zeroed and aligned for any type. Never NULL: outside arena_attempt(), the process aborts when memory runs out. */
void *arena_allocate(Arena *arena, size_t bytes) __attribute__((returns_nonnull));
void *arena_copy(Arena *arena, const void *data, size_t bytes) __attribute__((returns_nonnull));

/* The first `length` bytes of `text`, terminated. */
char *arena_string(Arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3), returns_nonnull));
char *arena_vformat(Arena *arena, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0), returns_nonnull));

#define NEW(arena, Type) ((Type *)arena_allocate(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_allocate(arena, sizeof(Type) * (size_t)(count)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* A list in an arena; {0} is the empty one. Lists copy by value, and pushing to one copy leaves the others alone. */
#define LIST(Type)                                                                                                     \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        int count;                                                                                                     \
    }

/* Returns `items`, or a copy of them, with room for one more. They must be NULL or come from this function. */
void *list_grow(Arena *arena, void *items, int count, size_t item_bytes) __attribute__((returns_nonnull));

#define PUSH(arena, list, ...)                                                                                         \
    do {                                                                                                               \
        __typeof__(*(list).items) pushed_item = __VA_ARGS__;                                                           \
        (list).items = list_grow(arena, (void *)(list).items, (list).count, sizeof pushed_item);                       \
        (list).items[(list).count++] = pushed_item;                                                                    \
    } while (0)

/* Visits the items that the list has when the loop starts. `item` points at each in turn. */
#define FOR_EACH(item, list)                                                                                           \
    for (__typeof__(*(list).items) *item = (list).items, *item##_end = item ? item + (list).count : item;              \
         item != item##_end; item++)

typedef LIST(const char *) StringList;

#endif
