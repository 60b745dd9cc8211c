#include "ast/passes/outlining.h"

#include "ast/analysis/dependence.h"
#include "ast/passes/fast_inspection.h"
#include "ast/passes/guess.h"
#include "ast/passes/inspection.h"
#include "ast/passes/rehearsal.h"
#include "ast/passes/wrapping.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* Each pair costs questions to isl, and a test in every call. */
enum { MOST_IN_PLACE_QUESTIONS = 32 };

/* Where the passes made more of one array or of tiles, the original's bounds are much quicker to find. */
enum { MOST_ACCESSES = 128, MOST_LEVELS_OF_TILES = 2 };

/* A branch that is never taken may widen a range without limit, and threads have copies of the whole range of bins. */
enum { FARTHEST_UNTAKEN = 1 << 22 };

static int levels_of_tiles(Arena *arena, const Stmt *stmt)
{
    StmtList loops = stmt_outer_loops(arena, stmt);
    int most = 0;
    FOR_EACH (loop, loops) {
        int levels = ((*loop)->loop.step > 1) + levels_of_tiles(arena, (*loop)->loop.body);
        most = levels > most ? levels : most;
    }
    return most;
}

/* Whether the bounds are good enough: a device must copy no more than exists. */
static bool is_usable(const Footprint *footprint, bool on_copies)
{
    return !footprint->unbounded && (!on_copies || footprint->exact || footprint->array->storage != STORAGE_OUTER);
}

/* The passes touch no element that the original does not, so its bounds serve wherever they lost track. An
 * array that a pass made comes with its length. */
static bool bound_footprints(Pass *pass, FootprintList before, FootprintList after, bool on_copies)
{
    FOR_EACH (footprint, after) {
        const Footprint *known = footprint_of(before, footprint->array);
        if (is_usable(footprint, on_copies))
            continue;
        if (!known && footprint->array->dimensions[0]) {
            footprint->begin = expr_index(pass->arena, 0);
            footprint->end = array_length(pass->arena, footprint->array);
            footprint->unbounded = NULL;
            continue;
        }
        if (!known)
            return refuse(pass, footprint->location, "cannot tell beforehand how long `%s` must be",
                          footprint->array->name);
        *footprint = (Footprint){known->array,        footprint->read,      footprint->written,
                                 known->begin,        known->end,           .location = known->location,
                                 .rows = known->rows, .exact = known->exact};
    }
    return true;
}

/* Gives each scratch array as many rows as its footprint reaches. */
static void size_scratch(Arena *arena, Region *region, FootprintList footprints)
{
    region->scratch = (SymbolList){0};
    FOR_EACH (footprint, footprints) {
        if (footprint->array->storage != STORAGE_SCRATCH)
            continue;
        Symbol *sized = symbol_copy(arena, footprint->array);
        sized->dimensions[0] = rows_to_reach(arena, sized, footprint->end);
        region->body = stmt_rename(arena, region->body, footprint->array, sized);
        PUSH(arena, region->scratch, sized);
        footprint->array = sized;
    }
}

/* The addresses between which an array is touched. The prelude names them when they are first needed. */
typedef struct {
    const Footprint *footprint;
    const Expr *ends[2];
} Extent;

static const Expr *extent_end(Arena *arena, Region *region, Extent *extent, int which)
{
    const Symbol *array = extent->footprint->array;
    if (!extent->ends[which]) {
        const Expr *address = footprint_address(arena, extent->footprint, which);
        const Symbol *name = symbol_new(arena, arena_format(arena, which ? "%s_to" : "%s_from", array->name),
                                        STORAGE_LOCAL, address->type);
        PUSH(arena, region->prelude, stmt_declare(arena, region->location, name, address));
        extent->ends[which] = expr_variable(arena, name);
    }
    return extent->ends[which];
}

static const Expr *ends_before(Arena *arena, Region *region, Extent *first, Extent *second)
{
    const Expr *end = extent_end(arena, region, first, 1);
    return fold(arena, OP_LESS_EQUAL, end, extent_end(arena, region, second, 0));
}

typedef struct {
    Pass *pass;
    const Region *original, *scheduled;
    Region *region;
    Outline *outline;
    LIST(Extent) extents;
    int questions;            /* how many more pairs of arrays may be asked whether they work in place */
    FootprintList footprints; /* the original's */
    bool on_copies;
} Guarding;

