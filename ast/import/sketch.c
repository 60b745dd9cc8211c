/* Lowers the whole body and lets nothing stand in the way, to show what is accessed of each array parameter. What an
 * assigned pointer may point into is only known after its last assignment, so this repeats until nothing new is seen.
 */
#include "ast/import/regions.h"

#include "ast/walk.h"

enum { SKETCH_FUEL = 400000, MAX_PASSES = 8 };

/* The product of the sizes in `double a[m][n]`; NULL for a plain pointer or `a[][n]`. */
static const Expr *declared_length(Lowering *lowering, const Node *parameter)
{
    if (parameter->type.kind != CXType_ConstantArray && parameter->type.kind != CXType_VariableArray)
        return NULL;
    lowering->obstacle = (Obstacle){0};
    ExprList sizes = declared_sizes(lowering, parameter, 0, true);
    const Expr *length = expr_index(lowering->arena, 1);
    FOR_EACH (size, sizes)
        length = index_product(lowering, length, *size);
    return lowering->obstacle.node ? NULL : length;
}

void make_sketch(const Unit *unit, const Function *function, Program *program)
{
    Arena *arena = unit->arena;
    int count = program->parameters.count;
    Object **arrays = NEW_ARRAY(arena, Object *, count);
    Lowering *lowering = NULL;
    long fuel = 1;
    for (int pass = 0; pass < MAX_PASSES && fuel > 0 && (!lowering || lowering->learned); pass++) {
        fuel = SKETCH_FUEL;
        lowering = lowering_new(unit, (Run){function->body, function->body}, &fuel);
        lowering->sketching = true;
        lowering->program = program;
        lowering->arrays = arrays;
        lowering->numbers = NEW_ARRAY(arena, Object *, count);
        lowering->escapes = NEW_ARRAY(arena, bool, count);
        lower_statement(lowering, function->body);
    }

    /* A `goto` may repeat statements that the sketch shows once. */
    bool is_partial = fuel <= 0 || lowering->learned || lowering->jumps_back;
    Region *sketch = region_from(lowering);
    fuel = SKETCH_FUEL;
    for (int i = 0; i < count; i++) {
        Parameter *parameter = &program->parameters.items[i];
        if (parameter->kind != PARAMETER_ARRAY)
            continue;
        parameter->escapes =
            is_partial || lowering->escapes[i] ||
            (parameter->origin == ORIGIN_MEMBER && program->parameters.items[parameter->holder].escapes);
        if (parameter->origin != ORIGIN_DECLARED)
            continue;
        parameter->declared_length = declared_length(lowering, function->parameters.items[i]);
        FOR_EACH (origin, lowering->origins)
            if (parameter->declared_length && expr_uses(parameter->declared_length, origin->symbol))
                symbols_add(arena, &sketch->outer, origin->symbol);
    }
    program->sketch = sketch;
    label_loops(arena, &program->sketch, 1);
}
