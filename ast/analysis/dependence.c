#include "ast/analysis/dependence.h"

#include "ast/analysis/meeting.h"
#include "ast/print.h"
#include "ast/walk.h"

/* Each pair of accesses is a question to isl, and a loop is asked about many times. */
enum { MOST_PAIRS = 4096 };

static AccessList distinct(Arena *arena, AccessList accesses)
{
    AccessList kept = {0};
    FOR_EACH (access, accesses) {
        bool seen = false;
        FOR_EACH (other, kept)
            seen = seen || (other->write == access->write && other->scope == access->scope &&
                            expr_equal(other->element, access->element));
        if (!seen)
            PUSH(arena, kept, *access);
    }
    return kept;
}

static Dependence describe(Arena *arena, const Access *a, const Access *b)
{
    const Access *write = a->write ? a : b, *other = a->write ? b : a;
    int line = other->stmt->location.line;
    const char *place = line == write->stmt->location.line ? "" : arena_format(arena, " on line %d", line);
    return (Dependence){write->element->symbol, write->stmt->location,
                        arena_format(arena, "`%s` is written here and %s as `%s`%s", expr_text(arena, write->element),
                                     other->write ? "again" : "read", expr_text(arena, other->element), place)};
}

typedef struct {
    Analyzer *analyzer;
    const Region *region;
    const Stmt *first, *second;
    const Scope *scope; /* around both */
    DirectionList directions;
    SymbolList ignored;
    bool only_backward; /* `first` is `second`, and a pair counts only if its first access is the later in the text */
} Question;

/* Starts with the same iteration of every loop in the scope. */
static Question question_in(Analyzer *analyzer, const Region *region, const Stmt *place)
{
    Question question = {analyzer, region, .scope = scope_of(analyzer->arena, region->body, place)};
    StmtList loops = scope_loops(analyzer->arena, question.scope);
    FOR_EACH (loop, loops)
        PUSH(analyzer->arena, question.directions, (Direction){*loop, OP_EQUAL, 0});
    return question;
}

/* Moves the question into a loop. What the loop declares is then private to each iteration. */
static void enter(Question *question, const Stmt *loop, Operator order)
{
    Arena *arena = question->analyzer->arena;
    question->first = question->second = loop->loop.body;
    question->scope = scope_in_loop(arena, question->scope, loop);
    PUSH(arena, question->directions, (Direction){loop, order, 0});
    SymbolList declared = stmt_declared(arena, loop);
    FOR_EACH (symbol, declared)
        PUSH(arena, question->ignored, *symbol);
}

typedef struct {
    const Symbol *symbol;
    Location location;
} Writer;

static bool find_writer(const Stmt *stmt, void *data)
{
    Writer *writer = data;
    if ((stmt->kind == STMT_ASSIGN && target_symbol(stmt->assign.target) == writer->symbol) ||
        (stmt->kind == STMT_DECLARE && stmt->declare.symbol == writer->symbol))
        writer->location = stmt->location;
    return true;
}

/* Through a variable that `writer` changes, or a local array that it declares. */
static Dependence variable_dependence(const Question *question, const Stmt *writer, const Stmt *user)
{
    Arena *arena = question->analyzer->arena;
    SymbolList changed = stmt_changed(arena, writer), declared = stmt_declared(arena, writer),
               used = stmt_used(arena, user);
    FOR_EACH (symbol, changed) {
        if (((*symbol)->rank && !symbols_contain(declared, *symbol)) || symbols_contain(question->ignored, *symbol) ||
            !symbols_contain(used, *symbol))
            continue;
        Writer found = {*symbol, writer->location};
        stmt_visit(writer, find_writer, &found);
        return (Dependence){*symbol, found.location, arena_format(arena, "`%s` is set here and used", (*symbol)->name)};
    }
    return (Dependence){0};
}

static bool is_in_question(const Question *question, const Access *a, const Access *b)
{
    return may_conflict(a, b) && !symbols_contain(question->ignored, a->element->symbol) &&
           (!question->only_backward || a > b);
}

static Dependence ask(const Question *question)
{
    Arena *arena = question->analyzer->arena;
    Dependence dependence = variable_dependence(question, question->first, question->second);
    if (!dependence.symbol && question->first != question->second)
        dependence = variable_dependence(question, question->second, question->first);
    if (dependence.symbol)
        return dependence;

    AccessList first = stmt_accesses(arena, question->first, question->scope), second = first;
    if (!question->only_backward) {
        first = distinct(arena, first);
        second = distinct(arena, stmt_accesses(arena, question->second, question->scope));
    }
    int pairs = 0;
    FOR_EACH (a, first)
        FOR_EACH (b, second)
            if (is_in_question(question, a, b) && ++pairs > MOST_PAIRS)
                return (Dependence){a->element->symbol, a->stmt->location,
                                    arena_format(arena, "`%s` has too many subscripts to compare, and may be used",
                                                 a->element->symbol->name)};
    if (!pairs)
        return dependence;
    Model model = model_of(question->analyzer, question->region);
    FOR_EACH (a, first)
        FOR_EACH (b, second)
            if (is_in_question(question, a, b) && may_meet(&model, a, b, question->directions))
                return describe(arena, a, b);
    return dependence;
}

