/* The files that a rank needs to build and call the function, as rank 0 finds and sends them. */
#ifndef WHET_AUTOTUNE_CLUSTER_LUGGAGE_H
#define WHET_AUTOTUNE_CLUSTER_LUGGAGE_H

#include "autotune/cluster/crew.h"

/* Start one as `Luggage luggage = {.arena = arena}`. Paths stay as they were spelt. */
typedef struct {
    Arena *arena;
    StringList paths;
} Luggage;

/* A file, or all in a folder. With a shared library come its versions: libx.so.1. What is not there is passed over. */
void luggage_add(Luggage *luggage, const char *path);

/* A source and all that it includes under the toolchain's flags, but for the system's headers. */
void luggage_add_source(Luggage *luggage, const Toolchain *toolchain, const char *path);

/* A JSON file, and each file that a string in it names from its folder, the one above or the working one. */
void luggage_add_json(Luggage *luggage, const char *path);

/* The files that flags name outright, or through -L and -l. */
void luggage_add_flags(Luggage *luggage, const Toolchain *toolchain);

/* To each member. Returns what is wrong with a file, or NULL. */
const char *luggage_send(const Luggage *luggage, Crew *crew, const char *working_folder);

#endif
