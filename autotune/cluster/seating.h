/* Which rank times on which device, and which devices are so alike that their times can be compared. */
#ifndef WHET_AUTOTUNE_CLUSTER_SEATING_H
#define WHET_AUTOTUNE_CLUSTER_SEATING_H

#include "autotune/cluster/crew.h"

/* Whether --device is "opencl:all", or a list such as "opencl:0,opencl:2". */
bool names_several_devices(const char *name);

/* Those of `present` that --device gives to a machine's ranks, but for the CPU under "all", which they all take.
 * `*missing` is a device that it names and that is not there, or NULL. */
DeviceList devices_to_deal(Arena *arena, DeviceList present, const char *name, const char **missing);

/* Deals each machine's devices to its members, which have been surveyed, and leaves out those that get none. Returns
 * one device for each model, in an order that does not depend on the ranks'. */
DeviceList seat_members(Crew *crew, const char *name);

/* The member's seat on a device like this one; or -1. */
int seat_for(const Member *member, const Device *device);

/* Whether one can disturb the other's timing from these seats. A seat of -1 stands for all of the member's. */
bool are_neighbours(const Member *a, int seat_a, const Member *b, int seat_b);

#endif
