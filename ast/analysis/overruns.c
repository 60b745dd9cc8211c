#include "ast/analysis/overruns.h"

#include "ast/analysis/affine.h"

/* An unrolled body can have thousands of subscripts. */
enum { MOST_QUESTIONS = 256 };

typedef struct {
    const Scope *scope;
    const Expr *subscript, *length;
} Question;

typedef LIST(Question) QuestionList;

static bool was_asked(QuestionList asked, Question question)
{
    FOR_EACH (other, asked)
        if (other->scope == question.scope && expr_equal(other->subscript, question.subscript) &&
            expr_equal(other->length, question.length))
            return true;
    return false;
}

/* Exactly where the subscript stays inside; NULL if that is everywhere, or not known. */
static const Expr *inside_condition(Model *model, Question question)
{
    Visit visit = visit_of(model, question.scope);
    bool exact = true;
    isl_set *domain = affine_domain(model, &visit, &exact);
    isl_pw_aff *value = exact ? affine_value(model, &visit, question.subscript) : NULL;
    isl_set *above = isl_pw_aff_ge_set(isl_pw_aff_copy(value), affine_value(model, &visit, question.length));
    isl_set *outside =
        isl_set_params(isl_set_intersect(isl_set_union(above, isl_pw_aff_pos_set(isl_pw_aff_neg(value))), domain));
    if (isl_set_is_empty(outside) == isl_bool_false)
        return condition_expr(model, isl_set_complement(outside));
    isl_set_free(outside);
    return NULL;
}

OverrunList find_overruns(Analyzer *analyzer, const Region *region, const Stmt *stmt, const Scope *scope)
{
    Arena *arena = analyzer->arena;
    Model model = model_of(analyzer, region);
    AccessList accesses = stmt_accesses(arena, stmt, scope);
    QuestionList asked = {0};
    OverrunList overruns = {0};
    FOR_EACH (access, accesses) {
        /* The pitch of rows is worked out from the original's accesses, after the assumptions are tested. */
        const Symbol *array = access->element->symbol;
        for (int k = 0; k < array->rank && !array->table && asked.count < MOST_QUESTIONS; k++) {
            Question question = {access->scope, access->element->operands[k], array->dimensions[k]};
            if (!question.length || was_asked(asked, question))
                continue;
            PUSH(arena, asked, question);
            const Expr *avoided = inside_condition(&model, question);
            if (avoided)
                PUSH(arena, overruns, (Overrun){access->element, k, avoided});
        }
    }
    return overruns;
}
