#include "tests/fuzz/shrink.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Fuzzer *fuzzer;
    Trial best;
    int tries_left;
} Shrinker;

static bool still_fails(Shrinker *shrinker, Trial candidate)
{
    if (shrinker->tries_left-- <= 0)
        return false;
    try_batch(shrinker->arena, shrinker->fuzzer, &candidate, 1);
    if (candidate.outcome.verdict != shrinker->best.outcome.verdict)
        return false;
    shrinker->best = candidate;
    return true;
}

static bool fails_on(Shrinker *shrinker, Run run)
{
    Trial candidate = shrinker->best;
    candidate.runs = (RunList){0};
    PUSH(shrinker->arena, candidate.runs, run);
    return still_fails(shrinker, candidate);
}

/* Outer pieces come first in the text. Whole lines go before the parts of any, since they take the most with them. */
static void shrink_pieces(Shrinker *shrinker, bool lines)
{
    for (size_t at = 0; shrinker->best.function.marked[at];) {
        Trial candidate = shrinker->best;
        const char *marked = candidate.function.marked;
        bool shrunk = false;
        if (marked[at] == MARK_PIECE) {
            Piece piece = piece_at(marked + at);
            candidate.function.marked = with_simpler_piece(shrinker->arena, marked, piece);
            shrunk = (!lines || memchr(piece.begin, '\n', (size_t)(piece.simple - piece.begin))) &&
                     still_fails(shrinker, candidate);
        }
        at += !shrunk;
    }
}

static void shrink_answers(Shrinker *shrinker)
{
    for (int dropped = shrinker->best.answers.count - 1; dropped >= 0; dropped--) {
        Trial candidate = shrinker->best;
        candidate.answers = (AnswerList){0};
        for (int k = 0; k < shrinker->best.answers.count; k++)
            if (k != dropped)
                PUSH(shrinker->arena, candidate.answers, shrinker->best.answers.items[k]);
        still_fails(shrinker, candidate);
    }
}

/* Later steps go first, since they may need the loops that earlier ones make. */
static void shrink_script(Shrinker *shrinker)
{
    for (size_t end = shrinker->best.script ? strlen(shrinker->best.script) : 0; end > 0;) {
        Trial candidate = shrinker->best;
        size_t begin = end - 1;
        while (begin > 0 && candidate.script[begin - 1] != '\n')
            begin--;
        candidate.script =
            arena_format(shrinker->arena, "%.*s%s", (int)begin, candidate.script, candidate.script + end);
        still_fails(shrinker, candidate);
        end = begin;
    }
}

static void shrink_run(Shrinker *shrinker)
{
    Run run = shrinker->best.runs.items[0];
    if (run.alias != run.aliased) {
        run.alias = run.aliased;
        fails_on(shrinker, run);
    }
    for (int k = 0; k < SIZE_COUNT; k++)
        do {
            run = shrinker->best.runs.items[0];
            run.sizes[k] /= 3;
        } while (run.sizes[k] && fails_on(shrinker, run));
}

Trial shrink(Arena *arena, const Fuzzer *fuzzer, Trial failure, int tries)
{
    Shrinker shrinker = {arena, fuzzer, failure, tries};
    bool one_run =
        failure.outcome.verdict == RUN_FAILED && fails_on(&shrinker, failure.runs.items[failure.outcome.failed_run]);
    Trial candidate = shrinker.best;
    candidate.optimization = "-O0";
    still_fails(&shrinker, candidate);
    candidate = shrinker.best;
    candidate.answers = (AnswerList){0};
    if (failure.answers.count)
        still_fails(&shrinker, candidate);
    shrink_script(&shrinker);
    shrink_pieces(&shrinker, true);
    shrink_answers(&shrinker);
    shrink_pieces(&shrinker, false);
    if (one_run)
        shrink_run(&shrinker);
    return shrinker.best;
}

const char *describe(Arena *arena, const Trial *trial)
{
    Text text = {.arena = arena};
    const Device *device = &trial->device;
    const long *tuned = trial->tuned;
    text_add(&text, "/* %s\n * %s math, %s, %s with %d cores and %d-byte vectors\n", trial->outcome.symptom,
             trial->function.exact ? "exact" : "relaxed", trial->optimization,
             device->kind == DEVICE_CPU ? "CPU"
             : device->gpu              ? "OpenCL GPU"
                                        : "OpenCL CPU",
             device->cores, device->vector_bytes);
    text_add(&text, " * tuned for n=%ld m=%ld p=%ld ld=%ld\n * answers:", tuned[0], tuned[1], tuned[2], tuned[3]);
    FOR_EACH (answer, trial->answers)
        text_add(&text, " %s=%d", answer->name, answer->value);
    text_add(&text, "\n * steps:");
    for (int k = 0; k < FEATURE_COUNT; k++)
        if (trial->outcome.coverage.has[k])
            text_add(&text, " %s", feature_name(k));
    if (trial->outcome.verdict == RUN_FAILED) {
        const Run *run = &trial->runs.items[trial->outcome.failed_run];
        text_add(&text, "\n * run with n=%ld m=%ld p=%ld ld=%ld%s", run->sizes[0], run->sizes[1], run->sizes[2],
                 run->sizes[3], run->special ? ", NaN and infinities" : "");
        if (run->alias != run->aliased)
            text_add(&text, ", %c = %c + %d", 'a' + run->alias, 'a' + run->aliased, run->shift);
    }
    if (trial->script)
        text_add(&text, "\n * script:\n%s", trial->script);
    text_add(&text, " */\n%s", function_source(arena, &trial->function));
    return text_string(&text);
}
