#include "ast/analysis/answers.h"

#include <string.h>

enum { LONGEST_QUESTION = 2048, BUCKETS = 4096 };

/* Everything that an answer depends on, as words. Questions are compared whole, so a hash decides nothing. */
typedef struct {
    const Variation *variation;
    long words[LONGEST_QUESTION];
    int count; /* it goes on counting past the end */
} Question;

typedef struct Kept {
    struct Kept *next;
    const long *words;
    int count;
    Meeting meeting;
    Domain domain;
} Kept;

struct Answers {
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

static void add_scope(Question *question, const Scope *scope)
{
    for (; scope; scope = scope->parent) {
        add_word(question, scope->loop ? (long)scope->loop->loop.iterator : 1);
        if (!scope->loop) {
            add_expr(question, scope->condition);
            continue;
        }
        add_expr(question, scope->loop->loop.lower);
        add_expr(question, scope->loop->loop.upper);
        add_word(question, scope->loop->loop.step);
        add_word(question, symbols_contain(question->variation->changed, scope->loop->loop.iterator));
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

static Kept *find_or_add(Analyzer *analyzer, const Question *question)
{
    if (question->count > LONGEST_QUESTION)
        return NULL;
    if (!analyzer->answers)
        analyzer->answers = NEW(analyzer->arena, struct Answers);
    Kept **bucket = &analyzer->answers->buckets[bucket_of(question)];
    size_t bytes = (size_t)question->count * sizeof(long);
    for (Kept *kept = *bucket; kept; kept = kept->next)
        if (kept->count == question->count && memcmp(kept->words, question->words, bytes) == 0)
            return kept;
    Kept added = {*bucket, arena_copy(analyzer->arena, question->words, bytes), .count = question->count};
    *bucket = arena_copy(analyzer->arena, &added, sizeof added);
    return *bucket;
}

/* The words are too many to clear for each question. */
static void begin(Question *question, const Model *model, bool of_pair)
{
    question->variation = &model->variation;
    question->count = 0;
    add_word(question, of_pair);
}

Meeting *kept_meeting(const Model *model, const Access *a, const Access *b, DirectionList directions)
{
    Question question;
    begin(&question, model, true);
    add_expr(&question, a->element);
    add_scope(&question, a->scope);
    add_expr(&question, b->element);
    add_scope(&question, b->scope);
    FOR_EACH (direction, directions) {
        const Symbol *iterator = direction->loop->loop.iterator;
        add_word(&question, (long)iterator);
        add_word(&question, symbols_contain(model->variation.changed, iterator));
        add_word(&question, direction->loop->loop.step);
        add_word(&question, direction->order);
        add_word(&question, direction->window);
    }
    Kept *kept = find_or_add(model->analyzer, &question);
    return kept ? &kept->meeting : NULL;
}

Domain *kept_domain(const Model *model, const Scope *scope)
{
    Question question;
    begin(&question, model, false);
    add_scope(&question, scope);
    Kept *kept = find_or_add(model->analyzer, &question);
    return kept ? &kept->domain : NULL;
}

void forget_answers(Analyzer *analyzer)
{
    for (int k = 0; analyzer->answers && k < BUCKETS; k++)
        for (Kept *kept = analyzer->answers->buckets[k]; kept; kept = kept->next)
            isl_set_free(kept->domain.set);
    analyzer->answers = NULL;
}
