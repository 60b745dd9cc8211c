/* The choices seen so far, kept as a decision tree: each path from the root is the questions of one variant. */
#include "autotune/search/space.h"

#include <math.h>
#include <string.h>

/* Either a question, with a slot for each of its values, or the end of a path. */
struct Branch {
    const Choice *choice;
    Branch **next;
    const Point *point;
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

int choice_position(const Choice *choice, int value)
{
    for (int position = 0; position < choice->values.count; position++)
        if (choice->values.items[position] == value)
            return position;
    return -1;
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

static void add_to_dimension(Space *space, const Point *point, const Choice *choice)
{
    Dimension *dimension = find_dimension(space, choice->name);
    if (!dimension) {
        PUSH(space->arena, space->dimensions, (Dimension){.name = choice->name});
        dimension = &space->dimensions.items[space->dimensions.count - 1];
    }
    PUSH(space->arena, dimension->asked, point);
    FOR_EACH (value, choice->values) {
        bool known = false;
        FOR_EACH (other, dimension->values)
            known |= *other == *value;
        if (!known)
            PUSH(space->arena, dimension->values, *value);
    }
}

/* Returns false if the path contradicts the tree, as it may when a specializer does not always ask alike. */
static bool add_path(Space *space, const Point *point)
{
    Branch **slot = &space->root;
    FOR_EACH (choice, point->choices) {
        if (!*slot) {
            *slot = NEW(space->arena, Branch);
            **slot = (Branch){.choice = choice, .next = NEW_ARRAY(space->arena, Branch *, choice->values.count)};
        }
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

const Point *space_add(Space *space, AnswerList given, const ChoiceList *choices, Score *score)
{
    Point *point = NEW(space->arena, Point);
    point->score = score;
    for (int index = 0; choices && index < choices->count; index++) {
        Choice choice = narrow_if_pinned(space, choices->items[index]);
        PUSH(space->arena, point->choices, choice);
        if (choice.answer != choice.preferred)
            PUSH(space->arena, point->changes, (Answer){choice.name, choice.answer});
        add_to_dimension(space, point, &choice);
    }
    if (!choices || !add_path(space, point)) {
        point->changes = (AnswerList){0};
        FOR_EACH (answer, given)
            if (!answers_find(space->pins, answer->name))
                PUSH(space->arena, point->changes, *answer);
        PUSH(space->arena, space->untraced, point);
    }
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

static bool find_unseen_below(const Space *space, const Branch *branch, AnswerList path, AnswerList *answers)
{
    if (!branch) {
        *answers = path;
        return !space_find(space, path);
    }
    const Choice *choice = branch->choice;
    for (int position = 0; choice && position < choice->values.count; position++) {
        AnswerList longer = path;
        if (choice->values.items[position] != choice->preferred)
            PUSH(space->arena, longer, (Answer){choice->name, choice->values.items[position]});
        if (find_unseen_below(space, branch->next[position], longer, answers))
            return true;
    }
    return false;
}

bool space_find_unseen(const Space *space, AnswerList *answers)
{
    return find_unseen_below(space, space->root, (AnswerList){0}, answers);
}

PointList space_ranking(Arena *arena, const Space *space)
{
    PointList ranking = {0};
    FOR_EACH (point, space->points) {
        double seconds = score_seconds((*point)->score);
        bool skipped = isinf(seconds);
        FOR_EACH (other, ranking)
            skipped |= (*other)->score == (*point)->score;
        if (skipped)
            continue;
        PUSH(arena, ranking, *point);
        int place = ranking.count - 1;
        for (; place > 0 && score_seconds(ranking.items[place - 1]->score) > seconds; place--)
            ranking.items[place] = ranking.items[place - 1];
        ranking.items[place] = *point;
    }
    return ranking;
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
