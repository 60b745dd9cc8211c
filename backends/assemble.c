#include "backends/assemble.h"

#include "ast/line_marks.h"
#include "backends/hosted_facts.h"
#include "backends/region_function.h"
#include "backends/remainder.h"

#include <string.h>

static const char INTERFACE[] = {
#include "include/whet/variant.h.inc"
};

static const char COMMON[] = {
#include "backends/embedded/common.h.inc"
};

static const char ROWS[] = {
#include "backends/embedded/rows.h.inc"
};

/* Passes leave some parameters and helpers unused, and x != x is how one asks for NaN. */
static const char *const SILENCED[] = {"pragmas",
                                       "unknown-warning-option",
                                       "unknown-pragmas",
                                       "unused-parameter",
                                       "unused-variable",
                                       "unused-but-set-variable",
                                       "unused-function",
                                       "maybe-uninitialized",
                                       "tautological-compare",
                                       "type-limits",
                                       "bool-compare",
                                       "restrict",
                                       "array-bounds",
                                       "aggressive-loop-optimizations",
                                       "shadow",
                                       "psabi",
                                       "keyword-macro",
                                       "uninitialized",
                                       "misleading-indentation",
                                       "redundant-decls",
                                       "cast-qual"};

const char *variant_prefix(Arena *arena, const Program *program)
{
    return arena_format(arena, "whet_%s", program->name);
}

static void add_source(Text *text, const Assembly *assembly, size_t begin, size_t end)
{
    const Program *program = assembly->program;
    text_add_raw(text, (assembly->verbatim ? program->source : program->serial) + begin, end - begin);
}

static void add_statements(Text *text, const Assembly *assembly, size_t begin, size_t end)
{
    text_add(text, "%s", line_mark_inside(text->arena, assembly->program, begin));
    add_source(text, assembly, begin, end);
}

/* The region's text, one level deeper than it was. A continued line may be inside a string, and stays as it is. */
static void add_fallback(Text *text, const Program *program, Span span)
{
    text_add(text, "%s    ", line_mark_inside(text->arena, program, span.begin));
    for (size_t at = span.begin; at < span.end; at++) {
        const char *c = program->serial + at;
        text_add_raw(text, c, 1);
        if (*c == '\n' && c[-1] != '\\' && (c[-1] != '\r' || c[-2] != '\\') && !strchr("#\r\n", c[1]))
            text_add_raw(text, "    ", 4);
    }
    text_add(text, "\n");
}

static void add_repeats(Text *text, const Symbol *count)
{
    text_add(text, "while (whet_%s_out-- > 0) {\n", count->spelling);
    text->depth++;
    text_add(text, "%s", count->repeats);
    text->depth--;
    text_add(text, "}\n");
}

/* The region's own text runs if its function declines. Results pass through variables of the tree's own types. */
static void add_region(Text *text, const Assembly *assembly, const Outline *outline)
{
    const Region *region = outline->region;
    text->depth = 1;
    const char *after_label = ";\n";
    FOR_EACH (symbol, region->outer)
        if ((*symbol)->declared_as) {
            text_add(text, "%s%s %s = 0;\n", after_label, (*symbol)->declared_as, (*symbol)->spelling);
            after_label = "";
        }
    text_add(text, "{\n");
    FOR_EACH (symbol, outline->results)
        text_add(text, "%s whet_%s_out = %s;\n", scalar_name((*symbol)->type.scalar), (*symbol)->spelling,
                 (*symbol)->is_returned || (*symbol)->repeats ? "0" : (*symbol)->spelling);
    const char *prefix = variant_prefix(text->arena, assembly->program), *call = region_call(text->arena, outline);
    if (assembly->code.lock)
        text_add(text, "%s_begin_turn(whet_context);\nif (!%s_end_turn(whet_context, %s)) {\n", prefix, prefix, call);
    else
        text_add(text, "if (!%s) {\n    whet_count_fallback(whet_context);\n", call);
    add_fallback(text, assembly->program, region->span);
    FOR_EACH (symbol, outline->results)
        if (!(*symbol)->is_returned && !(*symbol)->repeats)
            text_add(text, "    whet_%s_out = %s;\n", (*symbol)->spelling, (*symbol)->spelling);
    text_add(text, "}\n");
    FOR_EACH (symbol, outline->results)
        if ((*symbol)->repeats)
            add_repeats(text, *symbol);
        else if (!(*symbol)->is_returned)
            text_add(text, "%s = whet_%s_out;\n", (*symbol)->spelling, (*symbol)->spelling);
    FOR_EACH (symbol, outline->results)
        if ((*symbol)->is_returned)
            text_add(text, "return whet_%s_out;\n", (*symbol)->spelling);
    text_add(text, "}");
    text->depth = 0;
}

