/* `whet schedules`: makes one variant in a child, and lists what each call of the scheduler found on the way. */
#include "autotune/cli/command.h"
#include "autotune/cli/constraint_flags.h"
#include "autotune/cli/flags.h"
#include "autotune/cli/schedules_output.h"
#include "autotune/cli/subject.h"
#include "autotune/search/space.h"
#include "autotune/tune/generation.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { USUAL_LIMIT = 10, SECONDS = 60, SCHEDULES_A_SECOND = 10, SECONDS_TO_STOP = 5 };

/* The constraints come first, in the order of their kinds. */
enum { OPTION_LIMIT = FLAG_APART + 1, OPTION_DEPTH, OPTION_JSON };

static const Option options[] = {
    [FLAG_TAG] = {"--tag", "LOOP=TAG[:SIZE]", "group, local, threads, vector, unroll, ilp or sequential", true},
    [FLAG_PRIORITY] = {"--priority", "LOOP,LOOP...", "nest these loops in this order, from the outside", true},
    [FLAG_ORDER] = {"--order", "LINE,LINE", "the statement on the first line stands before the other", true},
    [FLAG_APART] = {"--apart", "LINES:LINES", "two groups of statements that must not interleave: 4,6:5,7", true},
    [OPTION_LIMIT] = {"--limit", "N", "how many schedules to list for each nest; 10 by default", false},
    [OPTION_DEPTH] = {"--depth", "N", "show a dead end that places so many statements", false},
    [OPTION_JSON] = {"--json", NULL, "write JSON, for scripts", false},
    {"--specializer", "FILE.so", "take the constraints from these specializers", true},
    {"--function", "NAME", "the function, where the file has several", false},
    {"--device", "cpu|opencl[:N]", "the device to schedule for; the CPU by default", false},
    {"--set", "NAME=VALUE", "a scalar, a member (m.cols) or a global", true},
    {"--extent", "NAME=EXPRESSION", "an array's length, where it cannot be inferred", true},
    {"--math", "relaxed|exact", "exact keeps the original's bits; relaxed by default", false},
    {"--choose", "NAME=VALUE", "answer a choice that comes before the schedule", true},
    {"--without", "NAME", "leave out a pass or a specializer", true},
    {"--only", "NAME", "use no specializers but these", true},
    COMPILE_COMMANDS_OPTION,
};

/* Ctrl-C first asks the child to stop and report, through memory that they share. One that does not is then killed. */
static volatile sig_atomic_t *asked_to_stop;
static volatile sig_atomic_t out_of_patience;

static void on_signal(int signal_number)
{
    if (signal_number == SIGALRM)
        out_of_patience = 1;
    else if (!*asked_to_stop)
        alarm(SECONDS_TO_STOP);
    *asked_to_stop = 1;
}

