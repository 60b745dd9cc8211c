/* The group goes through the loop a tile at a time. A tile is made of *runs* of a few iterations, which work-items take
 * in turn. They total their runs' terms; a few of them scan those totals, a *band* each; and the first scans the bands'
 * totals, from the variable's value. Each run then knows where it starts, and goes through the loop's own body. */
#include "backends/opencl/group_scan.h"

#include "ast/analysis/reduction.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { BAND = 32 };

typedef struct {
    Arena *arena;
    const Stmt *loop;
    ScanList scans;
    SymbolList runs, bands; /* in local memory, for each scan */
    const Expr *tile, *item;
    int items, lanes, copies, band;
} Scanner;

ScanList scans_of(Arena *arena, const Stmt *loop)
{
    SymbolList carried = carried_variables(arena, loop);
    ScanList scans = {0};
    FOR_EACH (variable, carried) {
        Scan scan;
        if (!find_scan(arena, loop, *variable, &scan))
            return (ScanList){0};
        PUSH(arena, scans, scan);
    }
    return scans;
}

static int band_count(const Scanner *scanner)
{
    return scanner->items * scanner->copies / scanner->band;
}

static const Expr *own_run(const Scanner *scanner, int copy)
{
    return fold_constant(scanner->arena, OP_ADD, scanner->item, (long)copy * scanner->items);
}

static const Expr *counter_in(const Scanner *scanner, const Expr *run, int lane)
{
    Arena *arena = scanner->arena;
    const Expr *number = fold_constant(arena, OP_ADD, fold_constant(arena, OP_MULTIPLY, run, scanner->lanes), lane);
    return fold(arena, OP_ADD, scanner->tile, fold_constant(arena, OP_MULTIPLY, number, scanner->loop->loop.step));
}

/* A gap after each band puts their starts in different banks. */
static const Expr *slot_of(const Scanner *scanner, int scan, const Expr *run)
{
    Arena *arena = scanner->arena;
    return expr_element_at(arena, scanner->runs.items[scan],
                           fold(arena, OP_ADD, run, fold_constant(arena, OP_DIVIDE, run, scanner->band)));
}

static const Stmt *total_runs(const Scanner *scanner, bool is_full)
{
    Arena *arena = scanner->arena;
    const Stmt *loop = scanner->loop;
    StmtList statements = {0};
    for (int copy = 0; copy < scanner->copies; copy++)
        for (int k = 0; k < scanner->scans.count; k++) {
            const Scan *scan = &scanner->scans.items[k];
            const Expr *total = NULL, *run = own_run(scanner, copy);
            for (int lane = 0; lane < scanner->lanes; lane++) {
                const Expr *counter = counter_in(scanner, run, lane),
                           *term = expr_replace(arena, scan->term, expr_variable(arena, loop->loop.iterator), counter);
                if (!is_full)
                    term = expr_select(arena, fold(arena, OP_LESS, counter, loop->loop.upper), term,
                                       reduction_identity(arena, &scan->total));
                total = total ? reduction_combine(arena, &scan->total, total, term) : term;
            }
            PUSH(arena, statements, stmt_assign(arena, loop->location, slot_of(scanner, k, run), total));
        }
    return stmt_block(arena, statements);
}

/* Each of `count` elements from `first` on is replaced by `running`, which then takes it in. */
static const Stmt *scan_in_order(const Scanner *scanner, const Scan *scan, const Expr *running, const Expr *first,
                                 int count)
{
    Arena *arena = scanner->arena;
    Location location = scanner->loop->location;
    const Symbol *counter = symbol_iterator(arena, "other");
    const Expr *element =
        expr_element_at(arena, first->symbol, fold(arena, OP_ADD, first->operands[0], expr_variable(arena, counter)));
    StmtList body = {0};
    const Expr *total = declare_value(arena, &body, "total", element);
    PUSH(arena, body, stmt_assign(arena, location, element, running));
    PUSH(arena, body, stmt_assign(arena, location, running, reduction_combine(arena, &scan->total, running, total)));
    return counted_loop(arena, expr_variable(arena, counter), expr_index(arena, count), count <= BAND ? count : 0,
                        stmt_block(arena, body));
}

static const Stmt *scan_bands(const Scanner *scanner)
{
    Arena *arena = scanner->arena;
    const Expr *band = expr_variable(arena, symbol_iterator(arena, "band"));
    StmtList body = {0};
    for (int k = 0; k < scanner->scans.count; k++) {
        const Scan *scan = &scanner->scans.items[k];
        const Expr *running = declare_value(arena, &body, "so_far", reduction_identity(arena, &scan->total));
        PUSH(arena, body,
             scan_in_order(scanner, scan, running,
                           slot_of(scanner, k, fold_constant(arena, OP_MULTIPLY, band, scanner->band)), scanner->band));
        PUSH(arena, body,
             stmt_assign(arena, scanner->loop->location, expr_element_at(arena, scanner->bands.items[k], band),
                         running));
    }
    return stmt_for(arena, scanner->loop->location, band->symbol, scanner->item, expr_index(arena, band_count(scanner)),
                    scanner->items, stmt_block(arena, body));
}

