/* The CPU backend: C with OpenMP threads and GNU vectors.
 *
 * What a thread runs is a function of its own. Compilers outline parallel regions themselves, but lose `restrict` and
 * sometimes the target's instructions on the way. */
#include "ast/passes/determinism.h"
#include "ast/passes/lower_host.h"
#include "ast/passes/lower_lanes.h"
#include "ast/passes/lower_threads.h"
#include "ast/passes/overlap.h"
#include "ast/simplify.h"
#include "ast/verify.h"
#include "ast/walk.h"
#include "backends/backend.h"
#include "backends/hosted_work.h"
#include "backends/openmp/vectors.h"
#include "backends/region_function.h"

#include <string.h>

static const char SUPPORT[] = {
#include "backends/openmp/embedded/support.h.inc"
};

static const char FUSED[] = {
#include "backends/openmp/embedded/fused.h.inc"
};

typedef struct {
    Vectors vectors;
    Text functions;
    const Outline *outline;
    int parts; /* functions for threads so far */
    bool deterministic;
    bool fuses; /* the trees say where products are fused with sums */
} Unit;

static const char *name_vector(Printer *printer, Type type)
{
    return vector_type(&((Unit *)printer->data)->vectors, type);
}

static const char *write_expr(Printer *printer, const Expr *expr)
{
    Unit *unit = printer->data;
    Type type = expr->type;
    if (unit->fuses && expr_is(expr, OP_FMA) && fills_register(type, unit->vectors.device->vector_bytes))
        return arena_format(printer->text->arena, "whet_fused_p%c%d(%s)", type.scalar == TYPE_F32 ? 's' : 'd',
                            8 * scalar_bytes(type.scalar) * type.lanes, print_arguments(printer, expr));
    return type.lanes > 1 ? vector_expr(&unit->vectors, printer, expr) : HOST_DIALECT.expr(printer, expr);
}

static void open_function(Printer *printer, const Unit *unit)
{
    text_add(printer->text, "\n{\n%s", clang_contraction(unit->outline->unfused));
    printer->text->depth++;
}

static void close_function(Printer *printer, Unit *unit)
{
    printer->text->depth--;
    text_add(printer->text, "}\n");
    text_add(&unit->functions, "\n%s", printer->text->data);
}

/* Defines a function that runs the block, and prints the call. */
static void write_part(Printer *caller, const Stmt *block)
{
    Unit *unit = caller->data;
    Arena *arena = caller->text->arena;
    Text text = {.arena = arena};
    Printer printer = {.text = &text, .dialect = caller->dialect, .data = unit};
    const char *name = arena_format(arena, "%s_part%d", unit->outline->name, ++unit->parts);
    SymbolList used = stmt_used(arena, block), declared = stmt_declared(arena, block),
               assigned = stmt_assigned(arena, block), stored = stmt_assigned(arena, unit->outline->region->body),
               results = {0};
    /* Printing a subscript brings in the array's dimensions. */
    for (int k = 0; k < used.count; k++)
        for (int dimension = 1; dimension < used.items[k]->rank; dimension++) {
            SymbolList sizes =
                stmt_used(arena, stmt_if(arena, block->location, used.items[k]->dimensions[dimension], NULL, NULL));
            FOR_EACH (size, sizes)
                symbols_add(arena, &used, *size);
        }

    text_add(&text, "%sstatic void %s(", unit->vectors.target, name);
    text_add(caller->text, "%s(", name);
    const char *separator = "";
    FOR_EACH (symbol, used) {
        if (symbols_contain(declared, *symbol))
            continue;
        bool written = symbols_contain(assigned, *symbol), result = written && !(*symbol)->rank;
        /* C adds no `const` to the rows behind a table. */
        written = written || ((*symbol)->table && symbols_contain(stored, *symbol));
        text_add(&text, "%s%s", separator, print_parameter(&printer, unit->outline, *symbol, written));
        text_add(caller->text, "%s%s%s", separator, result ? "&" : "", print_name(caller, *symbol));
        if (result)
            PUSH(arena, results, *symbol);
        separator = ", ";
    }
    text_add(caller->text, ");\n");
    text_add(&text, *separator ? ")" : "void)");
    open_function(&printer, unit);
    print_copies(&printer, results, true);
    print_statements(&printer, block);
    print_copies(&printer, results, false);
    close_function(&printer, unit);
}

