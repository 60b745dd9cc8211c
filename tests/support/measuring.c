/* The variants here have the interface of whet/variant.h and nothing else in common with generated ones. */
#include "tests/support/measuring.h"

#include "ast/import/import.h"
#include "ast/text.h"

#include <ftw.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const char interface[] = {
#include "include/whet/variant.h.inc"
};

int rig_set_up(void **state)
{
    Arena *arena = arena_new();
    Rig *rig = NEW(arena, Rig);
    *rig = (Rig){.arena = arena, .folder = mkdtemp(arena_format(arena, "/tmp/whet-test-XXXXXX"))};
    *state = rig;
    return rig->folder ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

int rig_tear_down(void **state)
{
    Rig *rig = *state;
    bench_close(rig->bench);
    int result = nftw(rig->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    arena_free(rig->arena);
    return result;
}

void rig_assert_mentions(const char *text, const char *part, const char *file, int line)
{
    if (text && strstr(text, part))
        return;
    print_error("expected \"%s\" in \"%s\"\n", part, text ? text : "(null)");
    _fail(file, line);
}

void rig_assert_status(TrialStatus status, const char *message, TrialStatus expected, const char *file, int line)
{
    if (status == expected)
        return;
    print_error("expected %s, not %s: %s\n", trial_status_name(expected), trial_status_name(status), message);
    _fail(file, line);
}

const char *rig_write(Rig *rig, const char *name, const void *bytes, size_t length)
{
    const char *path = arena_format(rig->arena, "%s/%s", rig->folder, name);
    FILE *file = fopen(path, "w");
    bool written = file && fwrite(bytes, 1, length, file) == length;
    assert_true(file && fclose(file) == 0 && written);
    return path;
}

const char *rig_write_npy(Rig *rig, const char *name, const char *dtype, const void *numbers, size_t count)
{
    const char *header =
        arena_format(rig->arena, "{'descr': '%s', 'fortran_order': False, 'shape': (%zu,), }\n", dtype, count);
    Text text = {.arena = rig->arena};
    text_add_raw(&text, "\x93NUMPY\1\0", 8);
    text_add_raw(&text, (const char[]){(char)strlen(header), 0}, 2);
    text_add_raw(&text, header, strlen(header));
    text_add_raw(&text, numbers, count * (size_t)(dtype[2] - '0'));
    return rig_write(rig, name, text.data, text.length);
}

void rig_import(Rig *rig, const char *source)
{
    ImportRequest request = {rig_write(rig, "kernel.c", source, strlen(source)), "f", .flags = rig->flags};
    const char *error = NULL;
    rig->program = import_program(rig->arena, &request, &error);
    if (!rig->program)
        fail_msg("%s", error);
}

static const char *span_text(const Rig *rig, Span span)
{
    return arena_string(rig->arena, rig->program->source + span.begin, span.end - span.begin);
}

Candidate rig_variant(Rig *rig, const char *body)
{
    const Program *program = rig->program;
    Text text = {.arena = rig->arena};
    text_add(&text, "%s\nstatic %s whet_body(whet_context_1 *context, %s)\n{\n%s\n}\n", interface,
             program->return_type ? program->return_type : "void", span_text(rig, program->parameter_list), body);
    text_add(&text, "static int whet_f_prepare(whet_context_1 *context) { return 0; }\n"
                    "static void whet_f_release(whet_context_1 *context) {}\n"
                    "static void whet_f_run(whet_context_1 *context, void *const *arguments, void *result)\n{\n");
    if (program->return_type)
        text_add(&text, "*(%s *)result = ", program->return_type);
    text_add(&text, "whet_body(context");
    for (int i = 0; i < program->declared_count; i++)
        if (program->parameters.items[i].kind == PARAMETER_SCALAR || program->parameters.items[i].own_elements)
            text_add(&text, ", *(%s *)arguments[%d]", program->parameters.items[i].type, i);
        else
            text_add(&text, ", arguments[%d]", i);
    text_add(&text, ");\n}\n");

    static const Device cpu = {.kind = DEVICE_CPU};
    return (Candidate){text_string(&text), &cpu};
}

void rig_try_open(Rig *rig, const char *source, const char *set)
{
    rig_import(rig, source);
    if (set)
        PUSH(rig->arena, rig->arguments.sets, set);
    const char *error = NULL;
    Toolchain *toolchain = NEW(rig->arena, Toolchain);
    rig->request.toolchain = toolchain;
    rig->request.arguments = arguments_parse(rig->arena, rig->program, &rig->arguments, &error);
    if (!rig->request.arguments || !toolchain_find(rig->arena, NULL, rig->flags, rig->links, toolchain, &error))
        fail_msg("%s", error);

    const char *body = span_text(rig, rig->program->body);
    rig->request.references =
        (References){rig_variant(rig, body).text, rig_variant(rig, rig->imported ? rig->imported : body).text,
                     rig_variant(rig, rig->precise ? rig->precise : body).text};
    rig->bench = bench_open(rig->arena, &rig->request, &rig->error);
}

void rig_open(Rig *rig, const char *source, const char *set)
{
    rig_try_open(rig, source, set);
    if (!rig->bench)
        fail_msg("%s", rig->error.message);
}

Trial rig_measure(Rig *rig, const char *body)
{
    return bench_measure(rig->bench, rig_variant(rig, body), 0, 0);
}

Verdict rig_verify(Rig *rig, const char *body, int edge)
{
    return bench_verify(rig->bench, rig_variant(rig, body), &edge, 1, INFINITY);
}
