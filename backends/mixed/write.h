/* A variant whose parts run on several devices. The other backends write the parts; this writes what calls them. */
#ifndef WHET_BACKENDS_MIXED_WRITE_H
#define WHET_BACKENDS_MIXED_WRITE_H

#include "ast/passes/parts.h"
#include "backends/backend.h"

typedef struct {
    const Outline *outline; /* of the division's whole; or, where there are no parts, of a region for the CPU */
    Division division;      /* a part's place is the number of a member of the device */
    OutlineList parts;
} PlacedRegion;

typedef LIST(PlacedRegion) PlacedRegionList;

/* Some part must be on an OpenCL device. Returns false after refusing. */
bool mixed_write(Pass *pass, const Device *device, const char *prefix, PlacedRegionList regions, BackendCode *code);

#endif
