/* The functions of whet/scheduler.h. Each schedule is built and tagged on trial before it is offered, so no value of
 * the choice is one that a pass refuses. */
#include "ast/walk.h"
#include "autotune/schedule/dependences.h"
#include "autotune/schedule/listing.h"
#include "autotune/schedule/tagging.h"
#include "autotune/specialize/handles.h"
#include "autotune/specialize/steps.h"

#include <string.h>

whet_constraints *whet_constraints_for(const whet_region *region)
{
    Arena *arena = region->variant->arena;
    return arena_copy(arena, &(whet_constraints){arena, .nest = region->nest}, sizeof(whet_constraints));
}

void whet_tag(whet_constraints *constraints, const whet_loop *loop, whet_loop_tag tag, int size)
{
    PUSH(constraints->arena, constraints->tags, (Tag){iterator_of(loop), tag, size});
}

void whet_prioritize(whet_constraints *constraints, const whet_loop *first, const whet_loop *second)
{
    PUSH(constraints->arena, constraints->priorities, (Priority){iterator_of(first), iterator_of(second)});
}

void whet_order(whet_constraints *constraints, const whet_statement *first, const whet_statement *second)
{
    StatementGroups order = {0};
    PUSH(constraints->arena, order.first, first ? first->stmt : NULL);
    PUSH(constraints->arena, order.second, second ? second->stmt : NULL);
    PUSH(constraints->arena, constraints->orders, order);
}

static StmtList statements_behind(Arena *arena, const whet_statement *const *handles)
{
    StmtList statements = {0};
    for (; handles && *handles; handles++)
        PUSH(arena, statements, (*handles)->stmt);
    return statements;
}

void whet_keep_apart(whet_constraints *constraints, const whet_statement *const *first,
                     const whet_statement *const *second)
{
    Arena *arena = constraints->arena;
    PUSH(arena, constraints->separations,
         (StatementGroups){statements_behind(arena, first), statements_behind(arena, second)});
}

typedef struct {
    whet_variant *variant;
    const ScheduleListing *listing; /* or NULL */
    const whet_loop *site;
    Nest nest;
    TagList tags;
    Problem problem;
    LIST(MoveList) accepted;
    Remark rejection; /* of the first schedule that a pass refused */
    ScheduleSearch search;
} Scheduling;

static Rebuilt apply_schedule(const Scheduling *scheduling, MoveList moves)
{
    whet_variant *variant = scheduling->variant;
    Rebuilt rebuilt = rebuild_nest(&variant->pass, &scheduling->nest, &scheduling->problem, scheduling->tags, moves);
    end_step(variant, rebuilt.region, REORDER, "schedule loop %s as %s", label_of(scheduling->site),
             order_text(variant->arena, &scheduling->nest, moves));
    apply_tags(variant, &rebuilt);
    return rebuilt;
}

static bool try_schedule(MoveList moves, void *data)
{
    Scheduling *scheduling = data;
    whet_variant *variant = scheduling->variant;
    Arena *arena = variant->arena;
    whet_attempt(variant);
    Rebuilt rebuilt = apply_schedule(scheduling, moves);
    const Region *tagged = variant->region;
    if (!tagged && !scheduling->rejection.message)
        scheduling->rejection = variant->pass.refusal;
    whet_undo(variant);
    if (!tagged)
        return false;
    PUSH(arena, scheduling->accepted, moves);
    if (scheduling->listing && scheduling->accepted.count <= scheduling->listing->limit)
        PUSH(arena, scheduling->search.schedules,
             (ListedSchedule){order_text(arena, &scheduling->nest, moves),
                              schedule_code(&variant->pass, tagged, &rebuilt)});
    return true;
}

/* An answer beyond those that are offered is reached too, so that any listed schedule can be pinned. */
static int count_to_offer(const Scheduling *scheduling)
{
    int count = OFFERED_SCHEDULES;
    FOR_EACH (answer, scheduling->variant->request->answers)
        if (strcmp(answer->name, scheduling->search.choice) == 0 && answer->value >= count &&
            answer->value < MOST_SCHEDULES)
            count = answer->value + 1;
    return count;
}

