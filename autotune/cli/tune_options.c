/* Each reader returns what is wrong with its option, or NULL. */
#include "autotune/cli/tune_options.h"

#include "ast/text.h"
#include "autotune/cli/flags.h"
#include "autotune/cli/plugins.h"
#include "autotune/cli/scripting.h"
#include "autotune/measure/eviction.h"
#include "autotune/problem/problem.h"
#include "autotune/search/search.h"
#include "autotune/specialize/table.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_BUDGET = 60, MOST_THREADS = 1024 };

static const double DEFAULT_SLOWDOWN = 1.25;

enum {
    OPTION_FUNCTION,
    OPTION_OUTPUT,
    OPTION_DEVICE,
    OPTION_THREADS,
    OPTION_COMPILER,
    OPTION_BUDGET,
    OPTION_EVALUATIONS,
    OPTION_SEED,
    OPTION_STRATEGY,
    OPTION_FRESH,
    OPTION_SET,
    OPTION_DEFAULT,
    OPTION_INPUT,
    OPTION_EXTENT,
    OPTION_COMPILE_COMMANDS,
    OPTION_ARGUMENTS,
    OPTION_REFERENCE,
    OPTION_LINK,
    OPTION_ALLOW_IO,
    OPTION_MATH,
    OPTION_TOLERANCE,
    OPTION_DETERMINISTIC,
    OPTION_DATA,
    OPTION_CACHES,
    OPTION_OBJECTIVE,
    OPTION_SLOWDOWN,
    OPTION_SPECIALIZER,
    OPTION_CHOOSE,
    OPTION_WITHOUT,
    OPTION_ONLY,
    OPTION_SCRIPT,
    OPTION_DUMP,
    OPTION_EXPORT,
    OPTION_JSON,
};

const Option tune_options[TUNE_OPTION_COUNT] = {
    [OPTION_FUNCTION] = {"--function", "NAME", "the function, where the file has several", false},
    [OPTION_OUTPUT] = {"-o", "CONFIG.json", "the config to add to; config.json by default", false},
    [OPTION_DEVICE] = {"--device", "cpu|opencl[:N]|mixed|all",
                       "where to tune; all by default. opencl:0,opencl:1 or opencl:all share the search", false},
    [OPTION_THREADS] = {"--threads", "N", "how many threads to tune for; as many as OpenMP starts by default", false},
    [OPTION_COMPILER] = {"--cc", "COMPILER", "the C compiler to tune for; $CC or gcc by default", false},
    [OPTION_BUDGET] = {"--budget", "TIME", "how long to take, as 90s, 5m or 1h; 60s by default", false},
    [OPTION_EVALUATIONS] = {"--evaluations", "N", "how many variants to time", false},
    [OPTION_SEED] = {"--seed", "N", "for the random inputs and the search; 0 by default", false},
    [OPTION_STRATEGY] = {"--strategy", "NAME", "model (the default), evolution, climb, random or exhaustive", false},
    [OPTION_FRESH] = {"--fresh", NULL, "ignore earlier runs, and replace their winners", false},
    [OPTION_SET] = {"--set", "NAME=VALUE", "a scalar, a member (m.cols) or a global; n=10,1e6 tunes at both", true},
    [OPTION_DEFAULT] = {"--default", "NAME[=VALUE]", "lets a call through libwhet leave this argument out", true},
    [OPTION_INPUT] = {"--input", "NAME=FILE.npy", "an array's contents; the others are random", true},
    [OPTION_EXTENT] = {"--extent", "NAME=EXPRESSION", "an array's length, where it cannot be inferred", true},
    [OPTION_COMPILE_COMMANDS] = COMPILE_COMMANDS_OPTION,
    [OPTION_ARGUMENTS] = {"--arguments", "FOLDER", "all arguments, as recorded through `whet capture`", false},
    [OPTION_REFERENCE] = {"--reference", "FILE.c", "a C function that gives a problem's right answers", false},
    [OPTION_LINK] = {"--link", "FILE", "an object or library that the function calls into", true},
    [OPTION_ALLOW_IO] = {"--allow-io", NULL, "run the function even if it may reach files, processes or the network",
                         false},
    [OPTION_MATH] = {"--math", "relaxed|exact", "exact keeps the original's bits; relaxed by default", false},
    [OPTION_TOLERANCE] = {"--tolerance", "SHARE", "an error to allow, as a share of an array's largest value", false},
    [OPTION_DETERMINISTIC] = {"--deterministic", NULL, "the same bits on every run, with any number of threads", false},
    [OPTION_DATA] = {"--data", "host|device", "where the arguments live; with host, copies are timed", false},
    [OPTION_CACHES] = {"--caches", "warm|cold", "cold times each call with its arguments in no cache", false},
    [OPTION_OBJECTIVE] = {"--objective", "time|accuracy|energy", "what to tune for; time by default", false},
    [OPTION_SLOWDOWN] = {"--slowdown", "FACTOR", "the time that accuracy may cost; 1.25 times the least by default",
                         false},
    [OPTION_SPECIALIZER] = SPECIALIZER_OPTION,
    [OPTION_CHOOSE] = {"--choose", "NAME=VALUE", "pin a choice", true},
    [OPTION_WITHOUT] = {"--without", "NAME", "leave out a pass or a specializer", true},
    [OPTION_ONLY] = {"--only", "NAME", "use no specializers but these", true},
    [OPTION_SCRIPT] = {"--script", "FILE", "take these steps in the place of the specializers'", false},
    [OPTION_DUMP] = {"--dump", "FOLDER", "write the winner's tree after each step, as C and as Graphviz", false},
    [OPTION_EXPORT] = {"--export", "FILE", "write the trials as T4, for other tuners' tools", false},
    [OPTION_JSON] = {"--json", NULL, "write the result as JSON, for scripts", false},
};

