/* What earlier runs give this one. An entry for these very conditions holds the title. From anything else only the
 * choices carry over, and are tried right after the defaults: no old time is ever set against a new one. */
#include "ast/line_marks.h"
#include "autotune/record/digest.h"
#include "autotune/tune/run.h"
#include "autotune/tune/stored.h"

#include <string.h>

/* Each costs a trial. Another kind of device asks mostly other questions. */
enum { MOST_LEADS = 5, MOST_FOREIGN_LEADS = 1, LEADS_OF_A_SEARCH = 2 };

/* The function's entries, those for the nearest sizes first. */
static EntryList nearest_entries(const Run *run)
{
    const Arguments *arguments = run->request->arguments;
    EntryList entries = {0};
    FOR_EACH (entry, run->request->known) {
        if (!stored_is_of_function(run->arena, entry, run->request))
            continue;
        PUSH(run->arena, entries, *entry);
        int place = entries.count - 1;
        for (; place > 0 && stored_distance(&entries.items[place - 1], arguments) > stored_distance(entry, arguments);
             place--)
            entries.items[place] = entries.items[place - 1];
        entries.items[place] = *entry;
    }
    return entries;
}

static bool is_in_this_run(const Run *run, const Entry *entry)
{
    FOR_EACH (contest, run->contests)
        if (stored_is_for_model(entry, contest->device))
            return true;
    return false;
}

/* The entry that this contest will replace; or else one for a device that it seems to have replaced; or NULL. */
static const Entry *predecessor_of(const Run *run, const Contest *contest, EntryList entries)
{
    const Entry *found = NULL;
    FOR_EACH (entry, entries) {
        if (stored_distance(entry, run->request->arguments) > 0)
            continue;
        if (stored_is_for_model(entry, contest->device))
            return entry;
        if (!strcmp(entry->device.kind, device_kind_name(contest->device)) && !is_in_this_run(run, entry))
            found = entry;
    }
    return found;
}

/* Its choices must still give its steps: --choose, --without and --only may rule it out. The text is the stored one,
 * which is what production has. */
static Contender *incumbent_from(const Run *run, const Contest *contest, const Entry *entry)
{
    Arena *arena = run->arena;
    Variant variant;
    const char *cause = NULL;
    if (run_generate(run, contest->device, entry->choices, false, &variant, &cause) != CHILD_DONE ||
        !stored_is_variant(entry, &variant) || breaks_pins(run->request->pins, variant.choices))
        return NULL;
    if (strcmp(variant.text, entry->text) != 0)
        variant.text = with_todays_lines(arena, run->request->arguments->program, entry->text);
    Contender *contender = NEW(arena, Contender);
    *contender = (Contender){entry->choices, variant, .digest = digest_of(arena, entry->text, strlen(entry->text))};
    return contender;
}

static const char *meet_predecessor(Run *run, Contest *contest, const Entry *entry)
{
    const char *change = stored_change(run->arena, entry, run->request, contest->device);
    if (change)
        return arena_format(run->arena, "%s changed since the config's entry was tuned; its times are dropped%s",
                            change, entry->choices.count ? ", and its choices seed the search" : "");
    if (!entry->original_won && !(contest->incumbent = incumbent_from(run, contest, entry)))
        return "the stored winner is not among this run's variants, and will be replaced";
    contest->stored = entry;
    return "the stored winner stays unless it is clearly beaten";
}

static const char *describe_change(StringList changed)
{
    static const char *const phrases[][2] = {{"hash", "the function has"},
                                             {"devices", "the device or its threads have"},
                                             {"build", "the compiler or its flags have"},
                                             {"settings", "the settings have"}};
    for (int index = 0; index < COUNT_OF(phrases); index++)
        FOR_EACH (member, changed)
            if (!strcmp(*member, phrases[index][0]))
                return phrases[index][1];
    return "the search's options have";
}

