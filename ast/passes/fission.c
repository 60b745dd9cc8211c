/* Loop distribution: one loop becomes several, so that a loop inside it can be interchanged with it, or so that
 * its dependences come to lie between the loops. */
#include "ast/analysis/dependence.h"
#include "ast/analysis/interval.h"
#include "ast/passes/components.h"
#include "ast/passes/enclosure.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { LARGEST_LOCAL_TRIPS = 2048 };

/* A bound on the loop's iterations that can be computed before the region, when scratch memory is allocated; or NULL.
 */
static const Expr *most_iterations(Arena *arena, const Region *region, const Stmt *loop)
{
    Variation variation = region_variation(arena, region);
    const Expr *distance = fold(arena, OP_SUBTRACT, expr_variable(arena, loop->loop.iterator), loop->loop.lower);
    const Expr *most = interval_of(&variation, distance, scope_of(arena, region->body, loop->loop.body)).high;
    return most ? fold_constant(arena, OP_ADD, fold_constant(arena, OP_DIVIDE, most, loop->loop.step), 1) : NULL;
}

/* Gives each iteration its own element in the place of a variable. Over a tile, the array fits on the stack. */
static const Expr *own_element(Arena *arena, const Stmt *loop, const Stmt *declaration, Region *region,
                               StmtList *declarations)
{
    const Symbol *variable = declaration->declare.symbol;
    long trips = 0;
    bool local = loop_most_trips(arena, loop, &trips) && trips > 0 && trips <= LARGEST_LOCAL_TRIPS;
    const Symbol *array =
        symbol_array(arena, variable->name, local ? STORAGE_LOCAL : STORAGE_SCRATCH, variable->type.scalar,
                     local ? expr_index(arena, trips) : most_iterations(arena, region, loop));
    if (local)
        PUSH(arena, *declarations, stmt_declare(arena, declaration->location, array, NULL));
    else
        PUSH(arena, region->scratch, array);

    const Expr *distance = fold(arena, OP_SUBTRACT, expr_variable(arena, loop->loop.iterator), loop->loop.lower);
    return expr_element_at(arena, array, fold_constant(arena, OP_DIVIDE, distance, loop->loop.step));
}

/* One of the loops that a loop becomes. All but the one that keeps the iterator get a label of their own. */
typedef struct {
    StmtList statements;
    const char *suffix;
} Piece;

typedef LIST(Piece) PieceList;

static const Stmt *piece_loop(Arena *arena, const Stmt *loop, const Piece *piece)
{
    if (!piece->statements.count)
        return NULL;
    const Stmt *part = loop_with_body(arena, loop, stmt_block(arena, piece->statements));
    if (!piece->suffix)
        return part;
    Symbol *iterator = symbol_copy(arena, loop->loop.iterator);
    iterator->label = arena_format(arena, "%s.%s", iterator->label, piece->suffix);
    return stmt_rename(arena, part, loop->loop.iterator, iterator);
}

/* The first declaration whose symbol a later piece uses. */
static const Stmt *crossing_declaration(Arena *arena, PieceList pieces)
{
    FOR_EACH (piece, pieces)
        FOR_EACH (stmt, piece->statements)
            for (const Piece *later = piece + 1; later < piece_end && (*stmt)->kind == STMT_DECLARE; later++)
                if (stmt_uses(stmt_block(arena, later->statements), (*stmt)->declare.symbol))
                    return *stmt;
    return NULL;
}

static const Region *split_into(Pass *pass, const Region *region, const Stmt *loop, PieceList pieces)
{
    Arena *arena = pass->arena;
    const char *failure = arena_format(arena, "cannot split loop `%s` in two", loop->loop.iterator->label);
    Region *result = region_copy(pass, region);
    StmtList statements = {0};
    for (const Stmt *crossing; (crossing = crossing_declaration(arena, pieces));) {
        const Symbol *variable = crossing->declare.symbol;
        if (variable->rank)
            return refuse(pass, crossing->location, "%s: both parts use the array `%s`", failure, variable->name);
        const Expr *element = own_element(arena, loop, crossing, result, &statements), *value = crossing->declare.value;
        const Stmt *store = value ? stmt_assign(arena, crossing->location, element, value) : NULL;
        FOR_EACH (piece, pieces) {
            const Stmt *block = stmt_replace(arena, stmt_block(arena, piece->statements), crossing, store);
            piece->statements =
                stmt_replace_expr(arena, block, expr_variable(arena, variable), element)->block.statements;
        }
    }
    if (result->scratch.count > region->scratch.count && !most_iterations(arena, region, loop))
        return refuse(pass, loop->location, "%s: both parts use `%s`, and its length is not known beforehand", failure,
                      result->scratch.items[region->scratch.count]->name);
    FOR_EACH (piece, pieces)
        stmts_splice(arena, &statements, piece_loop(arena, loop, piece));
    return region_replace(pass, result, loop, stmt_block(arena, statements));
}

const Region *isolate_loop(Pass *pass, const Region *region, const Symbol *iterator, const Symbol *inner_iterator)
{
    Arena *arena = pass->arena;
    const Stmt *original = find_loop(pass, region, iterator), *inner = find_loop(pass, region, inner_iterator);
    if (!original || !inner || !require_plain_nest(pass, region, original))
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

    PieceList pieces = {0};
    PUSH(arena, pieces, (Piece){stmts_slice(arena, body, 0, position), "before"});
    PUSH(arena, pieces, (Piece){stmts_slice(arena, body, position, position + 1), NULL});
    PUSH(arena, pieces, (Piece){stmts_slice(arena, body, position + 1, body.count), "after"});
    return split_into(pass, region, original, pieces);
}

const Region *distribute_loop(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    Components components;
    if (!find_components(pass, region, iterator, true, &components))
        return NULL;
    PieceList pieces = {0};
    FOR_EACH (run, components.runs)
        PUSH(arena, pieces, (Piece){*run, pieces.count ? arena_format(arena, "part%d", pieces.count + 1) : NULL});
    if (pieces.count < 2)
        return refuse(pass, components.loop->location, "cannot distribute loop `%s`: no statement would come free",
                      iterator->label);
    return split_into(pass, components.region, components.loop, pieces);
}
