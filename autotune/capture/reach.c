/* A slice of the sketch. Where a condition or a bound cannot be foreseen, the slice goes through the statements under
 * it once, both arms of an `if` included, and so errs towards too much. */
#include "autotune/capture/reach.h"

#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    Arena *arena;
    const Program *program;
    SymbolList unforeseeable;

    int parameter;
    const Expr *end;
    SymbolList needed;
    bool failed, is_uneven;
} Slicer;

bool is_fixed_for_row(const Program *program, int parameter, int array)
{
    const Parameter *all = program->parameters.items;
    if (!all[parameter].many)
        return true;
    int holder = all[parameter].holder;
    for (int at = array; all[at].origin == ORIGIN_MEMBER; at = all[at].holder)
        if (all[at].holder == holder)
            return true;
    return all[holder].single && is_fixed_for_row(program, holder, array);
}

static bool is_foreseeable(const Slicer *slicer, const Expr *expr)
{
    const Symbol *symbol = expr->symbol;
    if (symbol && expr->kind == EXPR_ADDRESS)
        return symbol->parameter >= 0 && !slicer->program->parameters.items[symbol->parameter].many;
    if (expr_is(expr, OP_UNKNOWN) || (symbol && symbols_contain(slicer->unforeseeable, symbol)))
        return false;
    for (int i = 0; i < expr->count; i++)
        if (!is_foreseeable(slicer, expr->operands[i]))
            return false;
    return true;
}

/* Of a condition, the bounds of a loop, or what is stored and where. */
static bool has_foreseeable_values(const Slicer *slicer, const Stmt *stmt)
{
    const Expr *exprs[2];
    int count = stmt_own_exprs(stmt, exprs);
    for (int i = 0; i < count; i++)
        if (!is_foreseeable(slicer, exprs[i]))
            return false;
    return true;
}

static const Symbol *symbol_set_by(const Stmt *stmt)
{
    return stmt->kind == STMT_DECLARE  ? stmt->declare.symbol
           : stmt->kind == STMT_ASSIGN ? target_symbol(stmt->assign.target)
           : stmt->kind == STMT_FOR    ? stmt->loop.iterator
                                       : NULL;
}

static bool spread_doubt(const Stmt *stmt, void *data)
{
    Slicer *slicer = data;
    if (has_foreseeable_values(slicer, stmt))
        return true;
    if (symbol_set_by(stmt))
        symbols_add(slicer->arena, &slicer->unforeseeable, symbol_set_by(stmt));
    SymbolList assigned = stmt_assigned(slicer->arena, stmt), declared = stmt_declared(slicer->arena, stmt);
    FOR_EACH (symbol, assigned)
        if (!symbols_contain(declared, *symbol))
            symbols_add(slicer->arena, &slicer->unforeseeable, *symbol);
    return true;
}

static bool can_be_read(const Program *program, const Symbol *symbol)
{
    if (symbol->parameter < 0)
        return symbol->rank && symbol->storage != STORAGE_SCRATCH;
    const Parameter *parameter = &program->parameters.items[symbol->parameter];
    return symbol->rank ? (!parameter->many || parameter->one_table) && (!parameter->escapes || parameter->constant)
                        : !parameter->many;
}

SymbolList unforeseeable_symbols(Arena *arena, const Program *program, bool rehearsing)
{
    const Stmt *body = program->sketch->body;
    Slicer slicer = {.arena = arena, .program = program};
    SymbolList used = stmt_used(arena, body), assigned = stmt_assigned(arena, body);
    FOR_EACH (symbol, used)
        if (((*symbol)->rank || (*symbol)->storage == STORAGE_OUTER) &&
            (!can_be_read(program, *symbol) ||
             (!rehearsing && (*symbol)->storage == STORAGE_OUTER && symbols_contain(assigned, *symbol))))
            PUSH(arena, slicer.unforeseeable, *symbol);
    for (int before = -1; before < slicer.unforeseeable.count;) {
        before = slicer.unforeseeable.count;
        stmt_visit(body, spread_doubt, &slicer);
    }
    return slicer.unforeseeable;
}

static void add_branch(Slicer *slicer, StmtList *slice, const Expr *condition, StmtList then, StmtList otherwise)
{
    Arena *arena = slicer->arena;
    if (!then.count && !otherwise.count)
        return;
    if (is_foreseeable(slicer, condition)) {
        slicer->is_uneven = true;
        PUSH(arena, *slice,
             stmt_if(arena, (Location){0}, condition, stmt_block(arena, then), stmt_block(arena, otherwise)));
        return;
    }
    stmts_splice(arena, slice, stmt_block(arena, then));
    stmts_splice(arena, slice, stmt_block(arena, otherwise));
}

static void note_element(Slicer *slicer, StmtList *slice, const Expr *element)
{
    Arena *arena = slicer->arena;
    const Expr *offset = element_offset(arena, element);
    const Expr *end =
        fold_constant(arena, OP_MULTIPLY, fold_constant(arena, OP_ADD, offset, 1), scalar_bytes(element->type.scalar));
    slicer->failed |= !is_foreseeable(slicer, offset);
    PUSH(arena, *slice, stmt_assign(arena, (Location){0}, slicer->end, end));
}