static void write_threads(Printer *printer, const Stmt *loop)
{
    int scope = printer->scope.count;
    const char *count = print_expr(printer, loop->loop.upper), *range = print_bind(printer, loop->loop.iterator);
    /* OpenMP takes a microsecond to start even a team of one. */
    text_add(printer->text, "if (%s == 1) {\n    long %s = 0;\n", count, range);
    Text call = {.arena = printer->text->arena};
    Printer caller = *printer;
    caller.text = &call;
    write_part(&caller, loop->loop.body);
    /* A caller that is in a parallel region has the processors already, even where OpenMP would nest teams. So no team
     * is larger than whet_threads(), which is how many parts scratch memory has. */
    text_add(printer->text, "    %s} else {\n#pragma omp parallel for schedule(%s) if (whet_threads() > 1)\n",
             call.data, loop->loop.schedule.grain > 1 ? "dynamic" : "static");
    text_add(printer->text, "    for (long %s = 0; %s < %s; %s++)\n        %s}\n", range, range, count, range,
             call.data);
    printer->scope.count = scope;
}

static void write_tasks(Printer *printer, const Stmt *block)
{
    text_add(printer->text, "#pragma omp parallel sections if (whet_threads() > 1)\n{\n");
    printer->text->depth++;
    FOR_EACH (task, block->block.statements) {
        text_add(printer->text, "#pragma omp section\n");
        write_part(printer, *task);
    }
    printer->text->depth--;
    text_add(printer->text, "}\n");
}

/* The few iterations that run in narrower vectors, or none, fetch nothing. */
static void write_prefetch(Printer *printer, const Expr *element)
{
    if (element->kind == EXPR_ELEMENT && element->type.lanes * scalar_bytes(element->type.scalar) > 16)
        text_add(printer->text, "__builtin_prefetch%s;\n", print_pointer(printer, element));
}

/* Vectors should not straddle cache lines. */
static void write_local_array(Printer *printer, const Symbol *array)
{
    const Expr *length = array_length(printer->text->arena, array);
    text_add(printer->text, "%s %s[%ld]%s;\n", print_type(printer, array->type), print_bind(printer, array),
             length->integer, length->integer * scalar_bytes(array->type.scalar) > 64 ? " whet_aligned_to_line" : "");
}

static void write_masked_store(Printer *printer, const Expr *target, const Expr *value)
{
    const char *store = vector_masked_store(&((Unit *)printer->data)->vectors, target->type),
               *pointer = print_pointer(printer, target->operands[0]), *mask = print_expr(printer, target->operands[1]);
    text_add(printer->text, "%s(%s, %s, %s);\n", store, pointer, mask, print_expr(printer, value));
}

static bool write_stmt(Printer *printer, const Stmt *stmt)
{
    Unit *unit = printer->data;
    const char *stream = stmt->kind == STMT_ASSIGN && stmt->assign.streaming
                             ? vector_stream(&unit->vectors, stmt->assign.target->type)
                             : NULL;
    if (stream)
        text_add(printer->text, "%s(%s, %s);\n", stream, print_pointer(printer, stmt->assign.target),
                 print_expr(printer, stmt->assign.value));
    else if (stmt->kind == STMT_ASSIGN && expr_is(stmt->assign.target, OP_MASKED))
        write_masked_store(printer, stmt->assign.target, stmt->assign.value);
    else if (stmt->kind == STMT_FOR && stmt->loop.schedule.spread == SPREAD_THREADS)
        write_threads(printer, stmt);
    else if (stmt->kind == STMT_BLOCK && stmt->block.tasks)
        write_tasks(printer, stmt);
    else if (is_prefetch(stmt))
        write_prefetch(printer, stmt->declare.value->operands[0]);
    else if (stmt->kind == STMT_DECLARE && stmt->declare.symbol->rank)
        write_local_array(printer, stmt->declare.symbol);
    else if (stmt->kind == STMT_BARRIER)
        text_add(printer->text, "whet_fence();\n");
    else
        return false;
    return true;
}

static const Dialect DIALECT = {.vector_name = name_vector, .expr = write_expr, .stmt = write_stmt};

/* The function with the outline's own name must run on any processor, to say no. */
static void write_dispatch(Unit *unit, const char *shortcut, const char *tuned)
{
    Text text = {.arena = unit->functions.arena};
    Printer printer = {.text = &text, .dialect = &HOST_DIALECT};
    print_region_signature(&printer, unit->outline, unit->outline->name);
    text_add(&text, "\n{\n");
    text.depth++;
    text_add(&text, "return ");
    for (const char *rest = unit->vectors.device->instructions; *rest; rest += *rest == ',') {
        int length = (int)strcspn(rest, ",");
        text_add(&text, "whet_cpu_has(\"%.*s\") && ", length, rest);
        rest += length;
    }
    const char *arguments = region_forwarded_arguments(&printer, unit->outline);
    if (shortcut)
        text_add(&text, "(%s(%s) || %s(%s));\n", shortcut, arguments, tuned, arguments);
    else
        text_add(&text, "%s(%s);\n", tuned, arguments);
    close_function(&printer, unit);
}

