/* Two searches work together. One goes depth first, and remembers of each position whether a schedule goes on from it.
 * The other follows the first such move at each position, and queues the rest as departures, each with a price. It
 * takes the cheapest next, so the first few schedules differ in their nestings, and not only in their last statements.
 */
#include "autotune/schedule/enumerate.h"

#include "autotune/schedule/rules.h"

#include <string.h>

/* The work allowed between two schedules, and what a position costs before its dependences are counted. */
enum { WORK_LIMIT = 8 << 20, POSITION_WORK = 400, MOST_REJECTED = 64 };

enum { BUCKETS = 1 << 12 };

enum { PRICE_OF_NESTING = 1, PRICE_OF_LEAVING = 2, PRICE_OF_ORDER = 3 };

/* Moves, from the last back to the first. NULL is none. */
typedef struct Trail {
    const struct Trail *before;
    Move move;
} Trail;

typedef struct {
    const Trail *trail;
    int price, serial;
} Departure;

typedef struct Memory {
    const struct Memory *next;
    bool viable;
    int length;
    Set key[];
} Memory;

typedef struct {
    Arena *arena;
    const ScheduleSink *sink;
    Enumeration *result;
    Position start;
    long work;
    const Memory **buckets;
    LIST(Departure) heap; /* its first `queued` items */
    int queued, serial;
} Enumerator;

static bool goes_on(const Enumerator *enumerator)
{
    return enumerator->result->ending == ENDING_EXHAUSTED;
}

static bool spend(Enumerator *enumerator, long work)
{
    Interrupt interrupt = enumerator->sink->interrupt;
    enumerator->work += work;
    if (interrupt && *interrupt)
        enumerator->result->ending = ENDING_INTERRUPTED;
    else if (enumerator->work > WORK_LIMIT)
        enumerator->result->ending = ENDING_LIMIT;
    return goes_on(enumerator);
}

static const Trail *step(const Enumerator *enumerator, const Trail *trail, Position *position, Move move)
{
    make_move(position, move);
    return arena_copy(enumerator->arena, &(Trail){trail, move}, sizeof(Trail));
}

static MoveList moves_of(Arena *arena, const Trail *trail)
{
    MoveList moves = trail ? moves_of(arena, trail->before) : (MoveList){0};
    if (trail)
        PUSH(arena, moves, trail->move);
    return moves;
}

static void replay(const Trail *trail, Position *position)
{
    if (trail) {
        replay(trail->before, position);
        make_move(position, trail->move);
    }
}

static void note_dead_end(const Enumerator *enumerator, const Trail *trail, const Position *position)
{
    DeadEnd *known = &enumerator->result->dead_ends[set_count(position->placed)];
    if (!known->found || position->depth > known->open)
        *known = (DeadEnd){true, position->repeating, position->depth, moves_of(enumerator->arena, trail)};
}

static bool is_viable(Enumerator *enumerator, const Trail *trail, const Position *position, bool doomed);

/* From a doomed position only one way is followed, to have a dead end to show. */
static bool explore(Enumerator *enumerator, const Trail *trail, const Position *position, bool doomed)
{
    const Problem *problem = position->problem;
    if (!spend(enumerator, POSITION_WORK + (long)problem->precedences.count * problem->statements.count / SET_SIZE))
        return false;
    doomed = doomed || (trail && trail->move.kind == MOVE_ENTER && is_doomed(position));
    Move moves[MOST_MOVES];
    int count = legal_moves(position, moves);
    if (!count)
        note_dead_end(enumerator, trail, position);
    for (int k = 0; k < count && (k == 0 || !doomed) && goes_on(enumerator); k++) {
        Position next = *position;
        if (is_viable(enumerator, step(enumerator, trail, &next, moves[k]), &next, doomed))
            return true;
    }
    return false;
}

static bool is_viable(Enumerator *enumerator, const Trail *trail, const Position *position, bool doomed)
{
    if (is_complete(position))
        return true;
    Set key[1 + 2 * DEEPEST_NEST] = {position->placed}, hash = 0;
    int length = 1;
    for (int k = 0; k < position->depth; k++) {
        key[length++] = (Set)position->stack[k].loop;
        key[length++] = position->stack[k].before;
    }
    for (int k = 0; k < length; k++)
        hash = (hash ^ hash >> 29 ^ key[k]) * 0x9e3779b97f4a7c15;
    size_t bytes = (size_t)length * sizeof *key;
    const Memory **bucket = &enumerator->buckets[(hash >> 40) % BUCKETS];
    for (const Memory *memory = *bucket; memory; memory = memory->next)
        if (memory->length == length && memcmp(memory->key, key, bytes) == 0)
            return memory->viable;

    bool viable = explore(enumerator, trail, position, doomed);
    Memory *memory = arena_allocate(enumerator->arena, sizeof *memory + bytes);
    *memory = (Memory){*bucket, viable, length};
    memcpy(memory->key, key, bytes);
    *bucket = memory;
    return viable;
}

