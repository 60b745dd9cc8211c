#include "tests/support/sample_entry.h"

#include "autotune/record/config.h"
#include "tests/support/workspace.h"

Entry sample_entry(Arena *arena, long n)
{
    Entry entry = {
        .function = "scale",
        .source = "kernel.c",
        .device = {.kind = "cpu", .name = "Some CPU", .driver = "", .instructions = "avx2,fma", .threads = 2},
        .math = "relaxed",
        .data = "host",
        .hash = "0123456789abcdef",
        .compiler = "gcc 12",
        .whet = "0.1.0",
        .returns = "void",
        .seconds = 0.00123456,
        .error = 1e-7,
        .original = {.seconds = 0.004, .error = 2e-7},
        .interface = VARIANT_INTERFACE,
        .text = "void scale(int n, float *x)\n{\n}\n",
    };
    PUSH(arena, entry.sizes, (Size){"n", n});
    PUSH(arena, entry.parameters, (EntryParameter){"n", "int", arena_format(arena, "%ld", n), NULL, 0});
    PUSH(arena, entry.parameters, (EntryParameter){"x", "float *", NULL, "n", n});
    PUSH(arena, entry.choices, (Answer){"i.copies", 4});
    PUSH(arena, entry.passes, (EntryPass){.pass = "parallelization", .description = "run loop i on threads"});
    PUSH(arena, entry.notes, (EntryNote){{.line = 7, .column = 5}, "the loop calls printf", NULL});
    PUSH(arena, entry.remarks, (EntryNote){{NULL, 8, 5, "return s > 0;"}, "floats decide an integer", "move it"});
    EntryLoop loop = {{"include/helper.h", 3, 5, "while (*x)"}, .label = "i", .fate = "illegal"};
    PUSH(arena, loop.done, "cut loop i into tiles of 4");
    loop.obstacle = (EntryNote){{NULL, 4, 9, "x[i] = x[i - 1];"}, "it is a recurrence", "use a second array"};
    PUSH(arena, entry.loops, loop);
    return entry;
}

void add_entry(Arena *arena, const char *config, Entry entry)
{
    const char *error = NULL;
    if (!config_add(arena, config, (EntryList){&entry, 1}, &error))
        fail_msg("%s", error);
}

EntryList load_entries(Arena *arena, const char *config)
{
    EntryList entries;
    const char *error = NULL;
    if (!config_load(arena, config, &entries, &error))
        fail_msg("%s", error);
    return entries;
}
