#include "autotune/runtime/recipe.h"

#include "autotune/record/digest.h"
#include "autotune/record/path.h"
#include "autotune/runtime/kept_flags.h"

#include <string.h>

static const char HOSTED[] = {
#include "autotune/runtime/embedded/hosted.h.inc"
};

#define EXPORTED "__attribute__((__visibility__(\"default\"))) "

/* Those in the compiler's command, such as `gcc -DX`, which hold also where another compiler takes its place. */
static StringList command_flags(Arena *arena, const Entry *entry, const char *working)
{
    StringList words = {0};
    push_pieces(arena, &words, entry->cc ? entry->cc : "", " \t");
    return kept_flags(arena, words, working);
}

/* Without those that name folders. */
static StringList all_flags(Arena *arena, const Entry *entry)
{
    StringList flags = command_flags(arena, entry, NULL), own = kept_flags(arena, entry->flags, NULL);
    FOR_EACH (flag, own)
        PUSH(arena, flags, *flag);
    return flags;
}

const char *target_name(Target target)
{
    static const char *const NAMES[] = {"tuned", "x86-64-v4", "x86-64-v3", "x86-64-v2", "baseline"};
    return NAMES[target];
}

bool recipe_uses_opencl(Recipe recipe)
{
    return !recipe.original && !recipe.entry->original_won && strcmp(recipe.entry->device.kind, "cpu") != 0;
}

/* A region holds the values that macros had in tuning, and the code around it must agree with those. */
bool recipe_allows(Recipe recipe, Target target, const Processor *builder)
{
    if (recipe.original || recipe.entry->original_won || !recipe.entry->loading->tests_instructions)
        return true;
    bool is_native = recipe.entry->cc && strstr(recipe.entry->cc, "-march=native");
    FOR_EACH (flag, recipe.entry->flags)
        is_native |= !strcmp(*flag, "-march=native");
    return target == TARGET_TUNED && (!is_native || !strcmp(builder->name, recipe.entry->device.name));
}

const char *recipe_text(Arena *arena, Recipe recipe)
{
    const Loading *loading = recipe.entry->loading;
    return arena_format(arena, "%s\n%s\n%s\n", loading->before,
                        recipe.original ? loading->original : recipe.entry->text, loading->after);
}

/* The variants' interface, around the function as it was written. */
static void add_original_interface(Text *text, const char *name, const Loading *loading)
{
    text_add(text, "extern __typeof__(%s) %s;\n", name, name); /* an `inline` one needs this */
    text_add(text, "static int whet_%s_prepare(void *whet) { return 0; }\n", name);
    text_add(text, "static void whet_%s_release(void *whet) {}\n", name);
    text_add(text, "static void whet_%s_run(void *whet, void *const *whet_arguments, void *whet_result)\n{\n", name);
    text_add(text, "%s%s(", loading->result ? "__auto_type whet_value = " : "", name);
    for (int index = 0; index < loading->declared_count; index++) {
        const whet_parameter *parameter = &loading->operands.items[index].shown;
        text_add(text, "%s%swhet_arguments[%d]", index ? ", " : "",
                 parameter->role == WHET_SCALAR ? arena_format(text->arena, "*(%s *)", parameter->declared) : "",
                 index);
    }
    text_add(text, ");\n%s}\n",
             loading->result ? "__builtin_memcpy(whet_result, &whet_value, sizeof whet_value);\n" : "");
}

static void add_exports(Text *text, const char *name, const Loading *loading)
{
    text_add(text, "static void whet_find_imports(void **whet_addresses)\n{\n");
    for (int index = loading->declared_count; index < loading->operands.count; index++) {
        const char *import = loading->operands.items[index].shown.name;
        text_add(text, "#undef %s\nwhet_addresses[%d] = (void *)&%s;\n", import, index - loading->declared_count,
                 import);
    }
    text_add(text, "}\n#ifndef WHET_HOSTED_ARRAYS_1\n#define WHET_HOSTED_ARRAYS_1 0\n#endif\n");
    text_add(text,
             EXPORTED "const struct { void (*whet_calls[4])(void); const char *whet_arrays; long whet_enqueues; }\n");
    text_add(text, EXPORTS_SYMBOL " = {{(void (*)(void))whet_%s_prepare, (void (*)(void))whet_%s_run,\n", name, name);
    text_add(text, "(void (*)(void))whet_%s_release, (void (*)(void))whet_find_imports}, WHET_HOSTED_ARRAYS_1,\n",
             name);
    text_add(text, "#ifdef WHET_HOSTED_ENQUEUES_1\n1\n#endif\n};\n");
}

