/* What a bench owns: its libraries, each built once and kept in a temporary folder, its cases and its worker.
 * opening.c, trial.c and verify.c do the work. */
#include "autotune/measure/bench_state.h"

#include "autotune/measure/clock.h"
#include "autotune/record/digest.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static Library library_for(const Bench *bench, Candidate candidate, bool serial)
{
    int device = candidate.device && candidate.device->kind != DEVICE_CPU ? candidate.device->index : -1;
    const char *path =
        arena_format(bench->arena, "%s/%s-%d-%d.so", bench->folder.path,
                     digest_of(bench->arena, candidate.text, strlen(candidate.text)), device + 1, serial);
    return (Library){path, device, serial};
}

/* The file appears whole or not at all, since another process may be building it too. */
static ProcessResult build_file(const Bench *bench, const Library *library, const char *text, double seconds)
{
    if (access(library->path, R_OK) == 0)
        return (ProcessResult){.succeeded = true, .output = ""};
    BuildRequest request = {.arguments = bench->request.arguments,
                            .text = text,
                            .library = arena_format(bench->arena, "%s.%d.so", library->path, (int)getpid()),
                            .serial = library->serial,
                            .opencl = library->device >= 0,
                            .seconds = seconds,
                            .interrupt = bench->request.interrupt};
    ProcessResult result = toolchain_build(bench->arena, bench->request.toolchain, &request);
    if (result.succeeded && rename(request.library, library->path) != 0)
        result = (ProcessResult){.output =
                                     arena_format(bench->arena, "cannot write %s: %s", library->path, strerror(errno))};
    unlink(request.library);
    return result;
}

static const Library *find_built(const Bench *bench, const Library *wanted)
{
    FOR_EACH (built, bench->libraries)
        if (strcmp((*built)->path, wanted->path) == 0)
            return *built;
    return NULL;
}

const Library *bench_build(Bench *bench, Candidate candidate, bool serial, Trial *failure)
{
    Library wanted = library_for(bench, candidate, serial);
    const Library *built = find_built(bench, &wanted);
    if (built)
        return built;

    double left = bench->checker.runner.deadline - clock_seconds();
    ProcessResult result = build_file(bench, &wanted, candidate.text, fmin(BUILD_SECONDS, left));
    if (!result.succeeded) {
        bool interrupted = result.wait == WAIT_INTERRUPTED || (result.wait == WAIT_TIMED_OUT && left < BUILD_SECONDS);
        *failure = (Trial){.status = interrupted ? TRIAL_INTERRUPTED : TRIAL_BUILD_FAILED,
                           .message = interrupted ? "interrupted" : result.output};
        return NULL;
    }
    const Library *library = arena_copy(bench->arena, &wanted, sizeof wanted);
    PUSH(bench->arena, bench->libraries, library);
    return library;
}

const Library *bench_library(Bench *bench, Candidate candidate, Trial *failure)
{
    return candidate.text ? bench_build(bench, candidate, false, failure) : bench->own;
}

void bench_dismiss(Bench *bench, Candidate candidate)
{
    if (!candidate.text)
        return;
    Library wanted = library_for(bench, candidate, false);
    const Library *built = find_built(bench, &wanted);
    if (built)
        runner_release(&bench->checker.runner, built);
}

void bench_build_ahead(const Bench *bench, Candidate candidate)
{
    Library library = library_for(bench, candidate, false);
    Runner own = {.arena = bench->arena, .interrupt = bench->request.interrupt, .deadline = INFINITY};
    if (access(library.path, R_OK) != 0 && build_file(bench, &library, candidate.text, BUILD_SECONDS).succeeded)
        runner_load(&own, &library);
    runner_stop(&own);
}

void bench_close(Bench *bench)
{
    if (!bench)
        return;
    runner_stop(&bench->checker.runner);
    case_close(&bench->checker, &bench->tuned);
    case_close(&bench->checker, &bench->smaller);
    folder_remove(&bench->folder);
}

Baseline bench_baseline(const Bench *bench)
{
    return bench->baseline;
}

pid_t bench_worker(const Bench *bench)
{
    return bench->checker.runner.process;
}