static const char *expected(Arena *arena, int option, const char *value, const char *what)
{
    return arena_format(arena, "%s %s: expected %s", tune_options[option].name, value, what);
}

static bool parse_whole(const char *text, long least, long most, long *value)
{
    char *end = NULL;
    errno = 0;
    *value = strtol(text, &end, 10);
    return !errno && end != text && !*end && !isspace((unsigned char)*text) && *value >= least && *value <= most;
}

static const char *read_budget(Arena *arena, const CommandLine *line, TuneRequest *request)
{
    static const struct {
        const char *suffix;
        double seconds;
    } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};

    const char *text = option_value(line, OPTION_BUDGET, NULL);
    if (!text) {
        request->budget = option_given(line, OPTION_EVALUATIONS) ? 0 : DEFAULT_BUDGET;
        return NULL;
    }
    char *suffix = NULL;
    double amount = strtod(text, &suffix);
    for (int index = 0; index < COUNT_OF(units); index++)
        if (!strcmp(suffix, units[index].suffix))
            request->budget = amount * units[index].seconds;
    return request->budget > 0 && request->budget < INT_MAX
               ? NULL
               : expected(arena, OPTION_BUDGET, text, "a time such as 30s, 5m or 1h");
}

static const char *read_counts(Arena *arena, const CommandLine *line, TuneRequest *request)
{
    const char *evaluations = option_value(line, OPTION_EVALUATIONS, NULL),
               *seed = option_value(line, OPTION_SEED, "0");
    long value = 0;
    if (evaluations && !parse_whole(evaluations, 1, INT_MAX, &value))
        return expected(arena, OPTION_EVALUATIONS, evaluations, "a whole number, 1 or more");
    request->evaluations = (int)value;
    if (!parse_whole(seed, 0, LONG_MAX, &value))
        return expected(arena, OPTION_SEED, seed, "a whole number, 0 or more");
    request->seed = (unsigned long)value;
    return NULL;
}

static const char *read_threads(Arena *arena, const CommandLine *line, int *threads)
{
    const char *text = option_value(line, OPTION_THREADS, NULL);
    long value = 0;
    if (text && !parse_whole(text, 1, MOST_THREADS, &value))
        return expected(arena, OPTION_THREADS, text, arena_format(arena, "a whole number from 1 to %d", MOST_THREADS));
    *threads = (int)value;
    return NULL;
}

