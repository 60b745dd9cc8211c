#include "ast/passes/overlap.h"

#include "ast/analysis/dependence.h"
#include "ast/passes/bands.h"
#include "ast/passes/lower_lanes.h"
#include "ast/passes/transform.h"
#include "ast/passes/vectorize.h"
#include "ast/simplify.h"
#include "ast/walk.h"

static bool is_store(const Stmt *stmt)
{
    return stmt->kind == STMT_ASSIGN && stmt->assign.target->kind == EXPR_ELEMENT;
}

static bool has_plain_lanes(const Stmt *loop)
{
    const Schedule *schedule = &loop->loop.schedule;
    return schedule->lanes > 1 && !schedule->streaming && !schedule->apart && !schedule->reductions.count &&
           loop->loop.step == 1;
}

/* Whether an iteration does the same if its stores wait until the loop is over. */
static bool can_defer_stores(Arena *arena, const Stmt *loop)
{
    SymbolList varying = varying_symbols(arena, loop), declared = stmt_declared(arena, loop->loop.body), stored = {0};
    SymbolList assigned = stmt_assigned(arena, loop);
    AccessList accesses = stmt_accesses(arena, loop->loop.body, NULL);
    FOR_EACH (access, accesses) {
        const Expr *element = access->element;
        if (!access->write && symbols_contain(stored, element->symbol))
            return false;
        if (!access->write)
            continue;
        if (access->scope || expr_uses_any(element, declared) || element->symbol->table ||
            expr_uses_any(element_offset(arena, element), assigned) ||
            !is_contiguous(arena, element, loop->loop.iterator, 1, varying))
            return false;
        symbols_add(arena, &stored, element->symbol);
    }
    return stored.count > 0;
}

const Region *overlap_ends(Pass *pass, const Region *region, const Symbol *iterator)
{
    const Stmt *loop = find_loop(pass, region, iterator);
    if (!loop)
        return NULL;
    const char *failure = arena_format(pass->arena, "cannot let the vectors of loop `%s` overlap", iterator->label);
    if (!has_plain_lanes(loop))
        return refuse(pass, loop->location, "%s: it needs a step of 1, and lanes and nothing more", failure);
    if (!can_defer_stores(pass->arena, loop))
        return refuse(pass, loop->location, "%s: a store is conditional or scattered, or is read back", failure);
    Dependence dependence = carried_dependence(pass->analyzer, region, loop, (SymbolList){0});
    if (dependence.symbol)
        return refuse(pass, dependence.location, "%s: %s in another iteration", failure, dependence.description);
    Stmt *copy = stmt_copy(pass->arena, loop);
    copy->loop.schedule.overlaps = true;
    return region_replace(pass, region, loop, copy);
}

/* Appends the vector code of as many iterations as fill the copies, and returns where it stops. */
static const Expr *add_vectors(Arena *arena, StmtList *statements, const Stmt *loop, StmtList body, const Expr *lower,
                               const Expr *upper, int copies)
{
    Stmt *part = stmt_copy(arena, stmt_clone(arena, stmt_for(arena, loop->location, loop->loop.iterator, lower, upper,
                                                             1, stmt_block(arena, body))));
    part->loop.schedule =
        (Schedule){.lanes = loop->loop.schedule.lanes, .copies = copies, .mask_bytes = loop->loop.schedule.mask_bytes};
    Lockstep vectors = lockstep_loop(arena, part);
    stmts_splice(arena, statements, stmt_block(arena, vectors.before));
    PUSH(arena, *statements, vectors.main);
    return vectors.main->loop.upper;
}

