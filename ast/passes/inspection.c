#include "ast/passes/inspection.h"

#include "ast/passes/slice.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

#include <limits.h>

/* A note is an assignment to one of the results, whose value has the element's offset as its first operand. */
typedef struct {
    Arena *arena;
    const Symbol *array;
    SymbolList results;  /* the first and last offsets; or the handle of the rows */
    SymbolList assigned; /* by the code that is inspected */
    const Expr *pointer; /* for rows: only the accesses that follow this are noted */
    bool may_widen;      /* the bounds may take in elements that are not touched */
    bool widened;
    bool sketched; /* all rows are noted at once, by their offsets in a packed copy */
} Inspection;

static const Stmt *note_access(const Inspection *inspection, const Access *access)
{
    Arena *arena = inspection->arena;
    Location location = access->stmt->location;
    const Expr *pointer = inspection->pointer;
    const Expr *offset =
        inspection->sketched ? element_offset(arena, access->element) : offset_in_row(arena, access->element);
    StmtList statements = {0};
    for (int k = 0; k < inspection->results.count; k++) {
        const Expr *result = expr_variable(arena, inspection->results.items[k]);
        const Expr *value =
            pointer ? expr_operation(arena, OP_ROWS_NOTE, result->type, 4,
                                     (const Expr *[]){offset, result, element_offset(arena, pointer), pointer})
                    : expr_binary(arena, k ? OP_MAX : OP_MIN, offset, result);
        PUSH(arena, statements, stmt_assign(arena, location, result, value));
    }
    return under_conditions(arena, access, stmt_block(arena, statements));
}

/* Those in the statement's own expressions that are to be noted. */
static AccessList own_accesses(const Inspection *inspection, const Stmt *stmt)
{
    Arena *arena = inspection->arena;
    AccessList accesses = stmt_own_accesses(arena, stmt), own = {0};
    FOR_EACH (access, accesses)
        if (access->element->symbol == inspection->array &&
            (!inspection->pointer || expr_equal(expr_row_pointer(arena, access->element), inspection->pointer)))
            PUSH(arena, own, *access);
    return own;
}

/* An element that the block is certain to touch needs no note under a condition, which might be one on the data. */
static const Stmt *note_instead_of_storing(const void *data, const Stmt *block, ExprList covered)
{
    const Inspection *inspection = data;
    Arena *arena = inspection->arena;
    ExprList noted = covered;
    FOR_EACH (stmt, block->block.statements) {
        AccessList accesses = own_accesses(inspection, *stmt);
        FOR_EACH (access, accesses)
            if (!access->scope && !exprs_contain(covered, access->element) &&
                !expr_uses_any(element_offset(arena, access->element), inspection->assigned))
                PUSH(arena, covered, access->element);
    }
    StmtList statements = {0};
    FOR_EACH (stmt, block->block.statements) {
        AccessList accesses = own_accesses(inspection, *stmt);
        FOR_EACH (access, accesses) {
            bool is_covered = exprs_contain(covered, access->element);
            if (is_covered && (access->scope || exprs_contain(noted, access->element)))
                continue;
            if (is_covered)
                PUSH(arena, noted, access->element);
            stmts_splice(arena, &statements, note_access(inspection, access));
        }
        add_without_stores(arena, *stmt, note_instead_of_storing, inspection, covered, &statements);
    }
    return stmt_block(arena, statements);
}

typedef struct {
    const Inspection *inspection;
    const Symbol *iterator;
    bool steady;
    bool directed; /* each note takes an extreme of an offset that is known to rise, or to fall */
} Steadiness;

static bool check_steadiness(const Stmt *stmt, void *data)
{
    Steadiness *check = data;
    if (stmt->kind == STMT_ASSIGN) {
        const Expr *value = stmt->assign.value;
        const Expr *slope = symbols_contain(check->inspection->results, stmt->assign.target->symbol)
                                ? coefficient_of(check->inspection->arena, value->operands[0], check->iterator)
                                : NULL;
        check->steady = check->steady && slope;
        check->directed = check->directed && slope && slope->kind == EXPR_CONSTANT && value->op != OP_ROWS_NOTE;
        for (int k = 1; check->steady && k < value->count; k++)
            check->steady = !expr_uses(value->operands[k], check->iterator);
        return false;
    }
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++)
        check->steady = check->steady && !expr_uses(exprs[k], check->iterator);
    return check->steady;
}

