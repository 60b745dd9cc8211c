/* A sum over `t[i][k] + t[k][j]` goes along a row and down a column, and no order of the loops helps while the table
 * feeds itself. So the columns are kept a second time, as the rows of a mirror. What the nest may read of them is
 * copied before it, and each store is passed on before such a read can see it. No operation changes its place. */
#include "ast/passes/mirror.h"

#include "ast/analysis/cost.h"
#include "ast/analysis/coverage.h"
#include "ast/analysis/precedence.h"
#include "ast/passes/bands.h"
#include "ast/passes/plain_nest.h"
#include "ast/polynomial.h"
#include "ast/print.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_ACCESSES = 64, CACHE_LINE = 64 };

/* An element that goes to the mirror after a statement, or in a block after the last store to it. */
typedef struct {
    const Stmt *place;
    Access access;
} Update;

typedef struct {
    Pass *pass;
    const Region *region;
    const Stmt *nest;
    const Symbol *array;
    int walked; /* the dimension that goes last in the mirror */
    AccessList reads;
    LIST(Update) updates;
    Symbol *mirror;
    const Expr *corner[MAX_RANK]; /* the array's subscripts at the mirror's start */
} Mirroring;

static bool fail(const Mirroring *work, const Stmt *place, const char *cause)
{
    refuse(work->pass, place->location, "cannot mirror `%s` for loop `%s`: %s", work->array->name,
           work->nest->loop.iterator->label, cause);
    return false;
}

static const Stmt *loop_around(const Access *access)
{
    const Scope *scope = access->scope;
    while (scope && !scope->loop)
        scope = scope->parent;
    return scope ? scope->loop : NULL;
}

/* The one subscript that the loop moves, if that is by a step forwards or backwards; or -1. */
static int walked_dimension(Arena *arena, const Stmt *loop, const Expr *element)
{
    int walked = -1;
    for (int k = 0; k < element->count; k++) {
        if (!expr_uses(element->operands[k], loop->loop.iterator))
            continue;
        const Expr *step = coefficient_of(arena, element->operands[k], loop->loop.iterator);
        if (walked >= 0 || !step || !(expr_is_integer(step, 1) || expr_is_integer(step, -1)))
            return -1;
        walked = k;
    }
    return loop->loop.step == 1 ? walked : -1;
}

static bool moves_a_store(const Stmt *loop, AccessList accesses)
{
    FOR_EACH (access, accesses)
        if (access->write && expr_uses(access->element, loop->loop.iterator))
            return true;
    return false;
}

static bool find_reads(Mirroring *work, AccessList accesses)
{
    Pass *pass = work->pass;
    FOR_EACH (access, accesses) {
        const Stmt *loop = loop_around(access);
        if (!loop || stmt_loops(pass->arena, loop->loop.body).count || moves_a_store(loop, accesses))
            continue;
        int walked = walked_dimension(pass->arena, loop, access->element);
        if (walked < 0 || walked == work->array->rank - 1 || (work->reads.count && walked != work->walked))
            continue;
        if (!is_touched_anyway(pass->analyzer, work->region, access))
            return fail(work, access->stmt,
                        arena_format(pass->arena, "which elements it reads as `%s` is not known beforehand",
                                     expr_text(pass->arena, access->element)));
        work->walked = walked;
        PUSH(pass->arena, work->reads, *access);
    }
    return work->reads.count || fail(work, work->nest, "no innermost loop only reads down its columns");
}

static bool is_read_within(const Mirroring *work, const Stmt *place, const Access *store)
{
    FOR_EACH (read, work->reads)
        if (stmt_path(work->pass->arena, place, read->stmt).count &&
            may_meet_within(work->pass->analyzer, work->region, place, store, read))
            return true;
    return false;
}

static const Expr *loop_runs(Arena *arena, const Stmt *loop)
{
    return fold(arena, OP_LESS, loop->loop.lower, loop->loop.upper);
}

/* Notes an update after `place`, which holds the store, if it can wait until then. */
static bool update_after(Mirroring *work, const Stmt *place, const Access *store)
{
    Arena *arena = work->pass->arena;
    if (place != store->stmt && (expr_uses_any(element_offset(arena, store->element), stmt_changed(arena, place)) ||
                                 is_read_within(work, place, store)))
        return false;
    FOR_EACH (update, work->updates)
        if (update->place == place && expr_equal(update->access.element, store->element))
            return true;
    const Scope *scope = scope_of(arena, work->region->body, place);
    if (place->kind == STMT_FOR)
        scope = scope_if(arena, scope, loop_runs(arena, place), true);
    Update update = {place, {store->element, false, store->stmt, scope}};
    if (!is_touched_anyway(work->pass->analyzer, work->region, &update.access))
        return false;
    PUSH(arena, work->updates, update);
    return true;
}