/* A type as it can stand before a name or a `*`. */
static const char *specifier(Arena *arena, const char *type)
{
    return strpbrk(type, "([") ? arena_format(arena, "__typeof__(%s)", type) : type;
}

static const char *result_type(Arena *arena, const Program *program)
{
    return program->return_type ? specifier(arena, program->return_type) : "void";
}

/* ISO C has no conversion between `void *` and a pointer to a function. */
static const char *extension(const Program *program)
{
    for (int k = 0; k < program->declared_count; k++)
        if (program->parameters.items[k].kind == PARAMETER_ADDRESS)
            return "__extension__ ";
    return "";
}

/* The drop-in function's callers share a context. They hold its lock only within regions, since the user's own code may
 * wait for another caller, call the function again, or never return. */
static void add_turns(Text *text, const char *lock, const char *prefix)
{
    text_add(text, "static whet_context_1 %s_shared;\n\n", prefix);
    text_add(text, "static void %s_begin_turn(whet_context_1 *whet)\n{\n", prefix);
    text_add(text, "    if (whet == &%s_shared)\n        %s(whet, 1);\n}\n\n", prefix, lock);
    text_add(text, "static int %s_end_turn(whet_context_1 *whet, int whet_done)\n{\n", prefix);
    text_add(text, "    if (!whet_done)\n        whet_count_fallback(whet);\n");
    text_add(text, "    if (whet == &%s_shared)\n        %s(whet, 0);\n    return whet_done;\n}\n\n", prefix, lock);
}

static void add_body(Text *text, const Assembly *assembly, const char *prefix)
{
    const Program *program = assembly->program;
    /* The body may call the function itself. A result such as `float (*)[4]` goes on after the parameters. */
    bool wraps_name = program->return_type && strchr(program->return_type, '(');
    add_source(text, assembly, program->definition.begin,
               wraps_name ? program->body.begin : program->parameter_list.end + 1);
    text_add(text, ";\n\n");
    text_add(text, "static %s %s_body(whet_context_1 *whet_context", result_type(text->arena, program), prefix);
    if (program->declared_count) {
        text_add(text, ", ");
        add_source(text, assembly, program->parameter_list.begin, program->parameter_list.end);
    }
    text_add(text, ")\n{");
    if (assembly->exact)
        text_add(text, "\n%s", clang_contraction(true));
    text_add(text, "\n#define __func__ \"%s\"\n#define __FUNCTION__ __func__\n", program->name);
    size_t done = program->body.begin + 1;
    FOR_EACH (outline, assembly->outlines) {
        add_statements(text, assembly, done, (*outline)->region->span.begin);
        add_region(text, assembly, *outline);
        done = (*outline)->region->span.end;
    }
    add_statements(text, assembly, done, program->body.end);
    text_add(text, "\n#undef __func__\n#undef __FUNCTION__\n\n");
}

static void add_interface(Text *text, const Assembly *assembly, const char *prefix)
{
    const Program *program = assembly->program;
    const BackendCode *code = &assembly->code;
    text_add(text, "static int %s_prepare(whet_context_1 *whet)\n{\n", prefix);
    text_add(text, "    return %s;\n}\n\n", code->prepare ? arena_format(text->arena, "%s(whet)", code->prepare) : "0");

    text_add(text, "static void %s_run(whet_context_1 *whet, void *const *whet_arguments, void *whet_result)\n{\n    ",
             prefix);
    /* A struct with a const field cannot be assigned. */
    const char *result = result_type(text->arena, program);
    bool copies = program->result.kind != PARAMETER_SCALAR;
    if (copies)
        text_add(text, "%s whet_value = ", result);
    else if (program->return_type)
        text_add(text, "*(%s *)whet_result = ", result);
    text_add(text, "%s%s_body(whet", extension(program), prefix);
    for (int k = 0; k < program->declared_count; k++) {
        const Parameter *parameter = &program->parameters.items[k];
        if (parameter->kind == PARAMETER_SCALAR || parameter->own_elements)
            text_add(text, ", *(%s *)whet_arguments[%d]", parameter->type, k);
        else
            text_add(text, ", whet_arguments[%d]", k);
    }
    text_add(text, ");\n%s", copies ? "    __builtin_memcpy(whet_result, &whet_value, sizeof whet_value);\n" : "");
    text_add(text, "}\n\nstatic void %s_release(whet_context_1 *whet)\n{\n", prefix);
    if (code->release)
        text_add(text, "    %s(whet);\n", code->release);
    text_add(text, "}\n\n");
}

