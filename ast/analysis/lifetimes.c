/* A body is a series of steps, none of which runs twice or beside another. An array lives from the first step that uses
 * it to the last. Only arrays of one type share, since compilers take stores of two types to be independent. */
#include "ast/analysis/lifetimes.h"

#include "ast/simplify.h"
#include "ast/walk.h"

typedef struct {
    const Symbol *array;
    int first, last;
} Lifetime;

typedef struct {
    Arena *arena;
    SymbolList arrays;
    HiddenUses hidden;
    const void *data;
    int step;
    LIST(Lifetime) lifetimes; /* by their first steps */
} Timeline;

static Lifetime *lifetime_of(Timeline *timeline, const Symbol *array)
{
    FOR_EACH (lifetime, timeline->lifetimes)
        if (lifetime->array == array)
            return lifetime;
    PUSH(timeline->arena, timeline->lifetimes, (Lifetime){array, timeline->step, timeline->step});
    return &timeline->lifetimes.items[timeline->lifetimes.count - 1];
}

static void note_uses(Timeline *timeline, SymbolList used)
{
    FOR_EACH (symbol, used)
        if (symbols_contain(timeline->arrays, *symbol))
            lifetime_of(timeline, *symbol)->last = timeline->step;
}

static bool note_hidden_uses(const Stmt *stmt, void *data)
{
    Timeline *timeline = data;
    note_uses(timeline, timeline->hidden(timeline->arena, stmt, timeline->data));
    return true;
}

static bool note_step(const Stmt *stmt, void *data)
{
    Timeline *timeline = data;
    if (stmt->kind == STMT_BLOCK && !stmt->block.tasks)
        return true;
    bool branches = stmt->kind == STMT_IF;
    if (branches)
        stmt = stmt_if(timeline->arena, stmt->location, stmt->branch.condition, NULL, NULL);
    note_uses(timeline, stmt_used(timeline->arena, stmt));
    if (timeline->hidden)
        stmt_visit(stmt, note_hidden_uses, timeline);
    timeline->step++;
    return branches;
}

/* A free group, and if possible one that has an array of that length; or NULL. */
static SymbolList *group_for(Timeline *timeline, Sharing sharing, Lifetime wanted)
{
    SymbolList *found = NULL;
    FOR_EACH (group, sharing) {
        const Symbol *latest = group->items[group->count - 1];
        if (!type_equal(latest->type, wanted.array->type) || lifetime_of(timeline, latest)->last >= wanted.first)
            continue;
        if (expr_equal(array_length(timeline->arena, latest), array_length(timeline->arena, wanted.array)))
            return group;
        found = found ? found : group;
    }
    return found;
}

Sharing share_storage(Arena *arena, const Stmt *body, SymbolList arrays, HiddenUses hidden, const void *data)
{
    Timeline timeline = {arena, arrays, hidden, data, .step = 0};
    if (body && arrays.count > 1)
        stmt_visit(body, note_step, &timeline);
    FOR_EACH (array, arrays)
        lifetime_of(&timeline, *array);
    Sharing sharing = {0};
    FOR_EACH (lifetime, timeline.lifetimes) {
        SymbolList *group = group_for(&timeline, sharing, *lifetime);
        if (!group) {
            PUSH(arena, sharing, (SymbolList){0});
            group = &sharing.items[sharing.count - 1];
        }
        PUSH(arena, *group, lifetime->array);
    }
    return sharing;
}

SymbolList sharers_of(Sharing sharing, const Symbol *array)
{
    FOR_EACH (group, sharing)
        if (symbols_contain(*group, array))
            return *group;
    return (SymbolList){0};
}

const Expr *shared_length(Arena *arena, SymbolList group)
{
    ExprList lengths = {0};
    const Expr *longest = NULL;
    FOR_EACH (array, group) {
        const Expr *length = array_length(arena, *array);
        if (!exprs_contain(lengths, length))
            longest = longest ? fold(arena, OP_MAX, longest, length) : length;
        PUSH(arena, lengths, length);
    }
    return longest;
}
