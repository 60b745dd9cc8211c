/* There is one loop, and one more for each reduction that must be complete before another value can be computed. Only
 * the last loop stores, and only at the end of an iteration; the others compute again what they need. So there is no
 * temporary array, and a result may take the place of any operand. Relaxed math may round one formula differently in
 * two loops, and then `max(r) - r` can be negative; so a file in which that could happen says that it needs exact math.
 */
#include "autotune/expression/translation.h"

#include "ast/text.h"
#include "autotune/expression/typing.h"

#include <string.h>

#define EXACT_MARK "/* Tune this with --math exact, since each loop must round as the earlier ones did. */\n"

typedef struct {
    int stage; /* how many loops must have ended before it can be computed */
    bool needed;
    bool rounds;               /* in a loop, arithmetic goes into it; or for a reduction, into its arguments */
    const char *total, *place; /* a reduction's variables */
} Plan;

typedef struct {
    Arena *arena;
    const Expressions *expressions;
    const Binding *bindings;
    Typed *typed;
    Plan *plans;
    bool *is_vector;
    int counter;
    Text helpers, body;
} Writer;

static bool is_real(whet_type type)
{
    return type >= WHET_FLOAT;
}

/* A parameter may hide it, as in `round = round(x)`. */
static const char *function_of_c(const Writer *writer, const char *stem, whet_type type)
{
    const char *suffix = type == WHET_FLOAT ? "f" : type == WHET_LONG_DOUBLE ? "l" : "";
    const char *name = arena_format(writer->arena, "%s%s", stem, suffix);
    return expressions_name(writer->expressions, name) < 0 ? name : arena_format(writer->arena, "__builtin_%s", name);
}

static const char *extreme(whet_type type, bool highest)
{
    static const char *const INTEGERS[][2] = {
        [WHET_BOOL] = {"0", "1"},
        [WHET_INT8] = {"INT8_MIN", "INT8_MAX"},
        [WHET_UINT8] = {"0", "UINT8_MAX"},
        [WHET_INT16] = {"INT16_MIN", "INT16_MAX"},
        [WHET_UINT16] = {"0", "UINT16_MAX"},
        [WHET_INT32] = {"INT32_MIN", "INT32_MAX"},
        [WHET_UINT32] = {"0", "UINT32_MAX"},
        [WHET_INT64] = {"INT64_MIN", "INT64_MAX"},
        [WHET_UINT64] = {"0", "UINT64_MAX"},
    };
    return !is_real(type) ? INTEGERS[type][highest] : highest ? "INFINITY" : "-INFINITY";
}

/* A sum of floats in their own type would stop growing after some millions of them. */
static whet_type total_type(const Writer *writer, int value)
{
    whet_type element = writer->typed[value].element_type;
    Total total = writer->expressions->terms.items[value].builtin.reduction.total;
    if (total == TOTAL_ELEMENT || total == TOTAL_COUNT)
        return total == TOTAL_ELEMENT ? element : WHET_INT64;
    if (element == WHET_LONG_DOUBLE || (element == WHET_UINT64 && total == TOTAL_WIDE))
        return element;
    return is_real(element) || total == TOTAL_REAL ? WHET_DOUBLE : WHET_INT64;
}

static const char *function_for(Writer *writer, const Builtin *builtin, whet_type type)
{
    Arena *arena = writer->arena;
    if (is_real(type) && builtin->on_doubles)
        return function_of_c(writer, builtin->on_doubles, type);
    const char *name = fresh_name(arena, writer->expressions, builtin->name, &writer->counter), *spelt = c_type(type);
    text_add(&writer->helpers, "static inline %s %s(%s a%s)\n{\n    return %s;\n}\n\n", spelt, name, spelt,
             builtin->arity > 1 ? arena_format(arena, ", %s b", spelt) : "",
             is_real(type) ? builtin->on_reals : builtin->on_integers);
    return name;
}

/* For these two, C lets any number but 0 stand for yes, and compilers differ. */
static void add_token(Writer *writer, Token token)
{
    bool is_loose = !strcmp(token.spelling, "isinf") || !strcmp(token.spelling, "signbit");
    text_add(&writer->body, "%s%s", is_loose ? "!!" : "",
             token.kind == TOKEN_WORD ? function_of_c(writer, token.spelling, WHET_OTHER) : token.spelling);
}