static bool goes_before(const Departure *a, const Departure *b)
{
    return a->price != b->price ? a->price < b->price : a->serial < b->serial;
}

static void enqueue(Enumerator *enumerator, const Trail *trail, int price)
{
    Departure departure = {trail, price, enumerator->serial++};
    if (enumerator->queued == enumerator->heap.count)
        PUSH(enumerator->arena, enumerator->heap, departure);
    Departure *heap = enumerator->heap.items;
    int place = enumerator->queued++;
    for (; place && goes_before(&departure, &heap[(place - 1) / 2]); place = (place - 1) / 2)
        heap[place] = heap[(place - 1) / 2];
    heap[place] = departure;
}

static Departure dequeue(Enumerator *enumerator)
{
    Departure *heap = enumerator->heap.items, first = heap[0], last = heap[--enumerator->queued];
    int place = 0;
    for (int child; (child = 2 * place + 1) < enumerator->queued; place = child) {
        child += child + 1 < enumerator->queued && goes_before(&heap[child + 1], &heap[child]);
        if (!goes_before(&heap[child], &last))
            break;
        heap[place] = heap[child];
    }
    heap[place] = last;
    return first;
}

static int price_of(const Problem *problem, Move move, Move instead_of)
{
    if (move.kind == MOVE_ENTER && instead_of.kind == MOVE_ENTER &&
        (problem->loops.items[move.subject].members & problem->loops.items[instead_of.subject].members))
        return PRICE_OF_NESTING;
    return move.kind == MOVE_LEAVE ? PRICE_OF_LEAVING : PRICE_OF_ORDER;
}

/* Takes a viable position on by its first viable move, and queues the moves after that. */
static void advance(Enumerator *enumerator, Departure *way, Position *position)
{
    Move moves[MOST_MOVES];
    const Position here = *position;
    const Trail *trail = way->trail;
    for (int k = 0, count = legal_moves(&here, moves), taken = -1; k < count; k++) {
        Position next = here;
        const Trail *longer = step(enumerator, trail, &next, moves[k]);
        if (taken >= 0) {
            enqueue(enumerator, longer, way->price + price_of(here.problem, moves[k], moves[taken]));
        } else if (is_viable(enumerator, longer, &next, false)) {
            taken = k;
            way->trail = longer;
            *position = next;
        }
    }
}

static void follow(Enumerator *enumerator, Departure way)
{
    const ScheduleSink *sink = enumerator->sink;
    Position position = enumerator->start;
    replay(way.trail, &position);
    if (!spend(enumerator, 1) || !is_viable(enumerator, way.trail, &position, false))
        return;
    while (!is_complete(&position) && goes_on(enumerator))
        advance(enumerator, &way, &position);
    if (!goes_on(enumerator))
        return;
    if (!sink->accept(moves_of(enumerator->arena, way.trail), sink->data)) {
        note_dead_end(enumerator, way.trail, &position);
        enumerator->work += WORK_LIMIT / MOST_REJECTED;
        return;
    }
    enumerator->work = 0;
    if (++enumerator->result->count >= sink->wanted)
        enumerator->result->ending = ENDING_ENOUGH;
}

static void search(Arena *arena, const Problem *problem, const ScheduleSink *sink, Enumeration *result)
{
    Enumerator enumerator = {arena, sink, result, .start = {.problem = problem, .repeating = result->repeating},
                             .buckets = NEW_ARRAY(arena, const Memory *, BUCKETS)};
    enqueue(&enumerator, NULL, 0);
    while (enumerator.queued && goes_on(&enumerator))
        follow(&enumerator, dequeue(&enumerator));
}

Enumeration enumerate_schedules(Arena *arena, const Problem *problem, const ScheduleSink *sink)
{
    Enumeration result = {.ending = ENDING_EXHAUSTED};
    search(arena, problem, sink, &result);
    if (result.count || result.ending != ENDING_EXHAUSTED)
        return result;
    FOR_EACH (statement, problem->statements)
        result.repeating |= statement->further != 0;
    if (result.repeating)
        search(arena, problem, sink, &result);
    return result;
}
