#include "ast/passes/watch.h"

#include "ast/passes/slice.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* More elements than any array has, and too few for an address to overflow. */
#define FARTHEST (1L << 56)

static const Expr *byte_address(Arena *arena, const Symbol *array, const Expr *start, const Expr *offset)
{
    return fold(arena, OP_ADD, start, fold_constant(arena, OP_MULTIPLY, offset, scalar_bytes(array->type.scalar)));
}

const Expr *element_address(Arena *arena, const Expr *element)
{
    const Symbol *array = element->symbol;
    const Expr *start = array->table ? expr_row_pointer(arena, element) : expr_address(arena, array);
    return byte_address(arena, array, start, offset_in_row(arena, element));
}

static bool find_local(const Expr *expr, void *data)
{
    *(bool *)data |= expr->symbol && expr->symbol->storage == STORAGE_LOCAL;
    return true;
}

/* A bound that is never reached, or that comes from a stale value, may be any number. */
const Expr *footprint_address(Arena *arena, const Footprint *footprint, bool end)
{
    const Expr *offset = end ? footprint->end : footprint->begin;
    bool doubtful = !footprint->exact;
    expr_visit(offset, find_local, &doubtful);
    if (doubtful)
        offset = end ? fold_constant(arena, OP_MIN, offset, FARTHEST) : fold_constant(arena, OP_MAX, offset, -FARTHEST);
    return byte_address(arena, footprint->array, expr_address(arena, footprint->array), offset);
}

static const Expr *lies_outside(Arena *arena, const Expr *element, FootprintList footprints)
{
    const Symbol *array = element->symbol;
    const Expr *from = element_address(arena, element);
    const Expr *to = byte_address(arena, array, from, expr_index(arena, 1)), *all = expr_integer(arena, TYPE_BOOL, 1);
    FOR_EACH (footprint, footprints) {
        const Symbol *other = footprint->array;
        if (array->object && array->object == other->object)
            continue;
        const Expr *apart;
        if (footprint->rows) {
            apart = expr_operation(arena, OP_ROWS_AVOID, from->type, 3, (const Expr *[]){footprint->rows, from, to});
            apart = fold_constant(arena, OP_NOT_EQUAL, apart, 0);
        } else {
            apart = fold(arena, OP_OR, fold(arena, OP_LESS_EQUAL, to, footprint_address(arena, footprint, false)),
                         fold(arena, OP_LESS_EQUAL, footprint_address(arena, footprint, true), from));
        }
        all = fold(arena, OP_AND, all, apart);
    }
    return all;
}

static const Expr *is_clear(Arena *arena, const Watch *watch)
{
    return fold_constant(arena, OP_NOT_EQUAL, expr_variable(arena, watch->clear), 0);
}

const Stmt *watch_test(Arena *arena, const Symbol *clear, const Access *access, FootprintList avoided)
{
    return stmt_assign(arena, access->stmt->location, expr_variable(arena, clear),
                       expr_cast(arena, TYPE_I64, lies_outside(arena, access->element, avoided)));
}

/* Subscripts and conditions come before the reads that depend on them. */
static void test_reads(Arena *arena, const Watch *watch, const Stmt *stmt, StmtList *out)
{
    AccessList reads = stmt_own_accesses(arena, stmt);
    FOR_EACH (read, reads) {
        if (!symbols_contain(watch->arrays, read->element->symbol))
            continue;
        const Stmt *test = under_conditions(arena, read, watch_test(arena, watch->clear, read, watch->written));
        PUSH(arena, *out, stmt_if(arena, stmt->location, is_clear(arena, watch), test, NULL));
    }
}

static const Stmt *watch_block(Arena *arena, const Watch *watch, const Stmt *block);

/* A loop must end when the inspection stops, since its bound may be stale, or one that it was never to reach. */
static const Stmt *watch_body(Arena *arena, const Watch *watch, const Stmt *loop)
{
    const Expr *going = is_clear(arena, watch);
    if (loop_ends_itself(arena, loop) && !expr_uses_any(loop_exit_test(loop), watch->arrays))
        going = expr_binary(arena, OP_AND, going, loop_exit_test(loop));
    return stmt_if(arena, loop->location, going, watch_block(arena, watch, loop->loop.body), NULL);
}

static const Stmt *watch_block(Arena *arena, const Watch *watch, const Stmt *block)
{
    StmtList statements = {0};
    FOR_EACH (stmt, block->block.statements) {
        test_reads(arena, watch, *stmt, &statements);
        Stmt *copy = stmt_copy(arena, *stmt);
        const Stmt *watched = copy;
        if (copy->kind == STMT_DECLARE) {
            const Expr *value = copy->declare.value;
            PUSH(arena, statements,
                 stmt_declare(
                     arena, copy->location, copy->declare.symbol,
                     value ? expr_select(arena, is_clear(arena, watch), value, expr_zero(arena, value->type.scalar))
                           : NULL));
            continue;
        }
        if (copy->kind == STMT_IF) {
            copy->branch.then = watch_block(arena, watch, copy->branch.then);
            copy->branch.otherwise = watch_block(arena, watch, copy->branch.otherwise);
        } else if (copy->kind == STMT_FOR) {
            watched = loop_with_body(arena, copy, watch_body(arena, watch, copy));
        } else if (copy->kind == STMT_BLOCK) {
            watched = watch_block(arena, watch, copy);
        }
        PUSH(arena, statements, stmt_if(arena, copy->location, is_clear(arena, watch), watched, NULL));
    }
    return stmt_block(arena, statements);
}

const Stmt *watch_slice(Arena *arena, const Watch *watch, const Stmt *slice)
{
    StmtList statements = {0}, early = prelude_for(arena, watch->prelude, slice)->block.statements;
    FOR_EACH (definition, early)
        test_reads(arena, watch, *definition, &statements);
    stmts_splice(arena, &statements, watch_block(arena, watch, slice));
    return stmt_block(arena, statements);
}

const Stmt *watch_reads(Arena *arena, Watch *watch, const Stmt *inspection, StmtList *code)
{
    const Stmt *early = prelude_for(arena, watch->prelude, inspection);
    AccessList reads = stmt_accesses(arena, inspection, NULL);
    bool needed = false;
    FOR_EACH (array, watch->arrays)
        needed = needed || accesses_to(arena, reads, *array).count || stmt_uses(early, *array);
    if (!needed || !watch->written.count)
        return inspection;
    if (!watch->clear) {
        watch->clear = symbol_new(arena, "clear", STORAGE_LOCAL, scalar_type(TYPE_I64));
        PUSH(arena, *code, stmt_declare(arena, inspection->location, watch->clear, expr_index(arena, 1)));
    }
    return watch_slice(arena, watch, inspection);
}