/* Among the best of its device, where a variant that was timed again counts with its least time. */
static bool is_a_lead(JournalTrialList trials, const JournalTrial *trial, Arena *arena)
{
    StringList ahead = {0};
    FOR_EACH (each, trials) {
        const JournalTrial *other = *each;
        if (strcmp(other->status, "ok") != 0 || strcmp(other->device, trial->device) != 0 ||
            other->seconds >= trial->seconds)
            continue;
        bool counted = false;
        FOR_EACH (digest, ahead)
            counted |= !strcmp(*digest, other->digest);
        if (!counted)
            PUSH(arena, ahead, other->digest);
        if (ahead.count == LEADS_OF_A_SEARCH || !strcmp(other->digest, trial->digest))
            return false;
    }
    return !strcmp(trial->status, "ok");
}

static LeadList leads_of_forerunner(const Run *run)
{
    Forerunner forerunner = journal_forerunner(run->journal);
    LeadList leads = {0};
    FOR_EACH (trial, forerunner.trials)
        if (is_a_lead(forerunner.trials, *trial, run->arena))
            PUSH(run->arena, leads, (Lead){(*trial)->device, (*trial)->choices});
    if (forerunner.trials.count)
        run_report(run, EVENT_NOTE, NULL,
                   arena_format(run->arena, "%s changed since a run was interrupted; its times are dropped%s",
                                describe_change(forerunner.changed),
                                leads.count ? ", and its best choices seed the search" : ""));
    return leads;
}

/* Returns how many it has added. */
static int add_starts(Arena *arena, Contest *contest, LeadList leads, bool foreign, int most)
{
    const char *kind = device_kind_name(contest->device);
    if (foreign && contest->device->kind == DEVICE_MIXED)
        return 0; /* it takes its parts' choices from this run's other searches */
    int added = 0;
    FOR_EACH (lead, leads)
        if (added < most && lead->answers.count && (strncmp(lead->device, kind, strlen(kind)) != 0) == foreign) {
            PUSH(arena, contest->starts, lead->answers);
            added++;
        }
    return added;
}

static void find_starts(Run *run, Contest *contest, EntryList entries, LeadList interrupted)
{
    Arena *arena = run->arena;
    const Entry *predecessor = predecessor_of(run, contest, entries);
    if (predecessor) {
        const char *news = meet_predecessor(run, contest, predecessor);
        run_report(run, EVENT_NOTE, contest, arena_format(arena, "on %s, %s", contest->label, news));
        PUSH(arena, contest->starts, predecessor->choices);
    }
    LeadList elsewhere = {0};
    FOR_EACH (lead, run->request->leads)
        PUSH(arena, elsewhere, *lead);
    FOR_EACH (entry, entries)
        if (entry != predecessor)
            PUSH(arena, elsewhere, (Lead){entry->device.kind, entry->choices});

    int room = MOST_LEADS - add_starts(arena, contest, interrupted, false, LEADS_OF_A_SEARCH);
    if (room == MOST_LEADS)
        room -= add_starts(arena, contest, interrupted, true, MOST_FOREIGN_LEADS);
    int added = add_starts(arena, contest, elsewhere, false, room);
    added += add_starts(arena, contest, elsewhere, true, added < room ? MOST_FOREIGN_LEADS : 0);
    if (added && !contest->stored)
        run_report(run, EVENT_NOTE, contest,
                   arena_format(arena, "on %s, the search starts from what did best at other sizes or on other devices",
                                contest->label));
}

void start_searches(Run *run)
{
    const TuneRequest *request = run->request;
    EntryList entries = nearest_entries(run);
    LeadList interrupted = leads_of_forerunner(run);
    /* With the same dice, each night would try what the last one did. */
    unsigned long seed = request->seed + ((unsigned long)journal_finished_runs(run->journal) << 32);
    FOR_EACH (contest, run->contests) {
        find_starts(run, contest, entries, interrupted);
        contest->search =
            search_new(run->arena, strategy_find(request->strategy), seed, request->pins, contest->starts);
    }
}

/* Only what beat a default is passed on, since other sizes have defaults of their own. */
LeadList leads_from(const Run *run)
{
    LeadList leads = {0};
    FOR_EACH (contest, run->contests) {
        PointList ranking = space_ranking(run->arena, &contest->search->space);
        for (int place = 0; place < ranking.count && place < LEADS_OF_A_SEARCH; place++)
            PUSH(run->arena, leads, (Lead){contest->label, ranking.items[place]->changes});
    }
    return leads;
}
