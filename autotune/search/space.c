/* The choices seen so far, kept as a decision tree: each path from the root is the questions of one variant. */
#include "autotune/search/space.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Either a question, with a slot for each of its values, or the end of a path. */
struct Branch {
    const Choice *choice;
    Branch **next;
    const Point *point;
    Branch *parent;
    int open; /* the slots below which some path has not been taken */
};

const Answer *answers_find(AnswerList answers, const char *name)
{
    FOR_EACH (answer, answers)
        if (!strcmp(answer->name, name))
            return answer;
    return NULL;
}

const Choice *choices_find(ChoiceList choices, const char *name)
{
    FOR_EACH (choice, choices)
        if (!strcmp(choice->name, name))
            return choice;
    return NULL;
}

AnswerList answers_with(Arena *arena, AnswerList answers, Answer answer)
{
    AnswerList result = {0};
    FOR_EACH (other, answers)
        if (strcmp(other->name, answer.name) != 0)
            PUSH(arena, result, *other);
    PUSH(arena, result, answer);
    return result;
}

static int by_size(const void *a, const void *b)
{
    int first = *(const int *)a, second = *(const int *)b;
    return (first > second) - (first < second);
}

/* Values need not rise, but long lists of them nearly always do. */
static int position_among(const int *values, int count, int value)
{
    enum { LONG_LIST = 32 };
    const int *found = count > LONG_LIST ? bsearch(&value, values, (size_t)count, sizeof value, by_size) : NULL;
    if (found)
        return (int)(found - values);
    for (int position = 0; position < count; position++)
        if (values[position] == value)
            return position;
    return -1;
}

int choice_position(const Choice *choice, int value)
{
    return position_among(choice->values.items, choice->values.count, value);
}

int dimension_level(const Dimension *dimension, int value)
{
    return position_among(dimension->values.items, dimension->values.count, value);
}

double score_seconds(const Score *score)
{
    const double *timings = score->timings;
    if (score->outcome == OUTCOME_FAILED)
        return INFINITY;
    if (score->timing_count < MAX_TIMINGS)
        return (timings[0] + timings[score->timing_count - 1]) / 2;
    return fmax(fmin(timings[0], timings[1]), fmin(fmax(timings[0], timings[1]), timings[2]));
}

int point_neighbour_count(const Point *point)
{
    int count = 0;
    FOR_EACH (choice, point->choices)
        count += choice->values.count - 1;
    return count;
}

bool space_has_defaults(const Space *space)
{
    return space->listing ? space->listing->has_defaults : !space->restriction.allows;
}

static Dimension *find_dimension(const Space *space, const char *name)
{
    FOR_EACH (dimension, space->dimensions)
        if (!strcmp(dimension->name, name))
            return dimension;
    return NULL;
}

const Dimension *space_dimension(const Space *space, const char *name)
{
    return find_dimension(space, name);
}

static Cell add_to_dimension(Space *space, const Point *point, const Choice *choice)
{
    Dimension *dimension = find_dimension(space, choice->name);
    if (!dimension) {
        PUSH(space->arena, space->dimensions, (Dimension){.name = choice->name});
        dimension = &space->dimensions.items[space->dimensions.count - 1];
    }
    PUSH(space->arena, dimension->asked, point);
    bool is_first = dimension->asked.count == 1;
    for (int position = 0; position < choice->values.count && (is_first || !space->listing); position++) {
        int value = choice->values.items[position];
        bool in_place = position < dimension->values.count && dimension->values.items[position] == value;
        if (!in_place && (space->listing || dimension_level(dimension, value) < 0)) {
            PUSH(space->arena, dimension->values, value);
            PUSH(space->arena, dimension->uses, 0);
        }
    }
    if (is_first)
        dimension->usual = dimension_level(dimension, choice->preferred);
    Cell cell = {(int)(dimension - space->dimensions.items), dimension_level(dimension, choice->answer)};
    dimension->uses.items[cell.level]++;
    return cell;
}

/* Returns false if the path contradicts the tree, as it may when a specializer does not always ask alike. */
static bool add_path(Space *space, const Point *point)
{
    Branch **slot = &space->root, *parent = NULL;
    FOR_EACH (choice, point->choices) {
        if (!*slot) {
            *slot = NEW(space->arena, Branch);
            **slot = (Branch){.choice = choice,
                              .next = NEW_ARRAY(space->arena, Branch *, choice->values.count),
                              .parent = parent,
                              .open = choice->values.count};
        }
        parent = *slot;
        const Choice *known = (*slot)->choice;
        int position = known && !strcmp(known->name, choice->name) ? choice_position(known, choice->answer) : -1;
        if (position < 0)
            return false;
        slot = &(*slot)->next[position];
    }
    if (*slot)
        return false;
    *slot = NEW(space->arena, Branch);
    (*slot)->point = point;
    while (parent && --parent->open == 0)
        parent = parent->parent;
    return true;
}

/* A pinned choice becomes one with nothing to choose, so that no strategy need know of pins. */
static Choice narrow_if_pinned(const Space *space, Choice choice)
{
    if (!answers_find(space->pins, choice.name))
        return choice;
    Choice narrowed = {.name = choice.name, .preferred = choice.answer, .answer = choice.answer};
    PUSH(space->arena, narrowed.values, choice.answer);
    return narrowed;
}

