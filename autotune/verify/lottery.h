/* Random answers to the choices that have been seen so far. */
#ifndef WHET_AUTOTUNE_VERIFY_LOTTERY_H
#define WHET_AUTOTUNE_VERIFY_LOTTERY_H

#include "autotune/search/dice.h"
#include "autotune/specialize/oversight.h"

typedef struct {
    Choice choice;
    const char *owner; /* the specializer that asks it, or that it turns off; or NULL */
    bool is_switch;
} Ticket;

/* Start one with its first three members. */
typedef struct {
    Arena *arena;
    Dice dice;
    AnswerList pins;
    LIST(Ticket) tickets;
    int draws;
} Lottery;

/* Adds the choices of a variant, and any new values. */
void lottery_learn(Lottery *lottery, ChoiceList choices, ConductList conduct);

/* The pins, and random answers that leave `target` on. Its own choices all get one, and the others now and then. */
AnswerList lottery_draw(Lottery *lottery, const char *target);

#endif
