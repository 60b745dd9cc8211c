/* Spread loops become kernels, and the loops and branches around them stay on the host. The host never sees an array
 * between the copies in and out, so any other statement that touches one runs in a kernel of one work-item. A scalar
 * that such a statement assigns lives on the device too, and so in turn does all that depends on it. */
#include "backends/opencl/plan.h"

#include "ast/analysis/access.h"
#include "ast/walk.h"
#include "backends/opencl/atomic_bins.h"
#include "backends/opencl/extremes.h"
#include "backends/opencl/grid.h"
#include "backends/opencl/group.h"
#include "backends/opencl/parameters.h"
#include "backends/opencl/tiled_kernel.h"

typedef struct {
    Pass *pass;
    Plan *plan;
    SymbolList cells; /* the scalars that live on the device */
    StmtList serial;  /* statements that wait to become one kernel */
} Planner;

typedef struct {
    SymbolList cells;
    const Symbol *found;
} DeviceSearch;

static bool search_device(const Expr *expr, void *data)
{
    DeviceSearch *search = data;
    if (expr->kind == EXPR_ELEMENT || (expr->kind == EXPR_VARIABLE && symbols_contain(search->cells, expr->symbol)))
        search->found = expr->symbol;
    return !search->found;
}

static bool needs_device(const Planner *planner, const Stmt *stmt)
{
    DeviceSearch search = {.cells = planner->cells};
    stmt_visit_exprs(stmt, search_device, &search);
    return search.found || (stmt->kind == STMT_DECLARE &&
                            (stmt->declare.symbol->rank || symbols_contain(planner->cells, stmt->declare.symbol)));
}

static bool is_spread(const Stmt *stmt)
{
    return stmt->kind == STMT_FOR && stmt->loop.schedule.spread != SPREAD_NONE;
}

/* Whether the host steps through the statement's parts. */
static bool is_host_control(const Stmt *stmt)
{
    return stmt->kind == STMT_BLOCK || (!is_spread(stmt) && has_spread_loop(stmt));
}

static bool find_cells(const Stmt *stmt, void *data)
{
    Planner *planner = data;
    Arena *arena = planner->pass->arena;
    if (is_host_control(stmt))
        return true;
    if (is_spread(stmt) || needs_device(planner, stmt)) {
        SymbolList changed = stmt->kind == STMT_DECLARE ? stmt_declared(arena, stmt) : assigned_outside(arena, stmt);
        FOR_EACH (symbol, changed)
            if (!(*symbol)->rank)
                symbols_add(arena, &planner->cells, *symbol);
    }
    return false;
}

/* The host evaluates a branch's condition or a loop's bounds. */
static bool require_known_to_host(const Planner *planner, const Stmt *stmt)
{
    DeviceSearch search = {.cells = planner->cells};
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++)
        expr_visit(exprs[k], search_device, &search);
    return !search.found || refuse(planner->pass, stmt->location,
                                   "cannot launch kernels from this %s: it depends on `%s`, which is on "
                                   "the device",
                                   stmt->kind == STMT_IF ? "branch" : "loop", search.found->name);
}

static bool picks_arrays(Arena *arena, const Stmt *body)
{
    SymbolList assigned = stmt_assigned(arena, body);
    AccessList accesses = stmt_accesses(arena, body, NULL);
    FOR_EACH (access, accesses)
        for (const Scope *scope = access->scope; scope; scope = scope->parent)
            if (scope->condition && !access->write && symbols_contain(assigned, access->element->symbol))
                return true;
    return false;
}

static void launch(Planner *planner, const Stmt *source, KernelList kernels, StmtList *host)
{
    Arena *arena = planner->pass->arena;
    Plan *plan = planner->plan;
    FOR_EACH (each, kernels) {
        Kernel *kernel = *each;
        kernel->body = lower_lanes(arena, kernel->body);
        kernel->picks_arrays = picks_arrays(arena, plan->outline->region->body);
        bind_parameters(arena, kernel, planner->cells);
        FOR_EACH (parameter, kernel->parameters)
            if (parameter->passing == PASS_BUFFER)
                symbols_add(arena, &plan->buffers, parameter->source);
        const Stmt *placeholder = stmt_barrier(arena);
        PUSH(arena, plan->kernels, kernel);
        PUSH(arena, plan->launches, placeholder);
        PUSH(arena, plan->sources, each == kernels.items ? source : stmt_block(arena, (StmtList){0}));
        PUSH(arena, *host, placeholder);
    }
}

static void flush_serial(Planner *planner, StmtList *host)
{
    if (!planner->serial.count)
        return;
    Kernel *kernel = kernel_new(planner->pass->arena, planner->serial.items[0]->location, 1);
    kernel->body = stmt_block(planner->pass->arena, planner->serial);
    planner->serial = (StmtList){0};
    launch(planner, kernel->body, (KernelList){&kernel, 1}, host);
}

static void add_serial(Planner *planner, const Stmt *stmt)
{
    Arena *arena = planner->pass->arena;
    if (stmt->kind != STMT_DECLARE)
        PUSH(arena, planner->serial, stmt);
    else if (stmt->declare.value)
        PUSH(arena, planner->serial,
             stmt_assign(arena, stmt->location, expr_variable(arena, stmt->declare.symbol), stmt->declare.value));
}

static bool lower_spread_loop(Pass *pass, const Region *region, const Stmt *loop, KernelList *kernels)
{
    Grid grid = {0};
    switch (loop->loop.schedule.spread) {
    case SPREAD_TILES:
        return lower_tiles(pass, loop, kernels);
    case SPREAD_ITEMS:
        if (!find_grid(pass, loop, &grid))
            return false;
        grid = with_stores_last(pass->arena, &grid);
        return lower_grid_with_bins(pass, region, &grid, kernels);
    default:
        return lower_groups(pass, loop, kernels);
    }
}

