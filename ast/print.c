#include "ast/print.h"

#include "ast/simplify.h"
#include "ast/walk.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PRECEDENCE_SELECT = 3, PRECEDENCE_SUM = 12, PRECEDENCE_PREFIX = 14, PRECEDENCE_CALL = 15 };

typedef struct {
    const char *text;
    int precedence;
} Printed;

static Arena *arena_of(const Printer *printer)
{
    return printer->text->arena;
}

static bool is_taken(const Printer *printer, const char *name)
{
    FOR_EACH (binding, printer->scope)
        if (strcmp(binding->name, name) == 0)
            return true;
    return printer->dialect && printer->dialect->reserved && printer->dialect->reserved(name);
}

/* A stem's names are mostly bound in order, so one walk through the scope passes thousands of them. */
static int past_bound_numbers(const Printer *printer, const char *stem, int number)
{
    size_t length = strlen(stem);
    char suffix[16];
    snprintf(suffix, sizeof suffix, "_%d", number);
    FOR_EACH (binding, printer->scope)
        if (strncmp(binding->name, stem, length) == 0 && strcmp(binding->name + length, suffix) == 0)
            snprintf(suffix, sizeof suffix, "_%d", ++number);
    return number;
}

const char *print_bind(Printer *printer, const Symbol *symbol)
{
    Arena *arena = arena_of(printer);
    const char *stem =
        strncmp(symbol->name, "whet", 4) == 0 ? arena_format(arena, "my_%s", symbol->name) : symbol->name;
    const char *name = stem;
    /* A dialect may reserve every name with some prefix, which no suffix would escape. */
    if (printer->dialect && printer->dialect->reserved && printer->dialect->reserved(arena_format(arena, "%s_2", stem)))
        name = stem = arena_format(arena, "my_%s", stem);
    for (int number = 2; is_taken(printer, name); number++) {
        number = past_bound_numbers(printer, stem, number);
        name = arena_format(arena, "%s_%d", stem, number);
    }
    PUSH(arena, printer->scope, (Binding){symbol, name});
    return name;
}

const char *print_name(Printer *printer, const Symbol *symbol)
{
    for (int k = printer->scope.count; k-- > 0;)
        if (printer->scope.items[k].symbol == symbol)
            return printer->scope.items[k].name;
    return print_bind(printer, symbol);
}

const char *print_type(Printer *printer, Type type)
{
    if (type.lanes == 1)
        return scalar_name(type.scalar);
    if (printer->dialect && printer->dialect->vector_name)
        return printer->dialect->vector_name(printer, type);
    return arena_format(arena_of(printer), "%s%d", scalar_short_name(type.scalar), type.lanes);
}

static const char *float_suffix(Scalar scalar)
{
    return scalar == TYPE_F32 ? "f" : scalar == TYPE_F80 ? "l" : "";
}

