/* whet_replace and whet_assume. whet cannot prove what a specializer's own pass claims, but it holds the result to all
 * that the other passes and the backends take for granted in a tree. */
#include "ast/analysis/overruns.h"
#include "ast/analysis/rounding.h"
#include "ast/print.h"
#include "ast/simplify.h"
#include "ast/verify.h"
#include "ast/walk.h"
#include "autotune/specialize/building.h"
#include "autotune/specialize/steps.h"

#include <string.h>

typedef struct {
    Arena *arena;
    Location location;
    StmtList seen;
} Settling;

static bool note_statement(const Stmt *stmt, void *data)
{
    Settling *settling = data;
    PUSH(settling->arena, settling->seen, stmt);
    return true;
}

/* Analyses know a statement by its address, so none may stand twice. */
static const Stmt *settle(Arena *arena, const Stmt *stmt, void *data)
{
    Settling *settling = data;
    /* In place, so that the handles of statements that were just built stay good. */
    if (!stmt->location.line)
        ((Stmt *)stmt)->location = settling->location;
    if (stmts_index(settling->seen, stmt) >= 0)
        return stmt_copy(arena, stmt);
    note_statement(stmt, data);
    return stmt;
}

static Region *with_replacement(Pass *pass, const Region *region, const Stmt *old, const Stmt *replacement)
{
    Arena *arena = pass->arena;
    Settling settling = {arena, old->location, {0}};
    stmt_visit(stmt_replace(arena, region->body, old, NULL), note_statement, &settling);
    Region *result = region_replace(pass, region, old, stmt_rewrite(arena, replacement, settle, &settling));
    SymbolList used = stmt_used(arena, replacement);
    FOR_EACH (symbol, used)
        if ((*symbol)->storage == STORAGE_SCRATCH)
            symbols_add(arena, &result->scratch, *symbol);
    return region_without_unused(pass, result);
}

/* What is wrong with the tree; or NULL. */
static const char *find_fault(Arena *arena, const Region *before, const Region *after)
{
    const char *fault = verify_region(arena, after);
    if (fault)
        return fault;
    SymbolList allowed = assigned_outside(arena, before->body), assigned = assigned_outside(arena, after->body);
    FOR_EACH (symbol, assigned)
        if ((*symbol)->storage != STORAGE_SCRATCH && !symbols_contain(allowed, *symbol))
            return arena_format(arena, "it sets `%s`, which the region only read, or had ceased to set",
                                (*symbol)->name);
    FOR_EACH (array, after->scratch)
        for (int k = 0; k < (*array)->rank && !symbols_contain(before->scratch, *array); k++)
            if ((*array)->dimensions[k] && (fault = why_unknown_before(arena, after, (*array)->dimensions[k])))
                return arena_format(arena, "a length of `%s` is not known before the region: it %s", (*array)->name,
                                    fault);
    StmtList loops = stmt_loops(arena, after->body);
    FOR_EACH (loop, loops) {
        SymbolList changed = stmt_changed(arena, *loop);
        if (expr_uses_any((*loop)->loop.lower, changed) || expr_uses_any((*loop)->loop.upper, changed))
            return arena_format(arena, "loop `%s` changes its own bounds", (*loop)->loop.iterator->label);
    }
    return NULL;
}

/* Refuses a subscript that leaves its dimension at the tuned sizes, and has the original run where else one would. */
static const Region *without_overruns(Pass *pass, const whet_pass *own, Region *region, const Stmt *replacement,
                                      const Scope *scope, Location location)
{
    Arena *arena = pass->arena;
    OverrunList overruns = find_overruns(pass->analyzer, region, replacement, scope);
    FOR_EACH (overrun, overruns) {
        long avoided = 1;
        if ((overrun->avoided->kind == EXPR_CONSTANT && !overrun->avoided->integer) ||
            (tuned_value(pass->analyzer, overrun->avoided, &avoided) && !avoided))
            return refuse(pass, location, "%s made an invalid tree: in `%s`, `%s` does not stay from 0 to below `%s`",
                          own->name, expr_text(arena, overrun->element),
                          expr_text(arena, overrun->element->operands[overrun->dimension]),
                          expr_text(arena, overrun->element->symbol->dimensions[overrun->dimension]));
        if (!exprs_contain(region->assumptions, overrun->avoided) &&
            !why_unknown_before(arena, region, overrun->avoided))
            PUSH(arena, region->assumptions, overrun->avoided);
    }
    return region;
}