static bool plan_spread_loop(Planner *planner, const Stmt *loop, StmtList *host)
{
    KernelList kernels = {0};
    if (!lower_spread_loop(planner->pass, planner->plan->outline->region, loop, &kernels))
        return false;
    for (const Stmt *inner = loop; inner && inner->loop.schedule.spread == loop->loop.schedule.spread;
         inner = only_inner_loop(inner))
        if (!require_known_to_host(planner, inner))
            return false;
    launch(planner, loop, kernels, host);
    return true;
}

static const Stmt *plan_block(Planner *planner, const Stmt *block);

static bool plan_statement(Planner *planner, const Stmt *stmt, StmtList *host)
{
    Arena *arena = planner->pass->arena;
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (inner, stmt->block.statements)
            if (!plan_statement(planner, *inner, host))
                return false;
        return true;
    }
    bool spread = has_spread_loop(stmt);
    if (!spread && needs_device(planner, stmt)) {
        add_serial(planner, stmt);
        return true;
    }
    flush_serial(planner, host);
    if (!spread) {
        PUSH(arena, *host, stmt);
        return true;
    }
    if (!require_known_to_host(planner, stmt))
        return false;
    if (is_spread(stmt))
        return plan_spread_loop(planner, stmt, host);

    bool loop = stmt->kind == STMT_FOR;
    const Stmt *body = plan_block(planner, loop ? stmt->loop.body : stmt->branch.then);
    const Stmt *otherwise = body && !loop ? plan_block(planner, stmt->branch.otherwise) : NULL;
    if (!body || (!loop && !otherwise))
        return false;
    PUSH(arena, *host,
         loop ? loop_with_body(arena, plain_loop(arena, stmt), body)
              : stmt_if(arena, stmt->location, stmt->branch.condition, body, otherwise));
    return true;
}

static const Stmt *plan_block(Planner *planner, const Stmt *block)
{
    StmtList host = {0};
    if (!plan_statement(planner, block, &host))
        return NULL;
    flush_serial(planner, &host);
    return stmt_block(planner->pass->arena, host);
}

static bool check_schedules(Pass *pass, const Stmt *body)
{
    StmtList loops = stmt_loops(pass->arena, body);
    FOR_EACH (each, loops) {
        const Stmt *loop = *each;
        const Schedule *schedule = &loop->loop.schedule;
        const char *name = loop->loop.iterator->name;
        int lanes = schedule->lanes;
        if (schedule->spread == SPREAD_THREADS)
            return refuse(pass, loop->location, "cannot run loop `%s` on CPU threads in a region on a device", name);
        if (lanes > 1 && lanes != 2 && lanes != 4 && lanes != 8 && lanes != 16)
            return refuse(pass, loop->location, "cannot give loop `%s` %d lanes: OpenCL has 2, 4, 8 or 16", name,
                          lanes);
        if (schedule->spread == SPREAD_NONE && (lanes > 1 || schedule->copies > 1) && has_spread_loop(loop))
            return refuse(pass, loop->location, "cannot run loop `%s` in lockstep around loops of work-items", name);
    }
    return true;
}

/* A device has no streaming stores. */
static const Stmt *stop_streaming(Arena *arena, const Stmt *stmt, void *data)
{
    (void)data;
    if (stmt->kind != STMT_FOR || !stmt->loop.schedule.streaming)
        return stmt;
    Stmt *copy = stmt_copy(arena, stmt);
    copy->loop.schedule.streaming = false;
    return copy;
}

static SymbolList uses_of_launch(Arena *arena, const Stmt *stmt, const void *data)
{
    const Plan *plan = data;
    SymbolList used = {0};
    int number = stmts_index(plan->launches, stmt);
    if (number >= 0)
        FOR_EACH (parameter, plan->kernels.items[number]->parameters)
            PUSH(arena, used, parameter->source);
    return used;
}

/* A region that is only being asked about has not been outlined, so its arrays may have no lengths. */
static void share_buffers(Arena *arena, Plan *plan)
{
    SymbolList scratch = {0}, buffers = {0};
    FOR_EACH (array, plan->outline->region->scratch)
        if (symbols_contain(plan->buffers, *array) && (*array)->dimensions[0])
            PUSH(arena, scratch, *array);
    plan->sharing = share_storage(arena, plan->host, scratch, uses_of_launch, plan);
    FOR_EACH (symbol, plan->buffers) {
        SymbolList group = sharers_of(plan->sharing, *symbol);
        if (!group.count || group.items[0] == *symbol)
            PUSH(arena, buffers, *symbol);
    }
    plan->buffers = buffers;
}

bool plan_region(Pass *pass, const Outline *outline, Plan *plan)
{
    const Stmt *body = stmt_rewrite(pass->arena, outline->region->body, stop_streaming, NULL);
    if (!check_schedules(pass, body))
        return false;
    if (!outline->exact)
        body = use_native_extremes(pass->arena, body);
    *plan = (Plan){.outline = outline};
    Planner planner = {.pass = pass, .plan = plan};
    for (int known = -1; known != planner.cells.count;) {
        known = planner.cells.count;
        stmt_visit(body, find_cells, &planner);
    }
    plan->host = plan_block(&planner, body);
    FOR_EACH (kernel, plan->kernels) {
        const Stmt *runaway = find_runaway_loop(pass->arena, body, (*kernel)->body);
        if (runaway)
            return refuse(pass, runaway->location, "cannot run this loop in a work-group: its data end it");
    }
    if (plan->host)
        share_buffers(pass->arena, plan);
    return plan->host != NULL;
}
