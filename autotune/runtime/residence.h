/* Where a call's arrays are. A variant knows arrays by their addresses on the host, so each buffer gets a shadow: a
 * range of addresses, with no memory behind it unless the host comes to need the contents. */
#ifndef WHET_AUTOTUNE_RUNTIME_RESIDENCE_H
#define WHET_AUTOTUNE_RUNTIME_RESIDENCE_H

#include "autotune/runtime/base.h"
#include "autotune/runtime/reserve.h"
#include "autotune/runtime/values.h"

#include <whet/variant.h>

/* One declared parameter. */
typedef struct {
    char letter;     /* as in WHET_HOSTED_ARRAYS_1 */
    size_t lead;     /* the bytes that the call may use before element 0 */
    BufferPart part; /* its value's, narrowed to what the call may use */
    char *shadow;    /* of its whole root buffer; and after that, room for a snapshot of it */
    cl_mem buffer;   /* in which it is resident; or NULL */
    bool on_host;    /* the shadow has its contents */
    bool entered;    /* its mirror */
} Lodging;

typedef struct {
    const Base *base;
    const Value *values;
    cl_command_queue queue;
    Reserve *reserve; /* for the shadows. It may serve the next call, unless the host has put something there */

    /* The caller gives room for one of each for each declared parameter, and zeroes the first. */
    Lodging *lodgings;
    whet_resident_1 *residents;
    unsigned long resident_count;
} Residence;

/* Settles where each array is to be, and puts the shadows' addresses among `arguments`. `letters` are the variant's,
 * or NULL if the host does the work. Returns false if there is no memory. residence_close() follows in either case. */
bool residence_open(Residence *residence, const char *letters, void **arguments);

/* Whether kernels could run with nothing copied before or after them. */
bool residence_is_complete(const Residence *residence);

/* Whether a kernel may write what is resident. */
bool residence_has_outputs(const Residence *residence);

/* These return an OpenCL status. */

/* Before the run: brings to the host what it needs. */
cl_int residence_enter(Residence *residence);

/* Before a fallback: brings it everything, and leaves nothing resident. */
cl_int residence_abandon(Residence *residence, bool has_launched);

/* After the run: puts the results where the caller expects them. */
cl_int residence_leave(Residence *residence);

/* Also marks the mirrors that the call has put out of date. */
void residence_close(Residence *residence, bool succeeded);

#endif
