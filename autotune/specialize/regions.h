/* Takes one region through the specializers and outlining, for the device of the variant's request. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_REGIONS_H
#define WHET_AUTOTUNE_SPECIALIZE_REGIONS_H

#include "autotune/specialize/accounting.h"
#include "autotune/specialize/variant.h"
#include "backends/assemble.h"

/* Of the function for the program's region with that index. */
const char *region_name(Arena *arena, const Program *program, int index);

Analyzer *analyzer_for(Arena *arena, const VariantRequest *request);

/* Has the backend of the CPU, or of one OpenCL device, fill in the assembly's code. Returns false after refusing. */
bool write_code(Pass *pass, const Device *device, Assembly *assembly);

/* Whether the device could run the region at all. If not, no answers would help, and the other regions need not suffer.
 */
bool can_outline(whet_variant *variant, const Device *device, const Region *region);

/* Whether it applies, and the user has not left it out. */
bool is_wanted(whet_variant *variant, const whet_specializer *specializer, const whet_region *region);

/* Attempts that it fails to pair do not reach beyond it. */
void run_specializer(whet_variant *variant, const whet_specializer *specializer, const whet_region *region);

/* Runs those for the region in hand, and then one for each of its nests. */
void specialize_region(whet_variant *variant);

void add_steps_since(const whet_variant *variant, int first, RegionHistory *history);

/* Returns NULL for a region that stays as written, and sets `*refused` if the answers are to blame. `outlining`
 * describes the last step. */
const Outline *schedule_region(whet_variant *variant, RegionHistory *history, const char *name, const char *outlining,
                               bool *refused);

#endif
