#include "ast/passes/packing.h"

#include "ast/analysis/cost.h"
#include "ast/passes/vectorize.h"
#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    const Expr *value, *element;
    const Symbol *innermost; /* the iterator of the loop that it stands in */
} Panel;

typedef struct {
    Arena *arena;
    const Region *region;
    const Contraction *contraction;
    const Expr *trips;
    PanelColumns columns;
    const Stretch *rows; /* if it packs by row instead */
    const Expr *guard;   /* the condition of the guard that is being packed, or NULL */
    LIST(Panel) panels;
    StmtList statements;
} Packer;

const Stmt *loop_like(Arena *arena, const Stmt *model, const Expr *lower, const Expr *upper, const Stmt *body,
                      const char *suffix)
{
    Symbol *own = symbol_copy(arena, model->loop.iterator);
    own->label = arena_format(arena, "%s.%s", own->label, suffix);
    return stmt_for(arena, model->location, own, lower, upper, 1, stmt_rename(arena, body, model->loop.iterator, own));
}

static const Stmt *at_each_step(Arena *arena, StmtList loops, const Stmt *nest, const char *suffix)
{
    for (int k = loops.count; k-- > 0;)
        nest = loop_like(arena, loops.items[k], loops.items[k]->loop.lower, loops.items[k]->loop.upper, nest, suffix);
    return nest;
}

const Expr *at_most(Arena *arena, const Expr *a, const Expr *b)
{
    return expr_is(b, OP_MIN)
               ? fold(arena, OP_AND, at_most(arena, a, b->operands[0]), at_most(arena, a, b->operands[1]))
               : fold(arena, OP_LESS_EQUAL, a, b);
}

const Stmt *over_strips(Arena *arena, Strips strips, const Stmt *stmt)
{
    if (!strips.iterator)
        return stmt;
    Location location = stmt->location;
    return stmt_for(arena, location, strips.iterator, expr_index(arena, 0), expr_index(arena, strips.count), 1,
                    stmt_if(arena, location, strips.is_used, stmt, NULL));
}

static const Stmt *in_each_strip(const Packer *packer, const Stmt *stmt, const char *suffix)
{
    const Stmt *loop = over_strips(packer->arena, packer->columns.strips, stmt);
    return loop == stmt ? stmt
                        : loop_like(packer->arena, loop, loop->loop.lower, loop->loop.upper, loop->loop.body, suffix);
}

static const Stmt *fill(const Packer *packer, StmtList loops, const Expr *element, const Expr *value, const Expr *begin,
                        const Expr *end, const char *suffix)
{
    Arena *arena = packer->arena;
    const Stmt *store = stmt_assign(arena, loops.items[0]->location, element, value);
    return at_each_step(arena, loops, loop_like(arena, packer->contraction->columns, begin, end, store, suffix),
                        suffix);
}

/* Copies one step of a strip or a bunch. Most take a loop of constant length. */
static const Stmt *copy_step(Arena *arena, const Stmt *side, const Expr *element, const Expr *value, Stretch stretch)
{
    const Expr *limit = fold_constant(arena, OP_ADD, stretch.first, stretch.length),
               *is_whole = fold(arena, OP_AND, fold(arena, OP_LESS_EQUAL, stretch.begin, stretch.first),
                                at_most(arena, limit, stretch.end));
    const Stmt *whole = stmt_assign(arena, side->location, element, value), *part = stmt_copy(arena, whole);
    return stmt_if(arena, side->location, is_whole, loop_like(arena, side, stretch.first, limit, whole, "pack_whole"),
                   loop_like(arena, side, stretch.begin, stretch.end, part, "pack"));
}

/* Goes through all the strips at each step, and so along memory. */
static const Stmt *fill_across_strips(const Packer *packer, StmtList loops, const Expr *element, const Expr *value)
{
    const PanelColumns *strip = &packer->columns;
    const Stmt *step = copy_step(packer->arena, packer->contraction->columns, element, value,
                                 (Stretch){strip->first, strip->begin, strip->end, strip->width});
    return at_each_step(packer->arena, loops, in_each_strip(packer, step, "pack"), "pack");
}