static void note_accesses(Slicer *slicer, StmtList *slice, const Expr *expr)
{
    if (expr->kind == EXPR_ELEMENT && expr->symbol->parameter == slicer->parameter)
        note_element(slicer, slice, expr);
    bool is_conditional = expr_is(expr, OP_SELECT) || expr_is(expr, OP_AND) || expr_is(expr, OP_OR);
    StmtList arms[2] = {{0}};
    for (int i = 0; i < expr->count; i++)
        note_accesses(slicer, is_conditional && i ? &arms[i == 2 || expr_is(expr, OP_OR)] : slice, expr->operands[i]);
    if (is_conditional)
        add_branch(slicer, slice, expr->operands[0], arms[0], arms[1]);
}

/* Time steps, say, need one pass. */
static const Stmt *loop_over(Slicer *slicer, const Stmt *loop, const Stmt *body)
{
    Arena *arena = slicer->arena;
    SymbolList assigned = stmt_assigned(arena, body), declared = stmt_declared(arena, body);
    bool varies = stmt_uses(body, loop->loop.iterator);
    FOR_EACH (symbol, assigned)
        varies |= *symbol != slicer->end->symbol && !symbols_contain(declared, *symbol);
    if (slicer->program->parameters.items[slicer->parameter].one_table) {
        SymbolList changed = stmt_changed(arena, loop_with_body(arena, loop, body));
        StmtList inner_loops = stmt_loops(arena, body);
        FOR_EACH (inner, inner_loops)
            slicer->is_uneven |= expr_uses_any((*inner)->loop.upper, changed);
    }
    if (varies)
        return loop_with_body(arena, loop, body);
    return stmt_if(arena, loop->location, expr_binary(arena, OP_LESS, loop->loop.lower, loop->loop.upper), body, NULL);
}

static StmtList slice_of(Slicer *slicer, const Stmt *block);

static void add_statement(Slicer *slicer, StmtList *slice, const Stmt *stmt)
{
    Arena *arena = slicer->arena;
    const Expr *exprs[2];
    int count = stmt_own_exprs(stmt, exprs);
    for (int i = 0; i < count; i++)
        note_accesses(slicer, slice, exprs[i]);

    if (stmt->kind == STMT_BLOCK) {
        stmts_splice(arena, slice, stmt_block(arena, slice_of(slicer, stmt)));
    } else if (stmt->kind == STMT_IF) {
        StmtList then = slice_of(slicer, stmt->branch.then);
        add_branch(slicer, slice, stmt->branch.condition, then, slice_of(slicer, stmt->branch.otherwise));
    } else if (stmt->kind == STMT_FOR) {
        const Stmt *body = stmt_block(arena, slice_of(slicer, stmt->loop.body));
        bool is_kept = body->block.statements.count && has_foreseeable_values(slicer, stmt);
        stmts_splice(arena, slice, is_kept ? loop_over(slicer, stmt, body) : body);
    } else if (symbols_contain(slicer->needed, symbol_set_by(stmt))) {
        const Symbol *symbol = symbol_set_by(stmt);
        const Expr *zero = expr_zero(arena, symbol->type.scalar == TYPE_BOOL ? TYPE_I32 : symbol->type.scalar);
        PUSH(arena, *slice, count || symbol->rank ? stmt : stmt_declare(arena, stmt->location, symbol, zero));
    }
}

static StmtList slice_of(Slicer *slicer, const Stmt *block)
{
    StmtList slice = {0};
    FOR_EACH (stmt, block->block.statements)
        add_statement(slicer, &slice, *stmt);
    return slice;
}

static bool note_use(const Expr *expr, void *data)
{
    Slicer *slicer = data;
    slicer->is_uneven |= expr->kind == EXPR_ELEMENT;
    if (expr->kind == EXPR_VARIABLE || expr->kind == EXPR_ELEMENT)
        symbols_add(slicer->arena, &slicer->needed, expr->symbol);
    return true;
}

Reach reach_into(Arena *arena, const Program *program, SymbolList unforeseeable, int parameter)
{
    const Symbol *end = symbol_new(arena, "end", STORAGE_LOCAL, scalar_type(TYPE_I64));
    Slicer slicer = {arena,
                     program,
                     unforeseeable,
                     parameter,
                     expr_variable(arena, end),
                     .failed = program->parameters.items[parameter].escapes};
    const Stmt *slice = NULL;
    for (int before = -1; before < slicer.needed.count && !slicer.failed;) {
        before = slicer.needed.count;
        slice = stmt_block(arena, slice_of(&slicer, program->sketch->body));
        stmt_visit_exprs(slice, note_use, &slicer);
    }
    if (slicer.failed)
        return (Reach){0};
    return (Reach){slice, end, slicer.is_uneven};
}
