/* A trial on a GPU's resident arrays is mostly spent compiling, and leaves the host's cores idle. So children build the
 * variants that the search is likely to want next. They only leave files: the search takes the same course whether they
 * finish or not. With a crew there is no bench here to build for. */
#include "autotune/measure/clock.h"
#include "autotune/tune/run.h"

#include <string.h>
#include <unistd.h>

enum { HUNG_SECONDS = 180 };
static const double PARTING_SECONDS = 0.3;

typedef struct {
    const Run *run;
    const Device *device;
    AnswerList answers;
} Errand;

static void build(Arena *arena, void *data)
{
    const Errand *errand = data;
    alarm(HUNG_SECONDS);
    VariantRequest request = variant_request(errand->run, errand->device);
    request.answers = errand->answers;
    Variant variant = errand->run->request->generate(arena, &request);
    if (variant.text && variant.outlined)
        bench_build_ahead(errand->run->bench, (Candidate){variant.text, errand->device});
}

/* Returns false if they were taken on before. */
static bool take_on(Arena *arena, Contest *contest, AnswerList answers)
{
    const char *text = answers_text(arena, answers);
    FOR_EACH (taken, contest->foreseen)
        if (strcmp(*taken, text) == 0)
            return false;
    PUSH(arena, contest->foreseen, text);
    return true;
}

static void forget_finished(Run *run)
{
    int kept = 0;
    FOR_EACH (builder, run->builders) {
        if (process_wait(*builder, 0, NULL) == WAIT_DONE)
            process_kill(*builder);
        else
            run->builders.items[kept++] = *builder;
    }
    run->builders.count = kept;
}

void build_ahead(Run *run, Contest *contest, AnswerList current)
{
    int most = run->request->builders;
    if (!run->bench || !contest->device->gpu || !run->request->device_data || most < 1)
        return;
    take_on(run->arena, contest, current);
    forget_finished(run);
    Arena *scratch = arena_new();
    StartList likely = search_foresee(contest->search, scratch, 2 * most);
    FOR_EACH (answers, likely) {
        if (run->builders.count == most || !take_on(run->arena, contest, *answers))
            continue;
        pid_t builder = child_start(build, &(Errand){run, contest->device, *answers});
        if (builder > 0)
            PUSH(run->arena, run->builders, builder);
    }
    arena_free(scratch);
}

void stop_building_ahead(Run *run)
{
    /* As an interrupt, this has a builder end its compiler too. */
    FOR_EACH (builder, run->builders)
        kill(*builder, SIGTERM);
    double deadline = clock_seconds() + PARTING_SECONDS;
    FOR_EACH (builder, run->builders) {
        process_wait(*builder, deadline, NULL);
        process_kill(*builder);
    }
    run->builders.count = 0;
}
