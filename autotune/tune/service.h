/* A rank's side of a run: it carries out rank 0's orders on a bench of its own. */
#ifndef WHET_AUTOTUNE_TUNE_SERVICE_H
#define WHET_AUTOTUNE_TUNE_SERVICE_H

#include "autotune/cluster/orders.h"
#include "autotune/tune/tune.h"

typedef struct Service Service;

typedef LIST(const Arguments *) ArgumentsList;

/* `sizes` are in the order in which they will be tuned, and `devices` are those of the rank's survey. */
Service *service_new(Arena *arena, const TuneRequest *request, ArgumentsList sizes, DeviceList devices);

/* For ORDER_OPEN and those after it. The report lasts as long as both arenas. */
Report service_carry_out(Service *service, Arena *scratch, const Order *order);

/* Closes its bench, if one is open. NULL is allowed. */
void service_end(Service *service);

#endif
