/* What earlier runs give this one. An entry for these very conditions holds the title. From anything else only the
 * choices carry over, and are tried right after the defaults: no old time is ever set against a new one. */
#include "ast/line_marks.h"
#include "autotune/handwritten/handwritten.h"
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

static Contender *contender_from(Arena *arena, const Entry *entry, AnswerList answers, Variant variant)
{
    Contender *contender = NEW(arena, Contender);
    *contender = (Contender){answers, variant, .digest = digest_of(arena, entry->text, strlen(entry->text))};
    return contender;
}

/* Its choices must still give its steps: --choose, --without and --only may rule it out. The text is the stored one,
 * which is what production has; but a specializer that has changed must give that very text. */
static Contender *incumbent_from(const Run *run, const Contest *contest, const Entry *entry)
{
    Variant variant;
    AnswerList answers = entry->choices;
    if (generate_only_with(run, contest->device, entry->specializers, &answers, &variant) != CHILD_DONE ||
        !remakes_stored(run, entry, &variant) || breaks_pins(run->request->pins, variant.choices))
        return NULL;
    if (strcmp(variant.text, entry->text) != 0) {
        const char *stored = with_todays_lines(run->arena, run->request->arguments->program, entry->text);
        if (changed_specializer(run, entry) && strcmp(variant.text, stored) != 0)
            return NULL;
        variant.text = stored;
    }
    return contender_from(run->arena, entry, answers, variant);
}

static const char *describe_succession(Arena *arena, const Entry *entry, const char *change)
{
    return arena_format(arena, "%s changed since the config's entry was tuned; its times are dropped%s", change,
                        entry->choices.count ? ", and its choices seed the search" : "");
}

/* This run cannot make the winner again, so its text races even where its times no longer hold. */
static const char *meet_orphan(Run *run, Contest *contest, const Entry *entry, const PluginOrigin *absent,
                               const char *change)
{
    Arena *arena = run->arena;
    const char *maker =
        arena_format(arena, "the stored winner was made by the specializer `%s`, from %s, which %s", absent->name,
                     absent->file, origins_find(run->request->origins, absent->name) ? "has failed" : "is not loaded");
    Variant variant;
    if (change && !stored_text_holds(arena, entry, run->request, contest->device))
        return arena_format(arena, "%s; %s changed since, so it will be replaced", maker, change);
    if (!inherit_stored(run, entry, &variant))
        return arena_format(arena, "%s; this run's options rule it out, so it will be replaced", maker);
    contest->heir = contest->incumbent = contender_from(arena, entry, entry->choices, variant);
    contest->bequest = entry;
    contest->stored = change ? NULL : entry;
    return arena_format(arena, "%s; it stays unless it is clearly beaten", maker);
}

static const char *meet_predecessor(Run *run, Contest *contest, const Entry *entry)
{
    Arena *arena = run->arena;
    const char *change = stored_change(arena, entry, run->request, contest->device);
    const PluginOrigin *absent = absent_specializer(run, contest, entry), *changed = changed_specializer(run, entry);
    if (absent)
        return meet_orphan(run, contest, entry, absent, change);
    if (change)
        return describe_succession(arena, entry, change);
    if (!entry->original_won && !(contest->incumbent = incumbent_from(run, contest, entry)))
        return changed
                   ? describe_succession(arena, entry, arena_format(arena, "the specializer `%s` has", changed->name))
                   : "the stored winner is not among this run's variants, and will be replaced";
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
    return "the search's options or specializers have";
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
    /* The built-in specializers' defaults get a trial too, whatever the loaded ones make of theirs. */
    Variant built_in;
    AnswerList switched_off = {0};
    if (run->request->loaded.count)
        generate_only_with(run, contest->device, (PluginOriginList){0}, &switched_off, &built_in);
    if (switched_off.count)
        PUSH(arena, contest->starts, switched_off);

    const Entry *predecessor = predecessor_of(run, contest, entries);
    if (predecessor) {
        const char *news = meet_predecessor(run, contest, predecessor);
        run_report(run, EVENT_NOTE, contest, arena_format(arena, "on %s, %s", contest->label, news));
        PUSH(arena, contest->starts, contest->incumbent ? contest->incumbent->answers : predecessor->choices);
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
        if (request->arguments->standard)
            contest->search->space.restriction =
                problem_restriction(handwritten_of(request->arguments->program)->request.problem);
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
