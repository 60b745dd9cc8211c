/* A search for the largest or smallest key, which also notes where it was: `if (x[i] > best) { best = x[i]; at = i; }`.
 *
 * It becomes two reductions and one iteration: the extreme key, the first or last place that has it, and the body at
 * that place. So ties go to the same iteration as before, and the results keep their bits. */
#include "ast/passes/definitions.h"
#include "ast/passes/enclosure.h"
#include "ast/passes/notes.h"
#include "ast/passes/transform.h"
#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    const Expr *key, *best;
    Operator extreme; /* OP_MIN or OP_MAX */
    bool first;       /* of equal keys wins */
} Search;

/* Whether the branch only overwrites variables, `best` with the key among them. */
static bool notes_the_key(Arena *arena, const Stmt *loop, const Stmt *branch, const Search *search)
{
    SymbolList assigned = stmt_assigned(arena, loop);
    int keys = 0;
    FOR_EACH (each, branch->branch.then->block.statements) {
        const Stmt *stmt = *each;
        if (stmt->kind != STMT_ASSIGN || stmt->assign.target->kind != EXPR_VARIABLE ||
            expr_uses_any(stmt->assign.value, assigned))
            return false;
        if (expr_equal(stmt->assign.target, search->best))
            keys += expr_equal(with_definitions(arena, loop, stmt, stmt->assign.value), search->key) ? 1 : 2;
    }
    return keys == 1 && !expr_uses_any(search->key, assigned) &&
           !symbols_contain(stmt_declared(arena, loop), search->best->symbol);
}

/* `best = max(key, best)`. As a plain reduction it could give either of 0 and -0; as a search, it gives the first. */
static bool match_extreme(Arena *arena, const Stmt *loop, const Stmt *stmt, Search *search)
{
    const Expr *best = stmt->assign.target, *value = stmt->assign.value;
    if (best->kind != EXPR_VARIABLE || !scalar_is_float(best->type.scalar) ||
        (!expr_is(value, OP_MIN) && !expr_is(value, OP_MAX)) || !expr_equal(value->operands[1], best))
        return false;
    *search = (Search){with_definitions(arena, loop, stmt, value->operands[0]), best, value->op, true};
    return search->key && !expr_uses(search->key, best->symbol) &&
           !symbols_contain(stmt_declared(arena, loop), best->symbol);
}

static bool match_search(Arena *arena, const Stmt *loop, bool exact, Search *search)
{
    StmtList body = loop->loop.body->block.statements;
    SymbolList assigned = stmt_assigned(arena, loop);
    for (int k = 0; k + 1 < body.count; k++)
        if (body.items[k]->kind != STMT_DECLARE || !body.items[k]->declare.value ||
            expr_uses_any(body.items[k]->declare.value, assigned))
            return false;
    const Stmt *branch = body.count ? body.items[body.count - 1] : loop;
    if (exact && branch->kind == STMT_ASSIGN)
        return match_extreme(arena, loop, branch, search);
    if (branch->kind != STMT_IF || branch->branch.otherwise->block.statements.count)
        return false;
    const Expr *test = branch->branch.condition;
    bool less = expr_is(test, OP_LESS) || expr_is(test, OP_LESS_EQUAL);
    for (int side = 0; side < 2 && (less || expr_is(test, OP_GREATER) || expr_is(test, OP_GREATER_EQUAL)); side++) {
        *search = (Search){with_definitions(arena, loop, branch, test->operands[side]), test->operands[1 - side],
                           less == (side == 0) ? OP_MIN : OP_MAX, test->op == OP_LESS || test->op == OP_GREATER};
        if (search->key && search->best->kind == EXPR_VARIABLE && notes_the_key(arena, loop, branch, search))
            return true;
    }
    return false;
}

static const Expr *plain_subscripts(Arena *arena, const Expr *expr, void *data)
{
    (void)data;
    if ((expr_is(expr, OP_CAST) || expr_is(expr, OP_EXACT_CAST)) && expr_is(expr->operands[0], OP_EXACT_CAST) &&
        type_equal(expr->type, expr->operands[0]->operands[0]->type))
        return expr->operands[0]->operands[0];
    return expr->kind == EXPR_ELEMENT && !expr->symbol->table
               ? element_at_offset(arena, expr->symbol, simplify(arena, element_offset(arena, expr)))
               : expr;
}

/* Whether `held`, with what the branch gives to the one variable in it, would be `key`. */
static bool becomes_key(Arena *arena, const Stmt *loop, const Stmt *branch, const Expr *held, const Expr *key)
{
    const Stmt *note = NULL;
    int notes = 0;
    FOR_EACH (stmt, branch->branch.then->block.statements)
        if ((*stmt)->kind == STMT_ASSIGN && expr_uses(held, (*stmt)->assign.target->symbol)) {
            note = *stmt;
            notes++;
        }
    key = with_definitions(arena, loop, branch, key);
    if (notes != 1 || !key || expr_uses_any(held, stmt_declared(arena, loop)))
        return false;
    held = expr_replace(arena, held, note->assign.target, note->assign.value);
    return expr_equal(expr_rewrite(arena, held, plain_subscripts, NULL),
                      expr_rewrite(arena, key, plain_subscripts, NULL));
}

