#include "ast/passes/keys.h"

#include "ast/passes/bands.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* The buffers lie on a thread's stack. */
enum { LARGEST_TILE = 1024, MOST_KEYS = 4 };

/* What ties a statement to its place among the iterations: all that the loop assigns, but for its own variables. */
static SymbolList results_of(Arena *arena, const Stmt *loop)
{
    SymbolList changed = stmt_changed(arena, loop), declared = stmt_declared(arena, loop), results = {0};
    FOR_EACH (symbol, changed)
        if ((*symbol)->rank || !symbols_contain(declared, *symbol))
            PUSH(arena, results, *symbol);
    return results;
}

static bool can_run_ahead(const Stmt *stmt, SymbolList results)
{
    FOR_EACH (result, results)
        if (stmt_uses(stmt, *result) || stmt_find_declaration(stmt, *result))
            return false;
    return true;
}

/* The part of a subscript that a float was converted to; or NULL. */
static const Expr *converted_key(const Expr *expr)
{
    if (expr_is(expr, OP_CAST) && scalar_is_integer(expr->type.scalar) &&
        scalar_is_float(expr->operands[0]->type.scalar))
        return expr;
    const Expr *key = NULL;
    bool always = !expr_is(expr, OP_SELECT) && expr->type.scalar != TYPE_BOOL;
    for (int k = 0; k < expr->count && always && !key; k++)
        key = converted_key(expr->operands[k]);
    return key;
}

/* Divides the body into what can run ahead, and the rest. A key that the first update computes gets a name. */
static StmtList divide_body(Arena *arena, const Stmt *loop, StmtList *rest)
{
    SymbolList results = results_of(arena, loop);
    StmtList body = loop->loop.body->block.statements;
    int count = 0;
    while (count < body.count && can_run_ahead(body.items[count], results))
        count++;
    StmtList ahead = stmts_slice(arena, body, 0, count);
    *rest = stmts_slice(arena, body, count, body.count);
    const Stmt *update = rest->count ? rest->items[0] : NULL;
    const Expr *key = update && update->kind == STMT_ASSIGN ? converted_key(update->assign.target) : NULL;
    if (key && !expr_uses_any(key, results)) {
        const Symbol *named = symbol_new(arena, "key", STORAGE_LOCAL, key->type);
        PUSH(arena, ahead, stmt_declare(arena, update->location, named, key));
        rest->items[0] = stmt_replace_expr(arena, update, key, expr_variable(arena, named));
    }
    return ahead;
}

const Region *stage_keys(Pass *pass, const Region *region, const Symbol *iterator, int size, const Symbol **computing)
{
    Arena *arena = pass->arena;
    const Stmt *loop = find_unscheduled_loop(pass, region, iterator);
    if (!loop || !require_full_count(pass, loop))
        return NULL;
    Location location = loop->location;
    const char *failure = arena_format(arena, "cannot compute the keys of loop `%s` ahead", iterator->label);
    if (size < 1 || size > LARGEST_TILE)
        return refuse(pass, location, "%s: a tile has 1 to %d iterations", failure, LARGEST_TILE);

    StmtList rest, ahead = divide_body(arena, loop, &rest), buffers = {0}, stores = {0}, loads = {0};
    const Expr *tile = expr_variable(arena, derived_iterator(arena, loop, "tiles"));
    long step = loop->loop.step;
    const Expr *slot =
        fold_constant(arena, OP_DIVIDE, fold(arena, OP_SUBTRACT, expr_variable(arena, iterator), tile), step);
    const Stmt *later = stmt_block(arena, rest);
    SymbolList assigned = stmt_assigned(arena, stmt_block(arena, ahead));
    FOR_EACH (stmt, ahead) {
        const Symbol *key = (*stmt)->kind == STMT_DECLARE ? (*stmt)->declare.symbol : NULL;
        if (!key || !stmt_uses(later, key))
            continue;
        const Symbol *own = symbol_copy(arena, key);
        const Expr *element = NULL;
        if ((*stmt)->declare.value || symbols_contain(assigned, key)) {
            const Symbol *buffer = symbol_array(arena, arena_format(arena, "%s_ahead", key->name), STORAGE_LOCAL,
                                                key->type.scalar, expr_index(arena, size));
            element = expr_element_at(arena, buffer, slot);
            PUSH(arena, buffers, stmt_declare(arena, location, buffer, NULL));
            PUSH(arena, stores, stmt_assign(arena, location, element, expr_variable(arena, key)));
        }
        PUSH(arena, loads, stmt_declare(arena, location, own, element));
        later = stmt_rename(arena, later, key, own);
    }
    if (!buffers.count || buffers.count > MOST_KEYS)
        return refuse(pass, location, "%s: it must start by setting 1 to %d variables, from nothing that it writes",
                      failure, MOST_KEYS);
    stmts_splice(arena, &ahead, stmt_block(arena, stores));
    stmts_splice(arena, &loads, later);

    *computing = derived_iterator(arena, loop, "keys");
    const Expr *end = expr_binary(arena, OP_MIN, fold_constant(arena, OP_ADD, tile, step * size), loop->loop.upper);
    StmtList each = buffers;
    PUSH(arena, each,
         stmt_for(arena, location, *computing, tile, end, step,
                  stmt_rename(arena, stmt_block(arena, ahead), iterator, *computing)));
    PUSH(arena, each, stmt_for(arena, location, iterator, tile, end, step, stmt_block(arena, loads)));
    return region_replace(pass, region, loop,
                          stmt_for(arena, location, tile->symbol, loop->loop.lower, loop->loop.upper, step * size,
                                   stmt_block(arena, each)));
}
