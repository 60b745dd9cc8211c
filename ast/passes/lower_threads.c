#include "ast/passes/lower_threads.h"

#include "ast/analysis/cost.h"
#include "ast/analysis/loop_footprint.h"
#include "ast/analysis/reduction.h"
#include "ast/passes/bins.h"
#include "ast/passes/determinism.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* Less work than this is over before other threads could start on it. */
enum { THREADED_OPERATIONS = 50000, CACHE_LINE = 64 };

/* Given the work, fixed ranges are enough for so many threads. */
enum { FIXED_RANGES = 64 };

typedef struct {
    Pass *pass;
    const Outline *outline;
    Region *region;
    int tuned_threads;
    const Expr *threads;
} Lowering;

/* The pieces of one loop's replacement. */
typedef struct {
    const Stmt *loop; /* over one range */
    const Expr *ranges, *most_ranges, *range;
    StmtList start, finish; /* around the loop, in each range */
    StmtList after;
} Ranges;

static const Expr *declare(Arena *arena, StmtList *statements, Location location, const char *name, const Expr *value)
{
    const Symbol *symbol = symbol_new(arena, name, STORAGE_LOCAL, value->type);
    PUSH(arena, *statements, stmt_declare(arena, location, symbol, value));
    return expr_variable(arena, symbol);
}

static const Expr *round_up(Arena *arena, const Expr *value, long multiple)
{
    return fold_constant(arena, OP_MULTIPLY,
                         fold_constant(arena, OP_DIVIDE, fold_constant(arena, OP_ADD, value, multiple - 1), multiple),
                         multiple);
}

static const Symbol *partial_array(Lowering *lowering, const Reduction *reduction, const Expr *length)
{
    Arena *arena = lowering->pass->arena;
    const char *name = arena_format(arena, "%s_parts", reduction->symbol->name);
    const Symbol *array = symbol_array(arena, name, STORAGE_SCRATCH, reduction->symbol->type.scalar, length);
    PUSH(arena, lowering->region->scratch, array);
    return array;
}

static const Stmt *count_to(Arena *arena, Location location, const Symbol *iterator, const Expr *count,
                            const Stmt *body)
{
    return stmt_for(arena, location, iterator, expr_index(arena, 0), count, 1, body);
}

static void gather_value(Lowering *lowering, Ranges *ranges, const Reduction *reduction)
{
    Arena *arena = lowering->pass->arena;
    Location location = ranges->loop->location;
    const Symbol *parts = partial_array(lowering, reduction, ranges->most_ranges),
                 *each = symbol_iterator(arena, "range");
    const Expr *own = declare(arena, &ranges->start, location, arena_format(arena, "%s_part", reduction->symbol->name),
                              reduction_identity(arena, reduction));
    ranges->loop = reduction_redirect(arena, ranges->loop, reduction, own->symbol);
    PUSH(arena, ranges->finish, stmt_assign(arena, location, expr_element_at(arena, parts, ranges->range), own));
    const Expr *total = reduction_combine(arena, reduction, reduction->target,
                                          expr_element_at(arena, parts, expr_variable(arena, each)));
    PUSH(arena, ranges->after,
         count_to(arena, location, each, ranges->ranges, stmt_assign(arena, location, reduction->target, total)));
}

typedef struct {
    const Symbol *shared, *parts;
    const Expr *shift;
} Redirection;

static const Expr *redirect_element(Arena *arena, const Expr *expr, void *data)
{
    const Redirection *redirection = data;
    if (expr->kind != EXPR_ELEMENT || expr->symbol != redirection->shared)
        return expr;
    return expr_element_at(arena, redirection->parts,
                           fold(arena, OP_ADD, redirection->shift, element_offset(arena, expr)));
}