static const Stmt *note_one_end(Arena *arena, const Stmt *stmt, void *data)
{
    const Stmt *loop = data;
    if (stmt->kind != STMT_ASSIGN)
        return stmt;
    const Expr *note = stmt->assign.value, *offset = note->operands[0];
    bool rises = coefficient_of(arena, offset, loop->loop.iterator)->integer > 0;
    offset = expr_replace(arena, offset, expr_variable(arena, loop->loop.iterator),
                          rises == (note->op == OP_MAX) ? last_iteration(arena, loop) : loop->loop.lower);
    return stmt_assign(arena, stmt->location, stmt->assign.target,
                       expr_binary(arena, note->op, simplify(arena, offset), note->operands[1]));
}

/* A loop that does nothing but move offsets at a steady rate reaches their extremes in its first and last iterations.
 */
static const Stmt *keep_ends(Arena *arena, const Stmt *loop, void *data)
{
    if (loop->kind != STMT_FOR)
        return loop;
    Steadiness check = {data, loop->loop.iterator, true, true};
    stmt_visit(loop->loop.body, check_steadiness, &check);
    if (!check.steady || (expr_is_integer(loop->loop.upper, ENDLESS) && stmt_uses(loop->loop.body, check.iterator)))
        return loop;
    const Expr *lower = loop->loop.lower, *runs = fold(arena, OP_LESS, lower, loop->loop.upper);
    if (!stmt_uses(loop->loop.body, check.iterator))
        return stmt_if(arena, loop->location, runs, loop->loop.body, NULL);
    if (check.directed)
        return stmt_if(arena, loop->location, runs, stmt_rewrite(arena, loop->loop.body, note_one_end, (void *)loop),
                       NULL);

    const Expr *end = expr_variable(arena, symbol_iterator(arena, "end"));
    const Expr *span =
        fold_constant(arena, OP_MULTIPLY, fold_constant(arena, OP_ADD, loop_trips(arena, loop), -1), loop->loop.step);
    const Stmt *body = stmt_replace_expr(arena, loop->loop.body, expr_variable(arena, check.iterator),
                                         fold(arena, OP_ADD, lower, fold(arena, OP_MULTIPLY, end, span)));
    return stmt_if(arena, loop->location, runs,
                   stmt_for(arena, loop->location, end->symbol, expr_index(arena, 0), expr_index(arena, 2), 1, body),
                   NULL);
}

typedef struct {
    const Inspection *inspection;
    bool harmless;
    int products;
} Harmlessness;

/* The original may never compute it. So it must have a value, and no sum or lone product of such operands can wrap. */
static bool check_operand(const Expr *expr, void *data)
{
    Harmlessness *check = data;
    const Symbol *symbol = expr->symbol;
    check->products += expr_is(expr, OP_MULTIPLY) || expr_is(expr, OP_SHIFT_LEFT);
    if (scalar_is_float(expr->type.scalar) ||
        (expr->kind == EXPR_CONSTANT && (expr->integer < INT_MIN || expr->integer > INT_MAX)))
        check->harmless = false;
    if (symbol && symbol->storage != STORAGE_ITERATOR && !symbols_contain(check->inspection->results, symbol))
        check->harmless = check->harmless && symbol->storage == STORAGE_OUTER && scalar_bytes(symbol->type.scalar) <= 4;
    return true;
}

static bool check_harmlessness(const Stmt *stmt, void *data)
{
    Harmlessness *check = data;
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++) {
        check->products = 0;
        expr_visit(exprs[k], check_operand, check);
        check->harmless = check->harmless && !expr_may_fault(exprs[k], (ExprList){0}) &&
                          check->products <= (stmt->kind == STMT_ASSIGN);
    }
    if (stmt->kind == STMT_ASSIGN)
        check->harmless = check->harmless && symbols_contain(check->inspection->results, stmt->assign.target->symbol);
    return check->harmless;
}

/* A condition on what the region stores cannot be known beforehand, as in `if (count[c]) sum[c] /= count[c]`. But if
 * its branches only make notes, and read nothing, both can run. */
