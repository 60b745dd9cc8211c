/* What has been saved is shown even if a later size has failed, since the config has changed. */
#include "autotune/cli/conclusion.h"

#include <stdio.h>

static bool dump(Arena *arena, const TuneSettings *settings, const Finding *finding, int size, const char **error)
{
    const DeviceResult *best = fastest_result(finding->entries, &finding->result);
    const char *folder = settings->dump;
    if (settings->size_sets.count > 1)
        folder = arena_format(arena, "%s/size-%d", folder, size + 1);
    if (best->original_won)
        complain(best->snapshots.count ? "the original won, so --dump shows the variant that came nearest"
                                       : "no loop was rewritten, so --dump has nothing to show");
    return dump_write(arena, folder, best->snapshots, error);
}

static bool present(Arena *arena, const TuneSettings *settings, FindingList findings, bool interrupted,
                    const char **error)
{
    int outdone = 0;
    FOR_EACH (finding, findings) {
        if (!settings->json)
            fputs(summary_text(arena, finding), stdout);
        outdone += finding->outdone;
    }
    fputs(settings->json ? summary_json(arena, findings, interrupted, settings->config)
                         : summary_closing(arena, findings, settings->config),
          stdout);
    fflush(stdout);
    if (outdone)
        complain("where an earlier run had found something faster, the config keeps that");
    FOR_EACH (finding, findings)
        if (settings->dump && !dump(arena, settings, finding, (int)(finding - findings.items), error))
            return false;
    return !settings->export || export_trials(arena, settings->export, findings, error);
}

Status conclude(Arena *arena, const TuneSettings *settings, FindingList findings, const TuneResult *last)
{
    const char *error = NULL;
    bool interrupted = last->status == TUNE_INTERRUPTED;
    if (!findings.count && (interrupted || last->status == TUNE_DONE))
        return fail(STATUS_INTERRUPTED, "interrupted before any variant had been checked; nothing was saved");
    if (!findings.count)
        return fail(last->status == TUNE_FAILED ? STATUS_FAILED : STATUS_BAD_INPUT, last->error);

    bool presented = present(arena, settings, findings, interrupted, &error);
    if (!presented)
        complain(error);
    if (!interrupted && last->status != TUNE_DONE) {
        complain(last->error);
        return fail(STATUS_FAILED, arena_format(arena, "tuning with %s failed; the sizes before it are saved",
                                                sizes_text(arena, settings->request.arguments)));
    }
    if (!presented)
        return STATUS_FAILED;
    if (!interrupted)
        return STATUS_DONE;
    return fail(STATUS_INTERRUPTED,
                arena_format(arena, "interrupted; the best so far is saved, and the same command %sresumes",
                             settings->request.fresh ? "without --fresh " : ""));
}
