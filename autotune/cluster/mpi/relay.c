/* whet-mpi: passes frames between one whet, on PROCESS_CHANNEL, and the other ranks' relays.
 *
 * MPI's own waits spin, on cores that may be being timed. So this one only ever probes, and sleeps in between, for
 * longer the longer nothing has happened. Each side ends by sending TAG_END, and finishes once it has heard the same.
 */
#include "autotune/cluster/frame.h"
#include "autotune/measure/process.h"

#include <mpi.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { TAG_MESSAGE, TAG_END };

/* Naps, in milliseconds. While its whet works, a rank can get nothing but the order to stop. */
enum { SHORTEST_NAP = 1, LONGEST_NAP = 20, WORKING_NAP = 50, NAPS_PER_SILENCE = 16 };

typedef struct Parcel {
    struct Parcel *next;
    MPI_Request request; /* while it is being sent to a rank */
    size_t length, written;
    char bytes[];
} Parcel;

typedef struct {
    int rank, size;
    Parcel *sending;
    Parcel *for_whet, **last; /* a queue, since whet may be writing and not reading */
    bool whet_ended, whet_works;
    int ends_due;
} Relay;

static Parcel *parcel_new(size_t length)
{
    Parcel *parcel = calloc(1, sizeof *parcel + length);
    if (!parcel) {
        fputs("whet-mpi: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    parcel->length = length;
    return parcel;
}

static void send_to_rank(Relay *relay, Parcel *parcel, int rank, int tag)
{
    MPI_Isend(parcel->bytes, (int)parcel->length, MPI_BYTE, rank, tag, MPI_COMM_WORLD, &parcel->request);
    parcel->next = relay->sending;
    relay->sending = parcel;
}

static void forget_what_is_sent(Relay *relay)
{
    for (Parcel **link = &relay->sending; *link;) {
        Parcel *parcel = *link;
        int done = 0;
        MPI_Test(&parcel->request, &done, MPI_STATUS_IGNORE);
        if (done) {
            *link = parcel->next;
            free(parcel);
        } else {
            link = &parcel->next;
        }
    }
}

/* Returns where the message goes. */
static char *queue_for_whet(Relay *relay, Frame frame, size_t length)
{
    Parcel *parcel = parcel_new(sizeof frame + length);
    memcpy(parcel->bytes, &frame, sizeof frame);
    *relay->last = parcel;
    relay->last = &parcel->next;
    return parcel->bytes + sizeof frame;
}

static void write_to_whet(Relay *relay)
{
    for (Parcel *parcel; (parcel = relay->for_whet);) {
        ssize_t count = send(PROCESS_CHANNEL, parcel->bytes + parcel->written, parcel->length - parcel->written,
                             MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count < 0 && (errno == EAGAIN || errno == EINTR))
            return;
        if (count >= 0 && (parcel->written += (size_t)count) < parcel->length)
            continue;
        relay->for_whet = parcel->next;
        free(parcel);
    }
    relay->last = &relay->for_whet;
}

static void read_from_whet(Relay *relay)
{
    Frame frame;
    Parcel *parcel = read_exactly(PROCESS_CHANNEL, &frame, sizeof frame) ? parcel_new((size_t)frame.length) : NULL;
    relay->whet_works = false;
    if (parcel && read_exactly(PROCESS_CHANNEL, parcel->bytes, parcel->length)) {
        send_to_rank(relay, parcel, frame.rank, TAG_MESSAGE);
        return;
    }
    free(parcel);
    relay->whet_ended = true;
    for (int rank = 0; rank < relay->size; rank++)
        if ((rank == 0) != (relay->rank == 0))
            send_to_rank(relay, parcel_new(0), rank, TAG_END);
}

/* Returns false if nothing has come. One probe may only move a message to where the next one finds it. */
static bool read_from_ranks(Relay *relay)
{
    int found = 0, length = 0;
    MPI_Status status;
    for (int probe = 0; probe < 2 && !found; probe++)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, &status);
    if (!found)
        return false;
    MPI_Get_count(&status, MPI_BYTE, &length);
    bool ends = status.MPI_TAG == TAG_END;
    char *bytes = queue_for_whet(relay, (Frame){status.MPI_SOURCE, ends ? FRAME_GONE : length}, (size_t)length);
    MPI_Recv(bytes, length, MPI_BYTE, status.MPI_SOURCE, status.MPI_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    relay->ends_due -= ends;
    relay->whet_works = relay->rank > 0 && !ends;
    return true;
}

static int nap_after(const Relay *relay, double silent_seconds)
{
    long nap = (long)(1e3 * silent_seconds) / NAPS_PER_SILENCE;
    if (relay->sending)
        return SHORTEST_NAP;
    if (relay->whet_works)
        return WORKING_NAP;
    return nap < SHORTEST_NAP ? SHORTEST_NAP : nap > LONGEST_NAP ? LONGEST_NAP : (int)nap;
}

static void pass_frames(Relay *relay)
{
    for (double last_news = MPI_Wtime(); !relay->whet_ended || relay->ends_due || relay->sending;) {
        while (read_from_ranks(relay))
            last_news = MPI_Wtime();
        write_to_whet(relay);
        forget_what_is_sent(relay);
        struct pollfd channel = {.fd = relay->whet_ended ? -1 : PROCESS_CHANNEL,
                                 .events = relay->for_whet ? POLLIN | POLLOUT : POLLIN};
        if (poll(&channel, 1, nap_after(relay, MPI_Wtime() - last_news)) > 0 && channel.revents & ~POLLOUT) {
            read_from_whet(relay);
            last_news = MPI_Wtime();
        }
    }
    write_to_whet(relay);
}

#ifdef __SANITIZE_ADDRESS__
/* MPI's libraries keep much of their memory to the end. */
int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
    return 1;
}
#endif

int main(int argc, char **argv)
{
    int type = 0;
    if (getsockopt(PROCESS_CHANNEL, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) != 0) {
        fputs("whet-mpi is started by whet itself: run `mpirun -n N whet tune ...`\n", stderr);
        return 2;
    }
    /* After these whet still has work to finish. This process dies with it in any case. */
    signal(SIGINT, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    signal(SIGHUP, SIG_IGN);

    Relay relay = {.last = &relay.for_whet};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &relay.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &relay.size);
    relay.ends_due = relay.rank ? 1 : relay.size - 1;
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0}); /* waking up then displaces no timed thread */
    queue_for_whet(&relay, (Frame){relay.rank, relay.size}, 0);
    pass_frames(&relay);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
