/* Lists, index arithmetic, the printer and the verifier. */
#include "ast/evaluate.h"
#include "ast/graphviz.h"
#include "ast/polynomial.h"
#include "ast/print.h"
#include "ast/simplify.h"
#include "ast/verify.h"
#include "ast/walk.h"
#include "tests/support/rewriting.h"

static const Expr *variable(Arena *arena, const char *name, Scalar scalar)
{
    return expr_variable(arena, symbol_new(arena, name, STORAGE_LOCAL, scalar_type(scalar)));
}

static void copies_of_a_list_grow_apart(void **state)
{
    Pass *pass = *state;
    LIST(int) first = {0};
    PUSH(pass->arena, first, 1);
    __typeof__(first) second = first;
    PUSH(pass->arena, first, 2);
    PUSH(pass->arena, second, 3);
    assert_int_equal(first.items[1], 2);
    assert_int_equal(second.items[1], 3);
}

static void sums_collect_their_terms(void **state)
{
    Pass *pass = *state;
    Arena *arena = pass->arena;
    const Expr *i = variable(arena, "i", TYPE_I64), *n = variable(arena, "n", TYPE_I64);
    const Expr *row =
        fold(arena, OP_MULTIPLY, fold_constant(arena, OP_ADD, i, 1), fold_constant(arena, OP_SUBTRACT, n, 2));
    assert_text(expr_text(arena, fold(arena, OP_SUBTRACT, row, n)), "i * n - 2 * i - 2");
    assert_text(expr_text(arena, coefficient_of(arena, row, i->symbol)), "n - 2");
    assert_null(coefficient_of(arena, fold(arena, OP_MULTIPLY, i, i), i->symbol));
}

static void division_is_folded_only_when_it_is_exact(void **state)
{
    Pass *pass = *state;
    Arena *arena = pass->arena;
    const Expr *twice = fold_constant(arena, OP_MULTIPLY, variable(arena, "i", TYPE_I64), 2);
    assert_text(expr_text(arena, fold_constant(arena, OP_DIVIDE, fold_constant(arena, OP_ADD, twice, 4), 2)), "i + 2");
    assert_text(expr_text(arena, fold_constant(arena, OP_DIVIDE, fold_constant(arena, OP_ADD, twice, 1), 2)),
                "(2 * i + 1) / 2");
}

static void evaluation_wraps_unsigned_values_and_refuses_what_is_undefined(void **state)
{
    Pass *pass = *state;
    Arena *arena = pass->arena;
    long value = 0;
    assert_true(
        evaluate(expr_binary(arena, OP_SUBTRACT, expr_integer(arena, TYPE_U32, 0), expr_integer(arena, TYPE_U32, 1)),
                 NULL, NULL, &value));
    assert_int_equal(value, UINT32_MAX);
    assert_false(
        evaluate(expr_binary(arena, OP_ADD, expr_integer(arena, TYPE_I32, INT32_MAX), expr_integer(arena, TYPE_I32, 1)),
                 NULL, NULL, &value));
    assert_false(
        evaluate(expr_binary(arena, OP_DIVIDE, expr_index(arena, 1), expr_index(arena, 0)), NULL, NULL, &value));
}

static void the_printer_keeps_brackets_and_bits(void **state)
{
    Pass *pass = *state;
    Arena *arena = pass->arena;
    const Expr *x = variable(arena, "x", TYPE_F32), *tenth = expr_real(arena, TYPE_F32, 0.1);
    assert_text(expr_text(arena, expr_binary(arena, OP_ADD, x, expr_binary(arena, OP_ADD, x, tenth))),
                "x + (x + 0.1f)");
    assert_text(expr_text(arena, expr_unary(arena, OP_NEGATE, expr_real(arena, TYPE_F64, -0.0))), "-(-0.0)");
    assert_text(expr_text(arena, expr_real(arena, TYPE_F64, (double)0.1f)), "0.10000000149011612");
    const Expr *byte = variable(arena, "b", TYPE_U8);
    assert_text(expr_text(arena, expr_binary(arena, OP_ADD, byte, byte)), "(unsigned char)(b + b)");
}

static void different_symbols_get_different_names(void **state)
{
    Pass *pass = *state;
    Arena *arena = pass->arena;
    assert_text(
        expr_text(arena, expr_binary(arena, OP_ADD, variable(arena, "x", TYPE_I32), variable(arena, "x", TYPE_I32))),
        "x + x_2");
}

static void the_verifier_finds_broken_trees(void **state)
{
    Pass *pass = *state;
    Arena *arena = pass->arena;
    const Region *region = region_of(pass, "void f(int n, float *x) { for (int i = 0; i < n; i++) x[i] = 1; }");
    assert_null(verify_region(arena, region));
    const Expr *one = expr_real(arena, TYPE_F32, 1);
    const Stmt *stranger = stmt_replace_expr(arena, region->body, one, variable(arena, "y", TYPE_F32));
    assert_text_has(verify_region(arena, region_with_body(pass, region, stranger)), "out of scope: `y`");
    const Stmt *mistyped = stmt_replace_expr(arena, region->body, one, expr_index(arena, 1));
    assert_text_has(verify_region(arena, region_with_body(pass, region, mistyped)), "ill-formed statement");

    StmtList twice = region->body->block.statements, cloned = twice;
    stmts_splice(arena, &twice, region->body);
    stmts_splice(arena, &cloned, stmt_clone(arena, region->body));
    assert_text_has(verify_region(arena, region_with_body(pass, region, stmt_block(arena, twice))), "declared twice");
    assert_null(verify_region(arena, region_with_body(pass, region, stmt_block(arena, cloned))));
}

static void a_tree_can_be_drawn(void **state)
{
    Pass *pass = *state;
    const Region *region = region_of(pass, "void f(long n, float *x) { for (long i = 0; i < n; i++) x[i] *= 2; }");
    const char *graph = stmt_graphviz(pass->arena, region->body);
    assert_text_has(graph, "n3 [shape=box, label=\"x[i] =\"]; n2 -> n3; n4 [shape=oval, label=\"*\"]; n3 -> n4;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PASS_TEST(copies_of_a_list_grow_apart),
        PASS_TEST(sums_collect_their_terms),
        PASS_TEST(division_is_folded_only_when_it_is_exact),
        PASS_TEST(evaluation_wraps_unsigned_values_and_refuses_what_is_undefined),
        PASS_TEST(the_printer_keeps_brackets_and_bits),
        PASS_TEST(different_symbols_get_different_names),
        PASS_TEST(the_verifier_finds_broken_trees),
        PASS_TEST(a_tree_can_be_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
