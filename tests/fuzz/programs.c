#include "tests/fuzz/programs.h"

#include "tests/fuzz/holders.h"
#include "tests/fuzz/idioms.h"
#include "tests/fuzz/statements.h"

#include <string.h>

static const char HEADERS[] = "#include <math.h>\n#include <stdlib.h>\n#include <string.h>\n";

/* What functions may use, and the text by which a use is known. */
static const struct {
    const char *use, *marked;
} DECLARATIONS[] = {
    {"struct shape", "struct shape { int n, m, p; };\n"},
    {"struct pair", "struct pair { float x, y; };\n"},
    {"struct tagged", "struct tagged { float x; int y; };\n"},
    {"LARGER(", "#define LARGER(a, b) ((a) > (b) ? (a) : (b))\n"},
    {"globals(",
     "float bins[64];\ndouble total;\nint gain;\nvoid set_globals(int x);\nvoid get_globals(double *to);\n"},
    {"weights[", "static const float weights[5] = {1, -2, 3, 0, 2};\n"},
    {"record(", "void record(double *total, double x);\n"},
    {"hidden(", "void *hidden(void *pointer);\n"},
    {"point_rows(", "void *point_rows(const void *block, long rows, long bytes, long order);\n"},
    {"find(", "static int find(const float *a, int n, long x) { for (int k = 0; k < n; k++) { if (" TRACED(
                  "a[k]") " > x % 3) return k; "
                          "if (k > 20) break; } return -1; }\n"},
    {"square(", "static float square(float x) { return x * x; }\n"},
    {"sign(", "static int sign(long x) { if (x < 0) return -1; return x > 0; }\n"},
    {"clamp(", "static float clamp(float x) { if (x < -2) return -2; if (x > 2) return 2; return x; }\n"},
    {"peek(", "static float peek(const float *a, long i, long n) { if (i < 0 || i >= n) return 0; return " TRACED(
                  "a[i]") "; }\n"}};

/* One of the stages is the idiom, if there is one. A temporary that is still used cannot be shrunk away, since the
 * function would not compile. */
static const char *stages(Writer *writer, const Idiom *idiom, int count)
{
    if (!count)
        return "";
    if (idiom && !below(&writer->random, count)) {
        const char *first = idiom->write(writer);
        return FORMAT(OPTIONAL("%s") "%s", first, stages(writer, NULL, count - 1));
    }
    if (chance(&writer->random, 25)) {
        Variable array = new_array(writer, FORMAT("t%d", ++writer->names), PLAIN_KINDS);
        array.padding = ONE_OF(&writer->random, int, 0, 0, 2);
        const char *start = temporary(writer, array), *first = stage(writer);
        return FORMAT(OPTIONAL("%s") OPTIONAL("%s") "%sfree(" PIECE("%s", "0") ");\n", start, first,
                      stages(writer, idiom, count - 1), array.name);
    }
    const char *first = stage(writer);
    return FORMAT(OPTIONAL("%s") "%s", first, stages(writer, idiom, count - 1));
}

static Variable regular_array(Writer *writer, Variable array, int place)
{
    bool turned = writer->transposed && (place == 1 || (place > 2 && chance(&writer->random, 50)));
    return (Variable){array.name,   &KINDS[writer->main_kind],
                      writer->rank, {turned ? "m" : "n", turned ? "n" : "m"},
                      array.row,    .constant = array.constant && place != 2};
}

static const char *array_parameters(Writer *writer)
{
    const char *text = "";
    for (int k = 0, count = 3 + below(&writer->random, MOST_ARRAYS - 2); k < count; k++) {
        Variable array = new_array(writer, FORMAT("%c", 'a' + k), KIND_COUNT);
        array.constant = k == 1 || (k && chance(&writer->random, 55));
        array.nested = array.bounded = array.rank == 2 && chance(&writer->random, 20);
        array.padding = array.nested ? 2 : 0;
        array.row = chance(&writer->random, 20) ? "ld" : NULL;
        array = writer->regular ? regular_array(writer, array, k) : array;
        if (writer->rows && array.rank > 1 && !array.nested && chance(&writer->random, 75)) {
            array.tables = 1 + below(&writer->random, array.rank - 1);
            array.bounded = true;
            array.padding = 2;
            array.row = NULL;
        }
        const char *declarator =
            array.nested ? FORMAT("%s[][%s]", array.name, padded(writer, &array, 1)) : FORMAT("*%s", array.name);
        text = FORMAT("%s, %s%s %s", text, array.constant ? "const " : "", array.kind->name, declarator);
        PUSH(writer->arena, writer->arrays, array);
    }
    return text;
}