static const Stmt *take_both_branches(Arena *arena, const Stmt *stmt, void *data)
{
    Inspection *inspection = data;
    AccessList reads = stmt->kind == STMT_IF ? stmt_own_accesses(arena, stmt) : (AccessList){0};
    bool unknown = false;
    FOR_EACH (read, reads)
        unknown = unknown || symbols_contain(inspection->assigned, read->element->symbol);
    if (!unknown)
        return stmt;
    StmtList branches = {0};
    stmts_splice(arena, &branches, stmt->branch.then);
    stmts_splice(arena, &branches, stmt->branch.otherwise);
    const Stmt *both = stmt_block(arena, branches);
    Harmlessness check = {inspection, .harmless = true};
    stmt_visit(both, check_harmlessness, &check);
    both = stmt_rewrite(arena, both, keep_ends, inspection);
    StmtList loops = stmt_loops(arena, both); /* any but those over two ends might be endless */
    FOR_EACH (loop, loops)
        check.harmless =
            check.harmless && expr_is_integer((*loop)->loop.lower, 0) && expr_is_integer((*loop)->loop.upper, 2);
    inspection->widened |= check.harmless;
    return check.harmless ? both : stmt;
}

static const Stmt *notes_for(Inspection *inspection, const Stmt *body)
{
    Arena *arena = inspection->arena;
    body = slice_for(arena, note_instead_of_storing(inspection, body, (ExprList){0}), inspection->results);
    const Stmt *wider = inspection->may_widen ? stmt_rewrite(arena, body, take_both_branches, inspection) : body;
    return wider == body ? body : slice_for(arena, wider, inspection->results);
}

/* Appends the code that makes the notes. Returns false after refusing. */
static bool add_notes(Pass *pass, Inspection *inspection, const Stmt *body, SymbolList unsafe, StmtList *code)
{
    Arena *arena = pass->arena;
    inspection->assigned = stmt_assigned(arena, body);
    body = notes_for(inspection, body);
    if (!check_slice(pass, body, inspection->array, inspection->assigned, unsafe))
        return false;
    stmts_splice(arena, code, stmt_clone(arena, stmt_rewrite(arena, body, keep_ends, inspection)));
    return true;
}

static const Expr *add_result(Inspection *inspection, const char *suffix, Location location, const Expr *value,
                              StmtList *code)
{
    Arena *arena = inspection->arena;
    const char *name = arena_format(arena, "%s_%s", inspection->array->name, suffix);
    const Symbol *result = symbol_new(arena, name, STORAGE_LOCAL, value->type);
    PUSH(arena, inspection->results, result);
    PUSH(arena, *code, stmt_declare(arena, location, result, value));
    return expr_variable(arena, result);
}

bool inspect_footprint(Pass *pass, const Region *region, Footprint *footprint, const Expr *valid, SymbolList unsafe,
                       bool exact, Watch *watch, StmtList *code)
{
    Arena *arena = pass->arena;
    Location location = footprint->location;
    Inspection inspection = {arena, .array = footprint->array, .may_widen = !exact};
    const Expr *first = add_result(&inspection, "first", location, expr_index(arena, scalar_maximum(TYPE_I64)), code),
               *last = add_result(&inspection, "last", location, expr_index(arena, scalar_minimum(TYPE_I64)), code);
    StmtList notes = {0};
    if (!add_notes(pass, &inspection, private_copy(arena, region), unsafe, &notes))
        return false;
    add_if(arena, location, valid, watch_reads(arena, watch, stmt_block(arena, notes), code)->block.statements, code);

    const Expr *any = expr_binary(arena, OP_LESS_EQUAL, first, last), *zero = expr_index(arena, 0);
    footprint->begin = expr_select(arena, any, first, zero);
    last = fold_constant(arena, OP_MIN, last, scalar_maximum(TYPE_I64) - 1); /* it may be stale */
    footprint->end = expr_select(arena, any, fold_constant(arena, OP_ADD, last, 1), zero);
    footprint->unbounded = NULL;
    footprint->exact = !inspection.widened;
    return true;
}

const Stmt *inspection_sketch(Arena *arena, const Region *region, const Symbol *array)
{
    const Stmt *body = private_copy(arena, region);
    Inspection inspection = {arena, array, .assigned = stmt_assigned(arena, body), .may_widen = !array->table,
                             .sketched = true};
    PUSH(arena, inspection.results, symbol_new(arena, "lowest", STORAGE_LOCAL, scalar_type(TYPE_I64)));
    return stmt_rewrite(arena, notes_for(&inspection, body), keep_ends, &inspection);
}