/* A test of rows takes time, and later inspections ask for it again, so the prelude keeps its answer. */
static void guard_rows(Guarding *guarding, const Expr *test)
{
    Arena *arena = guarding->pass->arena;
    const Symbol *apart = symbol_new(arena, "apart", STORAGE_LOCAL, test->type);
    PUSH(arena, guarding->region->prelude, stmt_declare(arena, guarding->region->location, apart, test));
    PUSH(arena, guarding->outline->guards, fold_constant(arena, OP_NOT_EQUAL, expr_variable(arena, apart), 0));
}

static const Expr *rows_avoid(Arena *arena, Region *region, const Footprint *rows, Extent *other)
{
    if (other->footprint->rows)
        return expr_binary(arena, OP_ROWS_APART, rows->rows, other->footprint->rows);
    const Expr *from = extent_end(arena, region, other, 0), *to = extent_end(arena, region, other, 1);
    return expr_operation(arena, OP_ROWS_AVOID, from->type, 3, (const Expr *[]){rows->rows, from, to});
}

/* Guards against an overlap with each of the arrays that came before. */
static void guard_overlap(Guarding *guarding, const Footprint *footprint)
{
    Arena *arena = guarding->pass->arena;
    Outline *outline = guarding->outline;
    if (footprint->array->storage != STORAGE_OUTER)
        return;
    if (footprint->rows && footprint->written)
        guard_rows(guarding, expr_binary(arena, OP_ROWS_APART, footprint->rows, footprint->rows));
    else if (footprint->rows)
        PUSH(arena, outline->guards, fold_constant(arena, OP_NOT_EQUAL, footprint->rows, 0));
    PUSH(arena, guarding->extents, (Extent){.footprint = footprint});
    for (Extent *a = guarding->extents.items, *b = a + guarding->extents.count - 1; a < b; a++) {
        const Symbol *input = (a->footprint->written ? b : a)->footprint->array,
                     *output = (a->footprint->written ? a : b)->footprint->array;
        if ((!a->footprint->written && !b->footprint->written) || (input->object && input->object == output->object))
            continue;
        if (a->footprint->rows || b->footprint->rows) {
            Extent *rows = a->footprint->rows ? a : b;
            guard_rows(guarding, rows_avoid(arena, guarding->region, rows->footprint, rows == a ? b : a));
            continue;
        }
        const Expr *guard = ends_before(arena, guarding->region, a, b);
        guard = fold(arena, OP_OR, guard, ends_before(arena, guarding->region, b, a));
        if (a->footprint->written != b->footprint->written && guarding->questions-- > 0 &&
            works_in_place(guarding->pass->analyzer, guarding->original, input, output) &&
            works_in_place(guarding->pass->analyzer, guarding->scheduled, input, output)) {
            guard = fold(arena, OP_OR, guard,
                         expr_binary(arena, OP_EQUAL, expr_address(arena, input), expr_address(arena, output)));
            symbols_add(arena, &outline->in_place, input);
            symbols_add(arena, &outline->in_place, output);
        }
        PUSH(arena, outline->guards, guard);
    }
}

/* Arrays whose overlaps are not known yet, and along which stale values could lead an inspection anywhere. */
static Watch watch_unguarded(const Guarding *guarding)
{
    Arena *arena = guarding->pass->arena;
    Watch watch = {.prelude = guarding->original->prelude};
    FOR_EACH (footprint, guarding->footprints) {
        if (footprint->array->storage != STORAGE_OUTER)
            continue;
        bool is_guarded = is_usable(footprint, guarding->on_copies);
        if (is_guarded && footprint->written)
            PUSH(arena, watch.written, *footprint);
        if (!is_guarded)
            PUSH(arena, watch.arrays, footprint->array);
    }
    return watch;
}

/* An inspection follows the tree's subscripts, so it runs only if this holds. */
static const Expr *guards_so_far(const Guarding *guarding)
{
    Arena *arena = guarding->pass->arena;
    const Expr *all = expr_integer(arena, TYPE_BOOL, 1);
    FOR_EACH (guard, guarding->outline->guards)
        all = fold(arena, OP_AND, all, *guard);
    return all;
}

static void guard_watch(Guarding *guarding, const Watch *watch)
{
    Arena *arena = guarding->pass->arena;
    if (watch->clear)
        PUSH(arena, guarding->outline->guards,
             fold_constant(arena, OP_NOT_EQUAL, expr_variable(arena, watch->clear), 0));
}