/* Declares an array with an element for each strip and each step of the loops, and perhaps for each column or row.
 * Returns that element. */
static const Expr *new_buffer(Packer *packer, const char *name, Type type, StmtList loops, bool across)
{
    Arena *arena = packer->arena;
    const Contraction *contraction = packer->contraction;
    Symbol *buffer = symbol_new(arena, name, STORAGE_LOCAL, type);
    const Expr *subscripts[MAX_RANK];
    if (packer->columns.strips.iterator) {
        subscripts[0] = expr_variable(arena, packer->columns.strips.iterator);
        buffer->dimensions[buffer->rank++] = expr_index(arena, packer->columns.strips.count);
    }
    FOR_EACH (loop, loops) {
        subscripts[buffer->rank] =
            fold(arena, OP_SUBTRACT, expr_variable(arena, (*loop)->loop.iterator), (*loop)->loop.lower);
        buffer->dimensions[buffer->rank++] =
            loop != loops.items ? most_trips(arena, packer->region, contraction, *loop) : packer->trips;
    }
    if (across) {
        const Stretch *rows = packer->rows;
        const Stmt *side = rows ? contraction->rows : contraction->columns;
        subscripts[buffer->rank] = fold(arena, OP_SUBTRACT, expr_variable(arena, side->loop.iterator),
                                        rows ? rows->first : packer->columns.first);
        buffer->dimensions[buffer->rank++] = expr_index(arena, rows ? rows->length : packer->columns.width);
    }
    /* One of constant length may stay on the stack. */
    if (packer->columns.strips.iterator && array_length(arena, buffer)->kind != EXPR_CONSTANT)
        buffer->dimensions[0] = packer->columns.strips.most_used;
    PUSH(arena, packer->statements, stmt_declare(arena, loops.items[0]->location, buffer, NULL));
    return expr_element(arena, buffer, subscripts);
}

static const Expr *zero_like(Arena *arena, const Expr *value)
{
    Scalar scalar = value->type.scalar;
    return scalar_is_float(scalar) ? expr_real(arena, scalar, 0) : expr_integer(arena, scalar, 0);
}

bool lies_along(Arena *arena, const Expr *element, const Stmt *loop)
{
    SymbolList varying = {0};
    PUSH(arena, varying, loop->loop.iterator);
    return is_contiguous(arena, element, loop->loop.iterator, 1, varying);
}

static const Expr *new_panel(Packer *packer, const Expr *value, const Expr *source, StmtList loops)
{
    Arena *arena = packer->arena;
    const PanelColumns *columns = &packer->columns;
    const Expr *element =
        new_buffer(packer, arena_format(arena, "%s_panel", source->symbol->name), value->type, loops, true);
    const Stmt *clear =
        fill(packer, loops, element, zero_like(arena, value), columns->first, columns->padded_end, "clear");
    PUSH(arena, packer->statements,
         in_each_strip(packer, stmt_if(arena, loops.items[0]->location, columns->is_ragged, clear, NULL), "clear"));
    PUSH(
        arena, packer->statements,
        columns->strips.iterator && lies_along(arena, source, packer->contraction->columns)
            ? fill_across_strips(packer, loops, element, value)
            : in_each_strip(packer, fill(packer, loops, element, value, columns->begin, columns->end, "pack"), "pack"));
    return element;
}

static const Expr *new_bunch(Packer *packer, const Expr *source, StmtList loops)
{
    Arena *arena = packer->arena;
    const Expr *element =
        new_buffer(packer, arena_format(arena, "%s_bunch", source->symbol->name), source->type, loops, true);
    const Stmt *step = copy_step(arena, packer->contraction->rows, element, source, *packer->rows);
    PUSH(arena, packer->statements, at_each_step(arena, loops, step, "bunch"));
    return element;
}

