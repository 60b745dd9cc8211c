/* `whet specializers`: what --only and --without can name, in the order in which they get their turns. */
#include "autotune/cli/command.h"
#include "autotune/cli/plugins.h"
#include "autotune/plugin/load.h"
#include "autotune/specialize/table.h"

#include <stdio.h>
#include <string.h>

enum { OPTION_SPECIALIZER, OPTION_JSON };

static const Option options[] = {
    [OPTION_SPECIALIZER] = SPECIALIZER_OPTION,
    [OPTION_JSON] = {"--json", NULL, "write JSON, for scripts", false},
};

typedef struct {
    const char *name, *scope;
    const char *file, *digest; /* NULL for a built-in one */
} Row;

typedef LIST(Row) RowList;

static void add_rows(Arena *arena, RowList *rows, const Plugins *plugins, whet_scope scope)
{
    const char *name = scope == WHET_REGION ? "region" : "nest";
    for (int index = 0; index < plugins->specializers.count; index++) {
        const PluginOrigin *origin = &plugins->origins.items[index];
        if (plugins->specializers.items[index]->scope == scope)
            PUSH(arena, *rows, (Row){origin->name, name, plugins->paths.items[index], origin->digest});
    }
    for (const whet_specializer *const *specializer = SPECIALIZERS; *specializer; specializer++)
        if ((*specializer)->scope == scope)
            PUSH(arena, *rows, (Row){.name = (*specializer)->name, .scope = name});
}

static void print_table(RowList rows)
{
    int width = 0;
    FOR_EACH (row, rows)
        width = (int)strlen(row->name) > width ? (int)strlen(row->name) : width;
    FOR_EACH (row, rows)
        printf("%-*s  %-6s  %s\n", width, row->name, row->scope, row->file ? row->file : "built in");
}

static void print_json(Arena *arena, RowList rows)
{
    json_t *list = json_array();
    FOR_EACH (row, rows) {
        json_t *item = add_object(list, NULL);
        set_text(item, "name", row->name);
        set_text(item, "scope", row->scope);
        set_text(item, "origin", row->file ? "loaded" : "built-in");
        set_optional_text(item, "file", row->file);
        set_optional_text(item, "digest", row->digest);
    }
    puts(json_print(arena, list, JSON_INDENT(2)));
    json_decref(list);
}

static Status run(Arena *arena, const CommandLine *line)
{
    Plugins plugins;
    const char *error = plugins_load(arena, line->values[OPTION_SPECIALIZER], &plugins);
    if (error)
        return fail(STATUS_BAD_INPUT, error);
    RowList rows = {0};
    add_rows(arena, &rows, &plugins, WHET_REGION);
    add_rows(arena, &rows, &plugins, WHET_NEST);
    if (option_given(line, OPTION_JSON))
        print_json(arena, rows);
    else
        print_table(rows);
    return STATUS_DONE;
}

const Command specializers_command = {
    "specializers", "Lists the specializers, built in and loaded.", {NULL, options, COUNT_OF(options), false}, run};
