#include "tests/fuzz/trials.h"

#include "ast/import/import.h"
#include "autotune/measure/device_queue.h"
#include "autotune/tune/child.h"
#include "tests/fuzz/scripts.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ANSWER_ROUNDS = 3, PATIENCE_SECONDS = 120 };

Trial random_trial(Arena *arena, const Fuzzer *fuzzer, long seed)
{
    Trial trial = {random_function(arena, seed), fuzzer->device, .random = {~(uint64_t)seed}, .draw = true,
                   .optimization = fuzzer->optimization};
    Random *random = &trial.random;
    long largest = trial.function.depth > 1 ? ONE_OF(random, long, 500, 3000) : 10000000;
    for (int k = 0; k < SIZE_COUNT; k++)
        trial.tuned[k] = trial.function.large ? largest : ONE_OF(random, long, 3, 20, 100, 1000, 1000, 4096, largest);
    for (int k = 0; k < RUN_COUNT; k++)
        PUSH(arena, trial.runs, random_run(random, &trial.function, k == RUN_COUNT - 1));

    /* Code that was meant for another machine must be right on this one too. */
    trial.device.cores = ONE_OF(random, int, 2, 4, 16);
    if (trial.device.kind == DEVICE_MIXED) {
        Device *members = arena_copy(arena, trial.device.members, (size_t)trial.device.member_count * sizeof *members);
        for (int k = 1; k < trial.device.member_count; k++)
            members[k].gpu = chance(random, 60);
        trial.device.members = members;
    } else if (trial.device.kind == DEVICE_OPENCL) {
        trial.device.gpu = chance(random, 60);
    } else if (chance(random, 50)) {
        bool narrow = trial.device.vector_bytes == 16 || chance(random, 40);
        trial.device.vector_bytes = narrow ? 16 : 32;
        trial.device.instructions = narrow ? "" : "avx2,fma";
    }
    /* Small caches bring small blocks, of which a short run has several. */
    if (trial.device.kind == DEVICE_CPU && chance(random, 40))
        trial.device.cache_bytes[1] = 8192;
    return trial;
}

static void conclude(Trial *trial, Verdict verdict, const char *symptom)
{
    trial->outcome.verdict = verdict;
    trial->outcome.symptom = symptom;
}

static const char *save(Arena *arena, const Fuzzer *fuzzer, const char *name, const char *text)
{
    const char *path = arena_format(arena, "%s/%s", fuzzer->folder, name);
    FILE *file = fopen(path, "we");
    if (!file || fputs(text, file) < 0 || fclose(file)) {
        perror(path);
        abort();
    }
    return path;
}

typedef struct {
    const Fuzzer *fuzzer;
    Trial *trial;
    const char *references, *variants; /* shared objects */
    Trace *traces[RUN_COUNT];          /* NULL for a run that is undefined */
    volatile int *run;                 /* the one in hand, in shared memory */
    bool is_done;
} Job;

/* A rewrite that is off by default is tested only by turning it on, and only a temporary that is not inlined can become
 * a variable. Other changes mostly take a rare step away: tasks, staging or tiles. */
static int odds_of_change(const Choice *choice, int boldness)
{
    if (strstr(choice->name, ".outline"))
        return 0;
    if (strstr(choice->name, ".inline") || (strstr(choice->name, ".steps") && choice->answer == 1))
        return 50;
    if (strstr(choice->name, ".fuse") || strstr(choice->name, ".stage") || strstr(choice->name, ".transposition"))
        return boldness / 3;
    if (strstr(choice->name, ".arrange") || strstr(choice->name, ".contraction") || strstr(choice->name, ".device_") ||
        (strstr(choice->name, ".pack") && choice->answer))
        return boldness / 6;
    return choice->values.count == 2 && choice->answer == 0 ? 70 : boldness;
}

