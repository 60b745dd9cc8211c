/* The least time that a call could take: that of its operations at the peak rate, or of its bytes at full bandwidth. */
#ifndef WHET_AUTOTUNE_RECORD_LIMIT_H
#define WHET_AUTOTUNE_RECORD_LIMIT_H

#include "ast/arena.h"

#include <stdbool.h>

/* {0} where it is not known. The counts are the original's, and the rates are for its precisions, and for its share of
 * reads and writes. */
typedef struct {
    double operations, bytes;
    double operations_per_second, bytes_per_second;
    StringList caveats;
} Limit;

bool limit_is_known(const Limit *limit);

typedef struct {
    double of_arithmetic, of_memory; /* the time that each needs, as a share of the call's */
    bool skips_operations;           /* the call is over too soon to have done them all, so only memory can bind */
    bool arithmetic_binds;
    double share; /* of the one that binds */
} LimitShare;

LimitShare limit_share(const Limit *limit, double seconds);

#endif
