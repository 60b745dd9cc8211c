#include "autotune/verify/lottery.h"

#include "autotune/search/space.h"
#include "autotune/specialize/table.h"

#include <string.h>

static Ticket *ticket_for(Lottery *lottery, const char *name, ConductList conduct)
{
    FOR_EACH (ticket, lottery->tickets)
        if (!strcmp(ticket->choice.name, name))
            return ticket;
    Ticket ticket = {.choice.name = name};
    FOR_EACH (each, conduct)
        if (names_contain(each->switches, name) || names_contain(each->choices, name)) {
            ticket.owner = each->name;
            ticket.is_switch = names_contain(each->switches, name);
        }
    PUSH(lottery->arena, lottery->tickets, ticket);
    return &lottery->tickets.items[lottery->tickets.count - 1];
}

void lottery_learn(Lottery *lottery, ChoiceList choices, ConductList conduct)
{
    FOR_EACH (choice, choices) {
        Choice *known = &ticket_for(lottery, choice->name, conduct)->choice;
        FOR_EACH (value, choice->values)
            if (choice_position(known, *value) < 0)
                PUSH(lottery->arena, known->values, *value);
    }
}

AnswerList lottery_draw(Lottery *lottery, const char *target)
{
    /* Answers that are all random are often refused, and ones near the defaults miss the corners. */
    int odds = 1 << dice_below(&lottery->dice, 3);
    lottery->draws++;
    AnswerList answers = lottery->pins;
    FOR_EACH (ticket, lottery->tickets) {
        const Choice *choice = &ticket->choice;
        bool is_own = ticket->owner && !strcmp(ticket->owner, target);
        if (answers_find(lottery->pins, choice->name) || (is_own && ticket->is_switch))
            continue;
        if (is_own || ticket->is_switch || !dice_below(&lottery->dice, odds))
            PUSH(lottery->arena, answers,
                 (Answer){choice->name, choice->values.items[dice_below(&lottery->dice, choice->values.count)]});
    }
    return answers;
}