/* For an option whose values are `usual` and `other`. */
static const char *read_either(Arena *arena, const CommandLine *line, int option, const char *usual, const char *other,
                               bool *is_other)
{
    const char *text = option_value(line, option, usual);
    *is_other = !strcmp(text, other);
    return *is_other || !strcmp(text, usual)
               ? NULL
               : expected(arena, option, text, arena_format(arena, "%s or %s", usual, other));
}

static const char *read_math(Arena *arena, const CommandLine *line, TuneRequest *request)
{
    const char *error = read_either(arena, line, OPTION_MATH, "relaxed", "exact", &request->exact);
    const char *text = option_value(line, OPTION_TOLERANCE, NULL);
    if (error || !text)
        return error;
    if (request->exact)
        return "--tolerance does not go with --math exact, which allows no error";
    char *end = NULL;
    request->tolerance = strtod(text, &end);
    return !*end && request->tolerance >= 0 && isfinite(request->tolerance)
               ? NULL
               : expected(arena, OPTION_TOLERANCE, text, "a number such as 1e-4");
}

static const char *read_data(Arena *arena, const CommandLine *line, TuneRequest *request)
{
    const char *error = read_either(arena, line, OPTION_DATA, "host", "device", &request->device_data);
    const char *device = option_value(line, OPTION_DEVICE, "");
    if (!error && request->device_data && (!strcmp(device, "cpu") || !strcmp(device, "mixed")))
        return arena_format(arena, "--data device needs an OpenCL device, and does not go with --device %s", device);
    return error;
}

static const char *read_caches(Arena *arena, const CommandLine *line, TuneRequest *request)
{
    const char *error = read_either(arena, line, OPTION_CACHES, "warm", "cold", &request->goal.cold);
    if (request->goal.cold && !eviction_is_possible())
        return "--caches cold: whet knows how to empty the caches only on x86-64 and 64-bit Arm";
    return error;
}

/* "1.2", "1.2x" or "20%" */
static const char *read_slowdown(Arena *arena, const CommandLine *line, double *slowdown)
{
    const char *text = option_value(line, OPTION_SLOWDOWN, NULL);
    char *suffix = NULL;
    *slowdown = text ? strtod(text, &suffix) : DEFAULT_SLOWDOWN;
    if (!text)
        return NULL;
    bool is_share = !strcmp(suffix, "%");
    *slowdown = is_share ? (100 + *slowdown) / 100 : *slowdown;
    return suffix != text && (is_share || !*suffix || !strcmp(suffix, "x")) && *slowdown >= 1 && isfinite(*slowdown)
               ? NULL
               : expected(arena, OPTION_SLOWDOWN, text, "a factor of 1 or more such as 1.2, or a share such as 20%");
}

static const char *read_objective(Arena *arena, const CommandLine *line, TuneRequest *request)
{
    const char *name = option_value(line, OPTION_OBJECTIVE, "time");
    Goal *goal = &request->goal;
    if ((goal->objective = objective_named(name)) == OBJECTIVE_OTHER)
        return expected(arena, OPTION_OBJECTIVE, name, "time, accuracy or energy");
    if (goal->objective != OBJECTIVE_ACCURACY)
        return option_given(line, OPTION_SLOWDOWN) ? "--slowdown goes only with --objective accuracy" : NULL;
    if (request->exact)
        return "--objective accuracy does not go with --math exact, under which all variants give the same bits";
    return read_slowdown(arena, line, &goal->slowdown);
}

static const char *read_pins(Arena *arena, const CommandLine *line, TuneRequest *request)
{
    if (line->operand && problem_is_named(line->operand))
        return NULL; /* its values need not be numbers, so they are read with it */
    FOR_EACH (item, line->values[OPTION_CHOOSE]) {
        const char *equals = strrchr(*item, '=');
        long value = 0;
        if (!equals || equals == *item || !parse_whole(equals + 1, INT_MIN, INT_MAX, &value))
            return expected(arena, OPTION_CHOOSE, *item, "NAME=NUMBER, as under \"choices\" in a config");
        Answer pin = {arena_string(arena, *item, (size_t)(equals - *item)), (int)value};
        if (answers_find(request->pins, pin.name))
            return arena_format(arena, "--choose %s is given twice", pin.name);
        PUSH(arena, request->pins, pin);
    }
    return NULL;
}

