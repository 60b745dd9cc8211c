/* The linker has dropped all that the function does not reach, so what a build still asks of the C library is what it
 * may call. Writes to streams and descriptors do not count there: in the worker, only the console's are open. */
#include "autotune/measure/io_guard.h"

#include "ast/io_names.h"
#include "ast/text.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

enum { TOOL_SECONDS = 60, MOST_LISTED = 5 };

/* Runtimes and numerical libraries. They open files only to learn about the machine, or else through the functions that
 * io_use_of() knows. */
static const char *const TRUSTED[] = {
    "libc.so",      "libm.so",      "libmvec.so", "libpthread.so", "libdl.so",    "librt.so",       "libgcc_s.so",
    "libstdc++.so", "libatomic.so", "libgomp.so", "libomp.so",     "libiomp5.so", "libgfortran.so", "libquadmath.so",
    "libasan.so",   "libubsan.so",  "libblas",    "libcblas",      "libopenblas", "libblis",        "liblapack",
    "libmkl_",      "libfftw3",     "libgsl",     "libsleef",      "libOpenCL.so"};

static const char *refusal(Arena *arena, const Program *program, const char *evidence)
{
    return arena_format(arena,
                        "%s    tuning would run `%s` thousands of times, also on other arguments. Move the I/O out of "
                        "it, or add --allow-io",
                        evidence, program->name);
}

const char *io_in_source(Arena *arena, const Program *program)
{
    Text evidence = {.arena = arena};
    for (int i = 0; i < program->io_calls.count && i < MOST_LISTED; i++) {
        const Remark *call = &program->io_calls.items[i];
        text_add(&evidence, "%s:%d:%d: `%s` may do I/O here, through `%s`\n", call->location.file, call->location.line,
                 call->location.column, program->name, call->message);
    }
    return evidence.length ? refusal(arena, program, text_string(&evidence)) : NULL;
}

static StringList lines_of(Arena *arena, const char *text)
{
    StringList lines = {0};
    while (*(text += strspn(text, "\n"))) {
        PUSH(arena, lines, arena_string(arena, text, strcspn(text, "\n")));
        text += strcspn(text, "\n");
    }
    return lines;
}

static bool is_trusted(const char *name)
{
    for (int i = 0; i < COUNT_OF(TRUSTED); i++)
        if (!strncmp(name, TRUSTED[i], strlen(TRUSTED[i])))
            return true;
    return false;
}

/* Asks the dynamic loader, which runs none of their code to answer. One that it cannot find will not load either. */
static StringList loaded_with(Arena *arena, const char *library, Interrupt interrupt)
{
    StringList paths = {0};
    Dl_info loader;
    if (!dladdr((void *)getauxval(AT_BASE), &loader))
        return paths;
    StringList words = {(const char *[]){loader.dli_fname, "--list", library}, 3};
    StringList lines = lines_of(arena, process_run(arena, words, TOOL_SECONDS, interrupt).output);
    FOR_EACH (line, lines) {
        const char *arrow = strstr(*line, " => "), *address = strrchr(*line, '(');
        const char *start = arrow ? arrow + strlen(" => ") : *line + strspn(*line, "\t");
        const char *path = address && address > start ? arena_string(arena, start, (size_t)(address - start - 1)) : "";
        const char *slash = strrchr(path, '/');
        if (slash && !is_trusted(*line + strspn(*line, "\t")) && !is_trusted(slash + 1) &&
            strncmp(slash, "/ld-", 4) != 0)
            PUSH(arena, paths, path);
    }
    return paths;
}

static void examine(Text *evidence, const char *path, const char *subject, Interrupt interrupt)
{
    Arena *arena = evidence->arena;
    StringList words = {(const char *[]){"nm", "--dynamic", "--undefined-only", "--portability", "--", path}, 6};
    ProcessResult result = process_run(arena, words, TOOL_SECONDS, interrupt);
    StringList lines = lines_of(arena, result.output);
    if (!result.succeeded) {
        text_add(evidence, "cannot tell whether %s does I/O: nm failed: %s\n", subject,
                 lines.count ? *lines.items : "");
        return;
    }
    Text names = {.arena = arena};
    int count = 0;
    FOR_EACH (line, lines) {
        const char *name = io_plain_name(arena, arena_string(arena, *line, strcspn(*line, " ")));
        if (io_use_of(name).kind == IO_ALWAYS && count++ < MOST_LISTED)
            text_add(&names, "%s`%s`", names.length ? ", " : "", name);
    }
    if (count)
        text_add(evidence, "%s may do I/O, through %s\n", subject, text_string(&names));
}

const char *io_in_library(Arena *arena, const Program *program, const char *library, Interrupt interrupt)
{
    Text evidence = {.arena = arena};
    examine(&evidence, library, arena_format(arena, "code that is linked with `%s`", program->name), interrupt);
    StringList others = loaded_with(arena, library, interrupt);
    FOR_EACH (path, others)
        examine(&evidence, *path, *path, interrupt);
    return evidence.length ? refusal(arena, program, text_string(&evidence)) : NULL;
}
