/* A variant is compiled where it will live: inside the user's file, with the user's flags, under a plain -O2.
 *
 * The linker drops all that the function does not reach, so the rest of the file may call into code that is not here,
 * while a symbol that the function does need is named when it is missing. */
#include "autotune/measure/toolchain.h"

#include "ast/text.h"
#include "autotune/measure/build_note.h"
#include "autotune/measure/includes.h"
#include "autotune/measure/protocol.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VERSION_SECONDS = 30, ERROR_LINES = 8 };

static void add_words(Arena *arena, StringList *words, const char *text)
{
    while (*(text += strspn(text, " \t"))) {
        size_t length = strcspn(text, " \t");
        PUSH(arena, *words, arena_string(arena, text, length));
        text += length;
    }
}

static void add_all(Arena *arena, StringList *words, StringList more)
{
    FOR_EACH (word, more)
        PUSH(arena, *words, *word);
}

static const char *without_folders(Arena *arena, StringList words)
{
    Text text = {.arena = arena};
    FOR_EACH (word, words)
        text_add(&text, "%s%s", text.length ? " " : "", **word == '/' ? strrchr(*word, '/') + 1 : *word);
    return text_string(&text);
}

/* Nearly any program answers to --version. */
static bool speaks_gnu_c(Arena *arena, StringList words)
{
    add_words(arena, &words, "-dM -E -x c /dev/null");
    ProcessResult result = process_run(arena, words, VERSION_SECONDS, NULL);
    return result.succeeded && strstr(result.output, "#define __GNUC__ ");
}

bool toolchain_find(Arena *arena, const char *compiler, StringList user_flags, StringList links, Toolchain *toolchain,
                    const char **error)
{
    *toolchain = (Toolchain){.user_flags = user_flags, .links = links};
    const char *chosen = compiler ? compiler : getenv("CC");
    add_words(arena, &toolchain->compiler, chosen ? chosen : "");
    if (toolchain->compiler.count == 0 && compiler) {
        *error = "--cc: expected a C compiler, such as gcc or clang";
        return false;
    }
    if (toolchain->compiler.count == 0)
        add_words(arena, &toolchain->compiler, DEFAULT_COMPILER);
    toolchain->command = without_folders(arena, toolchain->compiler);
    add_words(arena, &toolchain->base_flags, "-O2 -fopenmp");

    FOR_EACH (link, links)
        if (access(*link, R_OK) != 0) {
            *error = arena_format(arena, "--link %s: %s%s", *link, strerror(errno),
                                  **link == '-' ? "; it takes a file, and flags such as -l go after --" : "");
            return false;
        }

    StringList words = toolchain->compiler;
    PUSH(arena, words, "--version");
    ProcessResult result = process_run(arena, words, VERSION_SECONDS, NULL);
    toolchain->identity = arena_string(arena, result.output, strcspn(result.output, "\n"));
    if (!result.succeeded) {
        *error = arena_format(arena, "the C compiler `%s` does not work; name one that does with --cc or CC\n%s",
                              words.items[0], toolchain->identity);
        return false;
    }
    if (compiler && !speaks_gnu_c(arena, toolchain->compiler)) {
        *error =
            arena_format(arena, "--cc %s: expected a C compiler that takes gcc's options, as clang does", compiler);
        return false;
    }
    return true;
}

const char *splice_text(Arena *arena, const char *source, Span span, const char *text)
{
    return arena_format(arena, "%.*s%s%s", (int)span.begin, source, text, source + span.end);
}

/* Starts a line that the compiler's messages call `line` of `path`. */
static const char *line_marker(Arena *arena, int line, const char *path)
{
    Text text = {.arena = arena};
    text_add(&text, "\n#line %d ", line);
    text_add_literal(&text, path);
    text_add(&text, "\n");
    return text_string(&text);
}

static const char *source_with_variant(Arena *arena, const Program *program, const char *variant)
{
    int last_line = 1;
    for (size_t at = 0; at < program->definition.end; at++)
        last_line += program->source[at] == '\n';
    const char *marked = arena_format(arena, "%s%s%s", line_marker(arena, 1, "variant"), variant,
                                      line_marker(arena, last_line, program->path));
    return splice_text(arena, program->source, program->definition, marked);
}

static void add_export(Text *text, const char *name, const char *function)
{
    text_add(text, "__attribute__((__visibility__(\"default\"))) __typeof__(%s) *const %s%s = %s;\n", function,
             HARNESS_PREFIX, name, function);
}