/* Each range accumulates into its own copy of what the loop may reach of the array. */
static void gather_array(Lowering *lowering, Ranges *ranges, const Reduction *reduction)
{
    Arena *arena = lowering->pass->arena;
    Location location = ranges->loop->location;
    LoopFootprint reach =
        loop_footprint(arena, ranges->loop, footprint_of(lowering->outline->footprints, reduction->symbol));
    const char *name = reduction->symbol->name;
    const Expr *longest =
        declare(arena, &lowering->region->prelude, location, arena_format(arena, "%s_length", name), reach.longest);
    const Expr *length = reach.length == reach.longest ? longest : reach.length;
    const Expr *pitch = round_up(arena, longest, CACHE_LINE / scalar_bytes(reduction->symbol->type.scalar));
    const Symbol *parts = partial_array(lowering, reduction, fold(arena, OP_MULTIPLY, ranges->most_ranges, pitch));
    const Expr *identity = reduction_identity(arena, reduction);

    const Symbol *at = symbol_iterator(arena, "at");
    const Expr *row = declare(arena, &ranges->start, location, arena_format(arena, "%s_row", name),
                              fold(arena, OP_MULTIPLY, ranges->range, pitch));
    const Expr *own = expr_element_at(arena, parts, fold(arena, OP_ADD, row, expr_variable(arena, at)));
    PUSH(arena, ranges->start, count_to(arena, location, at, length, stmt_assign(arena, location, own, identity)));
    Redirection redirection = {reduction->symbol, parts, fold(arena, OP_SUBTRACT, row, reach.begin)};
    ranges->loop = stmt_rewrite_exprs(arena, ranges->loop, redirect_element, &redirection);

    /* The footprint may hold elements that the loop never touches, and that need not exist. */
    const Symbol *each = symbol_iterator(arena, "range");
    at = symbol_iterator(arena, "at");
    const Expr *shared =
        element_at_offset(arena, reduction->symbol, fold(arena, OP_ADD, reach.begin, expr_variable(arena, at)));
    const Expr *part = expr_element_at(
        arena, parts,
        fold(arena, OP_ADD, fold(arena, OP_MULTIPLY, expr_variable(arena, each), pitch), expr_variable(arena, at)));
    const Stmt *fold_in = fold_into_bin(arena, location, reduction, shared, part);
    PUSH(arena, ranges->after,
         count_to(arena, location, each, ranges->ranges, count_to(arena, location, at, length, fold_in)));
}

static bool find_streaming(const Stmt *stmt, void *data)
{
    *(bool *)data |= stmt->kind == STMT_FOR && stmt->loop.schedule.streaming;
    return stmt->kind != STMT_FOR || stmt->loop.schedule.spread != SPREAD_THREADS;
}

/* Streaming stores are not ordered with the stores that tell other threads that the work is done. */
static const Stmt *fenced(Arena *arena, const Stmt *stmt)
{
    bool streams = false;
    stmt_visit(stmt, find_streaming, &streams);
    StmtList statements = {0};
    stmts_splice(arena, &statements, stmt);
    stmts_splice(arena, &statements, streams ? stmt_barrier(arena) : NULL);
    return stmt_block(arena, statements);
}

/* These two set `most_ranges`, and return how many ranges there are if the work is worth threads. */
static const Expr *ranges_for_threads(Lowering *lowering, const Stmt *loop, Ranges *ranges)
{
    Arena *arena = lowering->pass->arena;
    if (!lowering->threads)
        lowering->threads = declare(arena, &lowering->region->prelude, loop->location, "threads",
                                    expr_operation(arena, OP_THREADS, scalar_type(TYPE_I64), 0, NULL));
    return ranges->most_ranges = fold_constant(arena, OP_MULTIPLY, lowering->threads, loop->loop.schedule.grain);
}

/* A multiple of what the tuned threads would take. A range that needs its own copy of an array is too dear for more. */
static const Expr *fixed_ranges(const Lowering *lowering, const Stmt *loop, const Expr *work, Ranges *ranges)
{
    Arena *arena = lowering->pass->arena;
    long tuned = (long)(lowering->tuned_threads > 1 ? lowering->tuned_threads : 1) * loop->loop.schedule.grain;
    long most = (FIXED_RANGES + tuned - 1) / tuned;
    FOR_EACH (reduction, loop->loop.schedule.reductions)
        most = reduction->target ? most : 1;
    ranges->most_ranges = expr_index(arena, most * tuned);
    if (most == 1)
        return ranges->most_ranges;
    const Expr *multiple = fold_constant(arena, OP_DIVIDE, work, tuned * THREADED_OPERATIONS);
    multiple = fold_constant(arena, OP_MIN, fold_constant(arena, OP_MAX, multiple, 1), most);
    return fold_constant(arena, OP_MULTIPLY, multiple, tuned);
}

static const Expr *divide_up(Arena *arena, const Expr *value, const Expr *divisor)
{
    return fold(arena, OP_DIVIDE, fold_constant(arena, OP_SUBTRACT, fold(arena, OP_ADD, value, divisor), 1), divisor);
}

