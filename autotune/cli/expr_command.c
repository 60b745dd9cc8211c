/* `whet expr`. The function is written beside the config, so that every other command can take it from there. */
#include "autotune/cli/expr_bindings.h"
#include "autotune/cli/specializing.h"
#include "autotune/cli/subject.h"
#include "autotune/expression/translation.h"
#include "autotune/measure/folder.h"
#include "autotune/record/file.h"
#include "autotune/record/path.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { OPTION_TYPE, OPTION_SET, OPTION_RESULT, OPTION_PRINT, OPTION_FUNCTION, OPTION_OUTPUT };

static const Option options[] = {
    [OPTION_TYPE] = {"--type", "[NAME=]TYPE", "that of all operands, double by default; or of one operand or result",
                     true},
    [OPTION_SET] = {"--set", "NAME=VALUE", "the length n; or the value of an operand, which makes it a scalar", true},
    [OPTION_RESULT] = {"--result", "NAME", "store no results but these; all that is assigned by default", true},
    [OPTION_PRINT] = {"--print", NULL, "print the C function, and do nothing else", false},
    [OPTION_FUNCTION] = {"--function", "NAME", "of the function, and of its C file; expression by default", false},
    [OPTION_OUTPUT] = {"-o", "CONFIG.json", "the config to add to; the function's name and .json by default", false},
    {"--budget", "TIME", "tune for this long, as 10s or 5m, and do not just take the default choices", false},
    {"--evaluations", "N", "tune, and time this many variants", false},
    {"--device", "cpu|opencl[:N]|all", "where it is to run; cpu by default", false},
    {"--data", "host|device", "where the vectors live; with host, copies are timed", false},
    {"--threads", "N", "how many threads it is for; as many as OpenMP starts by default", false},
    {"--cc", "COMPILER", "the C compiler; $CC or gcc by default", false},
    {"--input", "NAME=FILE.npy", "a vector's contents; the others are random", true},
    {"--extent", "NAME=EXPRESSION", "a vector's length where it cannot be inferred, as for long doubles", true},
    {"--seed", "N", "for the random inputs and the search; 0 by default", false},
    {"--math", "relaxed|exact", "exact keeps the bits of the C function; relaxed by default", false},
    {"--deterministic", NULL, "the same bits on every run, with any number of threads", false},
    {"--json", NULL, "write the result as JSON, for scripts", false},
};

static bool can_name_function(Arena *arena, const char *name)
{
    TokenList tokens = {0};
    Builtin builtin;
    return !tokens_read(arena, name, &tokens) && tokens.items[0].kind == TOKEN_WORD &&
           !strcmp(tokens.items[0].spelling, name) && !is_left_to_c(name) && !is_function_of_c(name) &&
           !(builtin_find(name, -1, &builtin) && builtin.on_doubles && !strcmp(builtin.on_doubles, name));
}

static Status translate(Arena *arena, const CommandLine *line, const char *function, const char **source)
{
    if (!can_name_function(arena, function))
        return fail(STATUS_BAD_INPUT,
                    arena_format(arena, "--function %s: expected a name that is free in C", function));
    Expressions expressions;
    const char *error = expressions_read(arena, line->operand, &expressions);
    const Binding *bindings = error ? NULL
                                    : bindings_read(arena, &expressions, line->values[OPTION_TYPE],
                                                    line->values[OPTION_SET], line->values[OPTION_RESULT], &error);
    if (!bindings)
        return fail(STATUS_BAD_INPUT, error);
    Folder folder;
    if ((error = folder_make(arena, &folder)))
        return fail(STATUS_FAILED, error);
    *source = translate_expressions(arena, &expressions, bindings, function, folder.path, &error);
    folder_remove(&folder);
    return *source ? STATUS_DONE : fail(STATUS_BAD_INPUT, error);
}

static bool has_length(const CommandLine *line)
{
    bool has = false;
    FOR_EACH (set, line->values[OPTION_SET])
        has |= !strncmp(*set, "n=", 2);
    return has;
}

/* Much bad input shows only once the file is there, and then the file goes back to what it was. */
static Status write_and_specialize(Arena *arena, CommandLine *line, const char *source)
{
    const char *path = line->operand, *error = NULL;
    Text old = {.arena = arena};
    bool existed = file_read(path, &old);
    if (existed ? strncmp(text_string(&old), TRANSLATION_MARK, strlen(TRANSLATION_MARK)) != 0 : !access(path, F_OK))
        return fail(
            STATUS_BAD_INPUT,
            arena_format(arena, "%s is there, and `whet expr` did not write it; give another --function", path));
    if (!strcmp(path_resolved(arena, path), path_resolved(arena, tune_values(line, "-o")->items[0])))
        return fail(STATUS_BAD_INPUT, arena_format(arena, "-o %s: the function goes there; -o names a config", path));
    if (!file_replace(arena, path, source, strlen(source), &error))
        return fail(STATUS_BAD_INPUT, error);
    bool was_made_exact = keep_roundings(arena, source, line);
    Status status = specialize_file(arena, line, true, &(TuneResult){0});
    if (status == STATUS_DONE && was_made_exact)
        complain(
            "a later loop depends on a reduction of rounded values, so every rounding is kept, as by --math exact");
    if (status == STATUS_BAD_INPUT && !existed)
        unlink(path);
    else if (status == STATUS_BAD_INPUT && !file_replace(arena, path, old.data, old.length, &error))
        complain(error);
    else if (status == STATUS_DONE && !tune_values(line, "--json")->count)
        printf("The function is in %s:\n  %.*s\n", path, (int)strcspn(strstr(source, "\nvoid ") + 1, "\n"),
               strstr(source, "\nvoid ") + 1);
    return status;
}

static Status run(Arena *arena, const CommandLine *line)
{
    const char *function = option_value(line, OPTION_FUNCTION, "expression"), *source = "";
    Status status = translate(arena, line, function, &source);
    if (status != STATUS_DONE)
        return status;
    if (option_given(line, OPTION_PRINT)) {
        fputs(source, stdout);
        return STATUS_DONE;
    }
    if (!has_length(line))
        return fail(STATUS_BAD_INPUT, "the vectors have no length; add --set n=LENGTH");

    const char *config = option_value(line, OPTION_OUTPUT, arena_format(arena, "%s.json", function));
    if (!strcmp(config, "-"))
        return fail(STATUS_BAD_INPUT, "-o -: a config is a file; --json writes the result to stdout");
    CommandLine tune_line = as_tune_line(arena, line);
    complete_tune_line(arena, &tune_line);
    tune_line.operand = arena_format(arena, "%.*s%s.c", (int)(path_name(config) - config), config, function);
    if (!option_given(line, OPTION_OUTPUT))
        PUSH(arena, *tune_values(&tune_line, "-o"), config);
    return write_and_specialize(arena, &tune_line, source);
}

const Command expr_command = {"expr",
                              "Makes one fused function of vector expressions, such as 'r = 2*x + y; s = sum(r*r)'.",
                              {"'EXPRESSIONS'", options, COUNT_OF(options), false},
                              run};
