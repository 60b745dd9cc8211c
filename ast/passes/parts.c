#include "ast/passes/parts.h"

#include "ast/walk.h"

/* A device copies back whole structs, so the fields of one count as the same memory, pointers to rows among them. */
static bool is_reached_through(const Symbol *symbol, const Symbol *memory)
{
    return symbol == memory || (symbol->object && symbol->object == memory->object) ||
           (symbol->table && is_reached_through(symbol->table, memory));
}

static bool have_any_in_common(SymbolList symbols, SymbolList others)
{
    FOR_EACH (symbol, symbols)
        FOR_EACH (other, others)
            if (is_reached_through(*symbol, *other) || is_reached_through(*other, *symbol))
                return true;
    return false;
}

static const Stmt *first_loop(Arena *arena, const Stmt *stmt)
{
    StmtList loops = stmt_outer_loops(arena, stmt);
    return loops.count ? loops.items[0] : NULL;
}

StmtList placeable_nests(Arena *arena, const Region *region)
{
    /* Each part runs the prelude again, and must find what the first one did. */
    bool divisible =
        !have_any_in_common(stmt_used(arena, stmt_block(arena, region->prelude)), stmt_assigned(arena, region->body));
    StmtList nests = {0};
    FOR_EACH (stmt, region->body->block.statements)
        if (first_loop(arena, *stmt) && (divisible || !nests.count))
            PUSH(arena, nests, first_loop(arena, *stmt));
    return nests;
}

static const Stmt *statements_of(Arena *arena, const Region *whole, int begin, int end)
{
    return stmt_block(arena, stmts_slice(arena, whole->body->block.statements, begin, end));
}

static bool must_follow(Arena *arena, const Region *whole, const Part *earlier, const Part *later)
{
    const Stmt *first = statements_of(arena, whole, earlier->begin, earlier->end),
               *second = statements_of(arena, whole, later->begin, later->end);
    return earlier->place == later->place ||
           have_any_in_common(stmt_assigned(arena, first), stmt_used(arena, second)) ||
           have_any_in_common(stmt_used(arena, first), stmt_assigned(arena, second));
}

/* The first in which a part can run, after the first `count`. */
static int wave_after(Arena *arena, const Division *division, int count, const Part *part)
{
    int wave = 0;
    for (const Part *earlier = division->parts.items; count-- > 0; earlier++)
        if (earlier->wave >= wave && must_follow(arena, division->whole, earlier, part))
            wave = earlier->wave + 1;
    return wave;
}

/* The statements between two nests go with the later one. */
static void find_parts(Arena *arena, Division *division, const int *places)
{
    StmtList nests = placeable_nests(arena, division->whole), body = division->whole->body->block.statements;
    for (int position = 0, nest = 0, begin = 0; nest < nests.count; position++) {
        if (first_loop(arena, body.items[position]) != nests.items[nest])
            continue;
        Part next = {.begin = begin, .end = nest + 1 == nests.count ? body.count : position + 1, .place = places[nest]};
        int count = division->parts.count;
        Part *last = count ? &division->parts.items[count - 1] : NULL;
        next.wave = wave_after(arena, division, count, &next);
        if (last && last->place == next.place && wave_after(arena, division, count - 1, &next) <= last->wave)
            last->end = next.end;
        else
            PUSH(arena, division->parts, next);
        begin = next.end;
        nest++;
    }
}

static bool is_shared(Arena *arena, const Region *whole, const Part *part, const Stmt *stmt)
{
    return stmt->kind == STMT_DECLARE &&
           stmt_uses(statements_of(arena, whole, part->end, whole->body->block.statements.count), stmt->declare.symbol);
}

/* What is set up for several parts would make them all wait for the first, so the whole does that itself. */
static void leave_opening(Arena *arena, Division *division)
{
    Part *first = &division->parts.items[0];
    StmtList body = division->whole->body->block.statements;
    for (int position = 0; !first_loop(arena, body.items[position]); position++)
        if (is_shared(arena, division->whole, first, body.items[position]))
            first->begin = position + 1;
}