/* A call stays where it is, since a condition may guard a division in its arguments. */
static void add_phrase(Writer *writer, Phrase phrase)
{
    FOR_EACH (piece, phrase) {
        text_add(&writer->body, "%s", piece->token.spaced ? " " : "");
        if (piece->value == NO_VALUE) {
            add_token(writer, piece->token);
            continue;
        }
        const Term *term = &writer->expressions->terms.items[piece->value];
        const Typed *typed = &writer->typed[piece->value];
        if (term->from != FROM_CALL) {
            text_add(&writer->body, "%s%s", typed->variable,
                     term->from == FROM_OPERAND && writer->is_vector[piece->value] ? "[i]" : "");
            continue;
        }
        text_add(&writer->body, "%s(", function_for(writer, &term->builtin, typed->type));
        for (int argument = 0; argument < term->builtin.arity; argument++) {
            add_phrase(writer, term->arguments[argument]);
            text_add(&writer->body, "%s", argument + 1 < term->builtin.arity ? ", " : ")");
        }
    }
}

static const char *placeholder(const Writer *writer, char letter, int value)
{
    whet_type total = total_type(writer, value);
    switch (letter) {
    case 'e':
        return writer->typed[value].element;
    case 't':
        return writer->plans[value].total;
    case 'p':
        return writer->plans[value].place;
    case 'T':
        return c_type(total);
    case 'r':
        return function_of_c(writer, "sqrt", total);
    default:
        return extreme(total, letter == 'h');
    }
}

static void add_pattern(Writer *writer, const char *pattern, int value)
{
    for (const char *at = pattern; *at; at++) {
        if (*at != '$')
            text_add(&writer->body, "%c", *at);
        else if (strchr("123", *++at))
            add_phrase(writer, writer->expressions->terms.items[value].arguments[*at - '1']);
        else
            text_add(&writer->body, "%s", placeholder(writer, *at, value));
    }
}

static void declare(Writer *writer, whet_type type, const char *variable, const char *pattern, int value)
{
    text_add(&writer->body, "%s %s = ", c_type(type), variable);
    add_pattern(writer, pattern, value);
    text_add(&writer->body, ";\n");
}

/* Marks the term and all that it uses; but for a loop, nothing that a scalar uses. */
static void mark_uses(const Writer *writer, int value, bool for_loop, bool *marked)
{
    if (marked[value])
        return;
    marked[value] = true;
    for (int argument = 0; argument < MOST_ARGUMENTS; argument++)
        FOR_EACH (piece, writer->expressions->terms.items[value].arguments[argument])
            if (piece->value != NO_VALUE && (!for_loop || writer->is_vector[piece->value]))
                mark_uses(writer, piece->value, for_loop, marked);
}

/* It goes by the tokens, so it says yes of some that round nothing. */
static bool may_round(const Writer *writer, const Term *term)
{
    bool may = term->from == FROM_CALL && !term->builtin.on_integers;
    for (int argument = 0; argument < MOST_ARGUMENTS; argument++)
        FOR_EACH (piece, term->arguments[argument]) {
            const char *spelling = piece->token.spelling;
            if (piece->value != NO_VALUE)
                may |= writer->is_vector[piece->value] && writer->plans[piece->value].rounds;
            else
                may |= strchr("+-*/", *spelling) || is_function_of_c(spelling);
        }
    return may;
}

static bool reduces_rounded_values_early(const Writer *writer, int loops)
{
    bool does = false;
    for (int value = 0; value < writer->expressions->terms.count; value++) {
        const Plan *plan = &writer->plans[value];
        does |= writer->expressions->terms.items[value].from == FROM_REDUCTION && plan->needed && plan->rounds &&
                plan->stage < loops;
    }
    return does;
}

