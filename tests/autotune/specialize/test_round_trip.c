/* A variant's script gives that variant again: for the suite's kernels, under default and random answers. */
#include "autotune/specialize/script.h"
#include "tests/support/snippet.h"
#include "tests/support/specializing.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const Device GPU = {.kind = DEVICE_OPENCL,
                           .name = "GPU",
                           .driver = "",
                           .gpu = true,
                           .cores = 100,
                           .vector_bytes = 16,
                           .largest_group = 1024,
                           .local_bytes = 48 << 10,
                           .largest_buffer = 1L << 34,
                           .doubles = true,
                           .exact_floats = true,
                           .wide_atomics = true,
                           .matrix_units = true};

/* From the kernel's line "//: sizes m=1000 n=1100". */
static const long *sizes_of(Arena *arena, const Program *program)
{
    long *sizes = NEW_ARRAY(arena, long, program->parameters.count);
    const char *tag = strstr(program->source, "//: sizes"),
               *line = tag ? arena_string(arena, tag, strcspn(tag, "\n")) : "";
    for (int k = 0; k < program->parameters.count; k++) {
        const char *word = strstr(line, arena_format(arena, " %s=", program->parameters.items[k].name));
        sizes[k] = word ? strtol(strchr(word, '=') + 1, NULL, 10) : 0;
    }
    return sizes;
}

typedef struct {
    int variants;
    StringList verbs; /* those that the scripts used */
} Tally;

static void note_verbs(Arena *arena, const Script *script, Tally *tally)
{
    FOR_EACH (passage, script->passages)
        FOR_EACH (step, passage->steps) {
            bool known = false;
            FOR_EACH (name, tally->verbs)
                known |= *name == step->verb->name;
            if (!known)
                PUSH(arena, tally->verbs, step->verb->name);
        }
}

static void replay(Arena *lasting, VariantRequest request, Tally *tally)
{
    Arena *arena = arena_new();
    Variant variant = generate_variant(arena, &request);
    if (variant.text && variant.outlined) {
        const char *text = script_of_steps(arena, device_kind_name(request.device), variant.steps), *error = NULL;
        request.draw = 0;
        request.script = script_parse(arena, "script", text, &error);
        Variant again = error ? (Variant){.refusal.message = error} : generate_variant(arena, &request);
        if (!again.text || strcmp(again.text, variant.text) != 0)
            fail_msg("%s:\n%s%s", request.program->path, text, again.text ? "another text" : again.refusal.message);
        assert_int_equal(again.choices.count, 0);
        assert_string_equal(script_of_steps(arena, device_kind_name(request.device), again.steps), text);
        note_verbs(lasting, request.script, tally);
        tally->variants++;
    }
    arena_free(arena);
}

/* The devices take turns. With WHET_DRAWS=N, each gets the defaults and N random sets of answers. */
static void each_kernels_script_gives_its_text(void **state)
{
    Arena *arena = ((Pass *)*state)->arena;
    const char *more = getenv("WHET_DRAWS");
    unsigned long draws = more ? strtoul(more, NULL, 10) : 1;
    glob_t files;
    assert_false(glob("tests/suite/*/*.c", 0, NULL, &files));
    Tally tally = {0};
    for (size_t index = 0; index < files.gl_pathc; index++) {
        const char *path = files.gl_pathv[index], *name = strrchr(path, '/') + 1, *error = NULL;
        ImportRequest import = {.path = path, .function = arena_string(arena, name, strcspn(name, "."))};
        const Program *program = import_program(arena, &import, &error);
        assert_non_null(program);
        for (unsigned long draw = 0; draw <= draws; draw++) {
            VariantRequest request = {program, sizes_of(arena, program), .device = &CPU, .draw = draw * (index + 1)};
            bool on_cpu = (index + draw) % 2;
            if (more || on_cpu)
                replay(arena, request, &tally);
            request.device = &GPU;
            if (more || !on_cpu)
                replay(arena, request, &tally);
        }
    }
    globfree(&files);
    print_message("%d variants, with %d kinds of step\n", tally.variants, tally.verbs.count);
    assert_true(tally.variants >= 90);
    assert_true(tally.verbs.count >= 25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {PASS_TEST(each_kernels_script_gives_its_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