static void hoist_declarations(Pass *pass, Division *division)
{
    Arena *arena = pass->arena;
    const Region *whole = division->whole;
    StmtList body = whole->body->block.statements, rest = {0};
    StmtList statements = stmts_slice(arena, body, 0, division->parts.items[0].begin);
    FOR_EACH (part, division->parts) {
        int begin = rest.count;
        for (int position = part->begin; position < part->end; position++) {
            const Stmt *stmt = body.items[position];
            if (!is_shared(arena, whole, part, stmt)) {
                PUSH(arena, rest, stmt);
                continue;
            }
            const Symbol *symbol = stmt->declare.symbol;
            PUSH(arena, statements,
                 stmt_declare(arena, stmt->location, symbol,
                              symbol->rank ? NULL : expr_zero(arena, symbol->type.scalar)));
            if (stmt->declare.value)
                PUSH(arena, rest,
                     stmt_assign(arena, stmt->location, expr_variable(arena, symbol), stmt->declare.value));
        }
        part->begin = begin;
        part->end = rest.count;
    }
    FOR_EACH (part, division->parts) {
        part->begin += statements.count;
        part->end += statements.count;
    }
    FOR_EACH (stmt, rest)
        PUSH(arena, statements, *stmt);
    division->whole = region_with_body(pass, whole, stmt_block(arena, statements));
}

static void pass_in(Arena *arena, Part *part, Region *region, const Symbol *symbol)
{
    Symbol *outer = symbol_copy(arena, symbol);
    outer->storage = STORAGE_OUTER;
    outer->spelling = outer->name;
    outer->dimensions[0] = NULL;
    region->body = stmt_rename(arena, region->body, symbol, outer);
    PUSH(arena, region->outer, outer);
    PUSH(arena, part->arguments, symbol);
}

static void make_region(Pass *pass, const Division *division, Part *part)
{
    Arena *arena = pass->arena;
    const Region *whole = division->whole;
    const Stmt *own = statements_of(arena, whole, part->begin, part->end), *prelude = stmt_block(arena, whole->prelude),
               *before = statements_of(arena, whole, 0, part->begin),
               *after = statements_of(arena, whole, part->end, whole->body->block.statements.count);
    Region *region = region_with_body(pass, whole, own);
    region->location = first_loop(arena, own)->location;
    region->outer = region->scratch = (SymbolList){0};
    region->assumptions = (ExprList){0};
    SymbolList assigned = stmt_assigned(arena, whole->body), declared = stmt_declared(arena, before);
    FOR_EACH (symbol, whole->outer)
        if (!symbols_contain(assigned, *symbol) || stmt_uses(own, *symbol) || stmt_uses(prelude, *symbol)) {
            PUSH(arena, region->outer, *symbol);
            PUSH(arena, part->arguments, *symbol);
        }
    SymbolList used = stmt_used(arena, own);
    FOR_EACH (symbol, used) {
        bool is_scratch = (*symbol)->storage == STORAGE_SCRATCH;
        if (is_scratch ? stmt_uses(before, *symbol) || stmt_uses(after, *symbol) : symbols_contain(declared, *symbol))
            pass_in(arena, part, region, *symbol);
        else if (is_scratch)
            PUSH(arena, region->scratch, *symbol);
    }
    part->region = region;
}

Division divide_region(Pass *pass, const Region *region, const int *places)
{
    Division division = {.whole = region};
    find_parts(pass->arena, &division, places);
    if (!division.parts.count)
        return division;
    leave_opening(pass->arena, &division);
    hoist_declarations(pass, &division);
    FOR_EACH (part, division.parts) {
        make_region(pass, &division, part);
        part->wave = wave_after(pass->arena, &division, (int)(part - division.parts.items), part);
    }
    return division;
}