/* An answer may bring new questions, so this goes round a few times. Answers that are refused are taken back. */
static Variant draw_answers(Arena *arena, Random *random, VariantRequest *request, Variant variant)
{
    int boldness = ONE_OF(random, int, 0, 30, 60, 100), seen = 0;
    StringList asked = {0};
    for (int round = 0; round < ANSWER_ROUNDS; round++, seen = request->answers.count) {
        VariantRequest bolder = *request;
        FOR_EACH (choice, variant.choices) {
            bool fresh = true;
            FOR_EACH (name, asked)
                fresh = fresh && strcmp(*name, choice->name) != 0;
            PUSH(arena, asked, choice->name);
            int answer = choice->values.count == 2 ? choice->values.items[choice->values.items[0] == choice->answer]
                                                   : choice->values.items[below(random, choice->values.count)];
            if (fresh && answer != choice->answer && chance(random, odds_of_change(choice, boldness)))
                PUSH(arena, bolder.answers, (Answer){choice->name, answer});
        }
        if (bolder.answers.count == seen)
            break;
        Variant next = generate_variant(arena, &bolder);
        if (next.text || strstr(next.refusal.message, "a bug in whet")) {
            *request = bolder;
            variant = next;
        }
    }
    return variant;
}

static void specialize(Arena *arena, void *data)
{
    const Job *job = data;
    Trial *trial = job->trial;
    const char *source = function_source(arena, &trial->function), *error = NULL;
    source = job->fuzzer->plant ? job->fuzzer->plant(arena, source) : source;
    ImportRequest import = {.path = save(arena, job->fuzzer, "program.c", source), .function = trial->function.name};
    const Program *program = import_program(arena, &import, &error);
    if (!program) {
        conclude(trial, INVALID, error);
        return;
    }
    /* Members and globals get values that they may not have when it runs, which must only steer choices. */
    long *tuned = NEW_ARRAY(arena, long, program->parameters.count);
    for (int k = 0; k < program->parameters.count; k++)
        tuned[k] = trial->tuned[k < program->declared_count ? k : k % SIZE_COUNT];
    VariantRequest request = {program,
                              tuned,
                              trial->function.exact,
                              &trial->device,
                              .forced = trial->device.kind != DEVICE_CPU,
                              .answers = trial->answers};
    bool scripts = job->fuzzer->scripts;
    Variant variant = scripts ? scripted_variant(arena, trial, request) : generate_variant(arena, &request);
    if (!scripts && !variant.text && !request.answers.count && !request.forced)
        conclude(trial, WHET_FAILED, arena_format(arena, "the defaults are refused: %s", variant.refusal.message));
    else if (!scripts && trial->draw)
        variant = draw_answers(arena, &trial->random, &request, variant);
    trial->answers = request.answers;
    trial->outcome.text = variant.text;
    trial->outcome.outlined = variant.text ? variant.outlined : 0;
    if (variant.text)
        trial->outcome.coverage = coverage_of(arena, &request, &variant, source);
    PUSH(arena, variant.notes, variant.refusal);
    FOR_EACH (loop, variant.loops)
        PUSH(arena, variant.notes, loop->obstacle);
    FOR_EACH (note, variant.notes)
        if (note->message && strstr(note->message, "a bug in whet"))
            conclude(trial, WHET_FAILED, note->message);
}

static void carry_trial(Wire *wire, void *data)
{
    Trial *trial = ((Job *)data)->trial;
    WIRE_VALUE(wire, trial->outcome);
    wire_string(wire, &trial->outcome.symptom);
    wire_string(wire, &trial->outcome.text);
    wire_string(wire, &trial->script);
    WIRE_LIST(wire, trial->answers);
    FOR_EACH (answer, trial->answers)
        wire_string(wire, &answer->name);
}

/* Returns how the child died, or NULL. */
static const char *in_child(Arena *arena, void (*work)(Arena *, void *), Job *job)
{
    const char *cause = NULL;
    ChildTask task = {work, carry_trial, job, PATIENCE_SECONDS, NULL};
    return child_run(arena, &task, &cause) == CHILD_DONE ? NULL : cause;
}

static void *load(Arena *arena, const char *library, const Trial *trial, const char *suffix)
{
    void *handle = dlopen(library, RTLD_NOW);
    void *symbol = handle ? dlsym(handle, arena_format(arena, "%s_%s", trial->function.name, suffix)) : NULL;
    if (!symbol) {
        (void)fprintf(stderr, "%s\n", dlerror());
        abort();
    }
    return symbol;
}

