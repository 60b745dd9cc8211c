/* A changed source ends the check, since the variant is then for another function. A changed compiler or driver does
 * not: that is when one most wants to know whether the variant still works. */
#include "autotune/report/check.h"

#include "autotune/record/dialect.h"
#include "autotune/record/standing.h"

#include <string.h>

static const double VERIFYING_SECONDS = 20, TIMING_SECONDS_IN_ALL = 1;

/* As in tuning, a speed-up below this is a tie. */
static const double LEAST_GAIN = 1.03;

static void find(EntryCheck *check, CheckFinding finding, const char *message)
{
    if (finding <= check->finding)
        return;
    check->finding = finding;
    check->message = message;
}

static void find_stale(Arena *arena, EntryCheck *check, const char *cause, const char *message)
{
    PUSH(arena, check->stale, (Staleness){cause, message});
    find(check, FINDING_STALE, NULL);
}

/* gcc's starts with the name that it was called by. */
static const char *version_in(const char *identity)
{
    const char *space = strchr(identity, ' ');
    return space && space[1] == '(' ? space : identity;
}

/* Returns false if there is no compiler to go on with. */
static bool check_tools(Arena *arena, EntryCheck *check, const Machine *machine, const Entry *entry,
                        const Device *device)
{
    Toolchain toolchain;
    const char *error = NULL;
    bool works = machine_compiler(arena, machine, entry, &toolchain, &error);
    if (!works)
        find_stale(arena, check, "compiler",
                   arena_format(arena, "tuned with %s, but `%s` does not run here; --cc names another", entry->compiler,
                                toolchain.command));
    else if (strcmp(version_in(toolchain.identity), version_in(entry->compiler)) != 0)
        find_stale(arena, check, "compiler",
                   arena_format(arena, "tuned with %s, but this is %s", entry->compiler, toolchain.identity));
    if (strcmp(device->driver, entry->device.driver) != 0)
        find_stale(arena, check, "driver",
                   arena_format(arena, "tuned with %s, but this is %s", entry->device.driver, device->driver));
    return works;
}

static void find_failure(Arena *arena, EntryCheck *check, TrialStatus status, const char *message)
{
    if (status == TRIAL_CUT_SHORT || status == TRIAL_FELL_BACK)
        find(check, FINDING_SLOW, message);
    else
        find(check, FINDING_WRONG,
             status == TRIAL_BUILD_FAILED ? arena_format(arena, "it does not build: %s", message) : message);
}

static bool check_answers(Rerun *rerun, EntryCheck *check)
{
    LIST(int) edges = {0};
    FOR_EACH (choice, rerun->entry->choices)
        PUSH(rerun->arena, edges, choice->value);
    Verdict verdict = bench_verify(rerun->bench, rerun_winner(rerun), edges.items, edges.count, VERIFYING_SECONDS);
    FOR_EACH (skipped, verdict.skipped)
        PUSH(rerun->arena, rerun->notes, arena_format(rerun->arena, "skipped: %s", *skipped));
    if (verdict.status == TRIAL_OK)
        check->checks = verdict.checks;
    else
        find_failure(rerun->arena, check, verdict.status, verdict.message);
    return verdict.status == TRIAL_OK;
}

const char *loss_of_speed(const Entry *entry, Ratio ratio, bool as_tuned)
{
    double recorded = recorded_ratio(entry).interval.speedup;
    if (!ratio.interval.pairs)
        return NULL;
    if (recorded >= LEAST_GAIN && ratio.interval.high < LEAST_GAIN)
        return "it is no longer 3% faster than the original";
    return as_tuned && ratio.interval.high < recorded / 2 ? "its speed-up is less than half of what it was" : NULL;
}

static void check_speed(Rerun *rerun, EntryCheck *check)
{
    Candidate winner = rerun_winner(rerun);
    const Series *own = rerun_race(rerun, &winner, 1, TIMING_SECONDS_IN_ALL)->series, *original = own + 1;
    if (own->trial.status != TRIAL_OK) {
        find_failure(rerun->arena, check, own->trial.status, arena_format(rerun->arena, "it %s", own->trial.message));
        return;
    }
    check->ratio = series_ratio(original, own);
    if (check->ratio.interval.speedup <= 0) {
        find(check, FINDING_FAILED, arena_format(rerun->arena, "the original %s", original->trial.message));
        return;
    }
    check->seconds = own->trial.seconds;
    check->original_seconds = original->trial.seconds;
    const char *loss = loss_of_speed(rerun->entry, check->ratio, !rerun->differs);
    if (loss)
        find(check, FINDING_SLOW, loss);
}

static void run_entry(Arena *arena, EntryCheck *check, Machine *machine, const Entry *entry, const Program *program,
                      CheckDepth depth)
{
    BenchError error;
    Rerun *rerun = rerun_open(arena, machine, entry, program, &error);
    if (!rerun) {
        find(check, error.fault == BENCH_BAD_INPUT ? FINDING_BAD_INPUT : FINDING_FAILED, error.message);
        return;
    }
    if (check_answers(rerun, check) && depth == DEPTH_SPEED)
        check_speed(rerun, check);
    check->notes = rerun->notes;
    rerun_close(rerun);
}

static bool has_stand_in(Arena *arena, const Entry *entry, EntryList all, const Device *device)
{
    if (is_tuned_for(entry, device))
        return false;
    FOR_EACH (other, all)
        if (is_tuned_for(other, device) && entry_same_function(arena, other, entry) && entry_same_sizes(other, entry))
            return true;
    return false;
}

static Source source_under_flags(Arena *arena, const Entry *entry, StringList recorded_flags)
{
    Source source = find_source(arena, entry);
    const char *flag = dialect_difference(entry->flags, recorded_flags);
    if (source.state != SOURCE_SAME || !flag)
        return source;
    return (Source){SOURCE_SURROUNDINGS, source.program,
                    arena_format(arena, "%s has come or gone since tuning, so `%s` may mean something else", flag,
                                 entry->function)};
}

EntryCheck check_entry(Arena *arena, Machine *machine, const Entry *recorded, StringList flags, EntryList all,
                       CheckDepth depth)
{
    EntryCheck check = {0};
    Entry *entry = arena_copy(arena, recorded, sizeof *recorded);
    entry->flags = flags;
    Source source = source_under_flags(arena, entry, recorded->flags);
    const char *absence = NULL;
    const Device *device = machine_device(machine, entry, &absence);
    if (source.state == SOURCE_MISSING || source.state == SOURCE_BROKEN)
        find(&check, FINDING_BAD_INPUT, source.message);
    else if (source.state != SOURCE_SAME)
        find_stale(arena, &check, source.state == SOURCE_SURROUNDINGS ? "header" : "source", source.message);
    if (!device)
        find(&check, FINDING_ABSENT, absence);
    else if (has_stand_in(arena, entry, all, device))
        find(&check, FINDING_ABSENT, "this processor has an entry of its own");
    else if (check_tools(arena, &check, machine, entry, device) && source.state == SOURCE_SAME &&
             depth > DEPTH_STALENESS && !entry->original_won)
        run_entry(arena, &check, machine, entry, source.program, depth);
    return check;
}
