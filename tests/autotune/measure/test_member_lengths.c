/* Which members a function has, and how long each must be, from the ways that people use pointers in memory. */
#include "ast/analysis/lengths.h"
#include "ast/text.h"
#include "autotune/measure/names.h"
#include "tests/support/measuring.h"

#include <setjmp.h>
#include <string.h>

#include <cmocka.h>

#define EACH(i, n) "for (int " #i " = 0; " #i " < " #n "; " #i "++) "
#define GRID(m, n) EACH(i, m) EACH(j, n)
#define MATRIX "typedef struct { int rows, cols; float *data, *spare; } Matrix;\n"
#define NET "typedef struct { int n; float *w; } Layer; typedef struct { int count; Layer *layers; } Net;\n"

/* "rows 3, rows[] 3x4" for all pointers, or else the error. `words` are for --set, or after a `+` for --extent. */
static const char *lengths_of(Rig *rig, const char *source, const char *words)
{
    rig_import(rig, source);
    ArgumentRequest request = {0};
    char *rest = arena_format(rig->arena, "%s", words);
    for (const char *word; (word = strtok_r(rest, " ", &rest));)
        if (*word == '+')
            PUSH(rig->arena, request.extents, word + 1);
        else
            PUSH(rig->arena, request.sets, word);
    const char *error = NULL;
    const Arguments *arguments = arguments_parse(rig->arena, rig->program, &request, &error);
    if (!arguments)
        return error;

    Text text = {.arena = rig->arena};
    for (int i = 0; i < rig->program->parameters.count; i++) {
        const Parameter *parameter = &rig->program->parameters.items[i];
        const Argument *value = &arguments->values[i];
        if (parameter->kind != PARAMETER_ARRAY || parameter->own_elements || value->null)
            continue;
        text_add(&text, "%s%s ", text.length ? ", " : "", parameter->name);
        if (parameter->many && !value->rows.lengths)
            text_add(&text, "%zux%zu", value->rows.count, value->rows.each);
        else
            text_add(&text, "%zu", value->elements);
    }
    return text_string(&text);
}

#define assert_lengths(source, words, expected) assert_string_equal(lengths_of(*state, source, words), expected)
#define assert_refused(source, words, part) assert_mentions(lengths_of(*state, source, words), part)

static void rows(void **state)
{
    assert_lengths("void f(int m, int n, float **a) {" GRID(m, n) "a[i][j] = a[i + 1][2 * j]; }", "m=3 n=4",
                   "a 4, a[] 4x7");
    assert_lengths("void f(int m, int n, float *a[]) { while (m--) { float *p = *a++;" EACH(j, n) "*p++ = 0; } }",
                   "m=3 n=4", "a 3, a[] 3x4");
    assert_lengths("void f(int n, double ***a) {" GRID(2, 3) EACH(k, n) "a[i][j][k] = 1; }", "n=5",
                   "a 2, a[] 2x3, a[][] 6x5");
    assert_lengths("void f(int n, float **a) {" EACH(i, n) "{ float *t = a[i]; a[i] = a[0]; a[0] = t; t[n] = 1; } }",
                   "n=3", "a 3, a[] 3x4");
    assert_lengths("#include <string.h>\nvoid f(int n, float **a) {" EACH(i, n) "memset(a[i], 0, 8 * sizeof **a); }",
                   "n=3", "a 3, a[] 3x8");
}

static void rows_of_different_lengths(void **state)
{
    const char *source = "void f(int n, const int *size, float **a) {" GRID(n, size[i]) "a[i][j] = 0; }";
    assert_refused(source, "n=3", "add --extent 'a[]=LENGTH', where LENGTH is a C expression over the parameters and");
    assert_lengths(source, "n=3 +a[]=row+1", "size 3, a 3, a[] 6");
    assert_refused(source, "n=3 +a[]=1/(row-2)", "divides by zero");
    assert_refused(source, "n=2e9 +a[]=row", "do not fit in memory");
    assert_refused(source, "n=2e9 +a[]=1L<<40", "tune at smaller sizes");
}

static void a_struct_of_pointers_and_sizes(void **state)
{
    const char *source = MATRIX "void f(const Matrix *m) {" GRID(m->rows, m->cols) "m->data[i * m->cols + j] = 0; }";
    assert_lengths(source, "m->rows=3 m.cols=4", "m 1, m->data 12");
    assert_lengths(source, "m->rows=3 m.cols=4 +m.data=m->rows*m.cols+5", "m 1, m->data 17");
    assert_lengths(source, "m=NULL", "");
    assert_refused(source, "m.rows=3", "the size `m->cols` (int) has no value; add --set 'm->cols=VALUE'");
    assert_refused(source, "m.rows=3 m->rows=3", "given twice");
    assert_refused(source, "m-", "a shell takes `->` for a redirection");
    assert_refused(source, "m.col=3", "the scalar parameters are: m->rows, m->cols");
}

