#include "autotune/schedule/wording.h"

#include "ast/print.h"
#include "autotune/schedule/rules.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Nest *nest;
    const Problem *problem;
    TagList tags;
    int statement; /* the one that is blocked */
} Subject;

const char *order_text(Arena *arena, const Nest *nest, MoveList moves)
{
    Text text = {.arena = arena};
    FOR_EACH (move, moves)
        text_add(&text, "%s%s%s", text.length ? " " : "",
                 move->kind == MOVE_ENTER ? nest_label(nest, move->subject)
                 : move->kind == MOVE_RUN ? statement_name(arena, move->subject)
                                          : "}",
                 move->kind == MOVE_ENTER ? " {" : "");
    return text_string(&text);
}

StatementAccounts statement_accounts(Arena *arena, const Nest *nest)
{
    StatementAccounts accounts = {0};
    FOR_EACH (statement, nest->statements) {
        const char *text = stmt_text(arena, statement->stmt);
        int length = (int)strcspn(text, "\n");
        bool goes_on = text[length] && text[length + 1];
        PUSH(arena, accounts,
             (StatementAccount){statement_name(arena, accounts.count), statement->stmt->location.line,
                                .text = arena_format(arena, "%.*s%s", length, text, goes_on ? " ... }" : "")});
    }
    return accounts;
}

static const char *with_line(const Subject *subject, int statement)
{
    return arena_format(subject->arena, "%s (line %d)", statement_name(subject->arena, statement),
                        subject->nest->statements.items[statement].stmt->location.line);
}

static const char *dependence_phrase(const Subject *subject, const Blocker *blocker)
{
    Arena *arena = subject->arena;
    const Precedence *precedence = blocker->precedence;
    const char *first = with_line(subject, precedence->first), *second = with_line(subject, precedence->second);
    bool own = precedence->first == precedence->second;
    if (blocker->kind == BLOCKER_DEPENDENCE)
        return precedence->second == subject->statement
                   ? arena_format(arena, "waits for %s, because of `%s`", first, precedence->name)
                   : arena_format(arena, "should have run before %s, because of `%s`", second, precedence->name);
    const char *loop = nest_label(subject->nest, blocker->loop);
    const char *pair = own ? "on itself" : arena_format(arena, "from %s to %s", first, second);
    if (blocker->kind == BLOCKER_REVERSAL)
        return arena_format(arena, "loop `%s`, where it stands, would reverse the dependence %s through `%s`", loop,
                            pair, precedence->name);
    const char *tag = tag_name(nest_tag(subject->nest, subject->tags, blocker->loop));
    if (own || subject->problem->loops.items[blocker->loop].divisible)
        return arena_format(arena, "loop `%s` is tagged %s, and would carry the dependence %s through `%s`", loop, tag,
                            pair, precedence->name);
    return arena_format(arena,
                        "needs a global barrier between %s and %s, for `%s`: they meet in different iterations of loop "
                        "`%s`, which is tagged %s",
                        first, second, precedence->name, loop, tag);
}

static const char *phrase(const Subject *subject, const Blocker *blocker)
{
    Arena *arena = subject->arena;
    const Nest *nest = subject->nest;
    switch (blocker->kind) {
    case BLOCKER_ORDER:
        return arena_format(arena, "is constrained to follow %s", with_line(subject, blocker->other));
    case BLOCKER_SEPARATION:
        return arena_format(arena, "must not interleave with a group that has begun, and still lacks %s",
                            with_line(subject, blocker->other));
    case BLOCKER_PARTNER:
        return arena_format(arena, "stands in loop `%s` but not in loop `%s`, and their tags need a perfect nest",
                            nest_label(nest, blocker->loop), nest_label(nest, blocker->other));
    case BLOCKER_GAP:
        return arena_format(arena, "needs loop `%s`, whose tag puts it directly in loop `%s`",
                            nest_label(nest, blocker->loop), nest_label(nest, blocker->other));
    case BLOCKER_BOUNDS:
        return arena_format(arena, "needs loop `%s`, whose bounds need loop `%s`", nest_label(nest, blocker->loop),
                            nest_label(nest, blocker->other));
    case BLOCKER_NESTING:
        return arena_format(arena, "needs loop `%s`, which must stand outside loop `%s`",
                            nest_label(nest, blocker->loop), nest_label(nest, blocker->other));
    case BLOCKER_FOREIGN:
        return arena_format(arena, "does not belong in loop `%s`", nest_label(nest, blocker->loop));
    case BLOCKER_UNFINISHED:
        return arena_format(arena, "loop `%s` cannot be left before %s has run", nest_label(nest, blocker->loop),
                            with_line(subject, blocker->other));
    case BLOCKER_VARIABLE:
        return arena_format(arena, "loop `%s` cannot be left before %s has used its variable `%s`",
                            nest_label(nest, blocker->loop), with_line(subject, blocker->other),
                            blocker->variable->name);
    default:
        return dependence_phrase(subject, blocker);
    }
}

static StringList phrases(const Subject *subject, BlockerList blockers)
{
    StringList all = {0};
    FOR_EACH (blocker, blockers) {
        const char *text = phrase(subject, blocker);
        bool known = false;
        FOR_EACH (other, all)
            known = known || strcmp(*other, text) == 0;
        if (!known)
            PUSH(subject->arena, all, text);
    }
    return all;
}

DeadEndAccount account_for_dead_end(Arena *arena, const Nest *nest, const Problem *problem, TagList tags,
                                    const DeadEnd *dead_end)
{
    Position position = {.problem = problem, .repeating = dead_end->repeating};
    FOR_EACH (move, dead_end->moves)
        make_move(&position, *move);
    StatementAccounts statements = statement_accounts(arena, nest);
    for (int k = 0; k < statements.count; k++) {
        statements.items[k].placed = set_has(position.placed, k);
        if (!statements.items[k].placed)
            statements.items[k].blockers =
                phrases(&(Subject){arena, nest, problem, tags, k}, blockers_of(arena, &position, k));
    }
    return (DeadEndAccount){set_count(position.placed), order_text(arena, nest, dead_end->moves), statements, NULL};
}

const char *dead_end_text(Arena *arena, const DeadEndAccount *account)
{
    Text text = {.arena = arena};
    text_add(&text, "    placed: %s", *account->order ? account->order : "nothing");
    FOR_EACH (statement, account->statements) {
        if (!statement->placed)
            text_add(&text, "\n    left: %s (line %d) %s", statement->name, statement->line, statement->text);
        FOR_EACH (blocker, statement->blockers)
            text_add(&text, "\n        %s", *blocker);
    }
    if (account->refusal)
        text_add(&text, "\n    refused: %s", account->refusal);
    return text_string(&text);
}
