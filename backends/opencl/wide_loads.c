#include "backends/opencl/wide_loads.h"

#include "ast/analysis/access.h"
#include "ast/polynomial.h"
#include "ast/simplify.h"
#include "ast/walk.h"
#include "backends/opencl/kernel.h"

enum { WIDEST_BYTES = 16, REACH = 128, MOST_READS = 1024 };

/* The reads of one buffer whose subscripts differ by constants. */
typedef struct {
    const Symbol *buffer;
    const Expr *base; /* their common part, with no constant term */
    int lanes;
    bool read[2 * REACH];           /* by constant term, from -REACH */
    bool ragged[2 * REACH];         /* some read of it is not just the vector that it lies in */
    const Expr *vectors[2 * REACH]; /* at the start of each vector that is loaded */
} Family;

typedef struct {
    Arena *arena;
    SymbolList written, changed; /* by the kernel; by the block */
    LIST(Family *) families;
} Widener;

/* Sets `*place` to the read's index in its family's tables. Returns NULL for a read that has no place in one. */
static Family *family_of(Widener *widener, const Expr *element, bool may_add, int *place)
{
    Arena *arena = widener->arena;
    if (element->kind != EXPR_ELEMENT || element->symbol->storage != STORAGE_OUTER ||
        symbols_contain(widener->written, element->symbol))
        return NULL;
    const Expr *offset = element->operands[0];
    if (expr_uses_any(offset, widener->changed) || expr_may_fault(offset, (ExprList){0}))
        return NULL;
    Polynomial terms = polynomial_of(arena, offset);
    long constant = 0, difference = 0;
    FOR_EACH (term, terms)
        constant = term->factors.count ? constant : term->coefficient;
    *place = (int)(constant % (REACH / 2)) + REACH;
    const Expr *base = fold_constant(arena, OP_SUBTRACT, offset, *place - REACH);
    FOR_EACH (family, widener->families)
        if ((*family)->buffer == element->symbol && constant_difference(arena, base, (*family)->base, &difference) &&
            !difference)
            return *family;
    if (!may_add)
        return NULL;
    Family *family = NEW(arena, Family);
    *family = (Family){element->symbol, base, .lanes = WIDEST_BYTES / scalar_bytes(element->type.scalar)};
    PUSH(arena, widener->families, family);
    return family;
}

static void note_read(Widener *widener, const Expr *element)
{
    int place = 0;
    Family *family = family_of(widener, element, true, &place);
    for (int lane = 0; family && lane < element->type.lanes; lane++) {
        family->read[place + lane] = true;
        family->ragged[place + lane] |= place % family->lanes || element->type.lanes < family->lanes;
    }
}

/* Two reads that overlap, but do not fill a vector, are left as they are. */
static void load_vectors(Arena *arena, Family *family, StmtList *statements)
{
    for (int first = 0; first < 2 * REACH; first += family->lanes) {
        bool all = true, ragged = false;
        for (int place = first; place < first + family->lanes; place++) {
            all = all && family->read[place];
            ragged = ragged || family->ragged[place];
        }
        if (!all || !ragged)
            continue;
        const Expr *element =
            expr_element_at(arena, family->buffer, fold_constant(arena, OP_ADD, family->base, first - REACH));
        family->vectors[first] =
            declare_value(arena, statements, arena_format(arena, "%s_wide", family->buffer->name),
                          expr_with_type(arena, element, (Type){element->type.scalar, family->lanes}));
    }
}

static const Expr *from_vectors(Arena *arena, const Expr *expr, void *data)
{
    int first = 0;
    const Family *family = family_of(data, expr, false, &first);
    ExprList lanes = {0};
    bool served = false;
    for (int place = first; family && place < first + expr->type.lanes; place++) {
        const Expr *vector = family->vectors[place - place % family->lanes];
        served = served || vector;
        PUSH(arena, lanes,
             vector
                 ? expr_lane(arena, vector, place % family->lanes)
                 : expr_element_at(arena, family->buffer, fold_constant(arena, OP_ADD, family->base, place - REACH)));
    }
    return !served            ? expr
           : lanes.count == 1 ? lanes.items[0]
                              : expr_operation(arena, OP_VECTOR, expr->type, lanes.count, lanes.items);
}

/* A declaration would keep a loop from ending at that test. */
static bool may_end_loop(Arena *arena, const Stmt *block)
{
    const Expr *zero = expr_index(arena, 0);
    return loop_exit_test(stmt_for(arena, block->location, symbol_iterator(arena, "any"), zero, zero, 1, block));
}

static const Stmt *widen_block(Arena *arena, const Stmt *block, void *written)
{
    if (block->kind != STMT_BLOCK || has_barrier(block) || may_end_loop(arena, block))
        return block;
    Widener widener = {arena, *(SymbolList *)written, .changed = stmt_changed(arena, block)};
    AccessList accesses = stmt_accesses(arena, block, NULL);
    for (int k = 0; k < accesses.count && k < MOST_READS; k++)
        if (!accesses.items[k].scope)
            note_read(&widener, accesses.items[k].element);
    StmtList statements = {0};
    FOR_EACH (family, widener.families)
        load_vectors(arena, *family, &statements);
    if (!statements.count)
        return block;
    stmts_splice(arena, &statements, stmt_rewrite_exprs(arena, block, from_vectors, &widener));
    return stmt_block(arena, statements);
}

const Stmt *widen_loads(Arena *arena, const Stmt *body)
{
    SymbolList written = stmt_assigned(arena, body);
    return stmt_rewrite(arena, body, widen_block, &written);
}
