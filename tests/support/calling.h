/* Short forms of libwhet's calls, which fail the test on an error. */
#ifndef WHET_TESTS_SUPPORT_CALLING_H
#define WHET_TESTS_SUPPORT_CALLING_H

#include "tests/support/workspace.h"

#include <stdlib.h>
#include <whet/whet.h>

/* A list of arguments and its count. */
#define ARGUMENTS(...) (whet_argument[]){__VA_ARGS__}, sizeof((whet_argument[]){__VA_ARGS__}) / sizeof(whet_argument)

#define CALL(function, ...) call_or_fail(function, ARGUMENTS(__VA_ARGS__))
#define BIND(function, ...) bind_or_fail(function, ARGUMENTS(__VA_ARGS__))
#define assert_refused(workspace, message, function, ...)                                                              \
    assert_contains(refusal_of(workspace, function, ARGUMENTS(__VA_ARGS__)), message)

/* The cache is the folder `cache` in the test's own. */
static inline whet_function *try_open(const char *path, const char *name, whet_options options, whet_error *error)
{
    options.cache = options.cache ? options.cache : "cache";
    setenv("OMP_WAIT_POLICY", "passive", true);
    whet_config *config = whet_config_load(path, error);
    whet_function *function = config ? whet_function_open(config, name, &options, error) : NULL;
    whet_config_free(config);
    return function;
}

/* The only function of config.json. */
static inline whet_function *open_or_fail(whet_options options)
{
    whet_error error;
    whet_function *function = try_open("config.json", NULL, options, &error);
    if (!function)
        fail_msg("%s", error.message);
    return function;
}

static inline void call_or_fail(whet_function *function, const whet_argument *arguments, size_t count)
{
    whet_error error;
    if (whet_call(function, arguments, count, &error) != WHET_OK)
        fail_msg("%s", error.message);
}

static inline whet_function *bind_or_fail(whet_function *function, const whet_argument *arguments, size_t count)
{
    whet_error error;
    whet_function *bound = whet_function_bind(function, arguments, count, &error);
    if (!bound)
        fail_msg("%s", error.message);
    return bound;
}

static inline const char *refusal_of(Workspace *workspace, whet_function *function, const whet_argument *arguments,
                                     size_t count)
{
    whet_error error = {0};
    assert_int_equal(whet_call(function, arguments, count, &error), WHET_BAD_ARGUMENT);
    assert_int_equal(error.status, WHET_BAD_ARGUMENT);
    return arena_format(workspace->arena, "%s", error.message);
}

/* "cpu 0 bundle x86-64-v3: WHY", with the entry's place. */
static inline const char *selected(Workspace *workspace, whet_function *function, const whet_argument *arguments,
                                   size_t count)
{
    whet_error error;
    const whet_selection *selection = whet_select_entry(function, arguments, count, &error);
    const char *text = selection ? arena_format(workspace->arena, "%s %d %s %s: %s", selection->kind, selection->entry,
                                                selection->origin, selection->target, selection->why)
                                 : arena_format(workspace->arena, "%s", error.message);
    whet_selection_free(selection);
    return text;
}

#endif