static void close_rows(Arena *arena, Footprint *footprint, const Expr *rows, StmtList *code)
{
    const Symbol *array = footprint->array;
    int pitch = array->table->rank;
    const Expr *unit = expr_index(arena, 1);
    for (int k = pitch + 1; k < array->rank; k++)
        unit = fold(arena, OP_MULTIPLY, unit, array->dimensions[k]);
    const Expr *operands[] = {rows, expr_index(arena, scalar_bytes(array->type.scalar)), unit};
    PUSH(arena, *code,
         stmt_assign(arena, footprint->location, rows, expr_operation(arena, OP_ROWS_CLOSE, rows->type, 3, operands)));
    PUSH(arena, *code,
         stmt_assign(
             arena, footprint->location, array->dimensions[pitch],
             fold(arena, OP_DIVIDE, expr_unary(arena, OP_ROWS_STRIDE, rows), fold_constant(arena, OP_MAX, unit, 1))));
    footprint->rows = rows;
    footprint->begin = expr_unary(arena, OP_ROWS_BEGIN, rows);
    footprint->end = expr_unary(arena, OP_ROWS_END, rows);
    footprint->unbounded = NULL;
    footprint->exact = true;
}

/* Each way to a row gets loops of its own, so that those along the row shrink to their ends. */
bool inspect_rows(Pass *pass, const Region *region, Footprint *footprint, const Footprint *table, const Expr *valid,
                  SymbolList unsafe, Watch *watch, StmtList *code)
{
    Arena *arena = pass->arena;
    Location location = footprint->location;
    Inspection inspection = {arena, .array = footprint->array};
    const Expr *none = expr_index(arena, 0), *made = expr_binary(arena, OP_ROWS_NEW, table->begin, table->end);
    const Expr *rows =
        add_result(&inspection, "rows", location, simplify(arena, expr_select(arena, valid, made, none)), code);
    const Stmt *body = private_copy(arena, region);
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, body, NULL), footprint->array);
    ExprList pointers = {0};
    StmtList notes = {0};
    FOR_EACH (access, accesses) {
        inspection.pointer = expr_row_pointer(arena, access->element);
        if (exprs_contain(pointers, inspection.pointer))
            continue;
        PUSH(arena, pointers, inspection.pointer);
        if (!add_notes(pass, &inspection, body, unsafe, &notes))
            return false;
    }
    notes = watch_reads(arena, watch, stmt_block(arena, notes), code)->block.statements;
    add_if(arena, location, expr_binary(arena, OP_NOT_EQUAL, rows, none), notes, code);
    close_rows(arena, footprint, rows, code);
    return true;
}

const Expr *as_one_row(Arena *arena, const Footprint *footprint, StmtList *code)
{
    Location location = footprint->location;
    const Symbol *array = footprint->array;
    const Expr *zero = expr_index(arena, 0), *one = expr_index(arena, 1);
    const Expr *rows = add_result(&(Inspection){arena, .array = array}, "rows", location,
                                  expr_binary(arena, OP_ROWS_NEW, zero, one), code);
    const Expr *ends[] = {footprint->begin, fold(arena, OP_SUBTRACT, footprint->end, one)};
    StmtList notes = {0};
    for (int k = 0; k < COUNT_OF(ends); k++) {
        const Expr *operands[] = {ends[k], rows, zero, expr_address(arena, array)};
        PUSH(arena, notes,
             stmt_assign(arena, location, rows, expr_operation(arena, OP_ROWS_NOTE, rows->type, 4, operands)));
    }
    add_if(
        arena, location,
        fold(arena, OP_AND, expr_binary(arena, OP_NOT_EQUAL, rows, zero), fold(arena, OP_LESS_EQUAL, ends[0], ends[1])),
        notes, code);
    const Expr *operands[] = {rows, expr_index(arena, scalar_bytes(array->type.scalar)), one};
    PUSH(arena, *code,
         stmt_assign(arena, location, rows, expr_operation(arena, OP_ROWS_CLOSE, rows->type, 3, operands)));
    return rows;
}