static void note_outcome(Scheduling *scheduling, const Enumeration *enumeration)
{
    Arena *arena = scheduling->variant->arena;
    ScheduleSearch *search = &scheduling->search;
    int asked = scheduling->listing ? scheduling->listing->depth : -1;
    const DeadEnd *shown = NULL;
    search->found = enumeration->count;
    search->ending = enumeration->ending;
    search->repeating = enumeration->repeating;
    for (int depth = 0; depth < COUNT_OF(enumeration->dead_ends); depth++)
        if (enumeration->dead_ends[depth].found) {
            PUSH(arena, search->depths, depth);
            shown = asked < 0 || asked == depth ? &enumeration->dead_ends[depth] : shown;
        }
    if (!shown)
        return;
    search->dead_end = account_for_dead_end(arena, &scheduling->nest, &scheduling->problem, scheduling->tags, shown);
    if (search->dead_end.depth == scheduling->nest.statements.count)
        search->dead_end.refusal = scheduling->rejection.message;
}

/* Returns false after refusing. */
static bool find_schedules(Scheduling *scheduling, const whet_constraints *constraints, const Stmt *root)
{
    whet_variant *variant = scheduling->variant;
    Pass *pass = &variant->pass;
    const ScheduleListing *listing = scheduling->listing;
    ScheduleSearch *search = &scheduling->search;
    if (!take_nest_apart(pass, variant->region, root, &scheduling->nest) ||
        !state_constraints(pass, &scheduling->nest, constraints, whet_is_opencl(variant->request->device),
                           &scheduling->problem)) {
        search->refusal = pass->refusal;
        return false;
    }
    state_dependences(pass, &scheduling->nest, scheduling->tags, &scheduling->problem);
    if (listing)
        search->statements = statement_accounts(pass->arena, &scheduling->nest);
    ScheduleSink sink = {try_schedule, scheduling, count_to_offer(scheduling), listing ? listing->interrupt : NULL};
    if (listing && listing->limit >= sink.wanted)
        sink.wanted = listing->limit + 1;
    Enumeration enumeration = enumerate_schedules(pass->arena, &scheduling->problem, &sink);
    note_outcome(scheduling, &enumeration);
    return enumeration.count ||
           refuse(pass, search->location, "%s loop `%s`%s%s",
                  enumeration.ending == ENDING_EXHAUSTED ? "there is no schedule for" : "gave up on a schedule for",
                  label_of(scheduling->site), search->dead_end.order ? ". The longest dead end:\n" : "",
                  search->dead_end.order ? dead_end_text(pass->arena, &search->dead_end) : "");
}

static int choose_schedule(const Scheduling *scheduling)
{
    int offered = count_to_offer(scheduling);
    int count = scheduling->accepted.count < offered ? scheduling->accepted.count : offered;
    int *values = NEW_ARRAY(scheduling->variant->arena, int, count);
    for (int k = 0; k < count; k++)
        values[k] = k;
    return whet_choose(scheduling->variant, whet_at(scheduling->site, "schedule"), (whet_values){values, count}, 0);
}

void whet_schedule(whet_variant *variant, const whet_constraints *constraints)
{
    if (!begin_step(variant, REORDER))
        return;
    const whet_loop *site = whet_outermost(&(whet_region){variant, constraints->nest});
    if (!site) {
        variant->region = refuse(&variant->pass, variant->region->location, "there is no loop to schedule");
        return;
    }
    ScheduleListing *listing = variant->request->listing;
    const char *choice = whet_at(site, "schedule");
    Scheduling scheduling = {
        variant, listing, site, .tags = constraints->tags,
        .search = {variant->label ? arena_format(variant->arena, "%s/%s", variant->label, choice) : choice,
                   .location = current_loop(site)->location}};
    const Stmt *root =
        constraints->nest ? whole_nest(variant->arena, variant->region, current_loop(site)) : variant->region->body;
    if (find_schedules(&scheduling, constraints, root))
        apply_schedule(&scheduling, scheduling.accepted.items[choose_schedule(&scheduling)]);
    else
        variant->region = NULL;
    if (listing)
        PUSH(variant->arena, listing->searches, scheduling.search);
}