static const Stmt *lower_loop(Lowering *lowering, const Stmt *loop)
{
    Arena *arena = lowering->pass->arena;
    Location location = loop->location;
    const Schedule *schedule = &loop->loop.schedule;
    const char *name = loop->loop.iterator->name;
    const Symbol *range = symbol_iterator(arena, "range");
    Ranges ranges = {.range = expr_variable(arena, range)};
    const Region *original = lowering->outline->region;
    const Expr *work =
        typical_operations(lowering->pass->analyzer, original, stmt_find_loop(original->body, loop->loop.iterator));
    bool fixed = lowering->pass->deterministic && computes_floats(loop);
    const Expr *alone = fold(arena, OP_OR, fold_constant(arena, OP_LESS, work, THREADED_OPERATIONS),
                             fold_constant(arena, OP_EQUAL, loop_trips(arena, loop), 1));
    const Expr *count =
        expr_select(arena, alone, expr_index(arena, 1),
                    fixed ? fixed_ranges(lowering, loop, work, &ranges) : ranges_for_threads(lowering, loop, &ranges));
    StmtList statements = {0};
    ranges.ranges =
        declare(arena, &statements, location, arena_format(arena, "%s_ranges", name), simplify(arena, count));
    long together = (long)(schedule->lanes > 1 ? schedule->lanes : 1) * (schedule->copies > 1 ? schedule->copies : 1);
    const Expr *share = divide_up(arena, loop_trips(arena, loop), ranges.ranges);
    share = declare(arena, &statements, location, arena_format(arena, "%s_share", name),
                    fold_constant(arena, OP_MULTIPLY, round_up(arena, share, together), loop->loop.step));
    /* Rounding the share up may leave many of the last ranges empty, and the threads that get them idle. */
    if (fixed)
        ranges.ranges = declare(arena, &statements, location, arena_format(arena, "%s_filled", name),
                                divide_up(arena, fold(arena, OP_SUBTRACT, loop->loop.upper, loop->loop.lower), share));

    Stmt *inner = stmt_copy(arena, loop);
    inner->loop.schedule.spread = SPREAD_NONE;
    inner->loop.lower = declare(arena, &ranges.start, location, arena_format(arena, "%s_begin", name),
                                fold(arena, OP_ADD, loop->loop.lower, fold(arena, OP_MULTIPLY, ranges.range, share)));
    inner->loop.upper = declare(arena, &ranges.start, location, arena_format(arena, "%s_end", name),
                                fold(arena, OP_MIN, fold(arena, OP_ADD, inner->loop.lower, share), loop->loop.upper));
    ranges.loop = inner;
    FOR_EACH (reduction, schedule->reductions)
        (reduction->target ? gather_value : gather_array)(lowering, &ranges, reduction);

    PUSH(arena, ranges.start, ranges.loop);
    stmts_splice(arena, &ranges.start, stmt_block(arena, ranges.finish));
    Stmt *outer = stmt_copy(
        arena, count_to(arena, location, range, ranges.ranges, fenced(arena, stmt_block(arena, ranges.start))));
    outer->loop.schedule = (Schedule){.spread = SPREAD_THREADS, .grain = schedule->grain};
    PUSH(arena, statements, outer);
    stmts_splice(arena, &statements, stmt_block(arena, ranges.after));
    return stmt_if(arena, location, fold(arena, OP_LESS, loop->loop.lower, loop->loop.upper),
                   stmt_block(arena, statements), NULL);
}

static const Stmt *lower_stmt(Arena *arena, const Stmt *stmt, void *data)
{
    if (stmt->kind == STMT_FOR && stmt->loop.schedule.spread == SPREAD_THREADS)
        return lower_loop(data, stmt);
    if (stmt->kind != STMT_BLOCK || !stmt->block.tasks)
        return stmt;
    Stmt *tasks = stmt_copy(arena, stmt);
    tasks->block.statements = (StmtList){0};
    FOR_EACH (task, stmt->block.statements)
        PUSH(arena, tasks->block.statements, fenced(arena, *task));
    return tasks;
}

const Region *lower_threads(Pass *pass, const Outline *outline, int tuned_threads)
{
    const Region *region =
        pass->deterministic ? with_fixed_bands(pass, outline->region, tuned_threads) : outline->region;
    Lowering lowering = {pass, outline, region_copy(pass, region), tuned_threads, NULL};
    lowering.region->body = fenced(pass->arena, stmt_rewrite(pass->arena, region->body, lower_stmt, &lowering));
    return lowering.region;
}

bool has_threads(Arena *arena, const Region *region)
{
    StmtList loops = stmt_loops(arena, region->body);
    FOR_EACH (loop, loops)
        if ((*loop)->loop.schedule.spread == SPREAD_THREADS)
            return true;
    return false;
}