static void write_function(Unit *unit, const Outline *outline, const char *name)
{
    Text text = {.arena = unit->functions.arena};
    Printer printer = {.text = &text, .dialect = &DIALECT, .data = unit};
    unit->outline = outline;

    text_add(&text, "%s", unit->vectors.target);
    print_region_signature(&printer, outline, name);
    open_function(&printer, unit);
    print_region_entry(&printer, outline);
    if (outline->region->scratch.count)
        print_scratch(&printer, outline->region->scratch, outline->region->body);
    print_work_begin(&printer, outline);
    text_add(&text, "\n");
    print_statements(&printer, outline->region->body);
    print_work_end(&printer);
    if (outline->region->scratch.count)
        text_add(&text, "whet_deallocate(whet, whet_block);\n");
    if (outline->kept)
        text_add(&text, "if (!(%s))\n    return 0;\n", print_expr(&printer, outline->kept));
    print_region_exit(&printer, outline);
    close_function(&printer, unit);
}

static const Outline *lowered(Pass *pass, Unit *unit, const Outline *outline)
{
    StmtList loops = stmt_loops(pass->arena, outline->region->body);
    FOR_EACH (loop, loops)
        if ((*loop)->loop.schedule.spread != SPREAD_NONE && (*loop)->loop.schedule.spread != SPREAD_THREADS) {
            refuse(pass, (*loop)->location, "cannot run loop `%s` on the CPU: it has no work-items",
                   (*loop)->loop.iterator->label);
            return NULL;
        }
    Arena *arena = pass->arena;
    const Device *device = unit->vectors.device;
    Outline *copy = arena_copy(arena, outline, sizeof *outline);
    const Region *region =
        outline->draft ? lower_draft(pass, outline->region, outline->draft, &copy->kept) : outline->region;
    const Stmt *body = fit_lanes(arena, region->body, device->vector_bytes, *device->instructions);
    if (unit->deterministic)
        body = without_aligned_starts(arena, body);
    copy->region = region_with_body(pass, region, lower_shared_threads(arena, lower_prefetches(arena, body)));
    region = lower_buffers(pass, lower_threads(pass, copy, device->cores));
    body = lower_host_lanes(arena, lower_overlaps(arena, region->body));
    copy->region =
        region_with_body(pass, region, unit->fuses ? fuse_products(arena, body, device->vector_bytes) : body);
    const char *fault = verify_region(pass->arena, copy->region);
    if (fault)
        refuse(pass, region->location, "a bug in whet: lowering made an invalid tree: %s", fault);
    return fault ? NULL : copy;
}

static bool write_region(Pass *pass, Unit *unit, const Outline *outline)
{
    const Outline *tuned = lowered(pass, unit, outline),
                  *shortcut = tuned && outline->shortcut ? lowered(pass, unit, outline->shortcut) : NULL;
    if (!tuned || (outline->shortcut && !shortcut))
        return false;
    bool dispatches = *unit->vectors.target || shortcut;
    const char *name = dispatches ? arena_format(pass->arena, "%s_tuned", outline->name) : outline->name,
               *first = shortcut ? arena_format(pass->arena, "%s_guessed", outline->name) : NULL;
    unit->parts = 0;
    if (shortcut)
        write_function(unit, shortcut, first);
    write_function(unit, tuned, name);
    if (dispatches)
        write_dispatch(unit, first, name);
    return true;
}

bool openmp_write(Pass *pass, const Device *device, const char *prefix, OutlineList outlines, BackendCode *code)
{
    Arena *arena = pass->arena;
    const char *target = *device->instructions ? arena_format(arena, "whet_target(\"%s\") ", device->instructions) : "";
    Unit unit = {.vectors = {device, prefix, target, pass->exact, .definitions = {.arena = arena}},
                 .functions = {.arena = arena},
                 .deterministic = pass->deterministic,
                 .fuses = pass->deterministic && !pass->exact && strstr(device->instructions, "fma")};
    FOR_EACH (outline, outlines)
        if (!write_region(pass, &unit, *outline))
            return false;
    *code = (BackendCode){.text = arena_format(arena, "%s%s\n%s%s", SUPPORT, unit.fuses ? FUSED : "",
                                               text_string(&unit.vectors.definitions), text_string(&unit.functions))};
    return true;
}