/* As late as may be, so that a sum in an element is passed on once. */
static bool place_update(Mirroring *work, const Access *store)
{
    Arena *arena = work->pass->arena;
    StmtList places = stmt_path(arena, work->nest->loop.body, store->stmt);
    FOR_EACH (place, places)
        if (update_after(work, *place, store))
            return true;
    return fail(work, store->stmt,
                arena_format(arena, "which elements it writes as `%s` is not known beforehand",
                             expr_text(arena, store->element)));
}

static int place_in_mirror(const Mirroring *work, int dimension)
{
    return dimension == work->walked ? work->array->rank - 1 : dimension - (dimension > work->walked);
}

/* An odd number of cache lines, so that the stores down a column of the mirror fall into all the cache's sets. */
static const Expr *padded(Arena *arena, const Expr *length, Scalar scalar)
{
    long line = CACHE_LINE / scalar_bytes(scalar);
    const Expr *lines = parts_in(arena, length, expr_index(arena, line));
    return fold_constant(arena, OP_MULTIPLY, fold_constant(arena, OP_BIT_OR, lines, 1), line);
}

static const Expr *in_prelude(Arena *arena, Region *region, const char *name, const Expr *value)
{
    if (value->kind == EXPR_CONSTANT)
        return value;
    Symbol *symbol = symbol_new(arena, name, STORAGE_LOCAL, value->type);
    symbol->defined_as = value;
    PUSH(arena, region->prelude, stmt_declare(arena, region->location, symbol, value));
    return expr_variable(arena, symbol);
}

/* It spans the box around the reads and the updates. */
static bool add_mirror(Mirroring *work, Region *region)
{
    Arena *arena = work->pass->arena;
    const Symbol *array = work->array;
    AccessList accesses = work->reads;
    FOR_EACH (update, work->updates)
        PUSH(arena, accesses, update->access);
    Symbol *mirror = symbol_new(arena, arena_format(arena, "%s_mirror", array->name), STORAGE_SCRATCH, array->type);
    mirror->rank = array->rank;
    for (int k = 0; k < array->rank; k++) {
        SubscriptRange range = subscript_range(work->pass->analyzer, work->region, accesses, k);
        if (!range.any)
            return false;
        const Expr *length = fold_constant(arena, OP_ADD, fold(arena, OP_SUBTRACT, range.last, range.first), 1);
        length = simplify(arena, expr_select(arena, range.any, length, expr_index(arena, 1)));
        if (k == work->walked)
            length = padded(arena, length, array->type.scalar);
        int place = place_in_mirror(work, k);
        mirror->dimensions[place] =
            place ? in_prelude(arena, region, arena_format(arena, "%s_pitch", mirror->name), length) : length;
        work->corner[k] = range.first;
    }
    PUSH(arena, region->scratch, mirror);
    work->mirror = mirror;
    return true;
}

static const Expr *image_of(const Mirroring *work, const Expr *element)
{
    Arena *arena = work->pass->arena;
    const Expr *subscripts[MAX_RANK];
    for (int k = 0; k < element->count; k++)
        subscripts[place_in_mirror(work, k)] = fold(arena, OP_SUBTRACT, element->operands[k], work->corner[k]);
    return expr_element(arena, work->mirror, subscripts);
}

/* The nest that fills the mirror; or NULL. */
static const Stmt *first_copy(const Mirroring *work)
{
    Arena *arena = work->pass->arena;
    const Symbol *array = work->array, *iterators[MAX_RANK];
    const Expr *subscripts[MAX_RANK];
    for (int k = 0; k < array->rank; k++) {
        iterators[k] = derived_iterator(arena, work->nest, arena_format(arena, "%s_%d", array->name, k + 1));
        subscripts[k] = expr_variable(arena, iterators[k]);
    }
    SubscriptRange ranges[MAX_RANK];
    if (!scan_elements(work->pass->analyzer, work->region, work->reads, iterators, ranges))
        return NULL;
    Location location = work->nest->location;
    const Expr *element = expr_element(arena, array, subscripts);
    const Stmt *copy = stmt_assign(arena, location, image_of(work, element), element);
    for (int k = array->rank; k-- > 0;) {
        copy = stmt_for(arena, location, iterators[k], ranges[k].first, fold_constant(arena, OP_ADD, ranges[k].last, 1),
                        1, copy);
        copy = stmt_if(arena, location, ranges[k].any, copy, NULL);
    }
    return simplify_stmt(arena, copy);
}

