#include "tests/support/random_nest.h"

#include "ast/evaluate.h"
#include "ast/simplify.h"
#include "tests/support/workspace.h"

enum { MODULUS = 1000003, MOST_LOCALS = 32, LARGEST_LOCAL = 27 };

typedef struct {
    Arena *arena;
    Random *random;
    RandomNest *nest;
    Region *region;
    const Symbol *iterators[NEST_LOOPS], *variables[NEST_STATEMENTS];
    const Stmt *stmts[NEST_STATEMENTS];
    int around[NEST_DEPTH], depth;
    Set visible; /* the declarations */
} Maker;

/* Most reads are of the first array, which nothing writes, and most elements are an iteration's own. Otherwise few
 * loops could be tagged or moved. */
static Place random_place(const Maker *maker, bool written)
{
    Random *random = maker->random;
    FOR_EACH_IN (declaration, maker->visible)
        if (chance(random, written ? 15 : 35))
            return (Place){-1, .declaration = declaration};
    Place place = {.array = written || chance(random, 35) ? 1 + below(random, NEST_ARRAYS - 1) : 0};
    for (int k = 0; k < 2; k++) {
        int level = chance(random, 80) ? k : below(random, maker->depth + 1);
        place.loops[k] = level < maker->depth ? maker->around[level] : -1;
        place.offsets[k] = chance(random, 75) ? 1 : 2 * below(random, 2);
    }
    return place;
}

static const Expr *place_expr(const Maker *maker, Place place)
{
    Arena *arena = maker->arena;
    if (place.array < 0)
        return expr_variable(arena, maker->variables[place.declaration]);
    const Expr *subscripts[2];
    for (int k = 0; k < 2; k++)
        subscripts[k] = place.loops[k] < 0
                            ? expr_index(arena, place.offsets[k])
                            : fold_constant(arena, OP_ADD, expr_variable(arena, maker->iterators[place.loops[k]]),
                                            place.offsets[k]);
    return expr_element(arena, maker->region->outer.items[place.array], subscripts);
}

static const Stmt *make_statement(Maker *maker)
{
    Arena *arena = maker->arena;
    int number = maker->nest->statement_count++;
    RandomStatement *statement = &maker->nest->statements[number];
    for (; statement->depth < maker->depth; statement->depth++)
        statement->around[statement->depth] = maker->around[statement->depth];
    const Expr *value = expr_index(arena, number + 1);
    for (int k = 0; k < 2; k++) {
        statement->sources[k] = random_place(maker, false);
        const Expr *term = place_expr(maker, statement->sources[k]);
        value = expr_binary(arena, OP_ADD, value, expr_binary(arena, OP_MULTIPLY, term, expr_index(arena, 3 + 4 * k)));
    }
    value = expr_binary(arena, OP_REMAINDER, value, expr_index(arena, MODULUS));
    Location location = {"random.c", number + 1, 1};
    if (chance(maker->random, 65)) {
        statement->target = random_place(maker, true);
        return maker->stmts[number] = stmt_assign(arena, location, place_expr(maker, statement->target), value);
    }
    statement->target = (Place){-1, .declaration = number};
    maker->variables[number] = symbol_new(arena, arena_format(arena, "t%d", number + 1), STORAGE_LOCAL, value->type);
    maker->visible |= set_of(number);
    return maker->stmts[number] = stmt_declare(arena, location, maker->variables[number], value);
}

static const Stmt *make_block(Maker *maker);

static const Stmt *make_loop(Maker *maker)
{
    Arena *arena = maker->arena;
    Random *random = maker->random;
    int number = maker->nest->loop_count++, parent = maker->depth ? maker->around[maker->depth - 1] : -1;
    RandomLoop *loop = &maker->nest->loops[number];
    *loop = (RandomLoop){parent, 2 + below(random, 2), parent >= 0 && chance(random, 10), WHET_SEQUENTIAL};
    Symbol *iterator = symbol_iterator(arena, arena_format(arena, "%c", 'i' + number));
    iterator->label = iterator->name;
    maker->iterators[number] = iterator;
    if (chance(random, maker->nest->on_opencl ? 60 : 35)) {
        loop->tag = maker->nest->on_opencl
                        ? ONE_OF(random, whet_loop_tag, WHET_GROUP, WHET_LOCAL, maker->depth ? WHET_LOCAL : WHET_GROUP)
                        : ONE_OF(random, whet_loop_tag, WHET_ILP, WHET_ILP, WHET_ILP, WHET_THREADS, WHET_THREADS,
                                 WHET_VECTOR, WHET_UNROLL);
        PUSH(arena, maker->nest->constraints.tags, (Tag){iterator, loop->tag, 0});
    }
    const Expr *lower = loop->triangular ? expr_variable(arena, maker->iterators[parent]) : expr_index(arena, 0);
    maker->around[maker->depth++] = number;
    const Stmt *body = make_block(maker);
    maker->depth--;
    return stmt_for(arena, (Location){"random.c", 1, 1}, iterator, lower,
                    fold_constant(arena, OP_ADD, lower, loop->trips), 1, body);
}

static const Stmt *make_block(Maker *maker)
{
    const RandomNest *nest = maker->nest;
    StmtList statements = {0};
    Set visible = maker->visible;
    do {
        bool is_loop = !nest->loop_count || (maker->depth < NEST_DEPTH && nest->loop_count < NEST_LOOPS &&
                                             chance(maker->random, statements.count ? 60 : 50));
        PUSH(maker->arena, statements, is_loop ? make_loop(maker) : make_statement(maker));
    } while (nest->statement_count < NEST_STATEMENTS && chance(maker->random, maker->depth ? 55 : 30));
    maker->visible = visible;
    return stmt_block(maker->arena, statements);
}

