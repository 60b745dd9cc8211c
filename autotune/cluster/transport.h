/* Messages between rank 0 and each other rank, which arrive whole and in order. The ranks are the processes of an MPI
 * job (launcher.h), or children of this one. */
#ifndef WHET_AUTOTUNE_CLUSTER_TRANSPORT_H
#define WHET_AUTOTUNE_CLUSTER_TRANSPORT_H

#include "ast/text.h"
#include "autotune/measure/process.h"

typedef struct {
    int socket;  /* -1 if there is no way to the rank. A relay's serves them all */
    bool missed; /* it has gone, and the caller is yet to hear of that */
} Route;

typedef struct {
    int rank, size;
    bool is_local; /* all ranks see the same files */
    Route *routes; /* one a rank */
    LIST(pid_t) processes;
} Transport;

/* Without any route. */
Transport *transport_new(Arena *arena, int rank, int size);

/* Forks ranks 1 to `size` - 1, which run `serve` and die with the caller. Returns NULL if it cannot. */
Transport *transport_fork(Arena *arena, int size, void (*serve)(Arena *arena, Transport *transport, void *data),
                          void *data, const char **error);

/* A message to a rank that has gone is dropped; transport_receive() tells of that. */
void transport_send(const Transport *transport, int rank, const void *bytes, size_t length);

typedef struct {
    Wait wait; /* the rest holds only with WAIT_DONE */
    int rank;
    bool gone; /* there is no message, and that rank will send no more */
    Text bytes;
} Delivery;

/* Sleeps until a message comes from any rank. `deadline` is on clock_seconds(). */
Delivery transport_receive(Transport *transport, Arena *arena, double deadline, Interrupt interrupt);

/* To the others this rank has then gone. Waits for its relay or its children to end. NULL is allowed. */
void transport_close(Transport *transport);

#endif
