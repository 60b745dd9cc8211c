/* Variants run in the bench's worker, as in any run, so their crashes and hangs come back as trials. */
#include "autotune/tune/service.h"

#include "autotune/measure/clock.h"
#include "autotune/tune/run.h"

struct Service {
    TuneRequest request;
    Run run;
    ArgumentsList sizes;
    int opened; /* how many of them have been */
    DeviceList devices;
    pid_t hushed; /* the worker, while it is stopped; or 0 */
};

static void keep_quiet(void *user, const TuneEvent *event)
{
    (void)user, (void)event;
}

Service *service_new(Arena *arena, const TuneRequest *request, ArgumentsList sizes, DeviceList devices)
{
    Service *service = NEW(arena, Service);
    *service = (Service){*request, {arena, .request = &service->request}, sizes, .devices = devices};
    service->request.report = keep_quiet;
    return service;
}

void service_end(Service *service)
{
    if (service)
        run_close_bench(&service->run);
}

static Report open_next(Service *service, double budget)
{
    if (service->opened == service->sizes.count)
        return (Report){.error = "it has no more sizes"};
    service->request.arguments = service->sizes.items[service->opened++];
    service->request.budget = budget;
    service->run.started = clock_seconds();
    TuneResult result = {0};
    TuneStatus status = run_open_bench(&service->run, &result);
    const char *error = result.error ? result.error : "it was interrupted";
    return (Report){status == TUNE_DONE ? NULL : error, (int)status, .number = service->run.opening_seconds};
}

static Trial make_trial(Bench *bench, const Order *order, Candidate candidate)
{
    if (order->kind == ORDER_MEASURE)
        return bench_measure(bench, candidate, order->to_beat,
                             order->seconds > 0 ? clock_seconds() + order->seconds : 0);
    return order->kind == ORDER_ADMIT ? bench_admit(bench, candidate) : bench_turn(bench, candidate);
}

static Report use_bench(Bench *bench, Arena *scratch, const Order *order, const Device *device)
{
    int count = order->texts.count;
    Candidate *candidates = NEW_ARRAY(scratch, Candidate, count);
    for (int index = 0; index < count; index++)
        candidates[index] = (Candidate){order->texts.items[index], device};

    Report report = {0};
    switch (order->kind) {
    case ORDER_BUILD:
        bench_build_ahead(bench, *candidates);
        break;
    case ORDER_MEASURE:
    case ORDER_ADMIT:
    case ORDER_TURN:
        PUSH(scratch, report.trials, make_trial(bench, order, *candidates));
        break;
    case ORDER_RACE:
        report.trials.items = NEW_ARRAY(scratch, Trial, report.trials.count = count);
        report.number = bench_race(bench, candidates, count, order->seconds, report.trials.items);
        break;
    case ORDER_VERIFY:
        report.verdict = bench_verify(bench, *candidates, order->edges.items, order->edges.count, order->seconds);
        break;
    case ORDER_POOL_ERRORS:
        report.errors.items = NEW_ARRAY(scratch, double, report.errors.count = count);
        report.number = bench_pool_errors(bench, candidates, count, order->seconds, report.errors.items);
        break;
    case ORDER_DISMISS:
        for (int index = 0; index < count; index++)
            bench_dismiss(bench, candidates[index]);
        break;
    case ORDER_LOAD:
        report.load = load_now(bench_worker(bench));
        break;
    default:
        report.error = "it got an order that is not for a bench";
    }
    return report;
}

Report service_carry_out(Service *service, Arena *scratch, const Order *order)
{
    Run *run = &service->run;
    const Device *device = &service->devices.items[order->seat];
    if (service->hushed)
        kill(service->hushed, SIGCONT);

    Report report = {0};
    if (order->kind == ORDER_OPEN)
        report = open_next(service, order->seconds);
    else if (order->kind == ORDER_CLOSE)
        run_close_bench(run);
    else if (order->kind == ORDER_LIMIT)
        report.limit = find_limit(run, device);
    else
        report = run->bench ? use_bench(run->bench, scratch, order, device) : (Report){.error = "it has no bench"};

    report.baseline = run_baseline(run);
    service->hushed = order->hush && run->bench ? bench_worker(run->bench) : 0;
    if (service->hushed)
        kill(service->hushed, SIGSTOP);
    return report;
}
