/* Steps that the CPU's specializers share. Each leaves the loop as it is where a pass refuses. */
#ifndef WHET_SPECIALIZERS_CPU_H
#define WHET_SPECIALIZERS_CPU_H

#include <whet/specializer.h>

bool can_spread(const whet_loop *loop);

/* Whether its dependences, if it has any, let an innermost loop run in lanes. */
bool has_lanes(const whet_loop *loop);

/* Whether the loop is a reduction, or runs in order along each of many independent rows. */
bool accumulates(const whet_loop *loop);

enum { WIDEST_WINDOW = 11 };

/* Whether no loop inside it is longer than that. */
bool has_only_windows(const whet_loop *loop);

/* Offers threads to the outermost loops that can take them, from `loop` inwards. */
void offer_threads(whet_variant *variant, const whet_device *device, const whet_loop *loop);

/* Offers vectors to an innermost loop, and streaming stores, which are the default if `large`. */
void offer_lanes(whet_variant *variant, const whet_loop *loop, bool large);

/* Offers vectors to the loops from `loop` inwards, along their rows or across them. */
void offer_vectors(whet_variant *variant, const whet_loop *loop, bool large);

/* Offers a nest that gathers to inspect its subscripts as it goes. It comes after the other steps. */
void offer_draft(whet_variant *variant, const whet_device *device, const whet_loop *nest);

/* The size of the second-level cache, or a usual one if it is not known. */
long second_cache(const whet_device *device);

/* Whether what a nest touches would not stay in the caches until it is next used. */
bool outgrows_caches(const whet_device *device, const whet_loop *nest);

#endif
