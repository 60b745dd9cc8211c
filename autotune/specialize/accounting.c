/* Passes need not report to this. A loop is followed by its label, which the loops made of it extend, as `i.tiles` does
 * `i`; and what stands in its way is asked of the region as the user wrote it. */
#include "autotune/specialize/accounting.h"

#include "ast/passes/transform.h"
#include "ast/walk.h"

#include <string.h>

/* Whether the text starts with the label, or with that of a loop made of it. */
static bool starts_with_label(const char *text, const char *label)
{
    size_t length = strlen(label);
    return strncmp(text, label, length) == 0 && strchr(" .,", text[length]);
}

static bool concerns(const Step *step, const char *label)
{
    static const char word[] = "loop ";
    for (const char *at = step->description; (at = strstr(at, word));)
        if (starts_with_label(at += strlen(word), label))
            return true;
    return false;
}

static bool runs_in_parallel(const Stmt *loop)
{
    return loop->loop.schedule.spread != SPREAD_NONE || loop->loop.schedule.lanes > 1;
}

/* What keeps the loop's iterations in order; without a message if nothing does. */
static Remark dependence_in(Pass pass, const Region *region, const Symbol *iterator)
{
    if (reassociate_across(&pass, region, iterator))
        return (Remark){0};
    const char *reason = strstr(pass.refusal.message, "`: ");
    bool is_about_order = strncmp(pass.refusal.message, "cannot reorder", strlen("cannot reorder")) == 0;
    return (Remark){pass.refusal.location, reason && is_about_order ? reason + strlen("`: ") : pass.refusal.message};
}

typedef struct {
    Pass *pass;
    const RegionHistory *history;
    StmtList normalized, scheduled; /* the loops of each */
} Ledger;

static LoopAccount account_for(const Ledger *ledger, const Stmt *loop)
{
    const char *label = loop->loop.iterator->label;
    LoopAccount account = {.location = loop->location, .label = label};
    if (ledger->history->obstacle.message) {
        account.fate = FATE_UNSUPPORTED;
        account.obstacle = ledger->history->obstacle;
        return account;
    }
    FOR_EACH (step, ledger->history->steps)
        if (concerns(step, label))
            PUSH(ledger->pass->arena, account.done, step->description);

    int parts = 0, parallel = 0;
    FOR_EACH (part, ledger->scheduled)
        if (starts_with_label((*part)->loop.iterator->label, label)) {
            parts++;
            parallel += runs_in_parallel(*part);
        }
    FOR_EACH (plain, ledger->normalized)
        if ((parallel < parts || !parts) && strcmp((*plain)->loop.iterator->label, label) == 0)
            account.obstacle = dependence_in(*ledger->pass, ledger->history->normalized, (*plain)->loop.iterator);
    account.fate = !parts                     ? FATE_MERGED
                   : parallel                 ? FATE_PARALLEL
                   : account.obstacle.message ? FATE_ILLEGAL
                                              : FATE_UNTRIED;
    return account;
}

static void account_for_region(Pass *pass, const Region *imported, const RegionHistory *history, AccountList *accounts)
{
    Arena *arena = pass->arena;
    Ledger ledger = {pass, history, stmt_loops(arena, history->normalized->body),
                     stmt_loops(arena, (history->scheduled ? history->scheduled : history->normalized)->body)};
    StmtList loops = stmt_loops(arena, imported->body);
    FOR_EACH (loop, loops)
        PUSH(arena, *accounts, account_for(&ledger, *loop));
}

AccountList account_for_loops(Pass *pass, const Program *program, const RegionHistory *histories)
{
    AccountList accounts = {0};
    int next = 0;
    FOR_EACH (loop, program->left_alone) {
        for (; next < loop->regions_before; next++)
            account_for_region(pass, program->regions.items[next], &histories[next], &accounts);
        PUSH(pass->arena, accounts,
             (LoopAccount){
                 .location = loop->location, .fate = FATE_NOT_MODELLED, .obstacle = {loop->cause, loop->message}});
    }
    for (; next < program->regions.count; next++)
        account_for_region(pass, program->regions.items[next], &histories[next], &accounts);
    return accounts;
}
