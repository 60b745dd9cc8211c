/* Every rank but 0: it sets itself up as it is told, and then lends its bench. It prints nothing.
 *
 * While it works it does not read, so a message or the end of its socket comes as a signal, and interrupts the work. */
#include "autotune/cli/ranks.h"

#include "autotune/cluster/mirror.h"
#include "autotune/tune/devices.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile sig_atomic_t interrupt_flag, watched_socket = -1;

typedef struct {
    Arena *arena;
    Transport *transport;
    Roles roles;
    DeviceList present;
    Mirror mirror;
    Service *service;
} Rank;

/* SIGIO also comes late, for the order that is being carried out, and for room to write. */
static void take_signal(int signal_number)
{
    int cause = errno;
    if (signal_number != SIGIO || poll(&(struct pollfd){.fd = watched_socket, .events = POLLIN}, 1, 0) > 0)
        interrupt_flag = 1;
    errno = cause;
}

/* A job that is cancelled signals every rank, and rank 0 then needs one to check the best so far. */
static void handle_signals(int socket)
{
    static const int signals[] = {SIGIO, SIGINT, SIGTERM, SIGHUP};
    struct sigaction action = {.sa_handler = take_signal, .sa_flags = SA_RESTART};
    for (int index = 0; index < COUNT_OF(signals); index++)
        sigaction(signals[index], &action, NULL);
    watched_socket = socket;
    fcntl(socket, F_SETOWN, getpid());
    fcntl(socket, F_SETFL, fcntl(socket, F_GETFL) | O_ASYNC);
}

static Report survey(Rank *rank, const Order *order)
{
    if (order->number) {
        setenv("OMP_NUM_THREADS", arena_format(rank->arena, "%ld", order->number), true);
        unsetenv("OMP_THREAD_LIMIT");
    }
    const char *warning = NULL;
    if (!strcmp(order->texts.items[0], "cpu"))
        PUSH(rank->arena, rank->present, cpu_device(rank->arena));
    else
        rank->present = devices_present(rank->arena, &warning);
    return (Report){.error = strcmp(order->texts.items[0], "all") != 0 ? warning : NULL,
                    .whereabouts = whereabouts_here(rank->arena),
                    .devices = rank->present};
}

/* Rank 0 has given the same notes already. */
static bool prepare_silently(const Rank *rank, const CommandLine *line, Preparation *preparation, const char **error)
{
    int kept = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0), nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool is_silent = kept >= 0 && nowhere >= 0 && dup2(nowhere, STDERR_FILENO) >= 0;
    bool prepared = rank->roles.prepare(rank->arena, line, preparation, error);
    if (is_silent)
        dup2(kept, STDERR_FILENO);
    if (kept >= 0)
        close(kept);
    if (nowhere >= 0)
        close(nowhere);
    return prepared;
}

static Report prepare(Rank *rank, const Order *order)
{
    Arena *arena = rank->arena;
    Report report = {0};
    if (!rank->transport->is_local && (report.error = mirror_enter(arena, &rank->mirror, order->texts.items[0])))
        return report;
    LIST(char *) words = {0};
    PUSH(arena, words, arena_format(arena, "--device=%s", device_label(arena, &rank->present.items[order->seat])));
    for (int index = 2; index < order->texts.count; index++)
        PUSH(arena, words, arena_format(arena, "%s", mirror_word(arena, &rank->mirror, order->texts.items[index])));
    setenv("CC", order->texts.items[1] ? order->texts.items[1] : "", true);
    CommandLine *line = NEW(arena, CommandLine);
    Preparation preparation;
    if (!command_line_parse(arena, &tune_command.grammar, words.count, words.items, line, &report.error) ||
        !prepare_silently(rank, line, &preparation, &report.error))
        return report;
    TuneRequest request = *preparation.request;
    request.interrupt = &interrupt_flag;
    rank->service = service_new(arena, &request, preparation.sizes, rank->present);
    return (Report){.compiler = request.toolchain->identity, .hash = preparation.sizes.items[0]->program->hash};
}

static Report carry_out(Rank *rank, Arena *scratch, const Order *order)
{
    switch (order->kind) {
    case ORDER_SURVEY:
        return survey(rank, order);
    case ORDER_RETREAT:
        keep_share_of_cores(scratch, rank->transport->rank, rank->transport->size);
        return (Report){.whereabouts = whereabouts_here(scratch)};
    case ORDER_FILE:
        return (Report){.error = mirror_write(rank->arena, &rank->mirror, order->texts.items[0], order->texts.items[1],
                                              order->number, &order->bytes)};
    case ORDER_PREPARE:
        return prepare(rank, order);
    default:
        return rank->service ? service_carry_out(rank->service, scratch, order) : (Report){.error = "it is not set up"};
    }
}

void serve_rank_0(Arena *arena, Transport *transport, Roles roles)
{
    Rank rank = {arena, transport, .roles = roles};
    handle_signals(transport->routes[0].socket);
    for (bool gone = false; !gone;) {
        Arena *scratch = arena_new();
        Delivery delivery = transport_receive(transport, scratch, INFINITY, NULL);
        gone = delivery.gone;
        interrupt_flag = 0;
        take_signal(SIGIO);
        Order order;
        if (!gone && !order_read(delivery.bytes, &order))
            report_send(transport, (Report){.error = "it runs another version of whet"});
        else if (!gone && order.kind != ORDER_CANCEL)
            report_send(transport, carry_out(&rank, scratch, &order));
        arena_free(scratch);
    }
    watched_socket = -1;
    service_end(rank.service);
    mirror_remove(&rank.mirror);
}