/* The macros from the flags are set aside meanwhile, since they may have any name. */
static void add_hosted(Text *text, const Entry *entry)
{
    StringList macros = macros_of_flags(text->arena, all_flags(text->arena, entry));
    FOR_EACH (macro, macros)
        text_add(text, "#pragma push_macro(\"%s\")\n#undef %s\n", *macro, *macro);
    text_add(text, "%s", HOSTED);
    FOR_EACH (macro, macros)
        text_add(text, "#pragma pop_macro(\"%s\")\n", *macro);
}

const char *recipe_unit(Arena *arena, Recipe recipe)
{
    const Entry *entry = recipe.entry;
    const char *users = recipe_text(arena, recipe);
    Text text = {.arena = arena};
    add_hosted(&text, entry);
    text_add(&text, EXPORTED "const char " NEEDS_SYMBOL "[] = ");
    add_instruction_probe(&text);
    text_add(&text, ";\n#line 1 ");
    text_add_literal(&text, path_name(entry->source));
    text_add(&text, "\n");
    text_add_raw(&text, users, strlen(users));
    text_add(&text, "#undef %s\n", entry->function);
    if (recipe.original)
        add_original_interface(&text, entry->function, entry->loading);
    add_exports(&text, entry->function, entry->loading);
    return text_string(&text);
}

static bool keeps_bits(const Entry *entry)
{
    /* A hand-written function gave its bits under its own flags. */
    return !entry->problem && (entry->deterministic || !strcmp(entry->math, "exact"));
}

static void push_for_target(Arena *arena, StringList *flags, StringList more, Target target)
{
    FOR_EACH (flag, more)
        if (target == TARGET_TUNED || !widens_instructions(*flag))
            PUSH(arena, *flags, *flag);
}

StringList recipe_command(Arena *arena, const char *compiler, Target target)
{
    StringList words = {0}, command = {0};
    push_pieces(arena, &words, compiler, " \t");
    push_for_target(arena, &command, words, target);
    if (!command.count)
        PUSH(arena, command, "cc");
    return command;
}

StringList recipe_flags(Arena *arena, Recipe recipe, Target target)
{
    StringList flags = {0};
    push_for_target(arena, &flags, command_flags(arena, recipe.entry, recipe.working), target);
    PUSH(arena, flags, "-O2");
    PUSH(arena, flags, "-fopenmp");
    push_for_target(arena, &flags, kept_flags(arena, recipe.entry->flags, recipe.working), target);
    if (target != TARGET_TUNED && target != TARGET_BASELINE)
        PUSH(arena, flags, arena_format(arena, "-march=%s", target_name(target)));
#ifdef __x86_64__
    if (target == TARGET_BASELINE)
        PUSH(arena, flags, "-march=x86-64"); /* some systems' compilers start higher */
#endif
    if (keeps_bits(recipe.entry))
        PUSH(arena, flags, "-ffp-contract=off");
    return flags;
}

const char *recipe_file_name(Arena *arena, Recipe recipe, Target target)
{
    const Entry *entry = recipe.entry;
    Text all = {.arena = arena};
    text_add(&all, "%s %d\n", entry->hash, keeps_bits(entry));
    StringList flags = all_flags(arena, entry);
    FOR_EACH (flag, flags)
        text_add(&all, "%s\n", *flag);
    const char *text = recipe_text(arena, recipe);
    unsigned long hash = hash_more(hash_more(HASH_START, all.data, all.length), text, strlen(text));
    size_t plain = strcspn(entry->function, "/");
    return arena_format(arena, "%.*s-%s%016lx-%s.so", plain < 100 ? (int)plain : 100, entry->function,
                        recipe.original ? "original-" : "", hash, target_name(target));
}