static void trace_run(Arena *arena, void *data)
{
    const Job *job = data;
    run_reference((ReferenceEntry *)load(arena, job->references, job->trial, "reference"), &job->trial->function,
                  &job->trial->runs.items[*job->run], job->traces[*job->run]);
}

static void note_error(void *user, const char *message)
{
    conclude(user, RUN_FAILED, strdup(message));
}

static bool has_threads(void)
{
    glob_t tasks = {0};
    bool several = !glob("/proc/self/task/*", 0, NULL, &tasks) && tasks.gl_pathc > 1;
    globfree(&tasks);
    return several;
}

/* Opens the queue if it needs one, and that is not open yet. */
static void compare_on(Arena *arena, const Job *job, DeviceQueue *queue)
{
    Trial *trial = job->trial;
    setenv("OMP_NUM_THREADS", "3", 0);
    setenv("OMP_WAIT_POLICY", "passive", 0);
    void *const *entries = load(arena, job->variants, trial, "entries");
    if (trial->device.kind == DEVICE_OPENCL && !queue->queue &&
        device_queue_open(queue, trial->device.index, false) != CL_SUCCESS)
        conclude(trial, RUN_FAILED, "the device does not open");
    whet_context_1 context = {.queue = queue->queue, .on_error = note_error, .user = trial};
    ((int (*)(whet_context_1 *))entries[0])(&context);
    for (int k = 0; k < trial->runs.count && trial->outcome.verdict == PASSED; k++) {
        if (!job->traces[k])
            continue;
        *job->run = k;
        context.fallbacks = 0;
        const char *difference = run_variant(arena, (VariantEntry *)entries[1], &context, &trial->function,
                                             &trial->runs.items[k], job->traces[k]);
        if (difference)
            conclude(trial, RUN_FAILED, difference);
        trial->outcome.compared++;
        trial->outcome.tuned_runs += !context.fallbacks;
    }
    trial->outcome.threaded = trial->device.kind == DEVICE_CPU && has_threads();
    ((void (*)(whet_context_1 *))entries[2])(&context);
}

static void compare_runs(Arena *arena, void *job)
{
    compare_on(arena, job, &(DeviceQueue){0});
}

typedef LIST(Job) JobList;

static void compare_together(Arena *arena, void *data)
{
    DeviceQueue queue = {0};
    FOR_EACH (job, *(JobList *)data) {
        compare_on(arena, job, &queue);
        job->is_done = job->trial->outcome.verdict == PASSED;
        if (!job->is_done)
            return;
    }
}

static void carry_passed(Wire *wire, void *data)
{
    FOR_EACH (job, *(JobList *)data) {
        WIRE_VALUE(wire, job->is_done);
        if (job->is_done) {
            WIRE_VALUE(wire, job->trial->outcome.compared);
            WIRE_VALUE(wire, job->trial->outcome.tuned_runs);
        }
    }
}

static bool is_runnable(const Trial *trial)
{
    return trial->outcome.verdict == PASSED && trial->outcome.outlined;
}

static Job traced(Arena *arena, Job job)
{
    for (int k = 0; k < job.trial->runs.count; k++) {
        *job.run = k;
        job.traces[k] = trace_new(&job.trial->function, &job.trial->runs.items[k]);
        if (in_child(arena, trace_run, &job)) {
            trace_free(job.traces[k]);
            job.traces[k] = NULL;
        }
    }
    return job;
}

/* Opening a device takes longer than a trial, so all share one child until any fails. */
static void run_trials(Arena *arena, Job model, Trial *trials, int count)
{
    JobList jobs = {0};
    model.run = (int *)map(sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED);
    for (model.trial = trials; model.trial < trials + count; model.trial++)
        if (is_runnable(model.trial))
            PUSH(arena, jobs, traced(arena, model));
    const char *cause = NULL;
    if (model.fuzzer->device.kind != DEVICE_CPU && jobs.count > 1)
        child_run(arena, &(ChildTask){compare_together, carry_passed, &jobs, PATIENCE_SECONDS, NULL}, &cause);
    FOR_EACH (job, jobs) {
        cause = job->is_done ? NULL : in_child(arena, compare_runs, job);
        if (cause)
            conclude(job->trial, RUN_FAILED, arena_format(arena, "the variant died: %s", cause));
        job->trial->outcome.failed_run = *job->run;
        for (int k = 0; k < job->trial->runs.count; k++)
            if (job->traces[k])
                trace_free(job->traces[k]);
    }
    munmap((void *)model.run, sizeof(int));
}

