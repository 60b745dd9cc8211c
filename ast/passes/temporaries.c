/* The half of fusion that does away with temporary arrays. */
#include "ast/analysis/footprint.h"
#include "ast/passes/definitions.h"
#include "ast/passes/normalize.h"
#include "ast/passes/transform.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* In nodes, over all the reads. Each stage of a chain of stencils multiplies them. */
enum { MOST_INLINED = 1000 };

typedef struct {
    const Symbol *array;
    const Expr *element, *value;       /* the producer's assignment */
    const Symbol *iterators[MAX_RANK]; /* the one that moves each subscript */
} Producer;

/* Each subscript must be one iterator and a constant, and each iterator must have a subscript. */
static bool match_iterators(Arena *arena, const Access *write, Producer *producer)
{
    StmtList loops = scope_loops(arena, write->scope);
    int matched = 0;
    FOR_EACH (loop, loops)
        for (int k = 0; k < write->element->count; k++) {
            long offset = 0;
            if (constant_difference(arena, write->element->operands[k], expr_variable(arena, (*loop)->loop.iterator),
                                    &offset)) {
                producer->iterators[k] = (*loop)->loop.iterator;
                matched++;
                break;
            }
        }
    return matched == loops.count && matched == write->element->count;
}

static const Expr *compute_in_place(Arena *arena, const Expr *expr, void *data)
{
    const Producer *producer = data;
    if (expr->kind != EXPR_ELEMENT || expr->symbol != producer->array)
        return expr;
    const Expr *value = producer->value;
    for (int k = 0; k < expr->count; k++) {
        const Expr *iterator = expr_variable(arena, producer->iterators[k]);
        const Expr *offset = fold(arena, OP_SUBTRACT, producer->element->operands[k], iterator);
        value = expr_replace(arena, value, iterator, fold(arena, OP_SUBTRACT, expr->operands[k], offset));
    }
    return value;
}

/* What the value reads that changes from the producer's nest on, its iterators aside. */
static const Symbol *changing_input(Arena *arena, const Region *region, const Stmt *nest, const Producer *producer)
{
    StmtList top = region->body->block.statements;
    SymbolList changed =
        stmt_changed(arena, stmt_block(arena, stmts_slice(arena, top, stmts_index(top, nest), top.count)));
    FOR_EACH (symbol, changed)
        if ((*symbol)->storage != STORAGE_ITERATOR && expr_uses(producer->value, *symbol))
            return *symbol;
    return NULL;
}

/* Empty after refusing. */
static AccessList temporary_accesses(Pass *pass, const Region *region, const Symbol *array, const char *failure)
{
    AccessList accesses = accesses_to(pass->arena, region_accesses(pass->arena, region), array);
    if (array->storage == STORAGE_SCRATCH && accesses.count)
        return require_unscheduled(pass, region->body) ? accesses : (AccessList){0};
    refuse(pass, region->location, "%s: it is not a temporary of this region", failure);
    return (AccessList){0};
}

const Region *inline_temporary(Pass *pass, const Region *region, const Symbol *array)
{
    Arena *arena = pass->arena;
    const char *failure = arena_format(arena, "cannot inline `%s`", array->name);
    AccessList accesses = temporary_accesses(pass, region, array, failure);
    if (!accesses.count)
        return NULL;

    const Access *write = &accesses.items[0];
    const Stmt *nest = stmt_path(arena, region->body, write->stmt).items[1];
    Producer producer = {.array = array, .element = write->element};
    if (!write->write || !match_iterators(arena, write, &producer))
        return refuse(pass, write->stmt->location, "%s: it is not filled first, one element an iteration", failure);
    for (const Access *other = write + 1; other < accesses.items + accesses.count; other++) {
        if (other->write || stmt_path(arena, nest, other->stmt).count)
            return refuse(pass, other->stmt->location, "%s: it is written twice, or read while it is filled", failure);
        if (!access_covers(pass->analyzer, region, write, other))
            return refuse(pass, other->stmt->location, "%s: this may read an element that was not filled", failure);
    }
    producer.value = with_definitions(arena, nest, write->stmt, write->stmt->assign.value);
    if (!producer.value || (accesses.count - 1) * expr_nodes(producer.value, MOST_INLINED) > MOST_INLINED)
        return refuse(pass, write->stmt->location, "%s: its formula is too long", failure);
    const Symbol *input = changing_input(arena, region, nest, &producer);
    if (input)
        return refuse(pass, write->stmt->location, "%s: it is computed from `%s`, which changes", failure, input->name);

    const Stmt *body =
        stmt_rewrite_exprs(arena, stmt_replace(arena, region->body, write->stmt, NULL), compute_in_place, &producer);
    region = privatize_variables(pass, region_with_body(pass, region, body));
    return region_without_unused(pass, region_with_body(pass, region, simplify_stmt(arena, region->body)));
}

const Region *contract_temporary(Pass *pass, const Region *region, const Symbol *array)
{
    Arena *arena = pass->arena;
    const char *failure = arena_format(arena, "cannot make a variable of `%s`", array->name);
    AccessList accesses = temporary_accesses(pass, region, array, failure);
    if (!accesses.count)
        return NULL;

    const Access *write = &accesses.items[0];
    const Stmt *block = enclosing_block(pass, region, write->stmt);
    FOR_EACH (other, accesses)
        if (!write->write || !expr_equal(other->element, write->element) ||
            !stmt_path(arena, block, other->stmt).count ||
            expr_uses_any(element_offset(arena, other->element), stmt_assigned(arena, block)))
            return refuse(pass, other->stmt->location, "%s: this uses an element from another iteration", failure);

    const Symbol *variable = symbol_new(arena, array->name, STORAGE_LOCAL, array->type);
    const Stmt *body = stmt_replace(arena, region->body, write->stmt,
                                    stmt_declare(arena, write->stmt->location, variable, write->stmt->assign.value));
    return region_without_unused(
        pass,
        region_with_body(pass, region, stmt_replace_expr(arena, body, write->element, expr_variable(arena, variable))));
}
