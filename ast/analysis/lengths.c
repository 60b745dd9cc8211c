#include "ast/analysis/lengths.h"

#include "ast/analysis/footprint.h"
#include "ast/passes/normalize.h"
#include "ast/print.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum { MOST_NODES = 80 };

static const Expr *without_prelude(Arena *arena, const Region *sketch, const Expr *expr)
{
    for (int k = sketch->prelude.count; k-- > 0;) {
        const Stmt *definition = sketch->prelude.items[k];
        expr = expr_replace(arena, expr, expr_variable(arena, definition->declare.symbol), definition->declare.value);
    }
    return expr;
}

static bool find_stranger(const Expr *expr, void *data)
{
    if (expr->symbol && expr->symbol->parameter < 0)
        *(const Symbol **)data = expr->symbol;
    return true;
}

static bool find_doubt(const Expr *expr, void *data)
{
    *(bool *)data |= expr_is(expr, OP_UNKNOWN) || scalar_is_float(expr->type.scalar) ||
                     (expr->symbol && expr->symbol->parameter < 0);
    return true;
}

/* Where the access ends when each loop around it is in its last iteration; or NULL if the arguments do not tell. */
static const Expr *last_reach(Arena *arena, const Region *sketch, const Access *access)
{
    const Expr *zero = expr_index(arena, 0),
               *end = fold_constant(arena, OP_ADD, element_offset(arena, access->element), 1);
    for (const Scope *scope = access->scope; scope; scope = scope->parent) {
        const Stmt *loop = scope->loop;
        if (!loop) {
            end = expr_select(arena, scope->condition, end, zero);
            continue;
        }
        const Expr *trips = loop_trips(arena, loop);
        const Expr *way = fold_constant(arena, OP_MULTIPLY, fold_constant(arena, OP_ADD, trips, -1), loop->loop.step);
        end = expr_replace(arena, end, expr_variable(arena, loop->loop.iterator),
                           fold(arena, OP_ADD, loop->loop.lower, way));
        end = expr_select(arena, fold(arena, OP_GREATER, trips, zero), end, zero);
        if (expr_nodes(end, MOST_NODES) > MOST_NODES)
            return NULL;
    }
    bool in_doubt = false;
    end = without_prelude(arena, sketch, end);
    expr_visit(end, find_doubt, &in_doubt);
    return in_doubt || expr_uses_any(end, stmt_assigned(arena, sketch->body)) ? NULL : simplify(arena, end);
}

static const Expr *certain_end(Arena *arena, const Region *sketch, const Symbol *array)
{
    const Expr *end = expr_index(arena, 0);
    AccessList accesses = accesses_to(arena, region_accesses(arena, sketch), array);
    FOR_EACH (access, accesses) {
        const Expr *reach = expr_nodes(end, MOST_NODES) < MOST_NODES ? last_reach(arena, sketch, access) : NULL;
        end = reach && !expr_contains(end, reach) ? fold(arena, OP_MAX, end, reach) : end;
    }
    return end;
}

static const Expr *in_elements(Arena *arena, const Expr *end, long fields)
{
    return fields > 1 ? fold_constant(arena, OP_DIVIDE, fold_constant(arena, OP_ADD, end, fields - 1), fields) : end;
}

static Length footprint_length(Analyzer *analyzer, const Region *sketch, const Parameter *parameter,
                               const Footprint *footprint)
{
    Arena *arena = analyzer->arena;
    if (footprint->unbounded)
        return (Length){.unknown = arena_format(arena, "nothing bounds the subscript of `%s` on line %d",
                                                expr_text(arena, footprint->unbounded), footprint->location.line)};
    long begin = 0;
    if (footprint->exact && tuned_value(analyzer, footprint->begin, &begin) && begin < 0)
        return (Length){.unknown = arena_format(arena, "it is used from element %ld on, before its start", begin)};

    const Expr *end = without_prelude(arena, sketch, footprint->end);
    const Symbol *stranger = NULL;
    expr_visit(end, find_stranger, (void *)&stranger);
    if (stranger)
        return (Length){.unknown = arena_format(arena, "it depends on `%s`, which is not a parameter", stranger->name)};
    long fields = (long)parameter->element_bytes / scalar_bytes(footprint->array->type.scalar);
    return (Length){
        .elements = in_elements(arena, end, fields),
        .least = in_elements(arena, footprint->rough ? certain_end(arena, sketch, footprint->array) : end, fields)};
}

static Length parameter_length(Analyzer *analyzer, const Region *sketch, FootprintList footprints,
                               const Program *program, int index)
{
    const Parameter *parameter = &program->parameters.items[index];
    if (parameter->escapes)
        return (Length){.unknown = "it is handed to code that whet cannot see into"};
    Length length = {0};
    FOR_EACH (footprint, footprints) {
        if (footprint->array->parameter != index)
            continue;
        Length part = footprint_length(analyzer, sketch, parameter, footprint);
        if (!part.elements)
            return part;
        length.least = length.least ? fold(analyzer->arena, OP_MAX, length.least, part.least) : part.least;
        length.elements =
            length.elements ? fold(analyzer->arena, OP_MAX, length.elements, part.elements) : part.elements;
    }
    const Expr *zero = expr_index(analyzer->arena, 0);
    return length.elements ? length : (Length){.elements = zero, .least = zero};
}

