/* Loops whose iterations depend on each other get threads or lanes by default, and give the original's results. */
#include "tests/fuzz/shrink.h"
#include "tests/support/snippet.h"
#include "tests/support/workspace.h"

#include <ctype.h>
#include <string.h>

typedef struct {
    const char *body;  /* of a loop over `i`, with the floats `s` and `t`, and the int `at` */
    const char *steps; /* among those of the default variant */
} Example;

/* Marks the accesses to `a`, `b`, `c` and `index`, so that the variant may touch no more than the original. */
static const char *with_traces(Arena *arena, const char *code)
{
    Text text = {.arena = arena};
    for (const char *at = code; *at; at++) {
        bool starts = at == code || !isalpha((unsigned char)at[-1]);
        if (starts && at[strspn(at, "abcdeinx")] == '[' && *at != '[')
            text_add(&text, "%c", MARK_TRACED);
        text_add(&text, *at == ']' ? "%c\006" : "%c", *at);
    }
    return text_string(&text);
}

static Trial trial_of(Arena *arena, const Fuzzer *fuzzer, const char *body, int number, bool exact)
{
    Function function = {arena_format(arena, "f%d", number), .size_type = "int", .exact = exact, .rank = 1, .depth = 1};
    function.marked = arena_format(
        arena,
        "long %s(int n, int m, int p, int ld, float alpha, const int *index, void *shape, double *out, float *a, "
        "const float *b, float *c)\n{\nfloat s = 1, t = 2;\nint at = 0;\nfor (int i = 0; i < n; i++) {\n%s\n}\n" TRACED(
            "out[0]") " = s;\n" TRACED("out[1]") " = t;\nreturn %s;\n}\n",
        function.name, with_traces(arena, body), strstr(body, "at") ? "at" : "0");
    for (int k = 0; k < 3; k++)
        PUSH(arena, function.arrays, (Variable){.kind = &KINDS[FLOAT], .rank = 1, .constant = k == 1});

    Trial trial = {
        function, fuzzer->device, {100000, 100, 20, 100}, .random = {(uint64_t)number}, .optimization = "-O1"};
    trial.device.cores = 4;
    trial.device.vector_bytes = 16;
    trial.device.instructions = "";
    for (int k = 0; k < RUN_COUNT; k++)
        PUSH(arena, trial.runs, random_run(&trial.random, &function, k == 0));
    return trial;
}

static const char *steps_of(Arena *arena, const Trial *trial)
{
    VariantRequest request = {import_snippet(arena, function_source(arena, &trial->function)), trial->tuned,
                              trial->function.exact, .device = &trial->device};
    Variant variant = generate_variant(arena, &request);
    Text text = {.arena = arena};
    FOR_EACH (step, variant.steps)
        text_add(&text, "%s; ", step->description);
    return text_string(&text);
}

static void check_examples(Workspace *workspace, const Example *examples, int count, bool exact)
{
    Arena *arena = workspace->arena;
    Fuzzer fuzzer = {cpu_device(arena), .compiler = "gcc", .folder = "."};
    Trial *trials = NEW_ARRAY(arena, Trial, count);
    for (int k = 0; k < count; k++) {
        trials[k] = trial_of(arena, &fuzzer, examples[k].body, k, exact);
        const char *steps = steps_of(arena, &trials[k]);
        assert_contains(steps, examples[k].steps);
        assert_contains(steps, " lanes");
    }
    try_batch(arena, &fuzzer, trials, count);
    for (int k = 0; k < count; k++) {
        if (trials[k].outcome.verdict != PASSED)
            fail_msg("%s", describe(arena, &trials[k]));
        assert_true(trials[k].outcome.tuned_runs >= 3);
    }
}

