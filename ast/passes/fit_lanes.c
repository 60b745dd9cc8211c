/* Suits the loops that have lanes to the processor's registers, before they become vectors. */
#include "ast/passes/lower_host.h"
#include "ast/passes/narrowing.h"
#include "ast/walk.h"

typedef struct {
    int bytes;
    bool masks;
} Registers;

static const Stmt *fit_loop(Arena *arena, const Stmt *stmt, void *data)
{
    const Registers *registers = data;
    if (stmt->kind != STMT_FOR || stmt->loop.schedule.lanes < 2)
        return stmt;
    Stmt *loop = stmt_copy(arena, narrowed_loop(arena, stmt));
    Schedule *schedule = &loop->loop.schedule;
    schedule->mask_bytes = registers->masks ? registers->bytes : 0;
    /* A `long` that counts ints makes a vector of two registers, which gcc keeps in memory. */
    FOR_EACH (total, schedule->reductions)
        while (total->target && scalar_is_integer(total->target->type.scalar) && schedule->lanes > 2 &&
               schedule->lanes * scalar_bytes(total->target->type.scalar) > registers->bytes)
            schedule->lanes /= 2;
    return loop;
}

const Stmt *fit_lanes(Arena *arena, const Stmt *stmt, int vector_bytes, bool has_masks)
{
    return stmt_rewrite(arena, stmt, fit_loop, &(Registers){vector_bytes, has_masks});
}
