#include "backends/hosted_work.h"

#include "ast/analysis/work_formulas.h"

/* Prints a block that ends by calling `start`, with the counts as its last arguments. */
static void print_counts(Printer *printer, const char *start, const Stmt *stmt, FootprintList footprints)
{
    Text *text = printer->text;
    int scope = printer->scope.count;
    SymbolList visible = {0};
    FOR_EACH (binding, printer->scope)
        PUSH(text->arena, visible, binding->symbol);
    WorkFormulas work = work_formulas(text->arena, stmt, footprints, visible);
    text_add(text, "{\n");
    text->depth++;
    FOR_EACH (definition, work.definitions)
        print_stmt(printer, *definition);
    text_add(text, "%s, %s, %s);\n", start, print_expr(printer, work.operations), print_expr(printer, work.bytes));
    text->depth--;
    text_add(text, "}\n");
    printer->scope.count = scope;
}

/* The counts are the original's, as those of the limit are, so its temporaries are free. */
void print_work_begin(Printer *printer, const Outline *outline)
{
    Arena *arena = printer->text->arena;
    FootprintList outer = {0};
    FOR_EACH (footprint, outline->original_footprints)
        if (footprint->array->storage == STORAGE_OUTER)
            PUSH(arena, outer, *footprint);
    text_add(printer->text,
             "#ifdef WHET_HOSTED_1\nint whet_counts = whet_hosted_counts_work(whet->user);\nif (whet_counts) ");
    print_counts(printer, arena_format(arena, "whet_hosted_begin(whet->user, \"%s\"", outline->name),
                 outline->original->body, outer);
    text_add(printer->text, "#endif\n");
}

void print_work_end(Printer *printer)
{
    text_add(printer->text, "#ifdef WHET_HOSTED_1\nif (whet_counts)\n    whet_hosted_end(whet->user);\n#endif\n");
}

void print_announcement(Printer *printer, const Outline *outline, const Stmt *source)
{
    text_add(printer->text, "#ifdef WHET_HOSTED_1\nif (whet_hosted_counts_work(whet->user)) ");
    print_counts(printer, "whet_hosted_announce(whet->user", source, outline->footprints);
    text_add(printer->text, "#endif\n");
}
