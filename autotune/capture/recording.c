/* The function gets one statement, on the line of its opening brace, so that every line keeps its number. The rest goes
 * at the end of the file, where all globals can be named and no header comes before the user's feature macros. */
#include "autotune/capture/recording.h"

#include "autotune/capture/format.h"
#include "autotune/capture/length_code.h"
#include "autotune/record/json.h"

#include <ctype.h>
#include <string.h>

static const char SYSTEM[] = {
#include "autotune/capture/embedded/system.h.inc"
};

static const char COPIES[] = {
#include "autotune/capture/embedded/copies.h.inc"
};

static const char CALL[] = {
#include "autotune/capture/embedded/call.h.inc"
};

static const char SAVING[] = {
#include "autotune/capture/embedded/saving.h.inc"
};

enum { LONGEST_FILE_STEM = 100, LONGEST_FUNCTION_NAME = 240 };

/* The user's build may have any warnings, as errors. */
static const char *const SILENCED[] = {"pragmas",
                                       "unknown-warning-option",
                                       "pedantic",
                                       "shadow",
                                       "padded",
                                       "conversion",
                                       "sign-conversion",
                                       "float-conversion",
                                       "float-equal",
                                       "double-promotion",
                                       "overflow",
                                       "parentheses",
                                       "type-limits",
                                       "tautological-compare",
                                       "unused-parameter",
                                       "unused-variable",
                                       "unused-but-set-variable",
                                       "unused-macros",
                                       "unused-function",
                                       "missing-field-initializers",
                                       "missing-braces",
                                       "declaration-after-statement",
                                       "overlength-strings",
                                       "bad-function-cast",
                                       "aggregate-return",
                                       "int-in-bool-context",
                                       "bool-operation",
                                       "bool-compare",
                                       "logical-not-parentheses",
                                       "deprecated-declarations"};

static const char *literal(Arena *arena, const char *string)
{
    Text text = {.arena = arena};
    text_add_literal(&text, string);
    return text_string(&text);
}

static bool continues_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

/* Numbered, since a file system may not tell `a` from `A`. */
static const char *file_stem(Arena *arena, const Parameter *parameter, int index)
{
    Text stem = {.arena = arena};
    text_add(&stem, "%d-", index + 1);
    for (const char *c = parameter->name; *c && stem.length < LONGEST_FILE_STEM; c++)
        if (isalnum((unsigned char)*c) || strchr("_.>", *c))
            text_add(&stem, "%c", *c == '>' ? '.' : *c);
    return text_string(&stem);
}

static const char *recorder_kind(const Parameter *parameter, bool is_size)
{
    if (!capture_records(parameter))
        return "WHET_IGNORED";
    if (parameter->kind == PARAMETER_ARRAY)
        return parameter->own_elements ? "WHET_OBJECT" : "WHET_POINTER";
    if (parameter->kind == PARAMETER_ADDRESS)
        return "WHET_HANDLE";
    return is_size ? "WHET_SIZE" : parameter->origin == ORIGIN_MEMBER ? "WHET_IGNORED" : "WHET_NUMBER";
}

static void add_value(Text *text, const Parameter *parameter, int index, bool is_size)
{
    Arena *arena = text->arena;
    const char *stem = file_stem(arena, parameter, index);
    bool has_numbers =
        parameter->kind == PARAMETER_SCALAR || (parameter->kind == PARAMETER_ARRAY && parameter->fields.count);
    Text json = {.arena = arena};
    text_add(&json, "    {\"name\": \"%s\", \"kind\": \"%s\"", parameter->name, capture_kind(parameter));
    if (parameter->kind != PARAMETER_ADDRESS)
        text_add(&json, ", \"element_bytes\": %zu", parameter->element_bytes);
    if (has_numbers)
        text_add(&json, ", \"file\": \"%s.npy\"", stem);
    if (parameter->many)
        text_add(&json, ", \"lengths\": \"%s.rows.npy\"", stem);

    Scalar scalar = capture_scalar(parameter);
    text_add(text, "    {%s, %s,\n     %s,\n     \"%s\", \"%c%d\", %zu, %d, %d, %zu, %d, %d, %d},\n",
             recorder_kind(parameter, is_size), literal(arena, parameter->name), literal(arena, text_string(&json)),
             stem,
             scalar_is_float(scalar)    ? 'f'
             : scalar_is_signed(scalar) ? 'i'
                                        : 'u',
             scalar_bytes(scalar), parameter->element_bytes, has_numbers ? scalar_bytes(scalar) : 0,
             parameter->origin == ORIGIN_MEMBER ? parameter->holder : -1, parameter->offset, parameter->many,
             parameter->single, parameter->one_table);
}

