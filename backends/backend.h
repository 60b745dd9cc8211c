/* What a backend gives to a variant: a C function for each outlined region, and all that those need. */
#ifndef WHET_BACKENDS_BACKEND_H
#define WHET_BACKENDS_BACKEND_H

#include "ast/passes/outlining.h"
#include "ast/print.h"
#include "backends/device.h"

typedef LIST(const Outline *) OutlineList;

typedef struct {
    /* File-scope C that follows whet/variant.h. It defines each outline's function, which returns 1 once it has done
     * the region's work, or 0 with nothing changed. Its names start with "whet_". Those that do not start with the
     * prefix stand behind include guards, since one file may hold several variants. */
    const char *text;

    const char *prepare; /* names a `static int (whet_context_1 *)` that returns 0 on success; or NULL */
    const char *release; /* names a `static void (whet_context_1 *)`; or NULL */

    /* Names a `static void (whet_context_1 *, int lock)` that takes or drops a lock; or NULL. With one, the drop-in
     * function keeps a prepared context from call to call, and holds the lock while a region runs. */
    const char *lock;

    bool foreign_headers; /* the text includes headers that the user's macros could break */

    bool on_one_device;     /* every outline runs on the one OpenCL device, and takes resident arrays */
    SymbolList host_arrays; /* if so, those whose elements the text names outside its kernels */
} BackendCode;

/* `prefix` is "whet_F". They return false after refusing. */
bool openmp_write(Pass *pass, const Device *device, const char *prefix, OutlineList outlines, BackendCode *code);
bool opencl_write(Pass *pass, const Device *device, const char *prefix, OutlineList outlines, BackendCode *code);

/* Whether the device can run the region as it is scheduled, outlining aside. Returns false after refusing. */
bool opencl_can_write(Pass *pass, const Device *device, const Region *region);

#endif