static SymbolList tables_of(const Guarding *guarding)
{
    SymbolList tables = {0};
    FOR_EACH (footprint, guarding->footprints)
        if (footprint->array->table)
            symbols_add(guarding->pass->arena, &tables, footprint->array->table);
    return tables;
}

static bool guard_unknown_stores(Guarding *guarding)
{
    Arena *arena = guarding->pass->arena;
    SymbolList unknown = {0};
    FootprintList known = {0};
    FOR_EACH (footprint, guarding->footprints) {
        if (footprint->array->storage != STORAGE_OUTER)
            continue;
        if (is_usable(footprint, guarding->on_copies))
            PUSH(arena, known, *footprint);
        else if (footprint->written)
            PUSH(arena, unknown, footprint->array);
    }
    if (!unknown.count)
        return true;
    Watch watch = watch_unguarded(guarding);
    if (!rehearse_stores(guarding->pass, guarding->original, unknown, known, tables_of(guarding),
                         guards_so_far(guarding), &watch, &guarding->region->prelude))
        return false;
    guard_watch(guarding, &watch);
    return true;
}

static bool inspect(Guarding *guarding, const Symbol *array, SymbolList unsafe)
{
    Footprint *footprint = (Footprint *)footprint_of(guarding->footprints, array);
    if (!footprint || is_usable(footprint, guarding->on_copies) || is_inspected_late(guarding->outline->draft, array))
        return true;
    if (array->table && !inspect(guarding, array->table, unsafe))
        return false;
    const Expr *valid = guards_so_far(guarding);
    StmtList *code = &guarding->region->prelude;
    Watch watch = watch_unguarded(guarding);
    if (array->table ? !inspect_rows(guarding->pass, guarding->original, footprint,
                                     footprint_of(guarding->footprints, array->table), valid, unsafe, &watch, code)
                     : !inspect_footprint(guarding->pass, guarding->original, footprint, valid, unsafe,
                                          guarding->on_copies, &watch, code))
        return false;
    guard_watch(guarding, &watch);
    if (!footprint->exact) {
        Arena *arena = guarding->pass->arena;
        PUSH(arena, guarding->outline->guards, fold_constant(arena, OP_GREATER, footprint->begin, -FARTHEST_UNTAKEN));
        PUSH(arena, guarding->outline->guards, fold_constant(arena, OP_LESS, footprint->end, FARTHEST_UNTAKEN));
    }
    guard_overlap(guarding, footprint);
    return true;
}

/* Until a scatter's range is known, it may be what fills in the subscripts that an indirect read follows. A store to
 * rows of floats cannot be, and no store of a number fills in a table. */
static SymbolList unsafe_to_follow(const Guarding *guarding)
{
    Arena *arena = guarding->pass->arena;
    SymbolList tables = tables_of(guarding), unsafe = {0};
    bool any_type = false;
    FOR_EACH (footprint, guarding->footprints)
        if (footprint->written && !is_usable(footprint, guarding->on_copies))
            any_type = any_type || !footprint->array->table || scalar_is_integer(footprint->array->type.scalar);
    FOR_EACH (footprint, guarding->footprints)
        if (!is_usable(footprint, guarding->on_copies) && !symbols_contain(tables, footprint->array) &&
            (any_type || scalar_is_float(footprint->array->type.scalar)))
            PUSH(arena, unsafe, footprint->array);
    return unsafe;
}

/* The passes may drop a read, but what they did rests on every array that the original touches. Scatters are inspected
 * first; after them, arrays of subscripts come before those they index. */
static bool guard_footprints(Guarding *guarding)
{
    ExprList unwrapped = wrapping_guards(guarding->pass->arena, guarding->original, guarding->footprints);
    FOR_EACH (guard, unwrapped)
        PUSH(guarding->pass->arena, guarding->outline->guards, *guard);
    FOR_EACH (footprint, guarding->footprints)
        if (is_usable(footprint, guarding->on_copies))
            guard_overlap(guarding, footprint);
    if (!guard_unknown_stores(guarding))
        return false;
    SymbolList unsafe = unsafe_to_follow(guarding);
    AccessList accesses = region_accesses(guarding->pass->arena, guarding->original);
    FOR_EACH (access, accesses)
        if (access->write && !inspect(guarding, access->element->symbol, unsafe))
            return false;
    FOR_EACH (access, accesses)
        if (!inspect(guarding, access->element->symbol, (SymbolList){0}))
            return false;
    return true;
}