static void add_harness(Text *text, const Arguments *arguments)
{
    const Program *program = arguments->program;
    static const char *const entries[] = {"prepare", "run", "release"};
    for (int i = 0; i < COUNT_OF(entries); i++)
        add_export(text, entries[i], arena_format(text->arena, "whet_%s_%s", program->name, entries[i]));

    /* A function and not a table, since the address of a thread's own variable is not a constant. */
    text_add(text, "static void whet_find_globals(void **whet_addresses)\n{\n");
    for (int i = 0; i < program->parameters.count; i++)
        if (program->parameters.items[i].kind == PARAMETER_ADDRESS && arguments->values[i].text)
            text_add(text, "whet_addresses[%d] = (void *)%s;\n", i, arguments->values[i].text);
    for (int i = 0; i < program->parameters.count; i++) {
        const char *name = program->parameters.items[i].access;
        if (program->parameters.items[i].origin == ORIGIN_GLOBAL)
            text_add(text, "#undef %s\nwhet_addresses[%d] = (void *)&%s;\n", name, variable_slot(program, i), name);
    }
    text_add(text, "}\n");
    add_export(text, "globals", "whet_find_globals");
}

static const char *folder_of(Arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? arena_string(arena, path, (size_t)(slash - path) + 1) : ".";
}

static Anchored whole_source(Arena *arena, const BuildRequest *request)
{
    const Program *program = request->arguments->program;
    const char *source = request->text ? source_with_variant(arena, program, request->text) : program->source;
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (strncmp(source, byte_order_mark, strlen(byte_order_mark)) == 0)
        source += strlen(byte_order_mark);

    Text text = {.arena = arena};
    text_add(&text, "%s%s\n", line_marker(arena, 1, program->path), source);
    if (request->text)
        add_harness(&text, request->arguments);
    return anchor_includes(arena, text_string(&text), folder_of(arena, program->path));
}

static bool write_source(const char *text, const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    bool written = fputs(text, file) >= 0;
    return fclose(file) == 0 && written;
}

static StringList command(Arena *arena, const Toolchain *toolchain, const BuildRequest *request, const char *source,
                          bool needs_folder)
{
    StringList words = toolchain->compiler;
    add_all(arena, &words, toolchain->base_flags);
    if (needs_folder)
        add_all(arena, &words,
                (StringList){(const char *[]){"-iquote", folder_of(arena, request->arguments->program->path)}, 2});
    add_all(arena, &words, (StringList){(const char *[]){source, "-o", request->library}, 3});
    FOR_EACH (link, toolchain->links) {
        PUSH(arena, words, **link == '-' ? arena_format(arena, "./%s", *link) : *link);
        add_words(arena, &words, "-Xlinker -rpath -Xlinker");
        PUSH(arena, words, folder_of(arena, *link));
    }
    add_all(arena, &words, toolchain->user_flags);
    add_words(arena, &words, "-w -pipe -fPIC -shared -fvisibility=hidden -ffunction-sections -fdata-sections");
    add_words(arena, &words, "-Wl,--gc-sections,--no-undefined,-Bsymbolic -lm");
    if (request->serial)
        add_words(arena, &words, "-fno-openmp -fno-openmp-simd -fno-fast-math -ffp-contract=off -lgomp");
    if (request->opencl)
        add_words(arena, &words, "-lOpenCL");
    return words;
}

/* The names in the linker's "undefined reference to `name'" lines, each once; or "". */
static const char *missing_symbols(Arena *arena, const char *output)
{
    static const char mark[] = "undefined reference to `";
    Text names = {.arena = arena};
    for (const char *at = strstr(output, mark); at; at = strstr(at, mark)) {
        at += strlen(mark);
        const char *name = arena_format(arena, "`%.*s`", (int)strcspn(at, "'\n"), at);
        if (!strstr(text_string(&names), name))
            text_add(&names, "%s%s", names.length ? ", " : "", name);
    }
    return text_string(&names);
}

static const char *first_errors(Arena *arena, const char *output)
{
    const char *missing = missing_symbols(arena, output);
    if (*missing)
        return arena_format(arena, "nothing defines %s; name the object or library with --link FILE", missing);
    size_t length = 0;
    for (int line = 0; line < ERROR_LINES && output[length]; line++) {
        length += strcspn(output + length, "\n");
        length += output[length] == '\n';
    }
    while (length > 0 && output[length - 1] == '\n')
        length--;
    return length ? arena_string(arena, output, length) : "the compiler failed without a message";
}

ProcessResult toolchain_build(Arena *arena, const Toolchain *toolchain, const BuildRequest *request)
{
    /* Copies of the source would pile up in the caller's arena, one a trial. */
    Arena *scratch = arena_new();
    const char *source = arena_format(scratch, "%s.c", request->library);
    ProcessResult result = {0};
    Anchored whole = whole_source(scratch, request);
    Toolchain own = toolchain_for_text(scratch, toolchain, request->text);
    if (write_source(whole.text, source))
        result = process_run(scratch, command(scratch, &own, request, source, whole.needs_folder), request->seconds,
                             request->interrupt);
    else
        result.output = arena_format(scratch, "cannot write %s: %s", source, strerror(errno));
    unlink(source);

    if (result.wait == WAIT_TIMED_OUT)
        result.output = arena_format(arena, "the compiler did not finish in %.0f s", request->seconds);
    else
        result.output = result.succeeded ? "" : arena_format(arena, "%s", first_errors(scratch, result.output));
    arena_free(scratch);
    return result;
}