static bool fits_bunch(const Packer *packer, const Expr *expr, StmtList loops)
{
    return expr->kind == EXPR_ELEMENT && expr_uses(expr, loops.items[loops.count - 1]->loop.iterator) &&
           lies_along(packer->arena, expr, packer->contraction->rows);
}

static const Expr *pack_expr(Packer *packer, const Expr *expr, StmtList loops)
{
    Arena *arena = packer->arena;
    const Contraction *contraction = packer->contraction;
    const Expr *source = element_by_column(expr, contraction->columns->loop.iterator);
    if (packer->rows ? !expr_uses(expr, contraction->rows->loop.iterator) || !expr->count : !source)
        return expr;
    if (!(packer->rows ? fits_bunch(packer, expr, loops) : fits_panel(contraction, expr))) {
        const Expr **operands = NEW_ARRAY(arena, const Expr *, expr->count);
        for (int k = 0; k < expr->count; k++)
            operands[k] = pack_expr(packer, expr->operands[k], loops);
        return expr_with_operands(arena, expr, operands);
    }
    if (packer->guard)
        expr = expr_select(arena, packer->guard, expr, zero_like(arena, expr));
    const Symbol *innermost = loops.items[loops.count - 1]->loop.iterator;
    FOR_EACH (panel, packer->panels)
        if (panel->innermost == innermost && expr_equal(panel->value, expr))
            return panel->element;
    const Expr *element = packer->rows ? new_bunch(packer, expr, loops) : new_panel(packer, expr, source, loops);
    PUSH(arena, packer->panels, (Panel){expr, element, innermost});
    return element;
}

/* Notes for each step which columns pass the guard, and returns how many. */
static const Expr *new_mask(Packer *packer, const Stmt *guard, StmtList loops, const Expr **mask)
{
    Arena *arena = packer->arena;
    const Stmt *columns = packer->contraction->columns;
    Location location = guard->location;
    Scalar scalar = widest_value(guard->branch.then) > 4 ? TYPE_I64 : TYPE_I32;
    const Expr *zero = expr_integer(arena, scalar, 0), *first = packer->columns.first,
               *limit = fold_constant(arena, OP_ADD, first, packer->columns.width),
               *exists = expr_binary(arena, OP_LESS, expr_variable(arena, columns->loop.iterator), packer->columns.end),
               *passes = expr_binary(arena, OP_AND, exists, guard->branch.condition);
    *mask = new_buffer(packer, "passes", zero->type, loops, true);
    PUSH(arena, packer->statements,
         in_each_strip(packer,
                       fill(packer, loops, *mask, expr_select(arena, passes, expr_integer(arena, scalar, 1), zero),
                            first, limit, "mask"),
                       "mask"));

    const Expr *count = new_buffer(packer, "passing", zero->type, loops, false),
               *sum = expr_variable(arena, symbol_new(arena, "count", STORAGE_LOCAL, zero->type));
    const Stmt *add = stmt_assign(arena, location, sum, expr_binary(arena, OP_ADD, sum, *mask));
    StmtList step = {0};
    PUSH(arena, step, stmt_declare(arena, location, sum->symbol, zero));
    PUSH(arena, step, loop_like(arena, columns, first, limit, add, "count"));
    PUSH(arena, step, stmt_assign(arena, location, count, sum));
    PUSH(arena, packer->statements,
         in_each_strip(packer, at_each_step(arena, loops, stmt_block(arena, step), "count"), "count"));
    return count;
}

typedef struct {
    Arena *arena;
    ExprList elements;
} Reads;

static bool note_read(const Expr *expr, void *data)
{
    Reads *reads = data;
    if (expr->kind == EXPR_ELEMENT && !exprs_contain(reads->elements, expr))
        PUSH(reads->arena, reads->elements, expr);
    return expr->kind != EXPR_ELEMENT;
}

