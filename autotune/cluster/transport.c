/* Both kinds are stream sockets here, so a rank that waits is asleep in poll(). */
#include "autotune/cluster/transport.h"

#include "autotune/cluster/frame.h"
#include "autotune/measure/clock.h"
#include "autotune/tune/child.h"

#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>

/* How often the interrupt's flag is looked at, and how long rank 0 waits for the others to tidy up. */
static const double POLL_SECONDS = 0.1, PARTING_SECONDS = 60;

Transport *transport_new(Arena *arena, int rank, int size)
{
    Transport *transport = NEW(arena, Transport);
    *transport = (Transport){rank, size, .routes = NEW_ARRAY(arena, Route, size)};
    for (int other = 0; other < size; other++)
        transport->routes[other].socket = -1;
    return transport;
}

typedef struct {
    const Transport *parent;
    int rank, socket;
    void (*serve)(Arena *arena, Transport *transport, void *data);
    void *data;
} Birth;

static void be_a_rank(Arena *arena, void *data)
{
    const Birth *birth = data;
    for (int earlier = 1; earlier <= birth->rank; earlier++)
        close(birth->parent->routes[earlier].socket);
    Transport *transport = transport_new(arena, birth->rank, birth->parent->size);
    transport->is_local = true;
    transport->routes[0].socket = birth->socket;
    birth->serve(arena, transport, birth->data);
}

Transport *transport_fork(Arena *arena, int size, void (*serve)(Arena *arena, Transport *transport, void *data),
                          void *data, const char **error)
{
    Transport *transport = transport_new(arena, 0, size);
    transport->is_local = true;
    for (int rank = 1; rank < size; rank++) {
        int ends[2] = {-1, -1};
        pid_t child = -1;
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
            transport->routes[rank].socket = ends[0];
            child = child_start(be_a_rank, &(Birth){transport, rank, ends[1], serve, data});
            close(ends[1]);
        }
        if (child < 0) {
            *error = arena_format(arena, "cannot start a process for each device: %s", strerror(errno));
            transport_close(transport);
            return NULL;
        }
        PUSH(arena, transport->processes, child);
    }
    return transport;
}

static bool send_exactly(int socket, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = TEMP_FAILURE_RETRY(send(socket, (const char *)bytes + done, length - done, MSG_NOSIGNAL));
        if (count < 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

void transport_send(const Transport *transport, int rank, const void *bytes, size_t length)
{
    int socket = transport->routes[rank].socket;
    Frame frame = {rank, (int32_t)length};
    if (socket >= 0 && send_exactly(socket, &frame, sizeof frame))
        send_exactly(socket, bytes, length);
}

static void lose_socket(Transport *transport, int socket)
{
    close(socket);
    for (int rank = 0; rank < transport->size; rank++)
        if (transport->routes[rank].socket == socket)
            transport->routes[rank] = (Route){-1, .missed = true};
}

/* Returns false if the socket has ended instead. */
static bool read_message(Transport *transport, Arena *arena, int rank, Delivery *delivery)
{
    int socket = transport->routes[rank].socket;
    Frame frame;
    if (read_exactly(socket, &frame, sizeof frame)) {
        size_t length = frame.length > 0 ? (size_t)frame.length : 0;
        *delivery = (Delivery){WAIT_DONE, transport->is_local ? rank : frame.rank, frame.length == FRAME_GONE,
                               (Text){arena, arena_allocate(arena, length + 1), length, .capacity = length + 1}};
        if (read_exactly(socket, delivery->bytes.data, length))
            return true;
    }
    lose_socket(transport, socket);
    return false;
}

/* A rank whose socket can be read; or -1. */
static int poll_routes(const Transport *transport, double seconds)
{
    /* One of the first two routes has the relay. */
    int count = transport->is_local && transport->size > 2 ? transport->size : 2;
    struct pollfd entries[count];
    for (int rank = 0; rank < count; rank++)
        entries[rank] = (struct pollfd){.fd = transport->routes[rank].socket, .events = POLLIN};
    if (poll(entries, (nfds_t)count, (int)ceil(1e3 * seconds)) > 0)
        for (int rank = 0; rank < count; rank++)
            if (entries[rank].revents)
                return rank;
    return -1;
}

Delivery transport_receive(Transport *transport, Arena *arena, double deadline, Interrupt interrupt)
{
    for (;;) {
        for (int rank = 0; rank < transport->size; rank++)
            if (transport->routes[rank].missed) {
                transport->routes[rank].missed = false;
                return (Delivery){WAIT_DONE, rank, .gone = true};
            }
        if (interrupt && *interrupt)
            return (Delivery){.wait = WAIT_INTERRUPTED};
        double left = deadline - clock_seconds();
        int rank = poll_routes(transport, fmax(0, fmin(left, POLL_SECONDS)));
        Delivery delivery;
        if (rank >= 0 && read_message(transport, arena, rank, &delivery))
            return delivery;
        if (rank < 0 && left <= 0)
            return (Delivery){.wait = WAIT_TIMED_OUT};
    }
}

void transport_close(Transport *transport)
{
    if (!transport)
        return;
    for (int rank = 0; rank < transport->size; rank++)
        if (transport->routes[rank].socket >= 0) {
            shutdown(transport->routes[rank].socket, SHUT_RDWR); /* a child may hold a copy */
            lose_socket(transport, transport->routes[rank].socket);
        }
    /* MPI's ranks end together, so one that leaves early must wait for rank 0. */
    double deadline = transport->rank ? INFINITY : clock_seconds() + PARTING_SECONDS;
    FOR_EACH (process, transport->processes) {
        process_wait(*process, deadline, NULL);
        process_kill(*process);
    }
    transport->processes.count = 0;
}
