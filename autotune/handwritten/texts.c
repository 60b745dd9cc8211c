/* A configuration as one C file with the variants' interface. The user's source is in it as it was written, after the
 * configuration's macros: as code for a C function, and as strings for an OpenCL kernel. */
#include "autotune/handwritten/parts.h"

#include "autotune/measure/build_note.h"
#include "autotune/runtime/kept_flags.h"

#include <string.h>

static const char INTERFACE[] = {
#include "include/whet/variant.h.inc"
};

static const char LAUNCH[] = {
#include "backends/opencl/embedded/handwritten.h.inc"
};

static const char *with_defines(Arena *arena, DefinitionList defines, const char *source)
{
    Text text = {.arena = arena};
    FOR_EACH (define, defines)
        text_add(&text, "#define %s %s\n", define->name, define->value);
    text_add_raw(&text, source, strlen(source));
    return text_string(&text);
}

/* It names nothing that one of the user's macros could hide. */
static void add_call(Text *text, const Program *program, const char *function)
{
    text_add(text, "#line 1 \"interface\"\nextern __typeof__(%s) %s;\n", function, function);
    text_add(text, "static int whet_%s_prepare(void *whet) { return 0; }\n", program->name);
    text_add(text, "static void whet_%s_release(void *whet) {}\n", program->name);
    text_add(text, "static void whet_%s_run(void *whet, void *const *whet_arguments, void *whet_result)\n{\n    ",
             program->name);
    if (program->return_type)
        text_add(text, "*(%s *)whet_result = ", program->return_type);
    text_add(text, "%s(", function);
    for (int index = 0; index < program->parameters.count; index++) {
        const Parameter *parameter = &program->parameters.items[index];
        text_add(text, "%s%swhet_arguments[%d]", index ? ", " : "",
                 parameter->kind == PARAMETER_SCALAR ? arena_format(text->arena, "*(%s *)", parameter->type) : "",
                 index);
    }
    text_add(text, ");\n}\n");
}

/* Returns how many lines there are. */
static int add_source_lines(Text *text, const char *source)
{
    int count = 0;
    text_add(text, "\nstatic const char *const whet_hand_cl_source[] = {\n");
    for (; *source; count++) {
        size_t length = strcspn(source, "\n");
        length += source[length] != 0;
        text_add(text, "    ");
        text_add_literal(text, arena_string(text->arena, source, length));
        text_add(text, ",\n");
        source += length;
    }
    text_add(text, "};\n");
    return count;
}

static void add_arguments(Text *text, const Handwritten *handwritten, const Configuration *configuration)
{
    const Definition *local = configuration->local_bytes.items;
    int slot = 0;
    Text letters = {.arena = text->arena};
    text_add(text, "\nstatic const whet_hand_argument whet_hand_arguments[] = {\n");
    FOR_EACH (argument, handwritten->request.problem->kernel.arguments) {
        text_add(text, "    {");
        text_add_literal(text, argument->name);
        if (argument->memory == PROBLEM_LOCAL) {
            text_add(text, ", WHET_HAND_LOCAL, %s},\n", local++->value);
            continue;
        }
        const Parameter *parameter = &handwritten->program.parameters.items[slot];
        bool is_array = parameter->kind == PARAMETER_ARRAY;
        text_add(text, ", WHET_HAND_%s, %zu},\n",
                 !is_array             ? "VALUE"
                 : parameter->constant ? "INPUT"
                                       : "OUTPUT",
                 parameter->element_bytes * (is_array ? handwritten->arguments.values[slot].elements : 1));
        text_add(&letters, is_array ? "d" : "-");
        slot++;
    }
    text_add(text, "};\n#define WHET_HOSTED_ARRAYS_1 \"%s\"\n", text_string(&letters));
}

static void add_kernel(Text *text, const Handwritten *handwritten, const Configuration *configuration)
{
    const char *name = handwritten->program.name;
    const long *global = configuration->global, *local = configuration->local;
    Text options = {.arena = text->arena};
    text_add(&options, "-w");
    FOR_EACH (option, configuration->options)
        text_add(&options, " %s", *option);

    text_add(text, "%s\n%s", strstr(INTERFACE, "#ifndef"), LAUNCH);
    int lines = add_source_lines(text, with_defines(text->arena, configuration->defines, handwritten->source));
    add_arguments(text, handwritten, configuration);
    text_add(text, "\nstatic const whet_hand_kernel whet_hand = {\n    \"%s\", ", name);
    text_add_literal(text, text_string(&options));
    text_add(text,
             ", whet_hand_cl_source, %d,\n    %d, {%ld, %ld, %ld}, {%ld, %ld, %ld}, whet_hand_arguments, %d};\n\n",
             lines, configuration->dimensions, global[0], global[1], global[2], local[0], local[1], local[2],
             handwritten->request.problem->kernel.arguments.count);
    text_add(text, "static int whet_%s_prepare(whet_context_1 *whet) { return whet_hand_prepare(whet, &whet_hand); }\n",
             name);
    text_add(text, "static void whet_%s_release(whet_context_1 *whet) { whet_hand_release(whet, &whet_hand); }\n",
             name);
    text_add(text, "static void whet_%s_run(whet_context_1 *whet, void *const *whet_arguments, void *whet_result)\n",
             name);
    text_add(text, "{\n    whet_hand_run(whet, &whet_hand, whet_arguments);\n}\n");
}

const char *configuration_text(Arena *arena, const Handwritten *handwritten, const Selection *selection,
                               const char **error)
{
    const Configuration *configuration = &selection->configuration;
    StringList compiler = {0};
    push_pieces(arena, &compiler, selection->compiler ? selection->compiler : "", " \t");
    const char *note = build_note(arena, compiler, selection->flags);
    if (!note) {
        *error =
            arena_format(arena, "%s: a compiler or an option holds a line break or `*/`", handwritten->program.path);
        return NULL;
    }
    Text text = {.arena = arena};
    text_add(&text, "%s", note);
    if (configuration->dimensions) {
        add_kernel(&text, handwritten, configuration);
    } else {
        text_add(&text, "%s", with_defines(arena, configuration->defines, handwritten->source));
        add_call(&text, &handwritten->program, handwritten->program.name);
    }
    return text_string(&text);
}

const char *reference_text(Arena *arena, const Handwritten *handwritten, const Selection *selection, const char *source)
{
    Text text = {.arena = arena};
    text_add(&text, "%s%s", build_note(arena, (StringList){0}, (StringList){0}),
             with_defines(arena, selection->configuration.defines, source));
    add_call(&text, &handwritten->program, handwritten->request.reference_function);
    return text_string(&text);
}

Variant generate_handwritten(Arena *arena, const VariantRequest *request)
{
    const Handwritten *handwritten = handwritten_of(request->program);
    Selection selection;
    const char *error = select_configuration(arena, handwritten, handwritten->pins, request->answers, &selection);
    const char *text = error ? NULL : configuration_text(arena, handwritten, &selection, &error);
    return (Variant){.text = text, .refusal.message = error, .choices = selection.choices, .outlined = 1};
}
