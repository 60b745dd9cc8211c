#include "backends/region_function.h"

#include "ast/analysis/lifetimes.h"
#include "ast/walk.h"

const char *host_call(Arena *arena, const Expr *expr, const char *arguments)
{
    const OperatorInfo *info = operator_info(expr->op);
    const char *suffix = expr->type.scalar == TYPE_F32 ? "f" : expr->type.scalar == TYPE_F80 ? "l" : "";
    if (expr->op == OP_RSQRT)
        return arena_format(arena, "(1 / __builtin_sqrt%s(%s))", suffix, arguments);
    return arena_format(arena, "__builtin_%s%s(%s)", info->spelling, suffix, arguments);
}

static const char *host_expr(Printer *printer, const Expr *expr)
{
    Arena *arena = printer->text->arena;
    if (expr->kind != EXPR_OPERATION)
        return NULL;
    if (expr->op == OP_MIN || expr->op == OP_MAX || expr->op == OP_THREADS || expr->op == OP_THREAD ||
        (expr->op >= OP_ROWS_NEW && expr->op <= OP_ROWS_AVOID))
        return arena_format(arena, "whet_%s(%s)", operator_info(expr->op)->spelling, print_arguments(printer, expr));
    if (expr->op == OP_RSQRT || operator_info(expr->op)->form == FORM_MATH)
        return host_call(arena, expr, print_arguments(printer, expr));
    return NULL;
}

const Dialect HOST_DIALECT = {.expr = host_expr};

/* "const float *", with one more level for each table. */
static const char *pointer_type(Arena *arena, const Symbol *array, bool written)
{
    Text text = {.arena = arena};
    text_add(&text, "%s%s *", written ? "" : "const ", scalar_name(array->type.scalar));
    for (const Symbol *table = array->table; table; table = table->table)
        text_add(&text, "const *");
    return text.data;
}

const char *print_parameter(Printer *printer, const Outline *outline, const Symbol *symbol, bool written)
{
    Arena *arena = printer->text->arena;
    const char *type = print_type(printer, symbol->type), *name = print_bind(printer, symbol);
    if (!symbol->rank)
        return arena_format(arena, written ? "%s *whet_%s_out" : "%s %s", type, name);
    bool alone = !symbol->table && !symbols_contain(outline->in_place, symbol);
    return arena_format(arena, "%s%s%s", pointer_type(arena, symbol, written), alone ? "__restrict " : "", name);
}

void print_copies(Printer *printer, SymbolList results, bool inwards)
{
    FOR_EACH (symbol, results) {
        const char *name = print_name(printer, *symbol);
        if (inwards)
            text_add(printer->text, "%s %s = *whet_%s_out;\n", print_type(printer, (*symbol)->type), name, name);
        else
            text_add(printer->text, "*whet_%s_out = %s;\n", name, name);
    }
}

void print_region_signature(Printer *printer, const Outline *outline, const char *name)
{
    SymbolList assigned = stmt_assigned(printer->text->arena, outline->region->body);
    text_add(printer->text, "static int %s(whet_context_1 *whet", name);
    FOR_EACH (symbol, outline->region->outer)
        if ((*symbol)->spelling)
            text_add(printer->text, ", %s",
                     print_parameter(printer, outline, *symbol, symbols_contain(assigned, *symbol)));
    text_add(printer->text, ")");
}

const char *region_forwarded_arguments(Printer *printer, const Outline *outline)
{
    Text text = {.arena = printer->text->arena};
    text_add(&text, "whet");
    FOR_EACH (symbol, outline->region->outer)
        if ((*symbol)->spelling)
            text_add(&text, symbols_contain(outline->results, *symbol) ? ", whet_%s_out" : ", %s",
                     print_name(printer, *symbol));
    return text.data;
}

const char *region_call(Arena *arena, const Outline *outline)
{
    SymbolList assigned = stmt_assigned(arena, outline->region->body);
    Text text = {.arena = arena};
    text_add(&text, "%s(whet_context", outline->name);
    FOR_EACH (each, outline->region->outer) {
        const Symbol *symbol = *each;
        bool written = symbols_contain(assigned, symbol);
        if (!symbol->spelling)
            continue;
        if (symbol->rank)
            text_add(&text, ", (%s)(%s)", pointer_type(arena, symbol, written), symbol->spelling);
        else if (written)
            text_add(&text, ", &whet_%s_out", symbol->spelling);
        else
            text_add(&text, ", %s", symbol->declared_as ? "0" : symbol->spelling);
    }
    text_add(&text, ")");
    return text.data;
}

/* The arrays that start where a variable of the prelude says. */
static void print_arrays_at(Printer *printer, const Region *region, const Symbol *address)
{
    Arena *arena = printer->text->arena;
    FOR_EACH (array, region->outer) {
        if ((*array)->address != address)
            continue;
        const char *type = pointer_type(arena, *array, symbols_contain(stmt_assigned(arena, region->body), *array));
        text_add(printer->text, "%s%s = (%s)%s;\n", type, print_bind(printer, *array), type,
                 print_name(printer, address));
    }
}

void print_region_entry(Printer *printer, const Outline *outline)
{
    text_add(printer->text, "whet_forget_types();\n");
    print_copies(printer, outline->results, true);
    if (outline->has_rows)
        text_add(printer->text, "WHET_ROWS_1_OWNER;\n");
    FOR_EACH (pitch, outline->region->outer)
        if (!(*pitch)->rank && !(*pitch)->spelling)
            text_add(printer->text, "long %s = 0;\n", print_bind(printer, *pitch));
    FOR_EACH (stmt, outline->region->prelude) {
        print_stmt(printer, *stmt);
        if ((*stmt)->kind == STMT_DECLARE)
            print_arrays_at(printer, outline->region, (*stmt)->declare.symbol);
    }
    FOR_EACH (guard, outline->guards)
        text_add(printer->text, "if (!(%s))\n    return 0;\n", print_expr(printer, *guard));
}

void print_region_exit(Printer *printer, const Outline *outline)
{
    print_copies(printer, outline->results, false);
    text_add(printer->text, "whet_forget_types();\nreturn 1;\n");
}

const char *clang_contraction(bool exact)
{
    return exact ? "#ifdef __clang__\n#pragma clang fp contract(off)\n#endif\n"
                 : "#ifdef __clang__\n#pragma clang fp contract(fast)\n#endif\n";
}

void print_scratch(Printer *printer, SymbolList scratch, const Stmt *body)
{
    Text *text = printer->text;
    Sharing sharing = share_storage(text->arena, body, scratch, NULL, NULL);
    text_add(text, "unsigned long whet_bytes = 0;\n");
    FOR_EACH (group, sharing)
        text_add(text, "unsigned long whet_%s_start = whet_reserve(&whet_bytes, %s, sizeof(%s));\n",
                 print_name(printer, group->items[0]), print_expr(printer, shared_length(text->arena, *group)),
                 print_type(printer, group->items[0]->type));
    text_add(text, "void *whet_block = whet_allocate(whet, whet_bytes);\nif (!whet_block)\n    return 0;\n");
    FOR_EACH (array, scratch) {
        const char *name = print_name(printer, *array);
        text_add(text, "%s *%s = whet_place(whet_block, whet_%s_start);\n", print_type(printer, (*array)->type), name,
                 print_name(printer, sharers_of(sharing, *array).items[0]));
    }
}
