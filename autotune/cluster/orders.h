/* What rank 0 asks of another rank, and what that answers. Each order but ORDER_CANCEL gets one report. */
#ifndef WHET_AUTOTUNE_CLUSTER_ORDERS_H
#define WHET_AUTOTUNE_CLUSTER_ORDERS_H

#include "autotune/cluster/transport.h"
#include "autotune/cluster/whereabouts.h"
#include "autotune/measure/bench.h"
#include "autotune/measure/load.h"
#include "autotune/record/limit.h"

typedef enum {
    ORDER_CANCEL,  /* interrupts the order that is being carried out, if there is one */
    ORDER_SURVEY,  /* `texts` has --device; `number` is --threads, or 0 */
    ORDER_RETREAT, /* to its own share of the cores */
    ORDER_FILE,    /* `texts` has rank 0's working folder and a path; `bytes` go at `number` */
    ORDER_PREPARE, /* `texts` has that folder, $CC or NULL, and then the words after `whet tune` */

    /* These are the calls of bench.h, on candidates of `texts`. */
    ORDER_OPEN, /* at the next set of sizes, with a budget of `seconds` */
    ORDER_BUILD,
    ORDER_MEASURE, /* it is given up after `seconds`, unless that is 0 */
    ORDER_RACE,
    ORDER_VERIFY,
    ORDER_POOL_ERRORS,
    ORDER_ADMIT,
    ORDER_TURN,
    ORDER_DISMISS,
    ORDER_CLOSE,

    ORDER_LOAD,
    ORDER_LIMIT,
} OrderKind;

typedef struct {
    OrderKind kind;
    int seat; /* the device, as a place among those in the rank's survey */
    StringList texts;
    long number;
    double seconds, to_beat;
    bool hush; /* afterwards, stop the worker's threads, which may spin while a neighbour is timed */
    LIST(int) edges;
    Text bytes;
} Order;

/* Only what the order asked for is filled in. */
typedef struct {
    const char *error; /* or NULL */
    int status;        /* a TuneStatus, for ORDER_OPEN */
    Whereabouts whereabouts;
    DeviceList devices;
    const char *compiler, *hash;
    Baseline baseline; /* whenever a bench is open */
    LIST(Trial) trials;
    LIST(double) errors;
    double number;   /* what the bench's call returned; for ORDER_OPEN, the seconds that it took */
    Verdict verdict; /* without its `integers` */
    Load load;
    Limit limit;
} Report;

void order_send(const Transport *transport, int rank, Order order);
void report_send(const Transport *transport, Report report);

/* These return false for a message from another version of whet. The result lives in the message's arena. */
bool order_read(Text message, Order *order);
bool report_read(Text message, Report *report);

#endif