/* Returns the compiler's first error, or NULL. */
static const char *build(Arena *arena, const Fuzzer *fuzzer, const char *code, const char *library,
                         const char *const flags[])
{
    const char *source = save(arena, fuzzer, "batch.c", arena_format(arena, "%s%s", code, opaque_definitions()));
    const char *const common[] = {fuzzer->compiler, "-w", "-pipe", "-shared", "-fPIC", source, "-o", library, "-lm"};
    StringList words = {0};
    for (int k = 0; k < COUNT_OF(common); k++)
        PUSH(arena, words, common[k]);
    for (; *flags; flags++)
        PUSH(arena, words, *flags);
    ProcessResult result = process_run(arena, words, 5 * PATIENCE_SECONDS, NULL);
    unlink(source);
    const char *error = strstr(result.output, "error") ? strstr(result.output, "error") : result.output;
    return result.succeeded ? NULL : arena_string(arena, error, strcspn(error, "\n"));
}

static void build_and_run(Arena *arena, const Fuzzer *fuzzer, Trial *trials, int count)
{
    Text references = {.arena = arena}, variants = {.arena = arena};
    text_add(&references, "%s%s", REFERENCE_SUPPORT, preamble(arena, NULL, true));
    text_add(&variants, "%s", preamble(arena, NULL, false));
    int runnable = 0;
    for (Trial *trial = trials; trial < trials + count; trial++) {
        if (!is_runnable(trial))
            continue;
        const char *name = trial->function.name;
        text_add(&references, "%s", reference_text(arena, &trial->function));
        text_add(&variants, "%s\nvoid *const %s_entries[] = {whet_%s_prepare, whet_%s_run, whet_%s_release};\n",
                 trial->outcome.text, name, name, name, name);
        runnable++;
    }
    if (!runnable)
        return;

    Job job = {fuzzer, .references = arena_format(arena, "%s/references.so", fuzzer->folder),
               .variants = arena_format(arena, "%s/variants.so", fuzzer->folder)};
    const char *const checked[] = {"-O0", "-ffp-contract=off", "-fsanitize-undefined-trap-on-error",
                                   "-fsanitize=signed-integer-overflow,float-cast-overflow,integer-divide-by-zero",
                                   NULL};
    const char *const tuned[] = {trials->optimization, "-fopenmp",
                                 fuzzer->device.kind == DEVICE_CPU ? NULL : "-lOpenCL", NULL};
    const char *invalid = build(arena, fuzzer, references.data, job.references, checked);
    const char *error = invalid ? invalid : build(arena, fuzzer, variants.data, job.variants, tuned);
    if (!error)
        run_trials(arena, job, trials, count);
    for (job.trial = trials; error && job.trial < trials + count; job.trial++) {
        if (!is_runnable(job.trial))
            continue;
        if (runnable > 1)
            build_and_run(arena, fuzzer, job.trial, 1);
        else
            conclude(job.trial, invalid ? INVALID : BUILD_FAILED, error);
    }
    unlink(job.references);
    unlink(job.variants);
}

void try_batch(Arena *arena, const Fuzzer *fuzzer, Trial *trials, int count)
{
    for (Trial *trial = trials; trial < trials + count; trial++) {
        memset(&trial->outcome, 0, sizeof trial->outcome);
        const char *cause = in_child(arena, specialize, &(Job){.fuzzer = fuzzer, .trial = trial});
        if (cause)
            conclude(trial, WHET_FAILED, arena_format(arena, "whet died: %s", cause));
        else
            trial->draw = false;
    }
    unlink(arena_format(arena, "%s/program.c", fuzzer->folder));
    build_and_run(arena, fuzzer, trials, count);
}