static bool handle_signals(void)
{
    void *memory = mmap(NULL, sizeof *asked_to_stop, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    asked_to_stop = memory;
    struct sigaction stop = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    return !sigaction(SIGINT, &stop, NULL) && !sigaction(SIGTERM, &stop, NULL) && !sigaction(SIGALRM, &stop, NULL);
}

typedef struct {
    VariantRequest request;
    ScheduleListing listing;
    ConstraintFlags flags;
    const char *obstacle; /* the first reason why a loop stays as written; or NULL */
    const char *stray;    /* a --choose that was not asked, or does not have that value; or NULL */
} Survey;

static const char *remark_text(Arena *arena, Remark remark)
{
    const Location *place = &remark.location;
    return place->line ? arena_format(arena, "%s:%d:%d: %s", place->file, place->line, place->column, remark.message)
                       : remark.message;
}

static void take_survey(Arena *arena, void *data)
{
    Survey *survey = data;
    Variant variant = generate_variant(arena, &survey->request);
    FOR_EACH (loop, variant.loops)
        if (!survey->obstacle && (loop->fate == FATE_NOT_MODELLED || loop->fate == FATE_UNSUPPORTED))
            survey->obstacle = loop->obstacle.message ? remark_text(arena, loop->obstacle) : NULL;
    FOR_EACH (pin, survey->request.answers) {
        const Choice *choice = choices_find(variant.choices, pin->name);
        if (!choice || choice->answer != pin->value)
            survey->stray =
                arena_format(arena, "--choose %s=%d: %s", pin->name, pin->value,
                             choice ? "that value is not offered" : "this variant does not ask that choice");
    }
}

static void carry_survey(Wire *wire, void *data)
{
    Survey *survey = data;
    carry_searches(wire, &survey->listing);
    FOR_EACH (flag, survey->flags)
        WIRE_VALUE(wire, flag->met);
    wire_string(wire, &survey->obstacle);
    wire_string(wire, &survey->stray);
}

static const char *read_count(Arena *arena, const CommandLine *line, int option, int least, int most, int *number)
{
    const char *text = option_value(line, option, NULL);
    char *end = NULL;
    long value = text ? strtol(text, &end, 10) : *number;
    if (text && (!isdigit((unsigned char)*text) || *end || value < least || value > most))
        return arena_format(arena, "%s %s: expected a whole number from %d to %d", options[option].name, text, least,
                            most);
    *number = (int)value;
    return NULL;
}

/* Returns what is wrong, or NULL. */
static const char *prepare(Arena *arena, const CommandLine *line, TuneSettings *settings, Survey *survey)
{
    ScheduleListing *listing = &survey->listing;
    *listing = (ScheduleListing){USUAL_LIMIT, -1, .user = &survey->flags};
    const char *error = read_count(arena, line, OPTION_LIMIT, 1, MOST_SCHEDULES, &listing->limit);
    error = error ? error : read_count(arena, line, OPTION_DEPTH, 0, SET_SIZE, &listing->depth);
    for (ConstraintKind kind = FLAG_TAG; kind <= FLAG_APART; kind++)
        FOR_EACH (value, line->values[kind])
            error = error ? error : read_constraint(arena, kind, options[kind].name, *value, &survey->flags);
    if (error || !subject_read(arena, line, settings, &error))
        return error;
    const TuneRequest *tuning = &settings->request;
    if (!strcmp(settings->device, "all") || tuning->devices.items[0].kind == DEVICE_MIXED)
        return arena_format(arena, "--device %s: expected one device, cpu or opencl[:N]", settings->device);
    if (tuning->loaded.count && survey->flags.count)
        return arena_format(arena, "%s does not go with --specializer, which states its own constraints",
                            survey->flags.items[0].text);
    if (!tuning->loaded.count && tuning->only.count)
        return "--only goes with --specializer: no built-in specializer calls the scheduler";

    VariantRequest *request = &survey->request;
    *request = request_for_device(tuning, &tuning->devices.items[0]);
    request->answers = tuning->pins;
    request->listing = listing;
    if (!tuning->loaded.count) {
        PUSH(arena, request->loaded, &flag_specializer);
        PUSH(arena, request->only, flag_specializer.name);
    }
    return NULL;
}

static const char *bad_input(Arena *arena, const Survey *survey)
{
    FOR_EACH (flag, survey->flags)
        if (!flag->met && survey->listing.searches.count)
            return arena_format(arena, "%s: no nest has %s", flag->text,
                                flag->kind == FLAG_TAG        ? "that loop"
                                : flag->kind == FLAG_PRIORITY ? "all those loops"
                                                              : "a statement on each of those lines");
    bool all_found = true;
    FOR_EACH (search, survey->listing.searches) {
        if (search->refusal.message)
            return remark_text(arena, search->refusal);
        all_found = all_found && search->found && search->ending != ENDING_INTERRUPTED;
    }
    return all_found ? survey->stray : NULL;
}

static Status show(Arena *arena, const Survey *survey, bool as_json)
{
    const ScheduleListing *listing = &survey->listing;
    const char *device = device_label(arena, survey->request.device);
    json_t *list = json_array();
    Status status = STATUS_DONE;
    FOR_EACH (search, listing->searches) {
        if (as_json)
            json_array_append_new(list, search_to_json(arena, search, device, listing->depth));
        else
            printf("%s%s", search == listing->searches.items ? "" : "\n",
                   search_text(arena, search, device, listing->depth));
        status = search->found ? status : STATUS_FAILED;
    }
    if (as_json)
        puts(json_print(arena, list, JSON_INDENT(2)));
    json_decref(list);
    return *asked_to_stop ? STATUS_INTERRUPTED : status;
}

static const char *loaded_names(Arena *arena, SpecializerList loaded)
{
    Text names = {.arena = arena};
    FOR_EACH (specializer, loaded)
        text_add(&names, "%s%s", names.length ? ", " : " under ", (*specializer)->name);
    return text_string(&names);
}

static Status run(Arena *arena, const CommandLine *line)
{
    TuneSettings settings;
    Survey survey = {0};
    const char *error = prepare(arena, line, &settings, &survey);
    if (error)
        return fail(STATUS_BAD_INPUT, error);
    if (!handle_signals())
        return fail(STATUS_FAILED, arena_format(arena, "cannot prepare for Ctrl-C: %s", strerror(errno)));
    survey.listing.interrupt = asked_to_stop;

    int seconds = SECONDS + survey.listing.limit / SCHEDULES_A_SECOND;
    ChildEnding ending =
        child_run(arena, &(ChildTask){take_survey, carry_survey, &survey, seconds, &out_of_patience}, &error);
    const char *under = loaded_names(arena, settings.request.loaded);
    if (ending != CHILD_DONE)
        return fail(ending == CHILD_INTERRUPTED ? STATUS_INTERRUPTED : STATUS_FAILED,
                    arena_format(arena, "cannot list the schedules%s: %s", under, error));
    if ((error = bad_input(arena, &survey)))
        return fail(STATUS_BAD_INPUT, error);
    if (survey.obstacle)
        complain(survey.obstacle);
    if (!survey.listing.searches.count)
        return fail(STATUS_FAILED, arena_format(arena, "no loop came to the scheduler%s", under));
    return show(arena, &survey, option_given(line, OPTION_JSON));
}

const Command schedules_command = {"schedules",
                                   "Lists the valid nestings and statement orders under some constraints.",
                                   {"FILE.c", options, COUNT_OF(options), true},
                                   run};
