#include "autotune/schedule/listing.h"

#include "ast/print.h"
#include "ast/walk.h"
#include "backends/opencl/group.h"

static const Stmt *with_barriers_shown(Pass *pass, const Stmt *stmt)
{
    if (stmt->kind == STMT_FOR && stmt->loop.schedule.spread == SPREAD_GROUPS) {
        const Stmt *shown = show_barriers(pass, stmt);
        return shown ? shown : stmt;
    }
    StmtList loops = stmt_outer_loops(pass->arena, stmt->kind == STMT_FOR ? stmt->loop.body : stmt);
    FOR_EACH (each, loops) {
        const Stmt *loop = stmt_find_loop(stmt, (*each)->loop.iterator);
        stmt = stmt_replace(pass->arena, stmt, loop, with_barriers_shown(pass, loop));
    }
    return stmt;
}

static bool holds_any(const Stmt *stmt, SymbolList iterators)
{
    FOR_EACH (iterator, iterators)
        if (stmt_find_loop(stmt, *iterator))
            return true;
    return false;
}

const char *schedule_code(Pass *pass, const Region *tagged, const Rebuilt *rebuilt)
{
    StmtList all = tagged->body->block.statements;
    Text text = {.arena = pass->arena};
    Printer printer = {.text = &text};
    FOR_EACH (stmt, all)
        if (holds_any(*stmt, rebuilt->iterators) || !stmt_loops(pass->arena, *stmt).count)
            print_stmt(&printer, with_barriers_shown(pass, *stmt));
    return text_string(&text);
}

static void carry_statements(Wire *wire, StatementAccounts *statements)
{
    WIRE_LIST(wire, *statements);
    FOR_EACH (statement, *statements) {
        wire_string(wire, &statement->name);
        wire_string(wire, &statement->text);
        WIRE_LIST(wire, statement->blockers);
        FOR_EACH (blocker, statement->blockers)
            wire_string(wire, blocker);
    }
}

void carry_searches(Wire *wire, ScheduleListing *listing)
{
    WIRE_LIST(wire, listing->searches);
    FOR_EACH (search, listing->searches) {
        wire_string(wire, &search->choice);
        wire_string(wire, &search->location.file);
        wire_string(wire, &search->refusal.location.file);
        wire_string(wire, &search->refusal.message);
        carry_statements(wire, &search->statements);
        WIRE_LIST(wire, search->schedules);
        FOR_EACH (schedule, search->schedules) {
            wire_string(wire, &schedule->order);
            wire_string(wire, &schedule->code);
        }
        wire_string(wire, &search->dead_end.order);
        wire_string(wire, &search->dead_end.refusal);
        carry_statements(wire, &search->dead_end.statements);
        WIRE_LIST(wire, search->depths);
    }
}
