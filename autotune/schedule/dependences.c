#include "autotune/schedule/dependences.h"

#include "ast/analysis/directions.h"
#include "ast/analysis/interval.h"
#include "ast/analysis/reduction.h"
#include "ast/simplify.h"
#include "ast/walk.h"

/* A variable that spans a loop becomes an array: in registers or on the stack for ILP, and otherwise in local memory.
 */
enum { LONGEST_ILP_SPAN = 32, LONGEST_LOCAL_SPAN = 1024 };

typedef struct {
    Pass *pass;
    const Nest *nest;
    TagList tags;
    Problem *problem;
    DirectionFinder *finder;
    TouchList *touches; /* for each statement */
} Analysis;

/* A statement also depends on the bounds of its loops. */
static TouchList touches_of(Arena *arena, const Nest *nest, const NestPart *statement)
{
    TouchList touches = stmt_touches(arena, statement->stmt, statement->scope);
    FOR_EACH_IN (loop, statement->loops) {
        TouchList bounds = head_touches(arena, nest->loops.items[loop].stmt, nest->loops.items[loop].scope);
        FOR_EACH (touch, bounds)
            PUSH(arena, touches, *touch);
    }
    return touches;
}

static const Symbol *declared_by(const NestPart *statement)
{
    return statement->stmt->kind == STMT_DECLARE ? statement->stmt->declare.symbol : NULL;
}

/* Each of their iterations has its own copy of the symbol. */
static Set loops_around_declaration(const Nest *nest, const Symbol *symbol)
{
    FOR_EACH (statement, nest->statements)
        if (declared_by(statement) == symbol)
            return statement->loops;
    return 0;
}

static Set accumulating_loops(const Analysis *analysis, Set loops, const Symbol *symbol)
{
    Set found = 0;
    if (analysis->pass->exact && scalar_is_float(symbol->type.scalar))
        return 0;
    FOR_EACH_IN (loop, loops) {
        Reduction reduction;
        if (analysis->problem->loops.items[loop].concurrent &&
            nest_tag(analysis->nest, analysis->tags, loop) != WHET_GROUP &&
            find_reduction(analysis->pass->arena, analysis->nest->loops.items[loop].stmt, symbol, &reduction))
            found |= set_of(loop);
    }
    return found;
}

/* The members of `loops` whose places among them are in `bits`. */
static Set picked(Set loops, uint64_t bits)
{
    Set found = 0;
    FOR_EACH_IN (loop, loops) {
        found |= bits & 1 ? set_of(loop) : 0;
        bits >>= 1;
    }
    return found;
}

/* Those from `start` on are between the same two statements. */
static void add_precedence(const Analysis *analysis, Precedence precedence, int start)
{
    for (int k = start; k < analysis->problem->precedences.count; k++) {
        const Precedence *known = &analysis->problem->precedences.items[k];
        if (known->less == precedence.less && known->greater == precedence.greater && known->flow == precedence.flow &&
            known->accumulating == precedence.accumulating && known->name == precedence.name)
            return;
    }
    PUSH(analysis->pass->arena, analysis->problem->precedences, precedence);
}

static void state_pair(const Analysis *analysis, int first, int second)
{
    const Nest *nest = analysis->nest;
    const NestPart *statement = &nest->statements.items[first];
    Set common = statement->loops & nest->statements.items[second].loops;
    StmtList loops = scope_loops(analysis->pass->arena, statement->scope);
    loops.count -= set_count(statement->loops & ~common);
    int start = analysis->problem->precedences.count;
    FOR_EACH (a, analysis->touches[first])
        FOR_EACH (b, analysis->touches[second]) {
            if (!touches_conflict(a, b))
                continue;
            Set crossed = common & ~loops_around_declaration(nest, a->symbol);
            DirectionVectors vectors = find_directions(
                analysis->finder, &(TouchPair){a, b, loops, loops.count - set_count(crossed), first < second});
            Set accumulating = vectors.count ? accumulating_loops(analysis, crossed, a->symbol) : 0;
            FOR_EACH (vector, vectors)
                add_precedence(analysis,
                               (Precedence){first, second, picked(crossed, vector->less),
                                            picked(crossed, vector->greater), accumulating, !b->write, a->symbol->name},
                               start);
        }
}

