/* The table that a search works on: the choices seen so far, the answers under which each was asked, and the times.
 *
 * A specializer's space is conditional and is never listed: it shows itself as variants are generated. Since the same
 * answers always lead to the same next question, the table can tell what any answers would give without running a
 * specializer, or that they lead somewhere new. A recorded space comes with a listing, outside which nothing is tried.
 */
#ifndef WHET_AUTOTUNE_SEARCH_SPACE_H
#define WHET_AUTOTUNE_SEARCH_SPACE_H

#include "autotune/search/listing.h"

#include <stdbool.h>

enum { MAX_TIMINGS = 3 };

typedef enum {
    OUTCOME_FAILED, /* refused, wrong, or otherwise without a time */
    OUTCOME_ROUGH,  /* cut short: its time ranks it, but it cannot win */
    OUTCOME_TIMED,
} Outcome;

/* What is known of one text. All the points that give that text share it. */
typedef struct {
    Outcome outcome;
    double timings[MAX_TIMINGS];
    int timing_count;
    void *variant;   /* the caller's */
    bool is_pending; /* it is being timed; see pending.h */
} Score;

/* Where an answer stands: its choice among the space's dimensions, and its value among that one's. */
typedef struct {
    int dimension, level;
} Cell;

typedef struct {
    AnswerList changes; /* the answers that differ from their defaults, which are enough to come here again */
    ChoiceList choices; /* in the order asked; a pinned one has a single value */
    Cell *cells;        /* one for each of them */
    Score *score;
    bool is_repeat; /* an earlier point has the same score */
} Point;

typedef LIST(const Point *) PointList;

typedef struct {
    const char *name;
    LIST(int) values; /* all that were ever offered */
    LIST(int) uses;   /* for each of them, how many points had it */
    int usual;        /* where the first default that it had stands among them */
    PointList asked;  /* where it was asked: the choices before it there are the conditions */
} Dimension;

typedef struct Branch Branch;

/* For a space in which every variant is asked the same choices, with defaults that are only a guess: whether answers to
 * all of them would be taken as they stand. */
typedef struct {
    bool (*allows)(const void *data, Arena *scratch, AnswerList answers);
    const void *data;
} Restriction;

/* Start one as `Space space = {.arena = arena}`. */
typedef struct {
    Arena *arena;
    AnswerList pins;
    PointList points;  /* in the order tried */
    PointList pending; /* known, but not yet among those */
    LIST(Dimension) dimensions;
    Branch *root;
    PointList untraced;     /* points whose choices are not known */
    const Listing *listing; /* or NULL. With one, each point has all its choices, in its order, and nothing is pinned */
    const Point **by_row;   /* for each of its rows, or NULL; this takes the place of the tree */
    int rows_seen;          /* the first so many of them have been */
    Restriction restriction; /* or zeros */
} Space;

/* Adds what `given` led to. `choices` is NULL if they never came back. The space keeps the pointers. */
const Point *space_add(Space *space, AnswerList given, const ChoiceList *choices, Score *score);

/* The point that these answers lead to; NULL if it has not been seen. */
const Point *space_find(const Space *space, AnswerList answers);

/* The number of the listing's row that these answers lead to; -1 if there is none. */
int space_row(const Space *space, AnswerList answers);

/* Whether the answers may be tried: they lead to no known point, and not out of the listing. */
bool space_is_open(const Space *space, AnswerList answers);

/* Gives the first such answers, in `scratch`; false when the space is exhausted. */
bool space_find_unseen(Arena *scratch, const Space *space, AnswerList *answers);

/* Whether the first point is a specializer's defaults, and so likely to be good. */
bool space_has_defaults(const Space *space);

/* NULL if no point asked it. */
const Dimension *space_dimension(const Space *space, const char *name);

/* One point for each text that has a time, fastest first. */
PointList space_ranking(Arena *arena, const Space *space);
PointList points_ranking(Arena *arena, PointList points);

/* The fastest point with OUTCOME_TIMED; or NULL. */
const Point *space_leader(const Space *space);

/* Whether the leader is not among the last `count` points. */
bool space_has_stalled(const Space *space, const Point *leader, int count);

/* How many ways there are to change one of its answers. */
int point_neighbour_count(const Point *point);

/* The median timing; infinite after a failure. */
double score_seconds(const Score *score);

/* These two return NULL where there is none of that name. */
const Answer *answers_find(AnswerList answers, const char *name);
const Choice *choices_find(ChoiceList choices, const char *name);

/* A copy of `answers` in which `answer` is added, or replaces the one of its name. */
AnswerList answers_with(Arena *arena, AnswerList answers, Answer answer);

/* Where `value` stands among the values; -1 if it is not offered. */
int choice_position(const Choice *choice, int value);
int dimension_level(const Dimension *dimension, int value);

#endif
