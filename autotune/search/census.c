/* Knuth's random probes, drawn without replacement. The answers form a tree, and each probe adds one path to the part
 * that is known. The unknown branches of a choice count as the mean of its known ones, so the estimate turns into the
 * exact count as the last paths come in. */
#include "autotune/search/census.h"

#include "autotune/search/dice.h"

#include <limits.h>

/* Before a place is given up. All the space lies behind the root. */
enum { MOST_MISSES = 3, MOST_MISSES_AT_ROOT = 8 };

typedef enum { NODE_UNKNOWN, NODE_CHOICE, NODE_LEGAL, NODE_REFUSED, NODE_LOST } NodeKind;

typedef struct Node {
    NodeKind kind;
    struct Node *parent;
    const Choice *choice;
    struct Node **children; /* one for each value; NULL until it is visited */
    int open;               /* how many of them have paths left */
    int misses;
} Node;

struct Census {
    Space space;
    Dice dice;
    Node root;
    Node *frontier; /* where the probe in hand leaves the known part */
    int depth;      /* of that */
    Score legal, refused;
};

Census *census_new(Arena *arena, AnswerList pins, unsigned long seed)
{
    Census *census = NEW(arena, Census);
    *census = (Census){{.arena = arena, .pins = pins}, dice_from(seed), .legal.outcome = OUTCOME_ROUGH};
    return census;
}

static bool is_unknown(const Node *node)
{
    return !node || node->kind == NODE_UNKNOWN;
}

static bool is_open(const Node *node)
{
    return is_unknown(node) || node->open > 0;
}

/* The place of a random child that passes the test; -1 if none does. */
static int pick(Census *census, const Node *node, bool (*passes)(const Node *))
{
    int picked = -1;
    for (int place = 0, seen = 0; place < node->choice->values.count; place++)
        if (passes(node->children[place]) && !dice_below(&census->dice, ++seen))
            picked = place;
    return picked;
}

static Node *child_of(Census *census, Node *node, int place)
{
    if (!node->children[place])
        node->children[place] = arena_copy(census->space.arena, &(Node){.parent = node}, sizeof(Node));
    return node->children[place];
}

bool census_next(Census *census, Arena *scratch, Probe *probe)
{
    Node *node = &census->root;
    if (!is_open(node))
        return false;
    *probe = (Probe){0};
    while (node->kind == NODE_CHOICE) {
        int place = pick(census, node, is_unknown);
        place = place < 0 ? pick(census, node, is_open) : place;
        PUSH(scratch, probe->answers, (Answer){node->choice->name, node->choice->values.items[place]});
        node = child_of(census, node, place);
    }
    census->frontier = node;
    census->depth = probe->answers.count;
    FOR_EACH (pin, census->space.pins)
        PUSH(scratch, probe->answers, *pin);
    /* Where random answers have crashed, the defaults may get through. */
    if (node->misses != (node->parent ? 1 : 0))
        probe->draw = 1 + (unsigned long)dice_below(&census->dice, INT_MAX);
    return true;
}

static void close_path(Node *leaf, NodeKind kind)
{
    leaf->kind = kind;
    for (Node *node = leaf->parent; node && !--node->open;)
        node = node->parent;
}

/* A value that is offered twice is one branch. */
static Choice copy_of(Arena *arena, const Choice *choice)
{
    Choice copy = {arena_format(arena, "%s", choice->name), .preferred = choice->preferred, .answer = choice->answer};
    FOR_EACH (value, choice->values)
        if (choice_position(&copy, *value) < 0)
            PUSH(arena, copy.values, *value);
    FOR_EACH (label, choice->labels)
        PUSH(arena, copy.labels, arena_format(arena, "%s", *label));
    return copy;
}

bool census_add(Census *census, ChoiceList choices, bool legal)
{
    Arena *arena = census->space.arena;
    ChoiceList kept = {0};
    FOR_EACH (choice, choices) {
        const Answer *pin = answers_find(census->space.pins, choice->name);
        legal = legal && (!pin || pin->value == choice->answer);
        PUSH(arena, kept, copy_of(arena, choice));
    }
    const Point *point = space_add(&census->space, (AnswerList){0}, &kept, legal ? &census->legal : &census->refused);
    Node *node = census->frontier;
    for (int depth = census->depth; depth < point->choices.count; depth++) {
        const Choice *choice = &point->choices.items[depth];
        *node = (Node){NODE_CHOICE, node->parent, choice, NEW_ARRAY(arena, Node *, choice->values.count),
                       .open = choice->values.count};
        node = child_of(census, node, choice_position(choice, choice->answer));
    }
    close_path(node, legal ? NODE_LEGAL : NODE_REFUSED);
    return legal;
}

void census_miss(Census *census, bool final)
{
    Node *node = census->frontier;
    if (++node->misses == (node->parent ? MOST_MISSES : MOST_MISSES_AT_ROOT) || final)
        close_path(node, NODE_LOST);
}

static Headcount count_under(const Node *node)
{
    Headcount count = {node->kind == NODE_LEGAL, node->kind == NODE_REFUSED, .lost = node->kind == NODE_LOST};
    if (node->kind != NODE_CHOICE)
        return count;
    int known = 0;
    for (int place = 0; place < node->choice->values.count; place++) {
        if (is_unknown(node->children[place]))
            continue;
        Headcount part = count_under(node->children[place]);
        count.legal += part.legal;
        count.refused += part.refused;
        count.lost += part.lost;
        known++;
    }
    count.legal *= (double)node->choice->values.count / known;
    count.refused *= (double)node->choice->values.count / known;
    return count;
}

Headcount census_count(const Census *census)
{
    Headcount count = count_under(&census->root);
    count.probes = census->space.points.count;
    count.complete = !is_open(&census->root);
    return count;
}

const Space *census_space(const Census *census)
{
    return &census->space;
}
