/* The moves become loops and statements as they stand. A loop's later entries get iterators of their own, and a
 * variable that passes from one entry to another becomes an array, with an element for each iteration. */
#include "autotune/schedule/rebuild.h"

#include "ast/simplify.h"
#include "ast/walk.h"
#include "autotune/schedule/rules.h"

typedef struct {
    int place;           /* the move before which its array is declared */
    const Stmt *old;     /* the variable's declaration */
    const Expr *element; /* which takes its place */
} Expansion;

typedef struct {
    Pass *pass;
    const Nest *nest;
    MoveList moves;
    int next;
    LIST(Expansion) expansions;
    int entries[SET_SIZE];
    TagList tags;
    Region *region;
} Builder;

static const Expr *own_element(Arena *arena, const Nest *nest, const Symbol *variable, const OpenLoop *loops, int count)
{
    Symbol *array = symbol_new(arena, variable->name, STORAGE_LOCAL, variable->type);
    const Expr *subscripts[MAX_RANK];
    array->rank = count;
    for (int k = 0; k < count; k++) {
        const Stmt *loop = nest->loops.items[loops[k].loop].stmt;
        long trips = 0;
        loop_most_trips(arena, loop, &trips);
        array->dimensions[k] = expr_index(arena, trips);
        subscripts[k] = fold_constant(
            arena, OP_DIVIDE, fold(arena, OP_SUBTRACT, expr_variable(arena, loop->loop.iterator), loop->loop.lower),
            loop->loop.step);
    }
    return expr_element(arena, array, subscripts);
}

/* The array spans the loops around the declaration that are left before the last use. */
static void plan_expansion(Builder *builder, const Problem *problem, const ProblemVariable *variable)
{
    Position position = {.problem = problem}, declared = position;
    int starts[DEEPEST_NEST] = {0}, kept = 0;
    for (int k = 0; variable->users & ~position.placed; k++) {
        Move move = builder->moves.items[k];
        bool is_declared = set_has(position.placed, variable->declaration);
        if (!is_declared && move.kind == MOVE_ENTER)
            starts[position.depth] = k;
        make_move(&position, move);
        if (!is_declared)
            declared = position;
        kept = !is_declared || position.depth < kept ? position.depth : kept;
    }
    if (kept == declared.depth)
        return;
    const Stmt *old = builder->nest->statements.items[variable->declaration].stmt;
    PUSH(builder->pass->arena, builder->expansions,
         (Expansion){starts[kept], old,
                     own_element(builder->pass->arena, builder->nest, old->declare.symbol, declared.stack + kept,
                                 declared.depth - kept)});
}

/* NULL for a declaration that is no longer needed. */
static const Stmt *expanded(const Builder *builder, const Stmt *stmt)
{
    Arena *arena = builder->pass->arena;
    FOR_EACH (expansion, builder->expansions)
        if (stmt == expansion->old) {
            if (!stmt->declare.value)
                return NULL;
            stmt = stmt_assign(arena, stmt->location, expansion->element, stmt->declare.value);
        }
    FOR_EACH (expansion, builder->expansions)
        stmt = stmt_replace_expr(arena, stmt, expr_variable(arena, expansion->old->declare.symbol), expansion->element);
    return stmt;
}

static void assume_loops_run(const Builder *builder, Set loops)
{
    Arena *arena = builder->pass->arena;
    FOR_EACH_IN (each, loops) {
        const Stmt *loop = builder->nest->loops.items[each].stmt;
        const Expr *runs = fold(arena, OP_LESS, loop->loop.lower, loop->loop.upper);
        if (!expr_is_integer(runs, 1) && !exprs_contain(builder->region->assumptions, runs))
            PUSH(arena, builder->region->assumptions, runs);
    }
}

static const Stmt *build_block(Builder *builder, Set open);

static const Stmt *build_loop(Builder *builder, int number, Set open)
{
    Arena *arena = builder->pass->arena;
    const Stmt *old = builder->nest->loops.items[number].stmt;
    const Stmt *head = expanded(builder, loop_with_body(arena, old, stmt_block(arena, (StmtList){0})));
    const Stmt *loop = loop_with_body(arena, head, build_block(builder, open | set_of(number)));
    if (++builder->entries[number] == 1)
        return loop;
    Symbol *iterator = symbol_copy(arena, old->loop.iterator);
    iterator->label = arena_format(arena, "%s.entry%d", iterator->label, builder->entries[number]);
    const Tag *tag = tag_of(builder->tags, old->loop.iterator);
    if (tag)
        PUSH(arena, builder->tags, (Tag){iterator, tag->kind, tag->size});
    return stmt_rename(arena, loop, old->loop.iterator, iterator);
}

/* Up to the move that leaves the innermost open loop. */
static const Stmt *build_block(Builder *builder, Set open)
{
    Arena *arena = builder->pass->arena;
    StmtList statements = {0};
    while (builder->next < builder->moves.count) {
        FOR_EACH (expansion, builder->expansions)
            if (expansion->place == builder->next)
                PUSH(arena, statements,
                     stmt_declare(arena, expansion->old->location, expansion->element->symbol, NULL));
        Move move = builder->moves.items[builder->next++];
        if (move.kind == MOVE_LEAVE)
            break;
        if (move.kind == MOVE_ENTER) {
            PUSH(arena, statements, build_loop(builder, move.subject, open));
            continue;
        }
        const NestPart *statement = &builder->nest->statements.items[move.subject];
        if (statement->stmt->kind != STMT_DECLARE)
            assume_loops_run(builder, open & ~statement->loops);
        stmts_splice(arena, &statements, expanded(builder, statement->stmt));
    }
    return stmt_block(arena, statements);
}

Rebuilt rebuild_nest(Pass *pass, const Nest *nest, const Problem *problem, TagList tags, MoveList moves)
{
    Arena *arena = pass->arena;
    Builder builder = {pass, nest, moves, .tags = tags, .region = region_copy(pass, nest->region)};
    FOR_EACH (variable, problem->variables)
        plan_expansion(&builder, problem, variable);
    const Stmt *block = build_block(&builder, 0);
    builder.region->body =
        nest->root == nest->region->body ? block : stmt_replace(arena, nest->region->body, nest->root, block);
    Rebuilt rebuilt = {builder.region, .tags = builder.tags};
    StmtList loops = stmt_loops(arena, block);
    FOR_EACH (loop, loops)
        PUSH(arena, rebuilt.iterators, (*loop)->loop.iterator);
    return rebuilt;
}
