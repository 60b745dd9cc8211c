/* The general way of mapping a nest to an OpenCL device, for the specializers that know better for some of its loops.
 */
#ifndef WHET_SPECIALIZERS_DEVICE_REDUCTION_H
#define WHET_SPECIALIZERS_DEVICE_REDUCTION_H

#include <whet/specializer.h>

/* It is asked about the loops that no parallel one is around. If `map` is refused, the loop goes the general way. */
typedef struct {
    bool (*suits)(const whet_device *device, const whet_loop *loop);
    void (*map)(whet_variant *variant, const whet_device *device, const whet_loop *loop);
} Mapping;

/* Whether the nest is for an OpenCL device, and has a loop that suits the mapping. */
bool has_loop_for(const whet_region *region, const Mapping *special);

/* `special` may be null. */
void schedule_on_device(whet_variant *variant, const whet_device *device, whet_loop *loop, const Mapping *special);

#endif