static void lanes_keep_forward_and_distant_dependences(void **state)
{
    static const Example EXAMPLES[] = {
        {"a[i] = a[i + 1] + b[i];", "run loop i in 2 vectors of 4 lanes"},
        {"a[i + 4] = a[i] + b[i];", "run loop i in 1 vector of 4 lanes"},
        {"a[i + 3] = a[i] + b[i];", "run loop i in 1 vector of 2 lanes"},
        {"a[i + 1] = b[i]; c[i] = a[i] * 2;", "run loop i in 2 vectors of 4 lanes"},
        {"a[index[i] / 2] = b[i];", "run loop i in 2 vectors of 4 lanes"},
    };
    check_examples(*state, EXAMPLES, COUNT_OF(EXAMPLES), true);
}

static void statements_are_reordered_or_set_apart(void **state)
{
    static const Example EXAMPLES[] = {
        {"a[i] = c[i] + b[i]; c[i + 1] = b[i] * 2;", "reorder the statements of loop i;"},
        {"a[i] = c[i] + b[i]; c[i] = a[i] * a[i + 1];", "reorder the statements of loop i;"},
        {"if (b[i] > 0) a[i] = c[i]; else c[i + 1] = a[i];", "reorder the statements of loop i;"},
        {"float v = b[i] * b[i] + c[i]; c[i] = v; a[i + 1] = v - a[i];",
         "set apart the recurrences of loop i; run loop i on threads;"},
    };
    check_examples(*state, EXAMPLES, COUNT_OF(EXAMPLES), true);
}

static void carried_variables_become_private(void **state)
{
    static const Example EXACT[] = {
        {"a[i] = s - t; t = s; s = b[i] * 3;", "compute again what each iteration hands on in loop i;"},
        {"a[i] = b[at]; at = i;", "run loop i on threads;"},
        {"if (b[i] > 0) a[at++] = 1; else a[at++] = b[i];", "run loop i on threads;"},
        {"if (b[i] > 1) { at = i; s = b[i]; }", "set the last values after loop i;"},
        {"c[0] = a[i]; a[i] = c[0] * c[0];", "keep fixed elements in variables during loop i; set the last values"},
    };
    static const Example RELAXED[] = {
        {"s += 2; a[i] = s + b[i];", "multiply instead of adding up steps in loop i; run loop i on threads;"},
        {"a[n] -= a[i] * b[i];", "keep fixed elements in variables during loop i; accumulate partial results"},
    };
    check_examples(*state, EXACT, COUNT_OF(EXACT), true);
    check_examples(*state, RELAXED, COUNT_OF(RELAXED), false);
}

static void ranges_and_versions_avoid_dependences(void **state)
{
    static const Example EXAMPLES[] = {
        {"a[i] = a[n / 2] + b[i];", "make independent ranges of loop i;"},
        {"a[i] = a[n - 1 - i] + b[i];", "make independent ranges of loop i;"},
        {"a[i + p] = a[i] + b[i];", "allow 8 iterations in lockstep"},
        {"a[i] = (i > 0 ? b[i - 1] : 0) + (i + 1 < n ? b[i + 1] : 0);", "peel the edges off loop i;"},
        {"if (i == 0) s = b[0]; a[i] = s * b[i];", "peel the edges off loop i; run loop i on threads;"},
    };
    check_examples(*state, EXAMPLES, COUNT_OF(EXAMPLES), true);
}

static void an_extreme_keeps_the_first_of_two_zeros(void **state)
{
    static const Example EXAMPLES[] = {
        {"float v = b[i] * 0; if (v < s) s = v;", "find the extreme and then its place in loop i;"},
        {"float v = b[i] * 0; c[i] = v; if (v < s) s = v;", "set apart the recurrences of loop i; find the extreme"},
        {"s = b[i] > s ? b[i] : s;", "find the extreme and then its place in loop i;"},
    };
    check_examples(*state, EXAMPLES, COUNT_OF(EXAMPLES), true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(lanes_keep_forward_and_distant_dependences),
        WORKSPACE_TEST(statements_are_reordered_or_set_apart),
        WORKSPACE_TEST(carried_variables_become_private),
        WORKSPACE_TEST(ranges_and_versions_avoid_dependences),
        WORKSPACE_TEST(an_extreme_keeps_the_first_of_two_zeros),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