static const Stmt *store_of(const Mirroring *work, const Update *update)
{
    const Expr *element = update->access.element;
    return stmt_assign(work->pass->arena, update->access.stmt->location, image_of(work, element), element);
}

static const Stmt *last_to_store(Arena *arena, const Stmt *block, const Expr *element)
{
    const Stmt *last = NULL;
    FOR_EACH (stmt, block->block.statements) {
        AccessList accesses = stmt_accesses(arena, *stmt, NULL);
        FOR_EACH (access, accesses)
            last = access->write && expr_equal(access->element, element) ? *stmt : last;
    }
    return last;
}

static const Stmt *rewritten(const Mirroring *work, const Stmt *stmt);

static const Stmt *rewritten_block(const Mirroring *work, const Stmt *block)
{
    Arena *arena = work->pass->arena;
    StmtList statements = {0};
    FOR_EACH (stmt, block->block.statements) {
        stmts_splice(arena, &statements, rewritten(work, *stmt));
        FOR_EACH (update, work->updates)
            if (update->place == *stmt && (*stmt)->kind == STMT_FOR)
                PUSH(arena, statements, if_loop_runs(arena, *stmt, store_of(work, update)));
            else if (update->place == block ? last_to_store(arena, block, update->access.element) == *stmt
                                            : update->place == *stmt && (*stmt)->kind != STMT_BLOCK)
                PUSH(arena, statements, store_of(work, update));
    }
    return stmt_block(arena, statements);
}

static const Stmt *rewritten(const Mirroring *work, const Stmt *stmt)
{
    Arena *arena = work->pass->arena;
    if (stmt->kind == STMT_BLOCK)
        return rewritten_block(work, stmt);
    Stmt *copy = stmt_copy(arena, stmt);
    if (stmt->kind == STMT_IF) {
        copy->branch.then = rewritten_block(work, stmt->branch.then);
        copy->branch.otherwise = rewritten_block(work, stmt->branch.otherwise);
    } else if (stmt->kind == STMT_FOR) {
        copy->loop.body = rewritten_block(work, stmt->loop.body);
        FOR_EACH (read, work->reads)
            if (loop_around(read) == stmt)
                copy->loop.body =
                    stmt_replace_expr(arena, copy->loop.body, read->element, image_of(work, read->element));
    }
    return copy;
}

/* In one run of the nest. */
static double times_made(const Mirroring *work, const Access *access)
{
    Analyzer *analyzer = work->pass->analyzer;
    StmtList loops = scope_loops(analyzer->arena, access->scope);
    double times = 1;
    for (int k = stmts_index(loops, work->nest); k < loops.count; k++)
        times *= (double)estimate(analyzer, typical_trips(analyzer, work->region, loops.items[k]));
    return times;
}

static double reuse_of(const Mirroring *work)
{
    double reads = 0, copies = 1;
    for (int k = 0; k < work->mirror->rank; k++)
        copies *= (double)estimate(work->pass->analyzer, work->mirror->dimensions[k]);
    FOR_EACH (update, work->updates)
        copies += times_made(work, &update->access);
    FOR_EACH (read, work->reads)
        reads += times_made(work, read);
    return copies > 0 ? reads / copies : 0;
}

const Region *mirror_array(Pass *pass, const Region *region, const Symbol *iterator, const Symbol *array, double *reuse)
{
    Arena *arena = pass->arena;
    Mirroring work = {pass, region, find_loop_around_sums(pass, region, iterator), .array = array};
    if (!work.nest)
        return NULL;
    const Stmt *body = work.nest->loop.body;
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, body, scope_of(arena, region->body, body)), array);
    bool found = stmt_find_declaration(body, array) ? fail(&work, work.nest, "each iteration has its own")
                 : accesses.count > MOST_ACCESSES   ? fail(&work, work.nest, "it has too many subscripts to compare")
                                                    : find_reads(&work, accesses);
    FOR_EACH (access, accesses)
        found = found && (!access->write || place_update(&work, access));
    if (!found)
        return NULL;

    Region *result = region_copy(pass, region);
    const Stmt *copy = add_mirror(&work, result) ? first_copy(&work) : NULL;
    if (!copy) {
        fail(&work, work.nest, "no plain nest would copy just what it reads");
        return NULL;
    }
    StmtList statements = {0};
    stmts_splice(arena, &statements, copy);
    stmts_splice(arena, &statements, rewritten(&work, work.nest));
    *reuse = reuse_of(&work);
    return region_replace(pass, result, work.nest, stmt_block(arena, statements));
}
