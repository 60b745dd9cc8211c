/* What a bench owns: its libraries, each built once and kept in a temporary folder, its cases and its worker.
 * opening.c, trial.c and verify.c do the work. */
#include "autotune/measure/bench_state.h"

#include "autotune/measure/clock.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

const Library *bench_build(Bench *bench, Candidate candidate, bool serial, Trial *failure)
{
    int device = candidate.device && candidate.device->kind == DEVICE_OPENCL ? candidate.device->index : -1;
    FOR_EACH (built, bench->libraries)
        if ((*built)->device == device && (*built)->serial == serial && strcmp((*built)->text, candidate.text) == 0)
            return *built;

    double left = bench->checker.runner.deadline - clock_seconds();
    BuildRequest request = {.arguments = bench->request.arguments,
                            .text = candidate.text,
                            .library =
                                arena_format(bench->arena, "%s/%d.so", bench->folder.path, bench->libraries.count),
                            .serial = serial,
                            .opencl = device >= 0,
                            .seconds = fmin(BUILD_SECONDS, left),
                            .interrupt = bench->request.interrupt};
    ProcessResult result = toolchain_build(bench->arena, bench->request.toolchain, &request);
    if (!result.succeeded) {
        unlink(request.library);
        bool interrupted = result.wait == WAIT_INTERRUPTED || (result.wait == WAIT_TIMED_OUT && left < BUILD_SECONDS);
        *failure = (Trial){.status = interrupted ? TRIAL_INTERRUPTED : TRIAL_BUILD_FAILED,
                           .message = interrupted ? "interrupted" : result.output};
        return NULL;
    }
    Library *library = NEW(bench->arena, Library);
    *library = (Library){arena_format(bench->arena, "%s", candidate.text), request.library, device, serial};
    PUSH(bench->arena, bench->libraries, library);
    return library;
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