/* `if (x[i] > x[at]) at = i` reads the best key again each time. This gives the loop with that key in a variable, and
 * sets
 * `*start` to its declaration. It is right only if the result is a search, which then changes nothing else. */
static const Stmt *with_best_in_variable(Arena *arena, const Stmt *loop, const Stmt **start)
{
    StmtList body = loop->loop.body->block.statements;
    const Stmt *branch = body.count ? body.items[body.count - 1] : loop;
    if (branch->kind != STMT_IF || !operator_is_comparison(branch->branch.condition->op))
        return loop;
    const Expr *test = branch->branch.condition;
    for (int side = 0; side < 2; side++) {
        const Expr *key = test->operands[side], *held = test->operands[1 - side];
        if (held->kind == EXPR_VARIABLE || !becomes_key(arena, loop, branch, held, key))
            continue;
        const Expr *best = expr_variable(arena, symbol_new(arena, "extreme", STORAGE_LOCAL, held->type));
        StmtList then = branch->branch.then->block.statements;
        PUSH(arena, then, stmt_assign(arena, branch->location, best, key));
        *start = stmt_declare(arena, loop->location, best->symbol, held);
        return stmt_replace(arena, loop, branch,
                            stmt_if(arena, branch->location,
                                    expr_binary(arena, test->op, side ? best : key, side ? key : best),
                                    stmt_block(arena, then), branch->branch.otherwise));
    }
    return loop;
}

static bool find_loose_rounding(const Expr *expr, void *data)
{
    *(bool *)data |= expr->kind == EXPR_OPERATION && scalar_is_float(expr->type.scalar) &&
                     (expr->op == OP_MULTIPLY || operator_info(expr->op)->inexact);
    return true;
}

static const Stmt *reduction_loop(Arena *arena, const Stmt *loop, const Expr *target, Operator op, const Expr *value)
{
    Stmt *copy = stmt_copy(
        arena,
        loop_with_body(arena, loop, stmt_assign(arena, loop->location, target, expr_binary(arena, op, value, target))));
    PUSH(arena, copy->loop.schedule.reductions, (Reduction){target->symbol, target, op});
    return copy;
}

const Region *split_search(Pass *pass, const Region *region, const Symbol *iterator)
{
    Arena *arena = pass->arena;
    const Stmt *original = find_loop(pass, region, iterator), *start = NULL;
    if (!original || !require_plain_nest(pass, region, original))
        return NULL;
    region = with_notes_in_variables(pass, region, original);
    original = stmt_find_loop(region->body, iterator);
    const Stmt *loop = with_best_in_variable(arena, original, &start);
    Search search;
    if (!match_search(arena, loop, pass->exact, &search))
        return refuse(pass, loop->location, "cannot split loop `%s`: it does more than search for an extreme",
                      iterator->label);
    bool loose = false;
    expr_visit(search.key, find_loose_rounding, &loose);
    if (loose && !pass->exact)
        return refuse(pass, loop->location, "cannot split loop `%s`: computed twice, its key may round in two ways",
                      iterator->label);

    Location location = loop->location;
    const char *name = search.best->symbol->name;
    const Expr *index = expr_variable(arena, iterator);
    const Expr *extreme =
        expr_variable(arena, symbol_new(arena, arena_format(arena, "%s_key", name), STORAGE_LOCAL, search.best->type));
    const Expr *place =
        expr_variable(arena, symbol_new(arena, arena_format(arena, "%s_place", name), STORAGE_LOCAL, iterator->type));
    const Expr *nowhere = expr_index(arena, search.first ? scalar_maximum(TYPE_I64) : scalar_minimum(TYPE_I64));
    const Expr *candidate = expr_select(arena, expr_binary(arena, OP_EQUAL, search.key, extreme), index, nowhere);
    Symbol *again = symbol_copy(arena, iterator);
    again->label = arena_format(arena, "%s.place", iterator->label);

    StmtList statements = {0};
    stmts_splice(arena, &statements, start);
    PUSH(arena, statements, stmt_declare(arena, location, extreme->symbol, search.best));
    PUSH(arena, statements, reduction_loop(arena, loop, extreme, search.extreme, search.key));
    PUSH(arena, statements, stmt_declare(arena, location, place->symbol, nowhere));
    PUSH(arena, statements,
         stmt_rename(arena, reduction_loop(arena, loop, place, search.first ? OP_MIN : OP_MAX, candidate), iterator,
                     again));
    PUSH(arena, statements,
         stmt_if(arena, location, expr_binary(arena, OP_NOT_EQUAL, place, nowhere),
                 stmt_replace_expr(arena, loop->loop.body, index, place), NULL));
    const Stmt *parts = stmt_block(arena, statements);
    return region_replace(pass, region, original, start ? if_loop_runs(arena, loop, parts) : parts);
}