/* Returns how many loops there are. */
static int plan_loops(Writer *writer)
{
    const Expressions *expressions = writer->expressions;
    bool *needed = NEW_ARRAY(writer->arena, bool, expressions->terms.count);
    for (int value = 0; value < expressions->terms.count; value++) {
        const Term *term = &expressions->terms.items[value];
        Plan *plan = &writer->plans[value];
        for (int argument = 0; argument < MOST_ARGUMENTS; argument++)
            FOR_EACH (piece, term->arguments[argument])
                if (piece->value != NO_VALUE && writer->plans[piece->value].stage > plan->stage)
                    plan->stage = writer->plans[piece->value].stage;
        plan->stage += term->from == FROM_REDUCTION;
        plan->rounds = may_round(writer, term);
    }
    int loops = 0;
    for (int index = 0; index < expressions->names.count; index++) {
        const Name *name = &expressions->names.items[index];
        if (!is_result(name, writer->bindings[index]))
            continue;
        mark_uses(writer, name->result, false, needed);
        int wanted = writer->plans[name->result].stage + (writer->bindings[index].passed == PASSED_VECTOR);
        loops = wanted > loops ? wanted : loops;
    }
    for (int value = 0; value < expressions->terms.count; value++)
        writer->plans[value].needed = needed[value];
    return loops;
}

/* A reduction that is all of a statement goes straight to that statement's type, so that a named one loses nothing. */
static void widen_whole_reductions(Writer *writer)
{
    const Term *terms = writer->expressions->terms.items;
    FOR_EACH (term, writer->expressions->terms) {
        int value =
            term->from == FROM_STATEMENT && term->arguments[0].count == 1 ? term->arguments[0].items->value : NO_VALUE;
        if (value != NO_VALUE && terms[value].from == FROM_REDUCTION)
            writer->typed[value].type = writer->typed[term - terms].type;
    }
}

static void add_scalars(Writer *writer, int stage)
{
    for (int value = 0; value < writer->expressions->terms.count; value++) {
        const Term *term = &writer->expressions->terms.items[value];
        const Typed *typed = &writer->typed[value];
        if (!writer->plans[value].needed || writer->plans[value].stage != stage || writer->is_vector[value])
            continue;
        if (term->from == FROM_STATEMENT || term->from == FROM_REDUCTION)
            declare(writer, typed->type, typed->variable,
                    term->from == FROM_STATEMENT ? "$1" : term->builtin.reduction.finish, value);
    }
}

static void open_loop(Writer *writer)
{
    text_add(&writer->body, "for (int64_t i = 0; i < n; i++) {\n");
    writer->body.depth++;
}

static void close_loop(Writer *writer)
{
    writer->body.depth--;
    text_add(&writer->body, "}\n");
}

/* The place of an extreme starts at the first element that is no NaN, and stays there if all others are infinite too.
 */
static void add_first_place(Writer *writer, int reduction)
{
    const Term *terms = writer->expressions->terms.items;
    const Typed *typed = writer->typed;
    bool *inside = NEW_ARRAY(writer->arena, bool, writer->expressions->terms.count);
    mark_uses(writer, reduction, true, inside);
    open_loop(writer);
    for (int value = 0; value < reduction; value++)
        if (inside[value] && terms[value].from == FROM_STATEMENT)
            declare(writer, typed[value].type, typed[value].variable, "$1", value);
    declare(writer, typed[reduction].element_type, typed[reduction].element, "$1", reduction);
    add_pattern(writer, "if ($e == $e) {\n    $p = i;\n    break;\n}\n", reduction);
    close_loop(writer);
}

static void start_reduction(Writer *writer, int value)
{
    const Folding *folding = &writer->expressions->terms.items[value].builtin.reduction;
    Plan *plan = &writer->plans[value];
    plan->total = fresh_name(writer->arena, writer->expressions, "total", &writer->counter);
    declare(writer, total_type(writer, value), plan->total, folding->start, value);
    if (!folding->keeps_place)
        return;
    plan->place = fresh_name(writer->arena, writer->expressions, "place", &writer->counter);
    bool may_be_nan = is_real(writer->typed[value].element_type);
    declare(writer, WHET_INT64, plan->place, may_be_nan ? "-1" : "n ? 0 : -1", value);
    if (may_be_nan)
        add_first_place(writer, value);
}

static void add_stores(Writer *writer, int passed)
{
    for (int index = 0; index < writer->expressions->names.count; index++) {
        const Name *name = &writer->expressions->names.items[index];
        if (name->result != NO_VALUE && writer->bindings[index].passed == passed)
            text_add(&writer->body, passed == PASSED_VECTOR ? "%s[i] = %s;\n" : "*%s = %s;\n", name->spelling,
                     writer->typed[name->result].variable);
    }
}

