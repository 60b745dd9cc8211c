#include "backends/region_function.h"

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
    if (expr->op == OP_MIN || expr->op == OP_MAX || expr->op == OP_THREADS)
        return arena_format(arena, "whet_%s(%s)", operator_info(expr->op)->spelling, print_arguments(printer, expr));
    if (expr->op == OP_RSQRT || operator_info(expr->op)->form == FORM_MATH)
        return host_call(arena, expr, print_arguments(printer, expr));
    return NULL;
}

const Dialect HOST_DIALECT = {.expr = host_expr};

const char *print_parameter(Printer *printer, const Outline *outline, const Symbol *symbol, bool written)
{
    Arena *arena = printer->text->arena;
    const char *type = print_type(printer, symbol->type), *name = print_bind(printer, symbol);
    if (!symbol->rank)
        return arena_format(arena, written ? "%s *whet_%s_out" : "%s %s", type, name);
    bool alone = !symbols_contain(outline->in_place, symbol);
    return arena_format(arena, "%s%s *%s%s", written ? "" : "const ", type, alone ? "__restrict " : "", name);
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
        text_add(printer->text, ", %s", print_parameter(printer, outline, *symbol, symbols_contain(assigned, *symbol)));
    text_add(printer->text, ")");
}

const char *region_forwarded_arguments(Printer *printer, const Outline *outline)
{
    Text text = {.arena = printer->text->arena};
    text_add(&text, "whet");
    FOR_EACH (symbol, outline->region->outer)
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
        const char *type = scalar_name(symbol->type.scalar);
        if (symbol->rank)
            text_add(&text, ", (%s%s *)(%s)", written ? "" : "const ", type, symbol->spelling);
        else if (written)
            text_add(&text, ", &whet_%s_out", symbol->spelling);
        else
            text_add(&text, ", %s", symbol->declared_as ? "0" : symbol->spelling);
    }
    text_add(&text, ")");
    return text.data;
}

void print_region_entry(Printer *printer, const Outline *outline)
{
    text_add(printer->text, "whet_forget_types();\n");
    print_copies(printer, outline->results, true);
    FOR_EACH (stmt, outline->region->prelude)
        print_stmt(printer, *stmt);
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