static void add_drop_in(Text *text, const Assembly *assembly, const char *prefix)
{
    const Program *program = assembly->program;
    const char *lock = assembly->code.lock;
    add_source(text, assembly, program->definition.begin, program->body.begin);
    text_add(text, "{\n");
    text->depth++;
    text_add(text, "void *whet_arguments[] = {");
    for (int k = 0; k < program->declared_count; k++) {
        const Parameter *parameter = &program->parameters.items[k];
        if (parameter->kind == PARAMETER_SCALAR)
            text_add(text, "(void *)&(%s){%s}, ", parameter->type, parameter->name);
        else if (parameter->own_elements)
            text_add(text, "(void *)(%s[]){%s}, ", parameter->type, parameter->name);
        else
            text_add(text, "%s(void *)%s, ", extension(program), parameter->name);
    }
    text_add(text, "0};\n");
    if (program->return_type)
        text_add(text, "%s whet_result = %s;\n", result_type(text->arena, program),
                 program->result.kind == PARAMETER_SCALAR ? "0" : "{0}");

    const char *context = lock ? arena_format(text->arena, "&%s_shared", prefix) : "&whet";
    const char *run = arena_format(text->arena, "%s_run(%s, whet_arguments, %s);\n", prefix, context,
                                   program->return_type ? "(void *)&whet_result" : "0");
    if (lock)
        text_add(text,
                 "static int whet_prepared;\n%s(%s, 1);\nif (!whet_prepared)\n    %s_prepare(%s);\nwhet_prepared = 1;\n"
                 "%s(%s, 0);\n%s",
                 lock, context, prefix, context, lock, context, run);
    else
        text_add(text, "whet_context_1 whet = {0};\n%s_prepare(&whet);\n%s%s_release(&whet);\n", prefix, run, prefix);
    if (program->return_type)
        text_add(text, "return whet_result;\n");
    text->depth--;
    text_add(text, "}\n");
}

/* Macros that configure the system's headers must stay, and so must those of an earlier variant. One whose name is not
 * ASCII is in nobody's way, and gcc could not restore it. */
static bool may_hide(const char *macro)
{
    for (const char *c = macro; *c; c++)
        if ((unsigned char)*c >= 0x80)
            return false;
    return *macro != '_' && strncmp(macro, "CL_", 3) != 0 && strncmp(macro, "WHET_", 5) != 0 &&
           strncmp(macro, "whet_", 5) != 0;
}

/* The user's macros are set aside while whet's own code is read. */
static void add_support(Text *text, const Assembly *assembly)
{
    bool has_rows = false;
    FOR_EACH (outline, assembly->outlines)
        has_rows = has_rows || (*outline)->has_rows;
    const char *support = arena_format(text->arena, "%s\n%s%s\n%s", strstr(INTERFACE, "#ifndef"), COMMON,
                                       has_rows ? ROWS : "", assembly->code.text ? assembly->code.text : "");
    StringList hidden = {0};
    FOR_EACH (macro, assembly->program->macros)
        if (may_hide(*macro) && (assembly->code.foreign_headers || has_word(support, *macro)))
            PUSH(text->arena, hidden, *macro);
    FOR_EACH (macro, hidden)
        text_add(text, "#pragma push_macro(\"%s\")\n#undef %s\n", *macro, *macro);
    text_add(text, "\n%s\n", support);
    FOR_EACH (macro, hidden)
        text_add(text, "#pragma pop_macro(\"%s\")\n", *macro);
}

const char *assemble_variant(Arena *arena, const Assembly *assembly)
{
    Text text = {.arena = arena};
    const char *prefix = variant_prefix(arena, assembly->program);
    /* gcc 12 may address an array from a null base, take that for a crash, and then drop the call of the function. */
    const char *options = arena_format(
        arena,
        "#ifndef __clang__\n#pragma GCC push_options\n#pragma GCC optimize(\"no-delete-null-pointer-checks\")\n"
        "#pragma GCC optimize(\"fp-contract=%s\")\n#endif\n",
        assembly->exact ? "off" : "fast");
    const char *restore = "#ifndef __clang__\n#pragma GCC pop_options\n#endif\n";
    text_add(&text, "/* %s, as tuned by whet. Edit the source and tune again, rather than editing this. */\n",
             assembly->program->name);
    if (assembly->code.on_one_device)
        print_hosted_facts(&text, assembly->program, assembly->outlines, assembly->code.host_arrays);
    text_add(&text, "#pragma GCC diagnostic push\n");
    for (int k = 0; k < COUNT_OF(SILENCED); k++)
        text_add(&text, "#pragma GCC diagnostic ignored \"-W%s\"\n", SILENCED[k]);

    text_add(&text, "%s", assembly->verbatim ? "" : options);
    add_support(&text, assembly);
    text_add(&text, "%s", assembly->verbatim || assembly->exact ? "" : restore);
    if (assembly->code.lock)
        add_turns(&text, assembly->code.lock, prefix);
    add_body(&text, assembly, prefix);
    add_interface(&text, assembly, prefix);
    add_drop_in(&text, assembly, prefix);
    text_add(&text, "%s#pragma GCC diagnostic pop\n", !assembly->verbatim && assembly->exact ? restore : "");
    return text.data;
}