static bool has_written_neighbour(FootprintList footprints, const Footprint *footprint)
{
    FOR_EACH (other, footprints)
        if (other != footprint && other->written && other->array->object &&
            other->array->object == footprint->array->object)
            return true;
    return false;
}

/* A device has a copy of some structs for each type of field. If several are written, each holds stale bytes of the
 * others, and so goes through a packed copy from which only the changed bytes come back. */
static void merge_fields(Arena *arena, Outline *outline, Region *region)
{
    FOR_EACH (footprint, outline->footprints) {
        if (!footprint->written || !has_written_neighbour(outline->footprints, footprint))
            continue;
        footprint->merged = outline->has_rows = true;
        if (footprint->rows)
            continue;
        footprint->overwritten = false;
        footprint->rows = as_one_row(arena, footprint, &region->prelude);
        PUSH(arena, outline->guards, fold_constant(arena, OP_NOT_EQUAL, footprint->rows, 0));
    }
}

static Outline *outline_alone(Pass *pass, const Region *original, const Region *scheduled, const char *name,
                              bool on_copies, int questions)
{
    Arena *arena = pass->arena;
    Outline *outline = NEW(arena, Outline);
    Region *region = region_copy(pass, scheduled);
    int most = !on_copies && levels_of_tiles(arena, scheduled->body) > MOST_LEVELS_OF_TILES ? 0 : MOST_ACCESSES;
    FootprintList own = scheduled == original ? region_footprints(pass->analyzer, original)
                                              : quick_footprints(pass->analyzer, scheduled, most);
    *outline = (Outline){
        name, region, own, scheduled->assumptions, .exact = pass->exact, .unfused = pass->exact || pass->deterministic};
    outline->draft = on_copies ? NULL : plan_draft(pass, original, scheduled);
    FootprintList footprints = region_footprints(pass->analyzer, original);
    Guarding guarding = {pass,
                         original,
                         scheduled,
                         region,
                         .outline = outline,
                         .questions = questions,
                         .footprints = footprints,
                         .on_copies = on_copies};
    if (!guard_footprints(&guarding) || !bound_footprints(pass, footprints, outline->footprints, on_copies))
        return NULL;
    outline->original = original;
    outline->original_footprints = footprints;
    size_scratch(arena, region, outline->footprints);
    FOR_EACH (footprint, footprints)
        outline->has_rows = outline->has_rows || footprint->rows;
    if (on_copies)
        merge_fields(arena, outline, region);
    else
        region->prelude = fast_prelude(arena, region);
    SymbolList assigned = stmt_assigned(arena, scheduled->body);
    FOR_EACH (symbol, scheduled->outer)
        if (!(*symbol)->rank && symbols_contain(assigned, *symbol))
            PUSH(arena, outline->results, *symbol);
    return outline;
}

/* A function takes an outer symbol that it assigns in another way, and a pass may have dropped a dead assignment. */
static bool take_same_parameters(Arena *arena, const Region *a, const Region *b)
{
    SymbolList first = stmt_assigned(arena, a->body), second = stmt_assigned(arena, b->body);
    bool same = a->outer.count == b->outer.count;
    for (int k = 0; same && k < a->outer.count; k++)
        same = a->outer.items[k] == b->outer.items[k] &&
               symbols_contain(first, a->outer.items[k]) == symbols_contain(second, a->outer.items[k]);
    return same;
}

const Outline *outline_region(Pass *pass, const Region *original, const Region *scheduled, const char *name,
                              bool on_copies)
{
    Outline *outline = outline_alone(pass, original, scheduled, name, on_copies, MOST_IN_PLACE_QUESTIONS);
    Shortcut shortcut = outline && !on_copies ? plan_shortcut(pass, original, scheduled) : (Shortcut){0};
    if (!shortcut.region || !take_same_parameters(pass->arena, shortcut.region, scheduled))
        return outline;
    Pass trying = *pass;
    Outline *first = outline_alone(&trying, shortcut.region, shortcut.region, name, false, 0);
    if (first) {
        first->original = original;
        first->kept = shortcut.kept;
        outline->shortcut = first;
    }
    return outline;
}
