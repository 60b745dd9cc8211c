/* A range of addresses that has memory behind it only where it is touched. */
#ifndef WHET_AUTOTUNE_RUNTIME_RESERVE_H
#define WHET_AUTOTUNE_RUNTIME_RESERVE_H

#include <stdbool.h>
#include <stddef.h>

/* {0} is an empty one. */
typedef struct {
    char *start;
    size_t bytes;
} Reserve;

/* Makes it at least that long, which may move it and lose its contents. Returns false if there is no room. */
bool reserve_ensure(Reserve *reserve, size_t bytes);

void reserve_release(Reserve *reserve);

#endif