Function random_function(Arena *arena, long seed)
{
    Writer *writer = &(Writer){.arena = arena, .random = {(uint64_t)seed}};
    Random *random = &writer->random;
    const Idiom *idiom = idiom_for(seed);
    writer->regular = idiom != NULL;
    writer->transposed = idiom && idiom->transposed;
    writer->exact = !(idiom && idiom->relaxed) && chance(random, 40);
    writer->wildness = idiom ? ONE_OF(random, int, 0, 0, 4, 12) : ONE_OF(random, int, 0, 4, 8, 15, 30);
    writer->main_kind = ONE_OF(random, int, FLOAT, FLOAT, FLOAT, FLOAT, DOUBLE, DOUBLE, INT, UNSIGNED, SHORT, BYTE);
    bool narrow = idiom && idiom->narrow;
    writer->main_kind = narrow ? ONE_OF(random, int, BYTE, BYTE, BYTE, SHORT) : writer->main_kind;
    writer->only_reals = !writer->exact && !narrow && ((idiom && idiom->relaxed) || chance(random, 60));
    writer->main_kind = writer->only_reals && writer->main_kind > DOUBLE ? FLOAT : writer->main_kind;
    writer->rank = writer->transposed ? 2 : idiom ? 1 + below(random, 2) : ONE_OF(random, int, 1, 1, 1, 2, 2, 2, 3);
    writer->rows = idiom ? idiom->rows : chance(random, 30);
    writer->rank += writer->rows && writer->rank == 1;
    writer->shared_counters = chance(random, 25);
    const char *size = writer->size_type = WORD(random, "int", "int", "int", "long", "size_t", "unsigned");

    const char *parameters = array_parameters(writer), *results = "";
    const char *locals = writer->shared_counters ? FORMAT("%s i, j, k, l;\n", size) : "";
    Function function = {FORMAT("f%ld", seed), .size_type = size, .exact = writer->exact, .arrays = writer->arrays};
    for (int k = 0; k < SCALAR_COUNT; k++) {
        Variable scalar = {.name = FORMAT("s%d", k), .kind = pick_kind(writer, PLAIN_KINDS)};
        locals = FORMAT("%s" OPTIONAL("%s %s = %d;\n"), locals, scalar.kind->name, scalar.name, k);
        if (chance(random, 75))
            results = FORMAT("%s" OPTIONAL(TRACED("out[%d]") " = %s;\n"), results, k, scalar.name);
        PUSH(arena, writer->scalars, scalar);
    }
    const char *body =
        stages(writer, idiom, idiom ? ONE_OF(random, int, 1, 1, 2) : ONE_OF(random, int, 1, 1, 2, 2, 3, 4));
    body = with_holders(writer, function.arrays, body);
    function.marked =
        FORMAT("long %s(%s n, %s m, %s p, %s ld, float alpha, const int *index, const struct shape *shape, "
               "double *out%s)\n{\nlong place = -1;\n%s%s%sreturn place;\n}\n",
               function.name, size, size, size, size, parameters, locals, body, results);
    function.large = idiom && idiom->large;
    function.rank = writer->rank;
    function.depth = writer->deepest;
    return function;
}

const char *preamble(Arena *arena, const char *code, bool reference)
{
    Text text = {.arena = arena};
    text_add(&text, "%s", HEADERS);
    for (int k = 0; k < COUNT_OF(DECLARATIONS); k++)
        if (!code || strstr(code, DECLARATIONS[k].use))
            text_add(&text, "%s", render(arena, DECLARATIONS[k].marked, reference));
    return text_string(&text);
}

const char *function_source(Arena *arena, const Function *function)
{
    const char *code = render(arena, function->marked, false);
    return arena_format(arena, "%s\n%s", preamble(arena, code, false), code);
}

const char *opaque_definitions(void)
{
    return "void record(double *sum, double x) { *sum = x - *sum; }\n"
           "void *hidden(void *pointer) { return pointer; }\n"
           "void *point_rows(const void *block, long rows, long bytes, long order) {\n"
           "    const char **table = __builtin_malloc((rows > 0 ? rows : 1) * sizeof *table);\n"
           "    for (long r = 0, how = order % 8; r < rows; r++)\n"
           "        table[r] = (const char *)block + bytes * (how < 3 ? r : how < 5 ? rows - 1 - r\n"
           "                                                  : how < 7 ? r * 7919 % rows : r / 2);\n"
           "    return table;\n"
           "}\n"
           "void set_globals(int x) { total = x; gain = x - 2; for (int k = 0; k < 64; k++) bins[k] = k % 5 - x; }\n"
           "void get_globals(double *to) { for (int k = 0; k < 64; k++) to[k] = bins[k]; to[64] = gain; }\n";
}
