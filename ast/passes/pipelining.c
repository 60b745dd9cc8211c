/* Computes a pipeline tile by tile, so that its temporaries never leave the cache.
 *
 * Each thread takes a band of the last nest's rows, and has its own few rows of each temporary. For every tile, the
 * earlier nests run just far enough ahead of it. Rows stay in the buffer for the next tile, which takes the slots of
 * the oldest, so only those at a band's start are computed twice. */
#include "ast/analysis/cost.h"
#include "ast/analysis/dependence.h"
#include "ast/analysis/distance.h"
#include "ast/passes/bands.h"
#include "ast/passes/transform.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_STAGES = 16, CACHE_LINE = 64 };

typedef struct {
    const Stmt *nest;
    Distance lead; /* a tile needs its iterations from `least` past the tile's start to `most` past its end */
} Stage;

typedef struct {
    const Symbol *array;
    Stage *producer;
    long offset; /* of its first subscript from the producer's iterator */
} Temporary;

typedef struct {
    Pass *pass;
    const Region *region;
    LIST(Stage) stages;
    LIST(Temporary) temporaries;
    const Stmt *whole; /* a block of all the nests */
    const char *failure;
} Pipeline;

static bool give_up(const Pipeline *pipeline, const Stmt *stmt, const char *reason, const char *name)
{
    refuse(pipeline->pass, stmt->location, "%s: `%s` %s", pipeline->failure, name, reason);
    return false;
}

static bool can_be_tiled(const Pipeline *pipeline, const Stmt *nest)
{
    Pass *pass = pipeline->pass;
    const char *label = nest->loop.iterator->label;
    const Expr *bounds = expr_binary(pass->arena, OP_LESS, nest->loop.lower, nest->loop.upper);
    if (nest->loop.step != 1 || loop_exit_test(nest) || expr_may_fault(bounds, (ExprList){0}))
        return give_up(pipeline, nest, "needs fixed bounds and a step of 1", label);
    if (carried_dependence(pass->analyzer, pipeline->region, nest, (SymbolList){0}).symbol)
        return give_up(pipeline, nest, "has iterations that depend on each other", label);
    return true;
}

/* An earlier nest runs some iterations twice and others never, so all that it leaves must be rows of temporaries. */
static bool add_temporary(Pipeline *pipeline, Stage *stage, const Symbol *array)
{
    Arena *arena = pipeline->pass->arena;
    const Stmt *nest = stage->nest;
    if (array->storage != STORAGE_SCRATCH ||
        accesses_to(arena, region_accesses(arena, pipeline->region), array).count !=
            accesses_to(arena, stmt_accesses(arena, pipeline->whole, NULL), array).count)
        return give_up(pipeline, nest, "is no temporary of these nests alone", array->name);
    FOR_EACH (other, pipeline->stages)
        if (other != stage &&
            symbols_contain(other < stage ? stmt_used(arena, other->nest) : stmt_assigned(arena, other->nest), array))
            return give_up(pipeline, other->nest, "is not filled first, by one nest", array->name);
    AccessList accesses = accesses_to(arena, stmt_accesses(arena, nest, NULL), array);
    Temporary temporary = {.array = array, .producer = stage};
    FOR_EACH (access, accesses)
        if (!expr_equal(access->element->operands[0], accesses.items[0].element->operands[0]) ||
            !constant_difference(arena, access->element->operands[0], expr_variable(arena, nest->loop.iterator),
                                 &temporary.offset))
            return give_up(pipeline, access->stmt, "is not filled one row an iteration", array->name);
    PUSH(arena, pipeline->temporaries, temporary);
    return true;
}

static bool find_temporaries(Pipeline *pipeline)
{
    Arena *arena = pipeline->pass->arena;
    const Stage *last = &pipeline->stages.items[pipeline->stages.count - 1];
    SymbolList results = stmt_assigned(arena, last->nest);
    FOR_EACH (stage, pipeline->stages) {
        if (!can_be_tiled(pipeline, stage->nest))
            return false;
        if (stage == last)
            break;
        SymbolList own = stmt_declared(arena, stage->nest), used = stmt_used(arena, stage->nest),
                   assigned = stmt_assigned(arena, stage->nest);
        FOR_EACH (symbol, assigned)
            if (!symbols_contain(own, *symbol) && !add_temporary(pipeline, stage, *symbol))
                return false;
        FOR_EACH (symbol, results)
            if (symbols_contain(used, *symbol))
                return give_up(pipeline, stage->nest, "is used here, and changed by the last nest", (*symbol)->name);
    }
    return true;
}