static void add_loop(Writer *writer, int stage, bool is_last)
{
    const Expressions *expressions = writer->expressions;
    bool *inside = NEW_ARRAY(writer->arena, bool, expressions->terms.count);
    for (int value = 0; value < expressions->terms.count; value++)
        if (expressions->terms.items[value].from == FROM_REDUCTION && writer->plans[value].needed &&
            writer->plans[value].stage == stage + 1) {
            start_reduction(writer, value);
            mark_uses(writer, value, true, inside);
        }
    for (int index = 0; is_last && index < expressions->names.count; index++) {
        int result = expressions->names.items[index].result;
        if (result != NO_VALUE && writer->bindings[index].passed == PASSED_VECTOR && writer->is_vector[result])
            mark_uses(writer, result, true, inside);
    }

    open_loop(writer);
    for (int value = 0; value < expressions->terms.count; value++) {
        const Term *term = &expressions->terms.items[value];
        const Typed *typed = &writer->typed[value];
        if (inside[value] && term->from == FROM_STATEMENT)
            declare(writer, typed->type, typed->variable, "$1", value);
        if (inside[value] && term->from == FROM_REDUCTION) {
            declare(writer, typed->element_type, typed->element, term->builtin.reduction.element, value);
            add_pattern(writer, term->builtin.reduction.step, value);
            text_add(&writer->body, "\n");
        }
    }
    if (is_last)
        add_stores(writer, PASSED_VECTOR);
    close_loop(writer);
}

static void add_signature(Text *text, const Writer *writer, const char *function)
{
    text_add(text, "void %s(int64_t n", function);
    for (int index = 0; index < writer->expressions->names.count; index++) {
        const Name *name = &writer->expressions->names.items[index];
        Binding binding = writer->bindings[index];
        if (is_result(name, binding))
            text_add(text, ", %s *%s", c_type(writer->typed[name->result].type), name->spelling);
        else if (binding.passed != PASSED_NOT)
            text_add(text, binding.passed == PASSED_NUMBER ? ", %s %s" : ", const %s *%s",
                     c_type((whet_type)binding.type), name->spelling);
    }
    text_add(text, ")\n");
}

/* The text's own comments must not end ours. */
static void add_heading(Text *text, const Writer *writer)
{
    text_add(text, TRANSLATION_MARK "\n *     ");
    for (const char *at = writer->expressions->text; *at; at++) {
        if (*at == '\n')
            text_add(text, "\n *     ");
        else if (*at != '\r')
            text_add(text, "%c%s", *at, (*at == '*' && at[1] == '/') || (*at == '/' && at[1] == '*') ? " " : "");
    }
    const char *body = text_string(&writer->body);
    text_add(text, "\n */\n%s#include <math.h>\n#include <stdbool.h>\n#include <stdint.h>\n\n",
             strstr(body, "FLT_") || strstr(body, "DBL_") ? "#include <float.h>\n" : "");
}

bool translation_needs_exact_math(const char *source)
{
    return strstr(source, "\n" EXACT_MARK) != NULL;
}

const char *translate_expressions(Arena *arena, const Expressions *expressions, const Binding *bindings,
                                  const char *function, const char *folder, const char **error)
{
    int count = expressions->terms.count;
    Writer writer = {arena,
                     expressions,
                     bindings,
                     NEW_ARRAY(arena, Typed, count),
                     NEW_ARRAY(arena, Plan, count),
                     NEW_ARRAY(arena, bool, count),
                     .helpers.arena = arena,
                     .body = {.arena = arena, .depth = 1}};
    if ((*error = find_types(arena, expressions, bindings, folder, &writer.counter, writer.typed)))
        return NULL;
    expressions_shapes(expressions, bindings, writer.is_vector);
    widen_whole_reductions(&writer);
    int loops = plan_loops(&writer);
    for (int stage = 0; stage <= loops; stage++) {
        add_scalars(&writer, stage);
        if (stage < loops)
            add_loop(&writer, stage, stage == loops - 1);
    }
    add_stores(&writer, PASSED_SINGLE);

    Text file = {.arena = arena};
    add_heading(&file, &writer);
    text_add(&file, "%s", text_string(&writer.helpers));
    text_add(&file, "%s", reduces_rounded_values_early(&writer, loops) ? EXACT_MARK : "");
    add_signature(&file, &writer, function);
    text_add(&file, "{\n%s}\n", text_string(&writer.body));
    return text_string(&file);
}
