#include "ast/analysis/answers.h"

#include <string.h>

enum { LONGEST_QUESTION = 2048, BUCKETS = 4096 };

/* Everything that `meetings` looks at, as words. Questions are compared whole, so a hash decides nothing. */
typedef struct {
    const Variation *variation;
    long words[LONGEST_QUESTION];
    int count; /* it goes on counting past the end */
} Question;

typedef struct Kept {
    struct Kept *next;
    const long *words;
    int count;
    Meeting answer;
} Kept;

struct KnownMeetings {
    Kept *buckets[BUCKETS];
};

static void add_word(Question *question, long word)
{
    if (question->count < LONGEST_QUESTION)
        question->words[question->count] = word;
    question->count++;
}

static void add_expr(Question *question, const Expr *expr)
{
    bool fixed = expr->kind == EXPR_VARIABLE && is_parameter(question->variation, expr);
    add_word(question, (long)expr->count << 40 | (long)expr->op << 24 | (long)expr->type.scalar << 16 |
                           (long)expr->kind << 8 | fixed);
    add_word(question, expr->symbol ? (long)expr->symbol : expr->integer);
    for (int k = 0; k < expr->count && question->count <= LONGEST_QUESTION; k++)
        add_expr(question, expr->operands[k]);
}

static void add_access(Question *question, const Access *access)
{
    add_expr(question, access->element);
    for (const Scope *scope = access->scope; scope; scope = scope->parent) {
        add_word(question, scope->loop ? (long)scope->loop->loop.iterator : 1);
        if (!scope->loop) {
            add_expr(question, scope->condition);
            continue;
        }
        add_expr(question, scope->loop->loop.lower);
        add_expr(question, scope->loop->loop.upper);
        add_word(question, scope->loop->loop.step);
    }
    add_word(question, 0);
}

static size_t bucket_of(const Question *question)
{
    unsigned long hash = 0;
    for (int k = 0; k < question->count; k++)
        hash = (hash ^ hash >> 29 ^ (unsigned long)question->words[k]) * 0x9e3779b97f4a7c15;
    return (hash >> 40) % BUCKETS;
}

Meeting *kept_meeting(const Model *model, const Access *a, const Access *b, DirectionList directions)
{
    Question question;
    question.variation = &model->variation;
    question.count = 0;
    add_access(&question, a);
    add_access(&question, b);
    FOR_EACH (direction, directions) {
        const Symbol *iterator = direction->loop->loop.iterator;
        add_word(&question, (long)iterator);
        add_word(&question, symbols_contain(model->variation.changed, iterator));
        add_word(&question, direction->loop->loop.step);
        add_word(&question, direction->order);
        add_word(&question, direction->window);
    }
    if (question.count > LONGEST_QUESTION)
        return NULL;

    Analyzer *analyzer = model->analyzer;
    if (!analyzer->meetings)
        analyzer->meetings = NEW(analyzer->arena, struct KnownMeetings);
    Kept **bucket = &analyzer->meetings->buckets[bucket_of(&question)];
    size_t bytes = (size_t)question.count * sizeof(long);
    for (Kept *kept = *bucket; kept; kept = kept->next)
        if (kept->count == question.count && memcmp(kept->words, question.words, bytes) == 0)
            return &kept->answer;
    Kept added = {*bucket, arena_copy(analyzer->arena, question.words, bytes), question.count, NOT_ASKED};
    *bucket = arena_copy(analyzer->arena, &added, sizeof added);
    return &(*bucket)->answer;
}