static void add_description(Text *text, const RecordingRequest *request, const bool *is_size)
{
    Arena *arena = text->arena;
    const Program *program = request->program;
    const char *name = program->name;
    text_add(text, "static const whet_value whet_values_of_%s[] = {\n", name);
    for (int i = 0; i < program->parameters.count; i++)
        add_value(text, &program->parameters.items[i], i, is_size[i]);
    text_add(text, "    {WHET_IGNORED}};\n\n");

    json_t *flags = json_from_texts(request->flags);
    const char *ending = arena_format(arena, "\n  ],\n  \"flags\": %s\n}\n", json_print(arena, flags, 0));
    json_decref(flags);
    const char *opening =
        arena_format(arena, "{\n  \"whet_capture\": %d,\n  \"function\": \"%s\",\n  \"hash\": \"%s\",\n",
                     CAPTURE_FORMAT, name, program->hash);
    text_add(text, "static const whet_function whet_function_%s = {\n    %s,\n    %s,\n    %s,\n    %s,\n", name,
             literal(arena, name), literal(arena, request->folder), literal(arena, opening), literal(arena, ending));
    text_add(text, "    whet_values_of_%s, %d, %d, whet_length_of_%s, whet_walk_%s};\n\n", name,
             program->parameters.count, request->calls, name, name);
}

static void add_entry(Text *text, const Program *program)
{
    text_add(text, "static void whet_record_%s(const unsigned long *whet_variables)\n{\n", program->name);
    text->depth++;
    text_add(text, "static whet_history whet_seen;\nif (!__atomic_load_n(&whet_seen.finished, __ATOMIC_RELAXED)) {\n");
    text->depth++;
    text_add(text, "whet_argument whet_arguments[%d] = {{0}};\n", program->parameters.count + 1);
    for (int i = 0; i < program->parameters.count; i++) {
        const Parameter *parameter = &program->parameters.items[i];
        if (parameter->origin == ORIGIN_DECLARED)
            text_add(text, "whet_arguments[%d].variable = whet_variables[%d];\n", i, i + 1);
        else if (parameter->origin == ORIGIN_GLOBAL)
            text_add(text, "whet_arguments[%d].variable = (unsigned long)&%s;\n", i, parameter->access);
    }
    text_add(text, "whet_take_call(&whet_function_%s, &whet_seen, whet_arguments);\n", program->name);
    text->depth = 0;
    text_add(text, "    }\n}\n");
}

/* The length of the comment, literal, word or other character at the start of whet's own code. */
static size_t token_length(const char *at)
{
    size_t length = 1;
    if (!strncmp(at, "/*", 2))
        return (size_t)(strstr(at, "*/") - at) + 2;
    if (*at == '"' || *at == '\'') {
        while (at[length] != *at)
            length += at[length] == '\\' ? 2 : 1;
        return length + 1;
    }
    while (continues_word(*at) && continues_word(at[length]))
        length++;
    return length;
}

static StringList words_that_macros_may_take(Arena *arena, const char *code)
{
    StringList words = {0};
    for (const char *at = code; *at; at += token_length(at)) {
        if (!continues_word(*at) || isdigit((unsigned char)*at) || *at == '_' || !strncasecmp(at, "whet", 4) ||
            !strncmp(at, "SYS_", 4))
            continue;
        const char *word = arena_string(arena, at, token_length(at));
        bool is_new = true;
        FOR_EACH (other, words)
            is_new &= strcmp(*other, word) != 0;
        if (is_new)
            PUSH(arena, words, word);
    }
    return words;
}

