/* New variables, arrays and statements, behind whet/tree.h. They get their place in the source from whet_replace. */
#include "ast/walk.h"
#include "autotune/specialize/building.h"

#include <ctype.h>
#include <string.h>

/* The compiler or a standard header may define these, and then no variable can have the name. */
static const char MACROS[] = " and and_eq bitand bitor compl complex errno i386 imaginary linux math_errhandling "
                             "noreturn not not_eq or or_eq unix xor xor_eq ";

static bool is_among(const char *words, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = words; (at = strstr(at, name)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static bool is_keyword(const char *name)
{
    static const char KEYWORDS[] = " asm auto bool break case char const continue default do double else enum extern "
                                   "false float for goto if inline int "
                                   "long register restrict return short signed sizeof static struct switch true "
                                   "typedef typeof union unsigned void volatile while "
                                   "alignas alignof constexpr nullptr static_assert thread_local typeof_unqual ";
    return is_among(KEYWORDS, name);
}

/* A copy that outlives the specializer's own; NULL after refusing. */
static const char *identifier(whet_variant *variant, const char *name)
{
    bool valid = name && islower((unsigned char)*name);
    for (const char *at = name; valid && *at; at++)
        valid = isalnum((unsigned char)*at) || *at == '_';
    if (!valid || is_keyword(name))
        return refuse_invalid(variant,
                              "`%s` cannot be a name: that is a word of C, no keyword, that starts with a small letter",
                              name ? name : "");
    return arena_format(variant->arena, is_among(MACROS, name) ? "my_%s" : "%s", name);
}

const whet_expression *whet_new_variable(whet_variant *variant, const char *name, const char *type)
{
    Scalar scalar = TYPE_BOOL;
    if (!(name = identifier(variant, name)) || !type_named(variant, type, &scalar))
        return NULL;
    return expression_handle(
        variant, expr_variable(variant->arena, symbol_new(variant->arena, name, STORAGE_LOCAL, scalar_type(scalar))));
}

static bool is_taken(whet_variant *variant, const char *label)
{
    if (variant->region)
        whet_loops(&(whet_region){variant, NULL}); /* so that each has a handle */
    FOR_EACH (loop, variant->loops)
        if (strcmp((*loop)->iterator->label, label) == 0)
            return true;
    return false;
}

/* Labels a new iterator after `wanted`, with a number if another has that label. */
static void give_label(whet_variant *variant, Symbol *iterator, const char *wanted)
{
    iterator->label = wanted;
    for (int number = 2; is_taken(variant, iterator->label); number++)
        iterator->label = arena_format(variant->arena, "%s:%d", wanted, number);
    loop_handle(variant, iterator);
}

const whet_expression *whet_new_counter(const whet_loop *site, const char *name)
{
    if (!site || !(name = identifier(site->variant, name)))
        return NULL;
    Symbol *iterator = symbol_iterator(site->variant->arena, name);
    give_label(site->variant, iterator, whet_at(site, name));
    return expression_handle(site->variant, expr_variable(site->variant->arena, iterator));
}

whet_array *whet_new_array(whet_variant *variant, const char *name, const char *type,
                           const whet_expression *const *lengths)
{
    Scalar scalar = TYPE_BOOL;
    if (!variant->region || !(name = identifier(variant, name)) || !type_named(variant, type, &scalar))
        return NULL;
    Symbol *array = symbol_new(variant->arena, name, STORAGE_SCRATCH, scalar_type(scalar));
    for (; lengths && array->rank < MAX_RANK && lengths[array->rank]; array->rank++) {
        const Expr *length = array->dimensions[array->rank] = as_index(lengths[array->rank], "length");
        if (!length)
            return NULL;
        const char *reason = why_unknown_before(variant->arena, variant->region, length);
        if (reason)
            return refuse_invalid(variant, "the length `%s` of `%s` is not known before the region: it %s",
                                  whet_expression_text(lengths[array->rank]), name, reason);
    }
    if (!lengths || !array->rank || lengths[array->rank])
        return refuse_invalid(variant, "`%s` must have from 1 to %d dimensions", name, MAX_RANK);
    return array_handle(variant, array);
}

const whet_statement *whet_declare(const whet_expression *variable, const whet_expression *value)
{
    if (!variable || !value)
        return NULL;
    whet_variant *variant = variable->variant;
    if (!whet_is_variable(variable) || variable->expr->symbol->storage != STORAGE_LOCAL)
        return refuse_invalid(variant, "`%s` is no local variable, and cannot be declared",
                              whet_expression_text(variable));
    return statement_handle(variant, stmt_declare(variant->arena, (Location){0}, variable->expr->symbol,
                                                  converted(variant->arena, variable->expr->type.scalar, value->expr)));
}

const whet_statement *whet_assign(const whet_expression *target, const whet_expression *value)
{
    if (!target || !value)
        return NULL;
    whet_variant *variant = target->variant;
    return statement_handle(variant, stmt_assign(variant->arena, (Location){0}, target->expr,
                                                 converted(variant->arena, target->expr->type.scalar, value->expr)));
}

const whet_statement *whet_if(const whet_expression *condition, const whet_statement *then,
                              const whet_statement *otherwise)
{
    if (!condition || !then || !otherwise)
        return NULL;
    Arena *arena = condition->variant->arena;
    return statement_handle(
        condition->variant,
        stmt_if(arena, (Location){0}, converted(arena, TYPE_BOOL, condition->expr), then->stmt, otherwise->stmt));
}

const whet_statement *whet_for(const whet_expression *counter, const whet_expression *begin, const whet_expression *end,
                               long step, const whet_statement *body)
{
    const Expr *lower = as_index(begin, "bound"), *upper = as_index(end, "bound");
    if (!counter || !lower || !upper || !body)
        return NULL;
    whet_variant *variant = counter->variant;
    if (!whet_is_variable(counter) || counter->expr->symbol->storage != STORAGE_ITERATOR)
        return refuse_invalid(variant, "`%s` is no counter: whet_new_counter makes one", whet_expression_text(counter));
    if (step < 1)
        return refuse_invalid(variant, "the step of loop `%s` must be positive", counter->expr->symbol->label);
    return statement_handle(
        variant, stmt_for(variant->arena, (Location){0}, counter->expr->symbol, lower, upper, step, body->stmt));
}

const whet_statement *whet_sequence(whet_variant *variant, const whet_statement *const *statements, int count)
{
    StmtList list = {0};
    for (int k = 0; k < count; k++) {
        if (!statements[k])
            return NULL;
        stmts_splice(variant->arena, &list, statements[k]->stmt);
    }
    return statement_handle(variant, stmt_block(variant->arena, list));
}

static const Expr *substitute_pair(Arena *arena, const Expr *expr, void *data)
{
    const Expr *const *pair = (const Expr *const *)data;
    return substituted(arena, expr, pair[0], pair[1]);
}

const whet_statement *whet_substitute_in(const whet_statement *statement, const whet_expression *old,
                                         const whet_expression *replacement)
{
    if (!statement || !can_substitute(old, replacement))
        return NULL;
    Arena *arena = statement->variant->arena;
    const Expr *pair[] = {old->expr, converted(arena, old->expr->type.scalar, replacement->expr)};
    return statement_handle(statement->variant, stmt_map_exprs(arena, statement->stmt, substitute_pair, (void *)pair));
}

const whet_statement *whet_duplicate(const whet_statement *statement)
{
    if (!statement)
        return NULL;
    whet_variant *variant = statement->variant;
    const Stmt *copy = labelled_copy(variant->arena, statement->stmt, "copy");
    StmtList loops = stmt_loops(variant->arena, copy);
    FOR_EACH (loop, loops) {
        Symbol *iterator = (Symbol *)(*loop)->loop.iterator; /* not yet shown to anyone */
        give_label(variant, iterator, iterator->label);
    }
    return statement_handle(variant, copy);
}
