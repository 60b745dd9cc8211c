/* A steady-state genetic algorithm. The population is the fastest points so far. Each child takes its answers from two
 * parents that won a tournament, and mutates.
 *
 * Answers go by name, so parents need not have been asked the same questions: an answer to one that the child is never
 * asked does nothing. */
#include "autotune/search/draw.h"
#include "autotune/search/strategy.h"

enum { POPULATION = 12, FOUNDERS = 8, ATTEMPTS = 60, ATTEMPTS_PER_MUTATION = 15 };

typedef struct {
    Dice dice;
    PointList population; /* fastest first */
    int met;              /* how many of the space's points have had their chance to join */
} Evolution;

static void *start(Arena *arena, unsigned long seed)
{
    Evolution *evolution = NEW(arena, Evolution);
    evolution->dice = dice_from(seed);
    evolution->population.items = NEW_ARRAY(arena, const Point *, POPULATION);
    return evolution;
}

static PointList survivors(const Evolution *evolution, Arena *scratch, const Space *space)
{
    PointList all = {0};
    FOR_EACH (point, evolution->population)
        PUSH(scratch, all, *point);
    for (int index = evolution->met; index < space->points.count; index++)
        PUSH(scratch, all, space->points.items[index]);
    all = points_ranking(scratch, all);
    all.count = all.count < POPULATION ? all.count : POPULATION;
    return all;
}

static const Point *tournament(Dice *dice, PointList population)
{
    int first = dice_below(dice, population.count), second = dice_below(dice, population.count);
    return population.items[first < second ? first : second];
}

static AnswerList child_of(Dice *dice, Arena *scratch, const Point *mother, const Point *father, int mutations)
{
    AnswerList answers = mother->changes;
    FOR_EACH (choice, father->choices) {
        const Choice *hers = choices_find(mother->choices, choice->name);
        if (choice->answer != (hers ? hers->answer : choice->preferred) && dice_below(dice, 2))
            answers = answers_with(scratch, answers, (Answer){choice->name, choice->answer});
    }
    for (; mutations > 0 && mother->choices.count; mutations--) {
        const Choice *choice = &mother->choices.items[dice_below(dice, mother->choices.count)];
        if (choice->values.count > 1)
            answers = answers_with(scratch, answers, (Answer){choice->name, draw_other_value(dice, choice)});
    }
    return answers;
}

static bool breed(Dice *dice, Arena *scratch, const Space *space, PointList population, AnswerList *answers)
{
    /* Where there are defaults, their mutants are better founders than strangers. */
    bool founding = !space_has_defaults(space) && space->points.count < FOUNDERS;
    for (int attempt = 0; attempt < ATTEMPTS && population.count && !founding; attempt++) {
        const Point *mother = tournament(dice, population), *father = tournament(dice, population);
        *answers = child_of(dice, scratch, mother, father, dice_below(dice, 2) + attempt / ATTEMPTS_PER_MUTATION);
        if (space_is_open(space, *answers))
            return true;
    }
    return draw_unseen(dice, scratch, space, answers);
}

static bool suggest(void *state, Arena *scratch, const Space *space, AnswerList *answers)
{
    Evolution *evolution = state;
    PointList population = survivors(evolution, scratch, space);
    evolution->met = space->points.count;
    evolution->population.count = 0;
    FOR_EACH (point, population)
        evolution->population.items[evolution->population.count++] = *point;
    return breed(&evolution->dice, scratch, space, population, answers);
}

const Strategy evolution_strategy = {"evolution", start, suggest, NULL, true};