/* The user's macros come back afterwards, since another file may include this one. */
static void add_recorder(Text *text, const char *code)
{
    StringList words = words_that_macros_may_take(text->arena, code);
    text_add(text, "\n\n#line 1 \"whet's recorder\"\n#pragma GCC diagnostic push\n");
    for (int i = 0; i < COUNT_OF(SILENCED); i++)
        text_add(text, "#pragma GCC diagnostic ignored \"-W%s\"\n", SILENCED[i]);
    FOR_EACH (word, words)
        text_add(text, "#pragma push_macro(\"%s\")\n#undef %s\n", *word, *word);
    text_add_raw(text, code, strlen(code));
    FOR_EACH (word, words)
        text_add(text, "#pragma pop_macro(\"%s\")\n", *word);
    text_add(text, "#pragma GCC diagnostic pop\n");
}

/* It passes copies, since a parameter may be a `register` one. */
static void add_hook(Text *text, const Program *program)
{
    text_add(text, "{ { ");
    for (int i = 0; i < program->declared_count; i++) {
        const Parameter *parameter = &program->parameters.items[i];
        if (parameter->kind == PARAMETER_SCALAR || parameter->own_elements)
            text_add(text, "__typeof__(%s) whet_%d = %s; ", parameter->access, i, parameter->access);
        else
            text_add(text, "unsigned long whet_%d = (unsigned long)%s; ", i, parameter->access);
    }
    text_add(text, "const unsigned long whet_variables[] = {0");
    for (int i = 0; i < program->declared_count; i++)
        text_add(text, ", (unsigned long)&whet_%d", i);
    text_add(text, "}; whet_record_%s(whet_variables); } ", program->name);
}

static void add_source(Text *text, const Program *program)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    size_t start = strncmp(program->source, byte_order_mark, strlen(byte_order_mark)) ? 0 : strlen(byte_order_mark);
    Span body = program->body;
    text_add(text, "/* whet capture has put a recorder in %s. Edit the source, rather than this. */\n", program->name);
    text_add(text, "__attribute__((__noinline__)) static void whet_record_%s(const unsigned long *);\n#line 1 %s\n",
             program->name, literal(text->arena, program->path));
    text_add_raw(text, program->source + start, body.begin - start);
    add_hook(text, program);
    text_add_raw(text, program->source + body.begin, body.end - body.begin);
    text_add(text, " }");
    text_add_raw(text, program->source + body.end, program->source_length - body.end);
}

static const char *check_program(Arena *arena, const Program *program)
{
    if (strstr(program->source, arena_format(arena, " whet_record_%s(", program->name)))
        return arena_format(arena, "%s: `%s` has a recorder already; name the file that this one was made from",
                            program->path, program->name);
    /* An earlier recorder has the reserved names by right, and its file was checked then. */
    if (program->name_clash && !strstr(program->source, "\n#define WHET_RECORDER\n"))
        return program->name_clash;
    if (strlen(program->name) > LONGEST_FUNCTION_NAME)
        return arena_format(arena, "%s: the function's name is too long to name a folder", program->path);
    FOR_EACH (parameter, program->parameters)
        if (parameter->kind == PARAMETER_UNSUPPORTED && !parameter->unused)
            return arena_format(arena, "%s:%d:%d: cannot record `%s`, of type `%s`", parameter->location.file,
                                parameter->location.line, parameter->location.column, parameter->name, parameter->type);
    return NULL;
}

const char *recording_write(const RecordingRequest *request, Text *text)
{
    Arena *arena = text->arena;
    const Program *program = request->program;
    LengthCode lengths;
    const char *error = check_program(arena, program);
    if (error || (error = length_code(arena, program, request->runnable, request->extents, &lengths)))
        return error;

    Text code = {.arena = arena};
    text_add(
        &code,
        "\n#ifndef WHET_RECORDER\n#define WHET_RECORDER\n#define WHET_ROW_DISTANCE %ldL\n%s\n%s\n%s\n%s#endif\n\n%s",
        ROW_DISTANCE, SYSTEM, COPIES, CALL, SAVING, lengths.text);
    add_description(&code, request, lengths.is_size);
    add_entry(&code, program);
    add_source(text, program);
    add_recorder(text, text_string(&code));
    return NULL;
}