static void add_row(Space *space, const Point *point)
{
    int count = space->listing->rows.count;
    if (!space->by_row)
        space->by_row = NEW_ARRAY(space->arena, const Point *, count);
    space->by_row[space_row(space, point->changes)] = point;
    while (space->rows_seen < count && space->by_row[space->rows_seen])
        space->rows_seen++;
}

const Point *space_add(Space *space, AnswerList given, const ChoiceList *choices, Score *score)
{
    Point *point = NEW(space->arena, Point);
    point->score = score;
    for (int index = 0; !space->listing && index < space->points.count; index++)
        point->is_repeat |= space->points.items[index]->score == score;
    point->cells = NEW_ARRAY(space->arena, Cell, choices ? choices->count : 0);
    for (int index = 0; choices && index < choices->count; index++) {
        Choice choice = narrow_if_pinned(space, choices->items[index]);
        PUSH(space->arena, point->choices, choice);
        if (choice.answer != choice.preferred)
            PUSH(space->arena, point->changes, (Answer){choice.name, choice.answer});
        point->cells[index] = add_to_dimension(space, point, &choice);
    }
    if (space->listing) {
        add_row(space, point);
    } else if (!choices || !add_path(space, point)) {
        point->changes = (AnswerList){0};
        FOR_EACH (answer, given)
            if (!answers_find(space->pins, answer->name))
                PUSH(space->arena, point->changes, *answer);
        PUSH(space->arena, space->untraced, point);
    }
    if (score && score->is_pending)
        PUSH(space->arena, space->pending, point);
    else
        PUSH(space->arena, space->points, point);
    return point;
}

static bool same_answers(AnswerList a, AnswerList b)
{
    FOR_EACH (answer, a) {
        const Answer *other = answers_find(b, answer->name);
        if (!other || other->value != answer->value)
            return false;
    }
    return a.count == b.count;
}

const Point *space_find(const Space *space, AnswerList answers)
{
    if (space->listing) {
        int row = space_row(space, answers);
        return space->by_row && row >= 0 ? space->by_row[row] : NULL;
    }
    const Branch *branch = space->root;
    while (branch && branch->choice) {
        const Answer *answer = answers_find(answers, branch->choice->name);
        int position = answer ? choice_position(branch->choice, answer->value) : -1;
        if (position < 0)
            position = choice_position(branch->choice, branch->choice->preferred);
        branch = position < 0 ? NULL : branch->next[position];
    }
    if (branch)
        return branch->point;
    FOR_EACH (point, space->untraced)
        if (same_answers((*point)->changes, answers))
            return *point;
    return NULL;
}

int space_row(const Space *space, AnswerList answers)
{
    const Listing *listing = space->listing;
    for (int index = 0; index < listing->choices.count; index++) {
        const Choice *choice = &listing->choices.items[index];
        const Answer *answer = answers_find(answers, choice->name);
        listing->probe[index] = choice_position(choice, answer ? answer->value : choice->preferred);
    }
    return listing_find(listing, listing->probe);
}

bool space_is_open(const Space *space, AnswerList answers)
{
    return (!space->listing || space_row(space, answers) >= 0) && !space_find(space, answers);
}

static bool find_unseen_below(Arena *scratch, const Space *space, const Branch *branch, AnswerList path,
                              AnswerList *answers)
{
    if (!branch) {
        *answers = path;
        return !space_find(space, path);
    }
    const Choice *choice = branch->choice;
    for (int position = 0; branch->open && position < choice->values.count; position++) {
        AnswerList longer = path;
        if (choice->values.items[position] != choice->preferred)
            PUSH(scratch, longer, (Answer){choice->name, choice->values.items[position]});
        if (find_unseen_below(scratch, space, branch->next[position], longer, answers))
            return true;
    }
    return false;
}

bool space_find_unseen(Arena *scratch, const Space *space, AnswerList *answers)
{
    if (!space->listing)
        return find_unseen_below(scratch, space, space->root, (AnswerList){0}, answers);
    if (space->rows_seen == space->listing->rows.count)
        return false;
    *answers = listing_answers(scratch, space->listing, space->rows_seen);
    return true;
}

static int by_time_and_order(const void *a, const void *b, void *points)
{
    int first = *(const int *)a, second = *(const int *)b;
    const Point **items = points;
    double difference = score_seconds(items[first]->score) - score_seconds(items[second]->score);
    return difference < 0 ? -1 : difference > 0 ? 1 : first - second;
}

PointList points_ranking(Arena *arena, PointList points)
{
    int *order = NEW_ARRAY(arena, int, points.count), count = 0;
    for (int index = 0; index < points.count; index++)
        if (points.items[index]->score->outcome != OUTCOME_FAILED && !points.items[index]->is_repeat)
            order[count++] = index;
    qsort_r(order, (size_t)count, sizeof *order, by_time_and_order, points.items);

    PointList ranking = {0};
    for (int index = 0; index < count; index++)
        PUSH(arena, ranking, points.items[order[index]]);
    return ranking;
}

PointList space_ranking(Arena *arena, const Space *space)
{
    return points_ranking(arena, space->points);
}

const Point *space_leader(const Space *space)
{
    const Point *leader = NULL;
    FOR_EACH (point, space->points) {
        const Score *score = (*point)->score;
        if (score->outcome == OUTCOME_TIMED && (!leader || score_seconds(score) < score_seconds(leader->score)))
            leader = *point;
    }
    return leader;
}

bool space_has_stalled(const Space *space, const Point *leader, int count)
{
    for (int back = 1; back <= count && back <= space->points.count; back++)
        if (space->points.items[space->points.count - back] == leader)
            return false;
    return true;
}