static bool can_span(const Analysis *analysis, int loop)
{
    long trips = 0;
    bool is_ilp = nest_tag(analysis->nest, analysis->tags, loop) == WHET_ILP;
    return analysis->problem->loops.items[loop].divisible &&
           loop_most_trips(analysis->pass->arena, analysis->nest->loops.items[loop].stmt, &trips) && trips > 0 &&
           trips <= (is_ilp ? LONGEST_ILP_SPAN : LONGEST_LOCAL_SPAN);
}

static void state_variable(const Analysis *analysis, int declaration, const Symbol *symbol)
{
    ProblemVariable variable = {declaration, .name = symbol->name};
    for (int user = declaration + 1; user < analysis->nest->statements.count; user++)
        FOR_EACH (touch, analysis->touches[user])
            variable.users |= touch->symbol == symbol ? set_of(user) : 0;
    Set loops = analysis->nest->statements.items[declaration].loops;
    if (!symbol->rank && set_count(loops) <= MAX_RANK)
        FOR_EACH_IN (loop, loops)
            variable.spans |= can_span(analysis, loop) ? set_of(loop) : 0;
    PUSH(analysis->pass->arena, analysis->problem->variables, variable);
}

/* What a statement sets, if running it again at once would change nothing; otherwise NULL. */
static const Symbol *repeatable_target(Arena *arena, const Nest *nest, const Stmt *stmt)
{
    if (stmt->kind == STMT_DECLARE)
        return stmt->declare.value && !symbols_contain(stmt_assigned(arena, nest->root), stmt->declare.symbol)
                   ? stmt->declare.symbol
                   : NULL;
    if (stmt->kind != STMT_ASSIGN)
        return NULL;
    const Expr *target = stmt->assign.target;
    bool reads_it = expr_uses(stmt->assign.value, target_symbol(target));
    for (int k = 0; k < target->count; k++)
        reads_it = reads_it || expr_uses(target->operands[k], target_symbol(target));
    return reads_it ? NULL : target_symbol(target);
}

/* A declaration takes all its users with it, so it does not matter whether the loop runs. A store must run at least
 * once, which the guards then see to, and its repetitions must not run at the same time. */
static void state_repetition(const Analysis *analysis, int number, const Variation *variation)
{
    Arena *arena = analysis->pass->arena;
    const Nest *nest = analysis->nest;
    const NestPart *statement = &nest->statements.items[number];
    const Symbol *target = repeatable_target(arena, nest, statement->stmt);
    for (int loop = 0; target && loop < nest->loops.count; loop++) {
        const NestPart *part = &nest->loops.items[loop];
        const Expr *runs = expr_binary(arena, OP_LESS, part->stmt->loop.lower, part->stmt->loop.upper);
        bool is_safe =
            declared_by(statement) || (nest_tag(nest, analysis->tags, loop) == WHET_SEQUENTIAL &&
                                       is_parameter(variation, runs) && !expr_is_integer(simplify(arena, runs), 0));
        if (is_safe && !(statement->loops & ~part->loops) && !expr_uses(runs, target))
            analysis->problem->statements.items[number].further |= set_of(loop);
    }
}

void state_dependences(Pass *pass, const Nest *nest, TagList tags, Problem *problem)
{
    int count = nest->statements.count;
    Analysis analysis = {pass,
                         nest,
                         tags,
                         problem,
                         direction_finder(pass->analyzer, nest->region),
                         NEW_ARRAY(pass->arena, TouchList, count)};
    Variation variation = region_variation(pass->arena, nest->region);
    for (int k = 0; k < count; k++)
        analysis.touches[k] = touches_of(pass->arena, nest, &nest->statements.items[k]);
    for (int first = 0; first < count; first++) {
        for (int second = 0; second < count; second++)
            state_pair(&analysis, first, second);
        if (declared_by(&nest->statements.items[first]))
            state_variable(&analysis, first, declared_by(&nest->statements.items[first]));
        state_repetition(&analysis, first, &variation);
    }
}
