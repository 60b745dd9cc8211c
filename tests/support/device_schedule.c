/* Schedules are written straight into the tree, so that a test can also hand the backend what the passes would not. */
#include "tests/support/device_schedule.h"

#include "ast/passes/normalize.h"
#include "ast/passes/transform.h"
#include "ast/walk.h"
#include "backends/assemble.h"
#include "tests/support/device_run.h"
#include "tests/support/snippet.h"
#include "tests/support/workspace.h"

#include <string.h>

static const Symbol *labelled(Arena *arena, const Region *region, const char *label)
{
    StmtList loops = stmt_loops(arena, region->body);
    FOR_EACH (loop, loops)
        if (strcmp((*loop)->loop.iterator->label, label) == 0)
            return (*loop)->loop.iterator;
    fail_msg("there is no loop `%s`", label);
    return NULL;
}

static const Region *apply(Pass *pass, const Region *region, const LoopSchedule *wanted)
{
    const Symbol *iterator = labelled(pass->arena, region, wanted->label);
    region = reassociate_across(pass, region, iterator);
    if (!region) {
        fail_msg("%s", pass->refusal.message);
        return NULL;
    }
    const Stmt *loop = find_loop(pass, region, iterator);
    Stmt *copy = stmt_copy(pass->arena, loop);
    copy->loop.schedule = wanted->schedule;
    copy->loop.schedule.reductions = loop->loop.schedule.reductions;
    return region_replace(pass, region, loop, copy);
}

/* Takes the strings of the kernels' source out of their quotes. */
static const char *kernels_of(Arena *arena, const char *text)
{
    Text kernels = {.arena = arena};
    const char *line = strchr(strstr(text, "whet_f_cl_source[]"), '\n') + 1;
    for (; *line != '}'; line = strchr(line, '\n') + 1) {
        const char *start = strchr(line, '"') + 1;
        text_add(&kernels, "%.*s\n", (int)(strstr(start, "\\n\"") - start), start);
    }
    return text_string(&kernels);
}

ScheduledSnippet schedule_snippet(Arena *arena, const Device *device, bool exact, const char *body,
                                  const LoopSchedule *schedules)
{
    const char *source =
        arena_format(arena, "#include <math.h>\n#include <stdlib.h>\n%s\n{\n%s\nreturn 0;\n}\n", DEVICE_FUNCTION, body);
    ScheduledSnippet snippet = {.program = import_snippet(arena, source)};
    assert_int_equal(snippet.program->regions.count, 1);
    Pass pass = {.arena = arena, .analyzer = analyzer_new(arena, (const long[]){300, 400, 0, 0, 0}), .exact = exact};
    const Region *original = normalize(&pass, snippet.program->regions.items[0]), *region = original;
    for (; schedules->label; schedules++)
        region = apply(&pass, region, schedules);

    const Outline *outline = outline_region(&pass, original, region, "whet_f_region", true);
    BackendCode code = {0};
    if (outline && opencl_write(&pass, device, "whet_f", (OutlineList){&outline, 1}, &code)) {
        snippet.text = assemble_variant(arena, &(Assembly){snippet.program, {&outline, 1}, code, .exact = exact});
        snippet.kernels = kernels_of(arena, code.text);
    } else {
        snippet.refusal = pass.refusal.message;
    }
    analyzer_free(pass.analyzer);
    return snippet;
}