/* Computes the vector that starts at `from` into buffers, and adds to `last` what stores them. */
static void add_end(Arena *arena, StmtList *first, StmtList *last, const Stmt *loop, const Expr *from)
{
    long lanes = loop->loop.schedule.lanes;
    const Expr *lane = fold(arena, OP_SUBTRACT, expr_variable(arena, loop->loop.iterator), from);
    StmtList computing = {0}, storing = {0};
    FOR_EACH (each, loop->loop.body->block.statements) {
        const Stmt *stmt = *each;
        if (is_store(stmt)) {
            const Expr *target = stmt->assign.target;
            const Symbol *buffer = symbol_array(arena, arena_format(arena, "%s_end", target->symbol->name),
                                                STORAGE_LOCAL, target->type.scalar, expr_index(arena, lanes));
            PUSH(arena, *first, stmt_declare(arena, stmt->location, buffer, NULL));
            PUSH(arena, storing, stmt_assign(arena, stmt->location, target, expr_element_at(arena, buffer, lane)));
            stmt = stmt_assign(arena, stmt->location, expr_element_at(arena, buffer, lane), stmt->assign.value);
        }
        PUSH(arena, computing, stmt);
    }
    const Expr *to = fold_constant(arena, OP_ADD, from, lanes);
    add_vectors(arena, first, loop, computing, from, to, 1);
    add_vectors(arena, last, loop, storing, from, to, 1);
}

/* The last iteration, up to a vector past `from`, at which the first store starts on a boundary. */
static const Expr *aligned_after(Arena *arena, const Stmt *loop, const Expr *from)
{
    const Stmt *const *store = loop->loop.body->block.statements.items;
    while (!is_store(*store))
        store++;
    const Expr *target = (*store)->assign.target;
    long lanes = loop->loop.schedule.lanes;
    const Expr *offset =
        expr_replace(arena, element_offset(arena, target), expr_variable(arena, loop->loop.iterator), from);
    const Expr *start =
        fold_constant(arena, OP_DIVIDE, expr_address(arena, target->symbol), scalar_bytes(target->type.scalar));
    const Expr *past = fold_constant(arena, OP_BIT_AND, fold(arena, OP_ADD, start, offset), lanes - 1);
    return fold(arena, OP_SUBTRACT, fold_constant(arena, OP_ADD, from, lanes), past);
}

static const Stmt *lower_loop(Arena *arena, const Stmt *loop)
{
    const Schedule *schedule = &loop->loop.schedule;
    StmtList statements = {0}, vectors = {0}, last = {0}, body = loop->loop.body->block.statements;
    const Expr *head = declare_bound(arena, &statements, loop, "head", loop->loop.lower);
    const Expr *tail = declare_bound(arena, &statements, loop, "tail",
                                     fold_constant(arena, OP_SUBTRACT, loop->loop.upper, schedule->lanes));
    add_end(arena, &vectors, &last, loop, head);
    add_end(arena, &vectors, &last, loop, tail);
    const Expr *from = declare_bound(arena, &vectors, loop, "aligned", aligned_after(arena, loop, head));
    const Expr *to = fold_constant(arena, OP_ADD, tail, schedule->lanes - 1);
    if (schedule->copies > 1)
        from = add_vectors(arena, &vectors, loop, body, from, to, schedule->copies);
    add_vectors(arena, &vectors, loop, body, from, to, 1);
    stmts_splice(arena, &vectors, stmt_block(arena, last));

    const Stmt *plain =
        stmt_for(arena, loop->location, loop->loop.iterator, head, loop->loop.upper, 1, loop->loop.body);
    PUSH(arena, statements,
         stmt_if(arena, loop->location, fold(arena, OP_LESS_EQUAL, head, tail), stmt_block(arena, vectors), plain));
    return stmt_block(arena, statements);
}

/* Loops inside one that runs in lockstep keep their remainders, since the vectorizer takes only scalars. */
const Stmt *lower_overlaps(Arena *arena, const Stmt *stmt)
{
    if (stmt->kind == STMT_FOR) {
        const Schedule *schedule = &stmt->loop.schedule;
        if (schedule->overlaps && has_plain_lanes(stmt))
            return lower_loop(arena, stmt);
        if (schedule->lanes > 1 || schedule->copies > 1)
            return stmt;
    }
    StmtList loops = stmt_outer_loops(arena, stmt->kind == STMT_FOR ? stmt->loop.body : stmt);
    FOR_EACH (loop, loops) {
        const Stmt *current = stmt_find_loop(stmt, (*loop)->loop.iterator);
        stmt = stmt_replace(arena, stmt, current, lower_overlaps(arena, current));
    }
    return stmt;
}