static const char *running_name(const whet_variant *variant)
{
    return variant->running ? variant->running : "";
}

/* A specializer that had the roundings kept may still change them itself. Returns false after refusing. */
static bool may_change_roundings(whet_variant *variant, const whet_pass *own, Location location)
{
    if (!variant->pass.exact || (variant->exact_for && !strcmp(variant->exact_for, running_name(variant))))
        return true;
    const char *reason = variant->exact_for
                             ? arena_format(variant->arena, "the specializer `%s` needs them kept", variant->exact_for)
                         : variant->request->exact ? "--math exact keeps them"
                                                   : "they are kept, since floats decide an integer or a loop's end";
    return refuse(&variant->pass, location, "%s would change roundings, and %s", own->name, reason);
}

void whet_keep_roundings(whet_variant *variant)
{
    if (!variant->region || variant->pass.exact)
        return;
    variant->pass.exact = true;
    variant->exact_for = running_name(variant);
}

static const char *describe(const whet_statement *old)
{
    Arena *arena = old->variant->arena;
    const whet_loop *loop = whet_loop_of(old), *around = whet_loop_around(old);
    return loop ? arena_format(arena, "rewrite loop %s", loop->iterator->label)
                : arena_format(arena, "rewrite line %d%s%s", old->stmt->location.line, around ? " in loop " : "",
                               around ? around->iterator->label : "");
}

/* Returns NULL after refusing. */
static const Region *replace(whet_variant *variant, const whet_pass *own, const whet_statement *old,
                             const whet_statement *replacement)
{
    Pass *pass = &variant->pass;
    const Region *region = variant->region;
    StmtList path = path_to(old);
    if (!old || !replacement)
        return refuse(pass, region->location, "invalid tree: %s was given a null statement", own->name);
    if (path.count < 2)
        return refuse(pass, region->location,
                      "invalid tree: %s is to replace a statement that is not in the region, or no longer", own->name);
    if (!own->keeps_bits && !may_change_roundings(variant, own, old->stmt->location))
        return NULL;
    if (!require_unscheduled(pass, path.items[1]) || !require_unscheduled(pass, replacement->stmt))
        return NULL;
    Region *result = with_replacement(pass, region, old->stmt, replacement->stmt);
    const char *fault = find_fault(pass->arena, region, result);
    if (fault)
        return refuse(pass, old->stmt->location, "%s made an invalid tree: %s", own->name, fault);
    return without_overruns(pass, own, result, replacement->stmt, scope_of(pass->arena, region->body, old->stmt),
                            old->stmt->location);
}

void whet_replace(whet_variant *variant, const whet_pass *pass, const whet_statement *old,
                  const whet_statement *replacement)
{
    if (!pass || !pass->name || !*pass->name || !pass->claim || !*pass->claim) {
        refuse_invalid(variant, "whet_replace needs a pass with a name and a claim");
        return;
    }
    const char *name = arena_format(variant->arena, "%s", pass->name);
    if (!begin_step(variant, name))
        return;
    const Region *result = replace(variant, pass, old, replacement);
    end_step(variant, result, name, "%s", result ? describe(old) : "");
    if (!result || !variant->region)
        return;
    variant->steps.items[variant->steps.count - 1].claim = arena_format(variant->arena, "%s", pass->claim);
    /* The claim was made for the roundings as they are written. */
    if (!variant->pass.exact &&
        floats_decide_integers(variant->arena, variant->request->program, (RegionList){&result, 1}).message)
        whet_keep_roundings(variant);
}

void whet_assume(whet_variant *variant, const whet_expression *condition)
{
    if (!condition)
        refuse_invalid(variant, "whet_assume was given a null condition");
    if (!condition || !begin_step(variant, VERSION))
        return;
    Pass *pass = &variant->pass;
    const Expr *test = converted(variant->arena, TYPE_BOOL, condition->expr);
    const char *text = expr_text(variant->arena, test);
    Region *result = region_copy(pass, variant->region);
    PUSH(variant->arena, result->assumptions, simplify(variant->arena, test));
    long holds = 1;
    const char *reason = why_unknown_before(variant->arena, variant->region, test);
    if (reason)
        variant->region = refuse(pass, result->location, "cannot test `%s` before the region: it %s", text, reason);
    else if (tuned_value(pass->analyzer, test, &holds) && !holds)
        variant->region = refuse(pass, result->location, "`%s` does not hold at the tuned sizes", text);
    else
        end_step(variant, result, VERSION, "test at run time that %s", text);
}