static void structs_that_are_copied_or_passed_on(void **state)
{
    assert_lengths(MATRIX
                   "static float *at(Matrix m, int i, int j) { return &m.data[i * m.cols + j]; }\n"
                   "void f(Matrix a, Matrix *b) { Matrix c = *b;" GRID(a.rows, 2) "*at(a, i, j) = *at(c, j, i); }",
                   "a.rows=3 a.cols=10 b.cols=100", "b 1, a.data 22, b->data 103");
    assert_lengths(MATRIX "static void clear(Matrix *m) {" EACH(
                       i, m->rows) "m->data[i] = 0; }\n"
                                   "struct pair { Matrix a, b; }; void f(struct pair p) { clear(&p.a); clear(&p.b); }",
                   "p.a.rows=3 p.b.rows=5", "p.a.data 3, p.b.data 5");
    assert_lengths(MATRIX "void f(void *context) { Matrix *m = context;" EACH(i, m->rows) "m->data[i] = 0; }",
                   "context.rows=3", "context 1, context->data 3");
    assert_refused(MATRIX "void g(Matrix *); void f(Matrix *m) { g(m); }", "",
                   "cannot infer the length of `m->spare`: it is handed to code");
}

static void members_that_the_function_assigns(void **state)
{
    assert_lengths(MATRIX "void f(Matrix *in, Matrix *out) { out->rows = 2 * in->cols;" EACH(
                       i, out->rows) "out->data[i] = in->data[i / 2]; }",
                   "in.cols=3", "in 1, out 1, in->data 3, out->data 6");
    assert_lengths(
        MATRIX "void f(Matrix *m) {" EACH(t, 5) "{" EACH(
            i, m->rows) "m->spare[i] = m->data[i + 1]; float *p = m->data; m->data = m->spare; m->spare = p; } }",
        "m.rows=3", "m 1, m->data 4, m->spare 4");
    assert_refused(MATRIX "void f(Matrix *m) { m->data += 9; m->data[0] = 0; }", "", "add --extent 'm->data=");
}

static void nested_holders(void **state)
{
    assert_lengths(NET "void f(Net *net) {" GRID(net->count, net->layers[i + 1].n) "net->layers[i].w[j] = 0; }",
                   "net.count=3 net.layers.n=5", "net 1, net->layers 4, net->layers[].w 4x5");
    assert_lengths(NET "void f(Net *net) { for (Layer *l = net->layers; l < net->layers + net->count; l++)" EACH(
                       j, l->n) "l->w[j] = 0; }",
                   "net.count=3 net->layers[].n=5", "net 1, net->layers 3, net->layers[].w 3x5");
    assert_lengths(NET "void f(int m, Layer **all) {" GRID(m, all[i]->n) "all[i]->w[j] = 0; }", "m=2 all[]->n=5",
                   "all 2, all[] 2x1, all[]->w 2x5");
    assert_lengths("struct image { int size[2]; float *planes[3]; };\n"
                   "void f(struct image *p) {" GRID(3, p->size[0] * p->size[1]) "p->planes[i][j] = 0; }",
                   "p.size[]=3 +p.planes[2]=p.size[1]*10", "p 1, p->planes[0] 9, p->planes[1] 9, p->planes[2] 30");
}

/* A recorder meets layers of different sizes. */
static void without_values_a_member_only_sizes_the_rows_beside_it(void **state)
{
    Rig *rig = *state;
    rig_import(rig, NET "void f(float *y, Layer *layers) {" GRID(3, layers[i].n) "y[j] += layers[i].w[j]; }");
    Lengths lengths = infer_lengths(rig->arena, rig->program, NULL);
    assert_mentions(lengths.lengths[0].unknown, "`layers[].n`, of which there are many");
    assert_non_null(lengths.lengths[parameter_index(rig->program, "layers[].w")].elements);
}

static void globals(void **state)
{
    const char *source = "int N = 7; static int step = 2; float *A, **B; struct { int n; float *x; } G;\n"
                         "void f(void) {" GRID(N, G.n) "A[i * step] = B[i][j] + G.x[j]; }";
    assert_lengths(source, "G.n=3", "A 13, B 7, G.x 3, B[] 7x3");
    assert_lengths(source, "G.n=3 N=2", "A 3, B 2, G.x 3, B[] 2x3");
    assert_lengths("float *now, *next; int n;\n"
                   "void f(void) {" EACH(i, n) "next[i] = now[i + 1]; float *t = now; now = next; next = t; }",
                   "n=3", "next 4, now 4");
    assert_lengths("int n; float *x; static void g(void) { x[n] = 0; } void f(int n) { x[n] = 0; g(); }",
                   "n=1 global.n=5", "x 6");
}

static void what_cannot_be_made_up(void **state)
{
    const char *list = "struct node { struct node *next; float x; }; void f(struct node *p) { p->next->x = 0; }";
    assert_refused(list, "", "cannot make up a value for `p->next`, of type `struct node *`");
    assert_refused(list, "p.next=0);abort(", "is not NULL, nor the name of a function or a variable");
    assert_refused("struct s { int n; float x[]; }; void f(struct s *p) { p->x[0] = 0; }", "",
                   "which ends in an array of no fixed length");
    assert_refused("struct s { float *p[2000]; }; void f(struct s *s) { *s->p[0] = 0; }", "", "more than 1024");
    assert_lengths("#include <stdio.h>\nvoid f(int idle, FILE *log, void (*done)(void), void *user) {}", "", "user 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(rows),
        RIG_TEST(rows_of_different_lengths),
        RIG_TEST(a_struct_of_pointers_and_sizes),
        RIG_TEST(structs_that_are_copied_or_passed_on),
        RIG_TEST(members_that_the_function_assigns),
        RIG_TEST(nested_holders),
        RIG_TEST(without_values_a_member_only_sizes_the_rows_beside_it),
        RIG_TEST(globals),
        RIG_TEST(what_cannot_be_made_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