static const Stmt *scan_totals(const Scanner *scanner)
{
    Arena *arena = scanner->arena;
    StmtList body = {0};
    for (int k = 0; k < scanner->scans.count; k++) {
        const Scan *scan = &scanner->scans.items[k];
        const Expr *variable = expr_variable(arena, scan->variable),
                   *running =
                       declare_value(arena, &body, "so_far", expr_cast(arena, scan->term->type.scalar, variable));
        PUSH(arena, body,
             scan_in_order(scanner, scan, running,
                           expr_element_at(arena, scanner->bands.items[k], expr_index(arena, 0)), band_count(scanner)));
        PUSH(arena, body,
             stmt_assign(arena, scanner->loop->location, variable, expr_cast(arena, variable->type.scalar, running)));
    }
    return only_in_first(arena, scanner->item, stmt_block(arena, body));
}

static const Stmt *run_body(const Scanner *scanner, const Expr *run, bool is_full)
{
    Arena *arena = scanner->arena;
    const Stmt *loop = plain_loop(arena, scanner->loop);
    StmtList statements = {0};
    for (int k = 0; k < scanner->scans.count; k++) {
        const Scan *scan = &scanner->scans.items[k];
        const Expr *band = expr_element_at(arena, scanner->bands.items[k],
                                           fold_constant(arena, OP_DIVIDE, run, scanner->band)),
                   *start = reduction_combine(arena, &scan->total, band, slot_of(scanner, k, run));
        const Expr *own = declare_value(arena, &statements, scan->variable->name,
                                        expr_cast(arena, scan->variable->type.scalar, start));
        loop = stmt_rename(arena, loop, scan->variable, own->symbol);
    }
    Stmt *own = stmt_copy(arena, stmt_clone(arena, loop));
    own->loop.lower = counter_in(scanner, run, 0);
    own->loop.upper = expr_binary(arena, OP_MIN, counter_in(scanner, run, scanner->lanes), loop->loop.upper);
    own->loop.schedule.lanes = is_full ? scanner->lanes : 0;
    stmts_splice(arena, &statements,
                 is_full ? stmt_replace_expr(arena, loop_parts(arena, own).main->loop.body,
                                             expr_variable(arena, own->loop.iterator), own->loop.lower)
                         : own);
    return stmt_block(arena, statements);
}

static const Stmt *run_bodies(const Scanner *scanner, bool is_full)
{
    StmtList statements = {0};
    for (int copy = 0; copy < scanner->copies; copy++)
        stmts_splice(scanner->arena, &statements, run_body(scanner, own_run(scanner, copy), is_full));
    return stmt_block(scanner->arena, statements);
}

static const Symbol *new_buffer(Arena *arena, Kernel *kernel, const Scan *scan, const char *suffix, long length)
{
    const Symbol *buffer = symbol_array(arena, arena_format(arena, "%s_%s", scan->variable->name, suffix),
                                        STORAGE_GROUP, scan->term->type.scalar, expr_index(arena, length));
    PUSH(arena, kernel->shared, buffer);
    return buffer;
}

/* No barrier ends a tile: until the next one, a work-item stores only to the slots that it alone has read. */
const Stmt *scan_among_items(Arena *arena, Kernel *kernel, const Stmt *loop)
{
    const Schedule *schedule = &loop->loop.schedule;
    const Symbol *tile = symbol_iterator(arena, arena_format(arena, "%s_tile", loop->loop.iterator->name));
    Scanner scanner = {arena,
                       loop,
                       scans_of(arena, loop),
                       .tile = expr_variable(arena, tile),
                       .item = kernel->axes[0].item,
                       .items = kernel->axes[0].items,
                       .lanes = schedule->lanes > 1 ? schedule->lanes : 1,
                       .copies = schedule->copies > 1 ? schedule->copies : 1,
                       .band = BAND};
    long runs = (long)scanner.items * scanner.copies;
    while (runs % scanner.band || (long)scanner.band * scanner.band > 2 * runs)
        scanner.band /= 2;
    FOR_EACH (scan, scanner.scans) {
        PUSH(arena, scanner.runs, new_buffer(arena, kernel, scan, "runs", runs + band_count(&scanner)));
        PUSH(arena, scanner.bands, new_buffer(arena, kernel, scan, "bands", band_count(&scanner)));
    }
    const Expr *is_full = fold(arena, OP_LESS, counter_in(&scanner, expr_index(arena, runs), -1), loop->loop.upper);
    const Stmt *phases[] = {
        stmt_if(arena, loop->location, is_full, total_runs(&scanner, true), total_runs(&scanner, false)),
        stmt_barrier(arena),
        scan_bands(&scanner),
        stmt_barrier(arena),
        scan_totals(&scanner),
        stmt_barrier(arena),
        stmt_if(arena, loop->location, is_full, run_bodies(&scanner, true), run_bodies(&scanner, false))};
    const Stmt *body = stmt_block(arena, stmts_slice(arena, (StmtList){phases, COUNT_OF(phases)}, 0, COUNT_OF(phases)));
    return simplify_stmt(arena, stmt_for(arena, loop->location, tile, loop->loop.lower, loop->loop.upper,
                                         runs * scanner.lanes * loop->loop.step, body));
}