Dependence carried_dependence(Analyzer *analyzer, const Region *region, const Stmt *loop, SymbolList ignored)
{
    Question question = question_in(analyzer, region, loop);
    enter(&question, loop, OP_LESS);
    FOR_EACH (symbol, ignored)
        PUSH(analyzer->arena, question.ignored, *symbol);
    return ask(&question);
}

Dependence lockstep_dependence(Analyzer *analyzer, const Region *region, const Stmt *loop, int iterations)
{
    Question question = question_in(analyzer, region, loop);
    enter(&question, loop, OP_LESS);
    question.directions.items[question.directions.count - 1].window = iterations;
    question.only_backward = true;
    return ask(&question);
}

Dependence dependence_across(Analyzer *analyzer, const Region *region, const Stmt *loop, const Stmt *earlier,
                             const Stmt *later)
{
    Question question = question_in(analyzer, region, loop);
    enter(&question, loop, OP_LESS);
    question.first = earlier;
    question.second = later;
    return ask(&question);
}

bool is_revisited(Analyzer *analyzer, const Region *region, const Stmt *loop, const Access *access, AccessList others,
                  Operator order)
{
    Question question = question_in(analyzer, region, loop);
    enter(&question, loop, order);
    Model model = model_of(analyzer, region);
    FOR_EACH (other, others)
        if (is_in_question(&question, access, other) && may_meet(&model, access, other, question.directions))
            return true;
    return false;
}

Dependence dependence_between(Analyzer *analyzer, const Region *region, StmtList first, StmtList second)
{
    if (!first.count || !second.count)
        return (Dependence){0};
    Question question = question_in(analyzer, region, first.items[0]);
    question.first = stmt_block(analyzer->arena, first);
    question.second = stmt_block(analyzer->arena, second);
    return ask(&question);
}

Dependence backward_dependence(Analyzer *analyzer, const Region *region, const Stmt *loop, int count)
{
    StmtList body = loop->loop.body->block.statements;
    Question question = question_in(analyzer, region, loop);
    enter(&question, loop, OP_GREATER);
    question.first = stmt_block(analyzer->arena, stmts_slice(analyzer->arena, body, 0, count));
    question.second = stmt_block(analyzer->arena, stmts_slice(analyzer->arena, body, count, body.count));
    return ask(&question);
}

Dependence interchange_dependence(Analyzer *analyzer, const Region *region, const Stmt *outer)
{
    Question question = question_in(analyzer, region, outer);
    enter(&question, outer, OP_LESS);
    enter(&question, outer->loop.body->block.statements.items[0], OP_GREATER);
    return ask(&question);
}

static bool find_tasks(const Stmt *stmt, void *data)
{
    *(bool *)data |= stmt->kind == STMT_BLOCK && stmt->block.tasks;
    return true;
}

/* Whether the write may come first. `ordered` says that it cannot within one iteration of their common loops. */
static bool may_overwrite(Model *model, const Access *write, const Access *read, bool ordered)
{
    Arena *arena = model->analyzer->arena;
    StmtList around_write = scope_loops(arena, write->scope), around_read = scope_loops(arena, read->scope);
    DirectionList same = {0};
    for (int k = 0; k < around_write.count && k < around_read.count && around_write.items[k] == around_read.items[k];
         k++) {
        const Stmt *loop = around_write.items[k];
        DirectionList carried = same;
        PUSH(arena, carried, (Direction){loop, loop_is_scheduled(loop) ? OP_NOT_EQUAL : OP_LESS, 0});
        if (may_meet(model, write, read, carried))
            return true;
        PUSH(arena, same, (Direction){loop, OP_EQUAL, 0});
    }
    return !ordered && may_meet(model, write, read, same);
}

bool works_in_place(Analyzer *analyzer, const Region *region, const Symbol *input, const Symbol *output)
{
    if (!type_equal(input->type, output->type) || input->rank != output->rank || input->object || output->object)
        return false;
    for (int k = 1; k < input->rank; k++)
        if (!expr_equal(input->dimensions[k], output->dimensions[k]))
            return false;

    /* The tree reads these once and early. The text may read them after a store, as it does a loop's bound. */
    if (input->mirrored || output->mirrored || stmt_uses(stmt_block(analyzer->arena, region->prelude), input))
        return false;
    AccessList accesses = region_accesses(analyzer->arena, region);
    if ((long)accesses_to(analyzer->arena, accesses, input).count *
            accesses_to(analyzer->arena, accesses, output).count >
        MOST_PAIRS)
        return false;
    FOR_EACH (read, accesses)
        if (read->element->symbol == input && read->stmt->kind == STMT_FOR)
            return false;

    bool tasks = false;
    stmt_visit(region->body, find_tasks, &tasks);
    Model model = model_of(analyzer, region);
    FOR_EACH (write, accesses)
        FOR_EACH (read, accesses)
            if (write->write && write->element->symbol == output && read->element->symbol == input &&
                may_overwrite(&model, write, read, read < write && !tasks))
                return false;
    return true;
}