/* From the last nest backwards, since each must serve all that read from it. */
static bool find_leads(const Pipeline *pipeline)
{
    Arena *arena = pipeline->pass->arena;
    Stage *stages = pipeline->stages.items;
    stages[pipeline->stages.count - 1].lead = (Distance){.any = true};
    for (int k = pipeline->stages.count; k-- > 0;) {
        const Stmt *nest = stages[k].nest;
        if (!stages[k].lead.any)
            return give_up(pipeline, nest, "feeds no later nest", nest->loop.iterator->label);
        AccessList accesses = stmt_accesses(arena, nest, scope_of(arena, pipeline->region->body, nest));
        FOR_EACH (temporary, pipeline->temporaries)
            FOR_EACH (read, accesses) {
                if (read->element->symbol != temporary->array || temporary->producer == &stages[k])
                    continue;
                const Expr *row = fold_constant(arena, OP_SUBTRACT, read->element->operands[0], temporary->offset);
                Distance reach =
                    values_in_scope(pipeline->pass->analyzer, pipeline->region, read->scope,
                                    fold(arena, OP_SUBTRACT, row, expr_variable(arena, nest->loop.iterator)));
                if (reach.unbounded)
                    return give_up(pipeline, read->stmt, "is read at no fixed distance", temporary->array->name);
                reach.least += stages[k].lead.least;
                reach.most += stages[k].lead.most;
                temporary->producer->lead = distance_hull(temporary->producer->lead, reach);
            }
    }
    return true;
}

typedef struct {
    const Expr *bands, *band, *corner; /* how many there are, which this is, and its first row */
    const Expr *tile, *tile_end;
    long rows;
    bool slides; /* otherwise each tile fills its buffers anew, as it must where a row is one element */
} Walk;

typedef struct {
    const Walk *walk;
    const Temporary *temporary;
    const Symbol *buffer;
    long slots; /* for each band */
} Buffering;

static const Expr *use_buffer(Arena *arena, const Expr *expr, void *data)
{
    const Buffering *buffering = data;
    const Walk *walk = buffering->walk;
    const Temporary *temporary = buffering->temporary;
    if (expr->kind != EXPR_ELEMENT || expr->symbol != temporary->array)
        return expr;
    const Expr *origin = fold_constant(arena, OP_ADD, walk->slides ? walk->corner : walk->tile,
                                       temporary->producer->lead.least + temporary->offset);
    const Expr *slot = fold(arena, OP_SUBTRACT, expr->operands[0], origin);
    slot = walk->slides ? fold_constant(arena, OP_REMAINDER, slot, buffering->slots) : slot;
    const Expr *subscripts[MAX_RANK] = {
        fold(arena, OP_ADD, fold_constant(arena, OP_MULTIPLY, walk->band, buffering->slots), slot)};
    for (int k = 1; k < expr->count; k++)
        subscripts[k] = expr->operands[k];
    return expr_element(arena, buffering->buffer, subscripts);
}

/* Its rows start on cache lines. */
static Buffering buffer_for(Arena *arena, const Walk *walk, const Temporary *temporary)
{
    Distance lead = temporary->producer->lead;
    long slots = walk->rows + lead.most - lead.least, line = CACHE_LINE / scalar_bytes(temporary->array->type.scalar);
    Symbol *buffer = symbol_copy(arena, temporary->array);
    const Expr **last = &buffer->dimensions[buffer->rank - 1];
    if (buffer->rank == 1)
        slots = (slots + line - 1) / line * line;
    else
        *last = fold_constant(arena, OP_MULTIPLY,
                              parts_in(arena, fold_constant(arena, OP_MAX, *last, 0), expr_index(arena, line)), line);
    buffer->dimensions[0] = fold_constant(arena, OP_MULTIPLY, walk->bands, slots);
    return (Buffering){walk, temporary, buffer, slots};
}

static const Stmt *stages_of_tile(const Pipeline *pipeline, const Walk *walk, StmtList statements)
{
    Arena *arena = pipeline->pass->arena;
    const Expr *is_first = fold(arena, OP_EQUAL, walk->tile, walk->corner);
    FOR_EACH (stage, pipeline->stages) {
        const Expr *from = fold_constant(arena, OP_ADD, walk->tile, stage->lead.least);
        const Expr *to = declare_bound(arena, &statements, stage->nest, "to",
                                       fold_constant(arena, OP_ADD, walk->tile_end, stage->lead.most));
        /* A buffer is as long as its subscripts can be seen to reach: a remainder shows that, or else these bounds. */
        if (walk->slides)
            from =
                declare_bound(arena, &statements, stage->nest, "from",
                              simplify(arena, expr_select(arena, is_first, from,
                                                          fold_constant(arena, OP_ADD, walk->tile, stage->lead.most))));
        else
            to =
                expr_binary(arena, OP_MIN, fold_constant(arena, OP_ADD, walk->tile, walk->rows + stage->lead.most), to);
        PUSH(arena, statements, clamped_loop(arena, stage->nest, from, to));
    }
    return stmt_block(arena, statements);
}

