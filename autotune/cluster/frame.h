/* What goes before each message on a socket between whet and a local rank, or between whet and its relay. */
#ifndef WHET_AUTOTUNE_CLUSTER_FRAME_H
#define WHET_AUTOTUNE_CLUSTER_FRAME_H

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

/* A relay's first frame has its own rank, the number of ranks as the length, and no message. */
typedef struct {
    int32_t rank;   /* that the message is for; or that it is from, if a relay writes it */
    int32_t length; /* in bytes; or FRAME_GONE */
} Frame;

enum { FRAME_GONE = -1 };

/* Returns false at the end of the stream. */
static inline bool read_exactly(int descriptor, void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, (char *)bytes + done, length - done));
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

#endif
