/* A buffer holds only the part of an array that the region touches, or is the caller's own, so each subscript of the
 * user's arrays gains a shift that the host works out at the call. */
#include "backends/opencl/parameters.h"

#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    Kernel *kernel;
    SymbolList cells;
    SymbolList inside; /* what the kernel declares, parameters included */
} Binder;

static const Symbol *parameter(Arena *arena, Binder *binder, KernelParameter wanted)
{
    FOR_EACH (known, binder->kernel->parameters)
        if (known->passing == wanted.passing && known->source == wanted.source)
            return known->symbol;
    PUSH(arena, binder->kernel->parameters, wanted);
    PUSH(arena, binder->inside, wanted.symbol);
    return wanted.symbol;
}

/* A TYPE_I64 parameter that says something about an array. */
static const Expr *array_fact(Arena *arena, Binder *binder, const char *fact, KernelParameter wanted)
{
    const char *name = arena_format(arena, "%s_%s", wanted.source->name, fact);
    wanted.symbol = symbol_new(arena, name, STORAGE_OUTER, scalar_type(TYPE_I64));
    return expr_variable(arena, parameter(arena, binder, wanted));
}

static const Expr *bind_memory(Arena *arena, const Expr *expr, void *data)
{
    Binder *binder = data;
    const Symbol *source = expr->symbol;
    if (expr->kind == EXPR_ADDRESS)
        return array_fact(arena, binder, "address",
                          (KernelParameter){.passing = PASS_VALUE, .value = expr, .source = source});
    bool cell = expr->kind == EXPR_VARIABLE && symbols_contain(binder->cells, source);
    if (!cell && (expr->kind != EXPR_ELEMENT || symbols_contain(binder->inside, source)))
        return expr;

    const Symbol *buffer = symbol_array(arena, source->name, STORAGE_OUTER, source->type.scalar, NULL);
    buffer = parameter(arena, binder, (KernelParameter){.symbol = buffer, .passing = PASS_BUFFER, .source = source});
    const Expr *offset = cell ? expr_index(arena, 0) : element_offset(arena, expr);
    if (!cell && source->storage == STORAGE_OUTER) {
        const Expr *shift =
            array_fact(arena, binder, "shift", (KernelParameter){.passing = PASS_SHIFT, .source = source});
        offset = expr_is_integer(offset, 0) ? shift : expr_binary(arena, OP_ADD, offset, shift);
    }
    return expr_with_type(arena, expr_element_at(arena, buffer, offset), expr->type);
}

void bind_parameters(Arena *arena, Kernel *kernel, SymbolList cells)
{
    Binder binder = {kernel, cells, stmt_declared(arena, kernel->body)};
    FOR_EACH (symbol, kernel->shared)
        PUSH(arena, binder.inside, *symbol);
    for (int d = 0; d < MAX_DIMENSIONS; d++) {
        PUSH(arena, binder.inside, kernel->axes[d].group->symbol);
        PUSH(arena, binder.inside, kernel->axes[d].item->symbol);
    }
    kernel->body = stmt_rewrite_exprs(arena, kernel->body, bind_memory, &binder);

    SymbolList used = stmt_used(arena, kernel->body);
    FOR_EACH (symbol, used)
        if (!symbols_contain(binder.inside, *symbol))
            parameter(arena, &binder, (KernelParameter){*symbol, PASS_VALUE, expr_variable(arena, *symbol), *symbol});
}
