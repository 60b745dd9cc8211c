/* This machine, as a place to run the entries of a config again. */
#ifndef WHET_AUTOTUNE_REPORT_MACHINE_H
#define WHET_AUTOTUNE_REPORT_MACHINE_H

#include "autotune/measure/toolchain.h"
#include "autotune/record/entry.h"
#include "autotune/specialize/generate.h"
#include "backends/device.h"

/* What has moved since tuning, or was never recorded. A word of the first three takes the place of the recorded one
 * for the same name, and any links take the place of all. */
typedef struct {
    StringList sets, inputs, extents, links;
    const char *capture, *compiler; /* or NULL */
    bool allows_io;
    SpecializerList loaded;
} Amendments;

/* Start one with its first three members. OpenCL's drivers are asked once, and only if an entry needs them. */
typedef struct {
    Arena *arena;
    Amendments amendments;
    Interrupt interrupt;
    DeviceList devices;
    const char *driver_fault;
} Machine;

/* Where the entry runs: on a device of its model or, if it is for a CPU, on any that has its instructions. Returns
 * NULL, with the reason in `*absence`, if there is none here. */
const Device *machine_device(Machine *machine, const Entry *entry, const char **absence);

/* Whether the device is of the entry's very model. Processors of several generations may share a name. */
bool is_tuned_for(const Entry *entry, const Device *device);

/* Those of the loaded specializers that shaped the entry's winner. */
SpecializerList machine_specializers(Arena *arena, const Machine *machine, const Entry *entry);

/* The amended compiler, or else the recorded one. Returns false if that does not run. */
bool machine_compiler(Arena *arena, const Machine *machine, const Entry *entry, Toolchain *toolchain,
                      const char **error);

#endif
