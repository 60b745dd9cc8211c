/* The functions of the system's libraries through which code reaches files, other processes or the network. */
#ifndef WHET_AST_IO_NAMES_H
#define WHET_AST_IO_NAMES_H

#include "ast/arena.h"

typedef enum {
    IO_NONE,
    IO_ALWAYS,
    IO_STREAM,     /* unless its argument `handle` is stdout or stderr */
    IO_DESCRIPTOR, /* unless its argument `handle` is 1 or 2 */
} IoKind;

typedef struct {
    IoKind kind;
    int handle;
} IoUse;

/* A name as users write it, from one that the system's headers or the linker use: `fopen64`, `__read_chk`,
 * `__isoc99_scanf@GLIBC_2.7`. */
const char *io_plain_name(Arena *arena, const char *name);

/* Takes a plain name. */
IoUse io_use_of(const char *name);

#endif