/* The shortest decimal that reads back as the same number. */
static const char *real_text(Arena *arena, const Expr *expr)
{
    Scalar scalar = expr->type.scalar;
    const char *sign = signbit(expr->real) ? "-" : "";
    if (!isfinite(expr->real))
        return arena_format(arena, "%s__builtin_%s%s(%s)", sign, isnan(expr->real) ? "nan" : "inf",
                            float_suffix(scalar), isnan(expr->real) ? "\"\"" : "");
    if (scalar == TYPE_F80)
        return arena_format(arena, "%al", expr->real);
    const char *digits = NULL;
    for (int precision = 6; precision <= 17; precision++) {
        digits = arena_format(arena, "%.*g", precision, expr->real);
        if ((scalar == TYPE_F32 ? (double)strtof(digits, NULL) : strtod(digits, NULL)) == expr->real)
            break;
    }
    return arena_format(arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", float_suffix(scalar));
}

static const char *integer_text(Arena *arena, const Expr *expr, bool bare)
{
    Scalar scalar = expr->type.scalar;
    if (scalar == TYPE_U32 || scalar == TYPE_U64)
        return arena_format(arena, "%luu%s", (unsigned long)expr->integer, scalar == TYPE_U64 ? "l" : "");
    if (scalar == TYPE_I64 && expr->integer == LONG_MIN)
        return arena_format(arena, "(%ldL - 1)", LONG_MIN + 1);
    if (scalar == TYPE_I32 && expr->integer == INT_MIN)
        return arena_format(arena, "(%d - 1)", INT_MIN + 1);
    if (scalar_bytes(scalar) < 4)
        return arena_format(arena, "(%s)%ld", scalar_name(scalar), expr->integer);
    return arena_format(arena, "%ld%s", expr->integer, scalar == TYPE_I64 && !bare ? "L" : "");
}

/* A `bare` TYPE_I64 constant drops its suffix, since what stands beside it converts it. */
static Printed print_node(Printer *printer, const Expr *expr, bool bare);

static const char *print_at(Printer *printer, const Expr *expr, int precedence, bool bare)
{
    Printed printed = print_node(printer, expr, bare);
    return printed.precedence >= precedence ? printed.text : arena_format(arena_of(printer), "(%s)", printed.text);
}

static const char *print_converted(Printer *printer, const Expr *expr)
{
    return print_at(printer, expr, 0, true);
}

static Printed print_infix(Printer *printer, const Expr *expr)
{
    const OperatorInfo *info = operator_info(expr->op);
    const Expr *a = expr->operands[0], *b = expr->operands[1];
    int left = info->precedence, right = left + 1;
    /* Compilers warn where these mix without brackets. */
    if (left < PRECEDENCE_SUM) {
        bool logical = expr->op == OP_AND || expr->op == OP_OR;
        right = logical                            ? operator_info(OP_EQUAL)->precedence
                : operator_is_comparison(expr->op) ? PRECEDENCE_SUM
                                                   : PRECEDENCE_PREFIX;
        left = logical && expr_is(a, expr->op) ? left : right;
    }
    bool shift = expr->op == OP_SHIFT_LEFT || expr->op == OP_SHIFT_RIGHT;
    const char *first = print_at(printer, a, left, !shift && b->kind != EXPR_CONSTANT);
    const char *second = print_at(printer, b, right, true);
    return (Printed){arena_format(arena_of(printer), "%s %s %s", first, info->spelling, second), info->precedence};
}

static Printed print_special(Printer *printer, const Expr *expr)
{
    Arena *arena = arena_of(printer);
    const Expr *const *operands = expr->operands;
    if (expr->op == OP_CAST || expr->op == OP_EXACT_CAST) {
        const char *operand = print_operand(printer, operands[0]);
        return (Printed){arena_format(arena, "(%s)%s", print_type(printer, expr->type), operand), PRECEDENCE_PREFIX};
    }
    if (expr->op == OP_LANE)
        return (Printed){arena_format(arena, "%s[%ld]", print_at(printer, operands[0], PRECEDENCE_CALL, false),
                                      operands[1]->integer),
                         PRECEDENCE_CALL};
    if (expr->op == OP_SELECT) {
        const char *parts[3];
        for (int k = 0; k < 3; k++)
            parts[k] =
                print_at(printer, operands[k], PRECEDENCE_SELECT + 1, k > 0 && operands[3 - k]->kind != EXPR_CONSTANT);
        return (Printed){arena_format(arena, "%s ? %s : %s", parts[0], parts[1], parts[2]), PRECEDENCE_SELECT};
    }
    const OperatorInfo *info = operator_info(expr->op);
    const char *suffix = info->form == FORM_MATH ? float_suffix(expr->type.scalar) : "";
    return (Printed){arena_format(arena, "%s%s(%s)", info->spelling, suffix, print_arguments(printer, expr)),
                     PRECEDENCE_CALL};
}

static Printed print_operation(Printer *printer, const Expr *expr)
{
    Arena *arena = arena_of(printer);
    const OperatorInfo *info = operator_info(expr->op);
    if (info->form != FORM_PREFIX && info->form != FORM_INFIX)
        return print_special(printer, expr);

    Printed printed;
    if (info->form == FORM_INFIX) {
        printed = print_infix(printer, expr);
    } else {
        const char *operand = print_operand(printer, expr->operands[0]);
        printed.text = arena_format(arena, *operand == '-' ? "%s(%s)" : "%s%s", info->spelling, operand);
        printed.precedence = expr->op == OP_NOT ? operator_info(OP_EQUAL)->precedence : PRECEDENCE_PREFIX;
    }
    /* C promotes narrow operands, and the tree does not. */
    if (expr->type.lanes == 1 && scalar_bytes(expr->type.scalar) < 4)
        return (Printed){arena_format(arena, "(%s)(%s)", scalar_name(expr->type.scalar), printed.text),
                         PRECEDENCE_PREFIX};
    return printed;
}

/* The array's name, and the subscripts that follow its pointers. */
static Text row_text(Printer *printer, const Expr *element)
{
    Text text = {.arena = arena_of(printer)};
    text_add(&text, "%s", print_name(printer, element->symbol));
    for (int k = 0; k < symbol_table_rank(element->symbol); k++)
        text_add(&text, "[%s]", print_converted(printer, element->operands[k]));
    return text;
}

static const char *element_text(Printer *printer, const Expr *expr)
{
    Text text = row_text(printer, expr);
    if (printer->dialect) {
        text_add(&text, "[%s]", print_converted(printer, offset_in_row(text.arena, expr)));
        return text.data;
    }
    for (int k = symbol_table_rank(expr->symbol); k < expr->count; k++) {
        bool range = k == expr->count - 1 && expr->type.lanes > 1;
        text_add(&text, "[%s%s]", print_converted(printer, expr->operands[k]),
                 range ? arena_format(text.arena, " : %d", expr->type.lanes) : "");
    }
    return text.data;
}

static Printed print_node(Printer *printer, const Expr *expr, bool bare)
{
    Arena *arena = arena_of(printer);
    const char *text = printer->dialect && printer->dialect->expr ? printer->dialect->expr(printer, expr) : NULL;
    if (text)
        return (Printed){text, PRECEDENCE_CALL};
    switch (expr->kind) {
    case EXPR_CONSTANT:
        text = scalar_is_float(expr->type.scalar) ? real_text(arena, expr)
                                                  : integer_text(arena, expr, bare || !printer->dialect);
        return (Printed){text, PRECEDENCE_PREFIX};
    case EXPR_VARIABLE:
        return (Printed){print_name(printer, expr->symbol), PRECEDENCE_CALL};
    case EXPR_ELEMENT:
        return (Printed){element_text(printer, expr), PRECEDENCE_CALL};
    case EXPR_ADDRESS:
        return (Printed){arena_format(arena, "(long)%s", print_name(printer, expr->symbol)), PRECEDENCE_PREFIX};
    default:
        return print_operation(printer, expr);
    }
}

const char *print_expr(Printer *printer, const Expr *expr)
{
    return print_at(printer, expr, 0, false);
}

const char *print_operand(Printer *printer, const Expr *expr)
{
    return print_at(printer, expr, PRECEDENCE_PREFIX, false);
}

const char *print_arguments(Printer *printer, const Expr *expr)
{
    Text text = {.arena = arena_of(printer)};
    for (int k = 0; k < expr->count; k++)
        text_add(&text, "%s%s", k ? ", " : "", print_expr(printer, expr->operands[k]));
    return text_string(&text);
}

const char *print_pointer(Printer *printer, const Expr *element)
{
    Arena *arena = arena_of(printer);
    const char *offset = print_at(printer, offset_in_row(arena, element), PRECEDENCE_SUM + 1, true);
    return arena_format(arena, "(%s + %s)", row_text(printer, element).data, offset);
}

void print_statements(Printer *printer, const Stmt *block)
{
    FOR_EACH (stmt, block->block.statements)
        print_stmt(printer, *stmt);
}

/* From the opening brace to the closing one. */
static void print_braced(Printer *printer, const Stmt *block, const char *comment)
{
    int scope = printer->scope.count;
    text_add(printer->text, "{%s\n", comment);
    printer->text->depth++;
    print_statements(printer, block);
    printer->text->depth--;
    text_add(printer->text, "}");
    printer->scope.count = scope;
}

static const char *schedule_comment(Printer *printer, const Schedule *schedule)
{
    static const char *const SPREADS[] = {"", ", threads", ", groups", ", items", ", scan", ", tiles"};
    Text text = {.arena = arena_of(printer)};
    text_add(&text, "%s", SPREADS[schedule->spread]);
    if (schedule->lanes > 1)
        text_add(&text, ", %d lanes", schedule->lanes);
    if (schedule->copies > 1)
        text_add(&text, ", %d copies", schedule->copies);
    if (schedule->apart)
        text_add(&text, " apart");
    if (schedule->streaming)
        text_add(&text, ", streaming");
    if (schedule->draft)
        text_add(&text, ", drafted in tiles of %d", schedule->draft);
    if (schedule->prefetching)
        text_add(&text, ", prefetching");
    if (schedule->overlaps)
        text_add(&text, ", overlapping");
    FOR_EACH (reduction, schedule->reductions)
        text_add(&text, ", partial %s", print_name(printer, reduction->symbol));
    return text.length && !printer->dialect ? arena_format(text.arena, " /*%s */", text.data + 1) : "";
}

static void print_loop_header(Printer *printer, const Stmt *loop, const Expr *test)
{
    if (test && expr_is_integer(loop->loop.upper, ENDLESS) && !stmt_uses(loop->loop.body, loop->loop.iterator)) {
        text_add(printer->text, "while (%s) ", print_expr(printer, test));
        return;
    }
    const char *lower = print_converted(printer, loop->loop.lower);
    const char *upper = print_at(printer, loop->loop.upper, PRECEDENCE_SUM, true);
    const char *name = print_bind(printer, loop->loop.iterator);
    text_add(printer->text, "for (long %s = %s; %s < %s", name, lower, name, upper);
    if (test)
        text_add(printer->text, " && %s", print_at(printer, test, operator_info(OP_EQUAL)->precedence, false));
    if (loop->loop.step == 1)
        text_add(printer->text, "; %s++) ", name);
    else
        text_add(printer->text, "; %s += %ld) ", name, loop->loop.step);
}

void print_plain_loop(Printer *printer, const Stmt *loop)
{
    Arena *arena = arena_of(printer);
    int scope = printer->scope.count;
    const Expr *test = loop_ends_itself(arena, loop) ? loop_exit_test(loop) : NULL;
    print_loop_header(printer, loop, test);
    if (test) {
        StmtList all = loop->loop.body->block.statements, body = stmts_slice(arena, all, 0, all.count - 1);
        stmts_splice(arena, &body, all.items[all.count - 1]->branch.then);
        loop = loop_with_body(arena, loop, stmt_block(arena, body));
    }
    print_braced(printer, loop->loop.body, schedule_comment(printer, &loop->loop.schedule));
    text_add(printer->text, "\n");
    printer->scope.count = scope;
}

static void print_declaration(Printer *printer, const Stmt *stmt)
{
    const Symbol *symbol = stmt->declare.symbol;
    const char *value = stmt->declare.value ? print_converted(printer, stmt->declare.value) : NULL;
    const char *type = print_type(printer, symbol->type);
    text_add(printer->text, "%s %s", type, print_bind(printer, symbol));
    if (symbol->rank && printer->dialect)
        text_add(printer->text, "[%s]", print_converted(printer, array_length(arena_of(printer), symbol)));
    for (int k = 0; k < symbol->rank && !printer->dialect; k++)
        text_add(printer->text, "[%s]", print_converted(printer, symbol->dimensions[k]));
    text_add(printer->text, "%s%s;\n", value ? " = " : "", value ? value : "");
}

void print_stmt(Printer *printer, const Stmt *stmt)
{
    if (printer->dialect && printer->dialect->stmt && printer->dialect->stmt(printer, stmt))
        return;
    switch (stmt->kind) {
    case STMT_BLOCK:
        print_braced(printer, stmt, stmt->block.tasks && !printer->dialect ? " /* tasks */" : "");
        text_add(printer->text, "\n");
        break;
    case STMT_DECLARE:
        print_declaration(printer, stmt);
        break;
    case STMT_ASSIGN:
        text_add(printer->text, "%s = ", print_expr(printer, stmt->assign.target));
        text_add(printer->text, "%s;%s\n", print_converted(printer, stmt->assign.value),
                 stmt->assign.streaming && !printer->dialect ? " /* streaming */" : "");
        break;
    case STMT_IF:
        text_add(printer->text, "if (%s) ", print_expr(printer, stmt->branch.condition));
        print_braced(printer, stmt->branch.then, "");
        if (stmt->branch.otherwise->block.statements.count) {
            text_add(printer->text, " else ");
            print_braced(printer, stmt->branch.otherwise, "");
        }
        text_add(printer->text, "\n");
        break;
    case STMT_FOR:
        print_plain_loop(printer, stmt);
        break;
    case STMT_BARRIER:
        text_add(printer->text, "barrier();\n");
        break;
    }
}

const char *expr_text(Arena *arena, const Expr *expr)
{
    Text text = {.arena = arena};
    return print_expr(&(Printer){.text = &text}, expr);
}

const char *stmt_text(Arena *arena, const Stmt *stmt)
{
    Text text = {.arena = arena};
    Printer printer = {.text = &text};
    if (stmt->kind == STMT_BLOCK && !stmt->block.tasks)
        print_statements(&printer, stmt);
    else
        print_stmt(&printer, stmt);
    return text_string(&text);
}
