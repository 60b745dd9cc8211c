/* The pipeline for a DEVICE_MIXED: chooses a member for each nest, and specializes each part for its own. */
#ifndef WHET_AUTOTUNE_SPECIALIZE_PLACEMENT_H
#define WHET_AUTOTUNE_SPECIALIZE_PLACEMENT_H

#include "autotune/specialize/regions.h"

/* `histories` has the normalized regions. Fills in the assembly's outlines and code, or returns false after refusing.
 */
bool place_regions(whet_variant *variant, RegionHistory *histories, Assembly *assembly);

#endif