static const Region *walk_bands(const Pipeline *pipeline, int rows, int bands, const Symbol *band)
{
    Pass *pass = pipeline->pass;
    Arena *arena = pass->arena;
    const Stmt *last = pipeline->stages.items[pipeline->stages.count - 1].nest;
    Region *region = region_copy(pass, pipeline->region);
    const Symbol *tile = derived_iterator(arena, last, "tiles");
    Walk walk = {.band = expr_variable(arena, band), .tile = expr_variable(arena, tile), .rows = rows, .slides = true};
    FOR_EACH (temporary, pipeline->temporaries)
        walk.slides = walk.slides && temporary->array->rank > 1;

    StmtList statements = {0}, of_band = {0}, of_tile = {0};
    const Expr *work = expr_index(arena, 0);
    FOR_EACH (stage, pipeline->stages)
        work = fold(arena, OP_ADD, work, typical_operations(pass->analyzer, pipeline->region, stage->nest));
    walk.bands = declare_bound(arena, &region->prelude, last, "bands", band_count(pass, work, bands));
    const Expr *extent = fold_constant(arena, OP_MAX, loop_trips(arena, last), 0);
    const Expr *width = declare_bound(arena, &statements, last, "width", parts_in(arena, extent, walk.bands));
    walk.corner = declare_bound(arena, &of_band, last, "corner",
                                fold(arena, OP_ADD, last->loop.lower, fold(arena, OP_MULTIPLY, walk.band, width)));
    const Expr *end = declare_bound(arena, &of_band, last, "limit",
                                    fold(arena, OP_MIN, fold(arena, OP_ADD, walk.corner, width), last->loop.upper));
    walk.tile_end = declare_bound(arena, &of_tile, last, "end",
                                  fold(arena, OP_MIN, fold_constant(arena, OP_ADD, walk.tile, rows), end));
    const Stmt *body = stages_of_tile(pipeline, &walk, of_tile);
    FOR_EACH (temporary, pipeline->temporaries) {
        Buffering buffering = buffer_for(arena, &walk, temporary);
        body = stmt_rewrite_exprs(arena, body, use_buffer, &buffering);
        PUSH(arena, region->scratch, buffering.buffer);
    }
    PUSH(arena, of_band, stmt_for(arena, last->location, tile, walk.corner, end, rows, body));
    PUSH(arena, statements, band_loop(arena, last->location, band, walk.bands, bands, of_band));

    FOR_EACH (stage, pipeline->stages)
        region->body = stmt_replace(arena, region->body, stmt_find_loop(region->body, stage->nest->loop.iterator),
                                    stage->nest == last ? stmt_block(arena, statements) : NULL);
    return region_without_unused(pass, region);
}

const Region *compute_per_tile(Pass *pass, const Region *region, const Symbol *first_iterator,
                               const Symbol *last_iterator, int rows, int bands, const Symbol *band)
{
    Arena *arena = pass->arena;
    const Stmt *first = find_unscheduled_loop(pass, region, first_iterator);
    const Stmt *last = first ? find_unscheduled_loop(pass, region, last_iterator) : NULL;
    if (!last)
        return NULL;
    Pipeline pipeline = {pass, region,
                         .failure = arena_format(arena, "cannot compute loop `%s` for each tile of loop `%s`",
                                                 first_iterator->label, last_iterator->label)};
    StmtList siblings = enclosing_block(pass, region, first)->block.statements;
    int begin = stmts_index(siblings, first), end = stmts_index(siblings, last) + 1;
    if (end <= begin + 1 || end - begin > MOST_STAGES || rows < 1 || bands < 1 || bands > MOST_BANDS)
        return refuse(pass, last->location, "%s: it takes 2 to %d nests of one block, some rows, and 1 to %d bands",
                      pipeline.failure, MOST_STAGES, MOST_BANDS);
    if (scope_loops(arena, scope_of(arena, region->body, first)).count)
        return refuse(pass, first->location, "%s: a temporary may keep values for the loop around them",
                      pipeline.failure);
    pipeline.whole = stmt_block(arena, stmts_slice(arena, siblings, begin, end));
    FOR_EACH (stmt, pipeline.whole->block.statements) {
        if ((*stmt)->kind != STMT_FOR)
            return refuse(pass, (*stmt)->location, "%s: this stands between them", pipeline.failure);
        PUSH(arena, pipeline.stages, (Stage){.nest = *stmt});
    }
    if (!pipeline.stages.items || !require_unscheduled(pass, pipeline.whole) || !find_temporaries(&pipeline) ||
        !find_leads(&pipeline))
        return NULL;
    return walk_bands(&pipeline, rows, bands, band);
}