static bool pick_two(Random *random, int percent, int count, int pair[2])
{
    bool picked = count > 1 && chance(random, percent);
    pair[0] = picked ? below(random, count) : -1;
    pair[1] = picked ? (pair[0] + 1 + below(random, count - 1)) % count : -1;
    return picked;
}

static StatementGroups groups_of(const Maker *maker, Set first, Set second)
{
    StatementGroups groups = {0};
    FOR_EACH_IN (statement, first)
        PUSH(maker->arena, groups.first, maker->stmts[statement]);
    FOR_EACH_IN (statement, second)
        PUSH(maker->arena, groups.second, maker->stmts[statement]);
    return groups;
}

RandomNest random_nest(Arena *arena, Random *random)
{
    RandomNest nest = {.on_opencl = chance(random, 30), .constraints = {.arena = arena}};
    Maker maker = {arena, random, &nest, .region = NEW(arena, Region)};
    for (int k = 0; k < NEST_ARRAYS; k++) {
        Symbol *array = symbol_new(arena, arena_format(arena, "%c", 'a' + k), STORAGE_OUTER, scalar_type(TYPE_I64));
        array->rank = 2;
        array->dimensions[1] = expr_index(arena, NEST_SIDE);
        PUSH(arena, maker.region->outer, array);
    }
    maker.region->body = make_block(&maker);
    nest.region = maker.region;

    if (pick_two(random, 45, nest.loop_count, nest.priority))
        PUSH(arena, nest.constraints.priorities,
             (Priority){maker.iterators[nest.priority[0]], maker.iterators[nest.priority[1]]});
    if (pick_two(random, 15, nest.statement_count, nest.order))
        PUSH(arena, nest.constraints.orders, groups_of(&maker, set_of(nest.order[0]), set_of(nest.order[1])));
    if (chance(random, 25)) {
        for (int statement = 0; statement < nest.statement_count; statement++)
            nest.groups[below(random, 2)] |= chance(random, 90) ? set_of(statement) : 0;
        PUSH(arena, nest.constraints.separations, groups_of(&maker, nest.groups[0], nest.groups[1]));
    }
    return nest;
}

typedef struct {
    const Region *region;
    SymbolList backwards;
    Outcome outcome;
    const Symbol *symbols[MOST_LOCALS];
    long locals[MOST_LOCALS][LARGEST_LOCAL];
} Machine;

static long *cell(Machine *machine, const Symbol *symbol, long offset)
{
    for (int k = 0; k < NEST_ARRAYS; k++)
        if (machine->region->outer.items[k] == symbol) {
            assert_in_range(offset, 0, COUNT_OF(machine->outcome.elements[k]) - 1);
            return &machine->outcome.elements[k][offset];
        }
    int slot = 0;
    while (slot < MOST_LOCALS - 1 && machine->symbols[slot] && machine->symbols[slot] != symbol)
        slot++;
    long length = 1;
    for (int k = 0; k < symbol->rank; k++)
        length *= symbol->dimensions[k]->integer;
    assert_in_range(offset, 0, length - 1);
    machine->symbols[slot] = symbol;
    return &machine->locals[slot][offset];
}

static bool look_up(const Symbol *symbol, long offset, long *value, void *data)
{
    *value = *cell(data, symbol, offset);
    return true;
}

static long value_of(Machine *machine, const Expr *expr)
{
    long value = 0;
    assert_true(evaluate(expr, look_up, machine, &value));
    return value;
}

static void execute(Machine *machine, const Stmt *stmt)
{
    if (stmt->kind == STMT_BLOCK) {
        FOR_EACH (inner, stmt->block.statements)
            execute(machine, *inner);
    } else if (stmt->kind == STMT_FOR) {
        long lower = value_of(machine, stmt->loop.lower), upper = value_of(machine, stmt->loop.upper);
        bool backwards = symbols_contain(machine->backwards, stmt->loop.iterator);
        for (long counter = lower; counter < upper; counter++) {
            *cell(machine, stmt->loop.iterator, 0) = backwards ? lower + upper - 1 - counter : counter;
            execute(machine, stmt->loop.body);
        }
    } else if (stmt->kind == STMT_ASSIGN) {
        const Expr *target = stmt->assign.target;
        long offset = 0, value = value_of(machine, stmt->assign.value);
        for (int k = 0; k < target->count; k++)
            offset = offset * (k ? target->symbol->dimensions[k]->integer : 0) + value_of(machine, target->operands[k]);
        *cell(machine, target->symbol, offset) = value;
    } else if (stmt->declare.value) {
        long value = value_of(machine, stmt->declare.value);
        *cell(machine, stmt->declare.symbol, 0) = value;
    }
}

Outcome interpret_nest(const Region *region, SymbolList backwards)
{
    Machine machine = {region, .backwards = backwards};
    Random random = {1};
    for (int array = 0; array < NEST_ARRAYS; array++)
        for (int k = 0; k < COUNT_OF(machine.outcome.elements[array]); k++)
            machine.outcome.elements[array][k] = below(&random, MODULUS);
    execute(&machine, region->body);
    return machine.outcome;
}
