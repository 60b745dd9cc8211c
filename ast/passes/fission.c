/* Loop distribution: one loop becomes several, so that a loop inside it can be interchanged with it. */
#include "ast/analysis/dependence.h"
#include "ast/analysis/interval.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { LARGEST_LOCAL_TRIPS = 2048 };

/* Gives each iteration its own element in the place of a variable. Over a tile, the array fits on the stack. */
static const Stmt *expand_variable(Arena *arena, const Stmt *loop, const Stmt *declaration, Region *region,
                                   StmtList *declarations)
{
    const Symbol *variable = declaration->declare.symbol;
    long trips = 0;
    bool local = loop_most_trips(arena, loop, &trips) && trips > 0 && trips <= LARGEST_LOCAL_TRIPS;
    const Symbol *array = symbol_array(arena, variable->name, local ? STORAGE_LOCAL : STORAGE_SCRATCH,
                                       variable->type.scalar, local ? expr_index(arena, trips) : NULL);
    if (local)
        PUSH(arena, *declarations, stmt_declare(arena, declaration->location, array, NULL));
    else
        PUSH(arena, region->scratch, array);

    const Expr *distance = fold(arena, OP_SUBTRACT, expr_variable(arena, loop->loop.iterator), loop->loop.lower);
    const Expr *element = expr_element_at(arena, array, fold_constant(arena, OP_DIVIDE, distance, loop->loop.step));
    const Expr *value = declaration->declare.value;
    loop = stmt_replace(arena, loop, declaration,
                        value ? stmt_assign(arena, declaration->location, element, value) : NULL);
    return stmt_replace_expr(arena, loop, expr_variable(arena, variable), element);
}

/* The first declaration whose symbol is used on the far side of the inner loop, or in it. */
static const Stmt *crossing_declaration(Arena *arena, const Stmt *loop, const Symbol *inner)
{
    StmtList body = loop->loop.body->block.statements;
    int position = stmts_index(body, stmt_find_loop(loop, inner));
    const Stmt *rest = stmt_block(arena, stmts_slice(arena, body, position, body.count));
    for (int k = 0; k < position; k++)
        if (body.items[k]->kind == STMT_DECLARE && stmt_uses(rest, body.items[k]->declare.symbol))
            return body.items[k];
    return NULL;
}

/* Scratch memory is allocated before the region runs. */
static bool has_known_length(Arena *arena, const Region *region, const Stmt *loop)
{
    Variation variation = region_variation(arena, region);
    const Expr *distance = fold(arena, OP_SUBTRACT, expr_variable(arena, loop->loop.iterator), loop->loop.lower);
    Interval distances = interval_of(&variation, distance, scope_of(arena, region->body, loop->loop.body));
    return distances.low && distances.high;
}

/* The loop over some of its statements. All parts but the one that keeps the iterator get a label of their own. */
static const Stmt *part_of(Arena *arena, const Stmt *loop, int begin, int end, const char *suffix)
{
    if (begin == end)
        return NULL;
    const Stmt *part = loop_with_body(
        arena, loop, stmt_block(arena, stmts_slice(arena, loop->loop.body->block.statements, begin, end)));
    if (!suffix)
        return part;
    Symbol *iterator = symbol_copy(arena, loop->loop.iterator);
    iterator->label = arena_format(arena, "%s.%s", iterator->label, suffix);
    return stmt_rename(arena, part, loop->loop.iterator, iterator);
}

const Region *isolate_loop(Pass *pass, const Region *region, const Symbol *iterator, const Symbol *inner_iterator)
{
    Arena *arena = pass->arena;
    const Stmt *original = find_loop(pass, region, iterator), *inner = find_loop(pass, region, inner_iterator);
    if (!original || !inner || !require_unscheduled(pass, original))
        return NULL;
    StmtList body = original->loop.body->block.statements;
    int position = stmts_index(body, inner);
    if (position < 0)
        return refuse(pass, inner->location, "cannot isolate loop `%s`: it is not directly inside loop `%s`",
                      inner_iterator->label, iterator->label);
    for (int cut = position; cut <= position + 1; cut++) {
        Dependence dependence = backward_dependence(pass->analyzer, region, original, cut);
        if (dependence.symbol)
            return refuse(pass, dependence.location, "cannot split loop `%s` in two: %s in another iteration",
                          iterator->label, dependence.description);
    }

    Region *result = region_copy(pass, region);
    StmtList statements = {0};
    const Stmt *loop = original;
    for (const Stmt *crossing; (crossing = crossing_declaration(arena, loop, inner_iterator));) {
        if (crossing->declare.symbol->rank)
            return refuse(pass, crossing->location, "cannot split loop `%s` in two: both parts use the array `%s`",
                          iterator->label, crossing->declare.symbol->name);
        loop = expand_variable(arena, loop, crossing, result, &statements);
    }
    if (result->scratch.count > region->scratch.count && !has_known_length(arena, region, original))
        return refuse(pass, original->location,
                      "cannot split loop `%s` in two: both parts use `%s`, and its length is not known beforehand",
                      iterator->label, result->scratch.items[region->scratch.count]->name);
    body = loop->loop.body->block.statements;
    position = stmts_index(body, stmt_find_loop(loop, inner_iterator));
    stmts_splice(arena, &statements, part_of(arena, loop, 0, position, "before"));
    stmts_splice(arena, &statements, part_of(arena, loop, position, position + 1, NULL));
    stmts_splice(arena, &statements, part_of(arena, loop, position + 1, body.count, "after"));
    return region_replace(pass, result, original, stmt_block(arena, statements));
}