/* With its elements read beforehand, the body can run in all lanes and be kept in some. */
static const Stmt *masked(Arena *arena, Location location, const Expr *mask, const Stmt *body)
{
    Reads reads = {.arena = arena};
    stmt_visit_exprs(body, note_read, &reads);
    StmtList statements = {0};
    FOR_EACH (element, reads.elements) {
        const Symbol *own = symbol_new(arena, arena_format(arena, "%s_value", (*element)->symbol->name), STORAGE_LOCAL,
                                       (*element)->type);
        PUSH(arena, statements, stmt_declare(arena, location, own, *element));
        body = stmt_replace_expr(arena, body, *element, expr_variable(arena, own));
        for (const Expr **later = element + 1; later < element_end; later++)
            *later = expr_replace(arena, *later, *element, expr_variable(arena, own));
    }
    PUSH(arena, statements, stmt_if(arena, location, fold_constant(arena, OP_NOT_EQUAL, mask, 0), body, NULL));
    return stmt_block(arena, statements);
}

static const Stmt *pack_stmt(Packer *packer, const Stmt *stmt, StmtList loops);

/* A step that no column takes reads nothing by row either, and one that all take needs no mask. */
static const Stmt *pack_guard(Packer *packer, const Stmt *guard, StmtList loops)
{
    Arena *arena = packer->arena;
    Location location = guard->location;
    packer->guard = guard->branch.condition;
    const Stmt *body = pack_stmt(packer, guard->branch.then, loops);
    packer->guard = NULL;
    if (!expr_uses(guard->branch.condition, packer->contraction->columns->loop.iterator))
        return stmt_if(arena, location, guard->branch.condition, body, NULL);
    const Expr *mask = NULL, *count = new_mask(packer, guard, loops, &mask),
               *all = expr_cast(arena, count->type.scalar,
                                fold(arena, OP_SUBTRACT, packer->columns.end, packer->columns.first));
    const Stmt *some = stmt_if(arena, location, fold_constant(arena, OP_NOT_EQUAL, count, 0),
                               masked(arena, location, mask, stmt_clone(arena, body)), NULL);
    return stmt_if(arena, location, expr_binary(arena, OP_EQUAL, count, all), body, some);
}

static const Stmt *pack_stmt(Packer *packer, const Stmt *stmt, StmtList loops)
{
    Arena *arena = packer->arena;
    if (stmts_index(packer->contraction->guards, stmt) >= 0)
        return pack_guard(packer, stmt, loops);
    if (stmt->kind == STMT_FOR) {
        PUSH(arena, loops, stmt);
        return loop_with_body(arena, stmt, pack_stmt(packer, stmt->loop.body, loops));
    }
    if (stmt->kind == STMT_BLOCK) {
        StmtList statements = {0};
        FOR_EACH (inner, stmt->block.statements)
            PUSH(arena, statements, pack_stmt(packer, *inner, loops));
        return stmt_block(arena, statements);
    }
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++)
        exprs[k] = pack_expr(packer, exprs[k], loops);
    Stmt *copy = stmt_with_exprs(arena, stmt, exprs);
    if (stmt->kind == STMT_IF) {
        copy->branch.then = pack_stmt(packer, stmt->branch.then, loops);
        copy->branch.otherwise = pack_stmt(packer, stmt->branch.otherwise, loops);
    }
    return copy;
}

static Packed pack(Packer packer, const Stmt *depth)
{
    StmtList loops = {0};
    PUSH(packer.arena, loops, depth);
    const Stmt *packed = loop_with_body(packer.arena, depth, pack_stmt(&packer, depth->loop.body, loops));
    return (Packed){packer.statements, packed};
}

Packed pack_panels(Arena *arena, const Region *region, const Contraction *contraction, const Stmt *depth,
                   const Expr *trips, PanelColumns columns)
{
    return pack((Packer){arena, region, contraction, trips, .columns = columns}, depth);
}

Packed pack_rows(Arena *arena, const Region *region, const Contraction *contraction, const Stmt *depth,
                 const Expr *trips, Stretch rows)
{
    return pack((Packer){arena, region, contraction, trips, .rows = &rows}, depth);
}
