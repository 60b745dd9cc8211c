/* Short forms of libwhet-jit's calls, which fail the test on an error. */
#ifndef WHET_TESTS_SUPPORT_JITTING_H
#define WHET_TESTS_SUPPORT_JITTING_H

#include "tests/support/calling.h"

#include <sys/stat.h>
#include <whet/jit.h>

#define VECTOR(array, length) whet_named(#array, WHET_ARRAY(array, length))
#define SCALAR(variable) whet_named(#variable, WHET_ARRAY(&variable, 1))

#define JIT_CALL(callable, ...) jit_call_or_fail(callable, ARGUMENTS(__VA_ARGS__))
#define assert_jit_refuses(workspace, message, callable, ...)                                                          \
    assert_contains(jit_refusal(workspace, callable, ARGUMENTS(__VA_ARGS__)), message)

/* The cache is the folder `cache` in the test's own. Unless the options name a program, it is whet behind a script that
 * counts its runs. */
static inline whet_jit *jit_or_fail(Workspace *workspace, whet_jit_options options, whet_options loading)
{
    setenv("OMP_WAIT_POLICY", "passive", true);
    setenv("WHET_UNDER_TEST", workspace->whet, true);
    write_file("counted", "#!/bin/sh\necho \"$*\" >>runs\nexec \"$WHET_UNDER_TEST\" \"$@\"\n");
    assert_false(chmod("counted", S_IRWXU));
    options.program = options.program ? options.program : "./counted";
    loading.cache = "cache";
    whet_error error;
    whet_jit *jit = whet_jit_new(&options, &loading, &error);
    if (!jit)
        fail_msg("%s", error.message);
    return jit;
}

static inline whet_jit *plain_jit(Workspace *workspace)
{
    return jit_or_fail(workspace, (whet_jit_options){0}, (whet_options){0});
}

static inline int runs_of_whet(Workspace *workspace)
{
    return file_exists("runs") ? count_occurrences(read_file(workspace, "runs"), "\n") : 0;
}

static inline whet_callable *expressions_or_fail(whet_jit *jit, const char *text)
{
    whet_error error;
    whet_callable *callable = whet_jit_expressions(jit, text, &error);
    if (!callable)
        fail_msg("%s", error.message);
    return callable;
}

static inline whet_callable *function_or_fail(whet_jit *jit, const char *text)
{
    whet_error error;
    whet_callable *callable = whet_jit_function(jit, text, NULL, &error);
    if (!callable)
        fail_msg("%s", error.message);
    return callable;
}

/* Returns what ran. */
static inline const whet_specialization *jit_call_or_fail(whet_callable *callable, const whet_argument *arguments,
                                                          size_t count)
{
    whet_error error;
    if (whet_jit_call(callable, arguments, count, &error) != WHET_OK)
        fail_msg("%s", error.message);
    return whet_jit_specialize(callable, arguments, count, NULL, 0, NULL);
}

static inline const char *jit_refusal(Workspace *workspace, whet_callable *callable, const whet_argument *arguments,
                                      size_t count)
{
    whet_error error = {0};
    assert_int_equal(whet_jit_call(callable, arguments, count, &error), WHET_BAD_ARGUMENT);
    return arena_format(workspace->arena, "%s", error.message);
}

/* That it is a variant, and that no call of it has fallen back to the text as written. */
static inline void assert_is_variant(Workspace *workspace, const whet_specialization *specialization)
{
    assert_string_equal(specialization->problem ? specialization->problem : "", "");
    assert_lacks(selected(workspace, specialization->function, NULL, 0), "original");
    assert_int_equal(whet_function_fallbacks(specialization->function), 0);
}

#endif
