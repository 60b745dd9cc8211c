#include "ast/passes/packing.h"

#include "ast/analysis/access.h"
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

static const Stmt *fill(const Packer *packer, StmtList loops, const Expr *element, const Expr *value, const Expr *begin,
                        const Expr *end, const char *suffix)
{
    Arena *arena = packer->arena;
    const Stmt *nest = stmt_assign(arena, loops.items[0]->location, element, value);
    nest = loop_like(arena, packer->contraction->columns, begin, end, nest, suffix);
    for (int k = loops.count; k-- > 0;)
        nest = loop_like(arena, loops.items[k], loops.items[k]->loop.lower, loops.items[k]->loop.upper, nest, suffix);
    return nest;
}

static const Expr *new_panel(Packer *packer, const Expr *value, const char *name, StmtList loops)
{
    Arena *arena = packer->arena;
    const PanelColumns *columns = &packer->columns;
    Location location = loops.items[0]->location;
    Symbol *panel = symbol_new(arena, arena_format(arena, "%s_panel", name), STORAGE_LOCAL, value->type);
    const Expr *subscripts[MAX_RANK];
    FOR_EACH (loop, loops) {
        subscripts[panel->rank] =
            fold(arena, OP_SUBTRACT, expr_variable(arena, (*loop)->loop.iterator), (*loop)->loop.lower);
        panel->dimensions[panel->rank] = panel->rank ? most_trips(arena, packer->region, *loop) : packer->trips;
        panel->rank++;
    }
    subscripts[panel->rank] =
        fold(arena, OP_SUBTRACT, expr_variable(arena, packer->contraction->columns->loop.iterator), columns->first);
    panel->dimensions[panel->rank++] = expr_index(arena, columns->width);

    Scalar scalar = value->type.scalar;
    const Expr *element = expr_element(arena, panel, subscripts),
               *zero = scalar_is_float(scalar) ? expr_real(arena, scalar, 0) : expr_integer(arena, scalar, 0);
    const Stmt *clear = fill(packer, loops, element, zero, columns->first, columns->padded_end, "clear");
    PUSH(arena, packer->statements, stmt_declare(arena, location, panel, NULL));
    PUSH(arena, packer->statements, stmt_if(arena, location, columns->is_ragged, clear, NULL));
    PUSH(arena, packer->statements, fill(packer, loops, element, value, columns->begin, columns->end, "pack"));
    return element;
}

static const Expr *pack_expr(Packer *packer, const Expr *expr, StmtList loops)
{
    Arena *arena = packer->arena;
    const Contraction *contraction = packer->contraction;
    const Expr *source = element_by_column(expr, contraction->columns->loop.iterator);
    if (!source)
        return expr;
    if (!fits_panel(contraction, expr)) {
        const Expr **operands = NEW_ARRAY(arena, const Expr *, expr->count);
        for (int k = 0; k < expr->count; k++)
            operands[k] = pack_expr(packer, expr->operands[k], loops);
        return expr_with_operands(arena, expr, operands);
    }
    const Symbol *innermost = loops.items[loops.count - 1]->loop.iterator;
    FOR_EACH (panel, packer->panels)
        if (panel->innermost == innermost && expr_equal(panel->value, expr))
            return panel->element;
    const Expr *element = new_panel(packer, expr, source->symbol->name, loops);
    PUSH(arena, packer->panels, (Panel){expr, element, innermost});
    return element;
}

static const Stmt *pack_stmt(Packer *packer, const Stmt *stmt, StmtList loops)
{
    Arena *arena = packer->arena;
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

Packed pack_panels(Arena *arena, const Region *region, const Contraction *contraction, const Stmt *depth,
                   const Expr *trips, PanelColumns columns)
{
    Packer packer = {arena, region, contraction, trips, .columns = columns};
    const Stmt *packed = pack_stmt(&packer, depth, (StmtList){0});
    return (Packed){packer.statements, packed};
}