static const char *check_names(Arena *arena, const CommandLine *line, int option, StringList known)
{
    FOR_EACH (name, line->values[option]) {
        Text names = {.arena = arena};
        bool found = false;
        FOR_EACH (other, known) {
            found |= !strcmp(*name, *other);
            text_add(&names, "%s %s", names.length ? "," : "one of", *other);
        }
        if (!found)
            return expected(arena, option, *name, text_string(&names));
    }
    return NULL;
}

static const char *read_exclusions(Arena *arena, const CommandLine *line, TuneRequest *request)
{
    request->without = line->values[OPTION_WITHOUT];
    request->only = line->values[OPTION_ONLY];
    const char *error = load_specializers(arena, line->values[OPTION_SPECIALIZER], request);
    StringList specializers = all_specializer_names(arena, request->loaded), both = pass_names(arena);
    FOR_EACH (name, specializers)
        PUSH(arena, both, *name);
    /* A loaded specializer's own passes are known only once it has run, so check_own_passes() sees to those. */
    if (!error && !request->loaded.count)
        error = check_names(arena, line, OPTION_WITHOUT, both);
    return error ? error : check_names(arena, line, OPTION_ONLY, specializers);
}

static const char *read_strategy(Arena *arena, const CommandLine *line, TuneRequest *request)
{
    request->strategy = option_value(line, OPTION_STRATEGY, NULL);
    request->fresh = option_given(line, OPTION_FRESH);
    return check_names(arena, line, OPTION_STRATEGY, strategy_names(arena));
}

bool tune_settings_read(Arena *arena, const CommandLine *line, TuneSettings *settings, const char **error)
{
    *settings = (TuneSettings){
        .import = {.path = line->operand, .function = option_value(line, OPTION_FUNCTION, NULL)},
        .arguments = {.inputs = line->values[OPTION_INPUT], .extents = line->values[OPTION_EXTENT]},
        .compile_commands = option_value(line, OPTION_COMPILE_COMMANDS, NULL),
        .capture = option_value(line, OPTION_ARGUMENTS, NULL),
        .reference = option_value(line, OPTION_REFERENCE, NULL),
        .defaults = line->values[OPTION_DEFAULT],
        .links = line->values[OPTION_LINK],
        .device = option_value(line, OPTION_DEVICE, "all"),
        .compiler = option_value(line, OPTION_COMPILER, NULL),
        .config = option_value(line, OPTION_OUTPUT, "config.json"),
        .dump = option_value(line, OPTION_DUMP, NULL),
        .export = option_value(line, OPTION_EXPORT, NULL),
        .json = option_given(line, OPTION_JSON),
    };
    settings->request.forced =
        !strncmp(settings->device, "opencl", strlen("opencl")) || !strcmp(settings->device, "mixed");
    settings->request.refuses_io = !option_given(line, OPTION_ALLOW_IO);
    settings->request.deterministic = option_given(line, OPTION_DETERMINISTIC);
    settings->request.snapshots = settings->dump != NULL;

    static const char *(*const readers[])(Arena *, const CommandLine *, TuneRequest *) = {
        read_budget,    read_counts, read_math,       read_data,    read_caches,
        read_objective, read_pins,   read_exclusions, read_strategy};
    for (int index = 0; index < COUNT_OF(readers); index++)
        if ((*error = readers[index](arena, line, &settings->request)))
            return false;
    const char *script = option_value(line, OPTION_SCRIPT, NULL);
    if (script && (*error = read_script(arena, script, &settings->request)))
        return false;
    if ((*error = split_size_lists(arena, line->values[OPTION_SET], &settings->size_sets)))
        return false;
    settings->arguments.sets = settings->size_sets.items[0];
    return !(*error = read_threads(arena, line, &settings->threads));
}