/* A footprint rests on the assumption that no row is shorter than 0. Where one is, any offset may be reached. */
static const Expr *first_byte(Arena *arena, const Region *sketch, FootprintList footprints, int index)
{
    const Expr *zero = expr_index(arena, 0), *first = zero;
    FOR_EACH (footprint, footprints) {
        const Symbol *array = footprint->array;
        if (array->parameter != index || footprint->unbounded)
            continue;
        const Expr *bytes = fold_constant(arena, OP_MULTIPLY, footprint->begin, scalar_bytes(array->type.scalar));
        for (int k = 1; k < array->rank; k++)
            bytes = expr_select(arena, fold(arena, OP_LESS, array->dimensions[k], zero), expr_index(arena, -(1L << 60)),
                                bytes);
        bytes = simplify(arena, without_prelude(arena, sketch, bytes));
        const Symbol *stranger = NULL;
        expr_visit(bytes, find_stranger, (void *)&stranger);
        first = stranger ? first : fold(arena, OP_MIN, first, bytes);
    }
    return expr_is_integer(first, 0) ? NULL : first;
}

typedef struct {
    const Program *program;
    int array;
    const Parameter *stranger;
} RowSearch;

static bool find_other_row(const Expr *expr, void *data)
{
    RowSearch *search = data;
    const Parameter *parameters = search->program->parameters.items;
    const Parameter *used = expr->symbol ? &parameters[expr->symbol->parameter] : NULL;
    if (!used || !used->many)
        return true;
    const Parameter *table = &parameters[used->holder];
    while (table->single)
        table = &parameters[table->holder];
    const Parameter *own = &parameters[search->array];
    while (own->origin == ORIGIN_MEMBER && &parameters[own->holder] != table)
        own = &parameters[own->holder];
    if (own->origin != ORIGIN_MEMBER)
        search->stranger = used;
    return true;
}

/* Where the elements of a holder may differ, a number in them only says how long the rows beside it are. */
static Length within_own_row(Arena *arena, const Program *program, int array, Length length)
{
    RowSearch search = {program, array, NULL};
    expr_visit(length.elements, find_other_row, &search);
    if (!search.stranger)
        return length;
    return (Length){.unknown =
                        arena_format(arena, "it depends on `%s`, of which there are many", search.stranger->name)};
}

/* A pointer that the code never steps points to one struct, whatever else is done with it. */
static Length at_least_one(Arena *arena, Length length)
{
    const Expr *one = expr_index(arena, 1);
    bool is_more = length.elements && !(length.elements->kind == EXPR_CONSTANT && length.elements->integer <= 1);
    return (Length){.elements = is_more ? fold(arena, OP_MAX, length.elements, one) : one,
                    .least = length.least ? length.least : expr_index(arena, 0)};
}

static bool mark_size(const Expr *expr, void *data)
{
    if (expr->kind == EXPR_VARIABLE && expr->symbol->parameter >= 0 && scalar_is_integer(expr->type.scalar))
        ((bool *)data)[expr->symbol->parameter] = true;
    return true;
}

/* The original makes every access, whether or not the sketch shows what becomes of the value. A store of everything
 * that a statement computes keeps normalization from dropping it. */
static const Stmt *keep_alive(Arena *arena, const Stmt *stmt, void *data)
{
    const Symbol *sink = data;
    const Expr *exprs[2];
    int count = stmt_own_exprs(stmt, exprs);
    if (!count)
        return stmt;
    int first = stmt->kind == STMT_ASSIGN;
    const Expr *all = expr_operation(arena, OP_UNKNOWN, sink->type, count - first, exprs + first);
    StmtList statements = {0};
    PUSH(arena, statements,
         stmt_assign(arena, stmt->location, expr_element_at(arena, sink, expr_index(arena, 0)), all));
    PUSH(arena, statements, stmt);
    return stmt_block(arena, statements);
}

Lengths infer_lengths(Arena *arena, const Program *program, const long *arguments)
{
    int count = program->parameters.count;
    Lengths result = {NEW_ARRAY(arena, Length, count), NEW_ARRAY(arena, bool, count)};
    Pass pass = {.arena = arena, .analyzer = analyzer_new(arena, arguments)};
    Symbol *sink = symbol_array(arena, "sink", STORAGE_LOCAL, TYPE_I32, expr_index(arena, 1));
    const Stmt *body = stmt_rewrite(arena, program->sketch->body, keep_alive, sink);
    const Region *sketch = normalize(&pass, region_with_body(&pass, program->sketch, body));
    FootprintList footprints = region_footprints(pass.analyzer, sketch);

    for (int k = 0; k < count; k++) {
        const Parameter *parameter = &program->parameters.items[k];
        if (parameter->kind == PARAMETER_ARRAY)
            result.lengths[k] = parameter_length(pass.analyzer, sketch, footprints, program, k);
        if (!arguments && result.lengths[k].elements)
            result.lengths[k] = within_own_row(arena, program, k, result.lengths[k]);
        if (parameter->single)
            result.lengths[k] = at_least_one(arena, result.lengths[k]);
        if (parameter->kind == PARAMETER_ARRAY)
            result.lengths[k].first = first_byte(arena, sketch, footprints, k);
        if (result.lengths[k].elements)
            expr_visit(result.lengths[k].elements, mark_size, result.is_size);
        if (parameter->declared_length)
            expr_visit(parameter->declared_length, mark_size, result.is_size);
    }
    StmtList loops = stmt_loops(arena, sketch->body);
    FOR_EACH (loop, loops)
        expr_visit(without_prelude(arena, sketch, loop_trips(arena, *loop)), mark_size, result.is_size);
    analyzer_free(pass.analyzer);
    return result;
}
