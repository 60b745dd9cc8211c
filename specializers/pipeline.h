/* What the pipeline specializer tells those that come before it. */
#ifndef WHET_SPECIALIZERS_PIPELINE_H
#define WHET_SPECIALIZERS_PIPELINE_H

#include <whet/specializer.h>

/* Whether the temporary could be computed per tile. */
bool feeds_pipeline(whet_variant *variant, const whet_region *region, const whet_array *temporary);

#endif
