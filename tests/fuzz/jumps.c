#include "tests/fuzz/jumps.h"

#include "tests/fuzz/statements.h"

/* Each piece works on `long count`, `sum` of the main kind, and `int at`, and reads `b[at]` for an `at` below n. */
#define ITEM TRACED("b[at]")

static const char *test(Writer *writer)
{
    Random *random = &writer->random;
    if (chance(random, 15))
        return condition(writer);
    return FORMAT("%s %s %d", WORD(random, ITEM, ITEM, "sum", "count % 5", "at"), WORD(random, ">", "<", "==", "!="),
                  below(random, 4));
}

static const char *work(Writer *writer)
{
    return WORD(&writer->random, OPTIONAL(CHECKED("sum += " ITEM) ";\n"), OPTIONAL("count += at + 1;\n"),
                OPTIONAL("count ^= 3;\n"), OPTIONAL("sum = " ITEM ";\n"));
}

static const char *loop_body(Writer *writer, bool may_continue)
{
    const char *text = "";
    for (int k = 1 + below(&writer->random, 4); k > 0; k--) {
        const char *when = test(writer), *first = work(writer), *second = work(writer);
        const char *jump = may_continue && chance(&writer->random, 30) ? "continue" : "break";
        const char *forms[] = {first, FORMAT("if (%s) %s;\n", when, jump),
                               FORMAT("if (%s) {\n%s%s;\n}\n", when, first, jump),
                               FORMAT("if (%s) {\n%s} else {\n%sif (count > 9) %s;\n}\n", when, first, second, jump),
                               FORMAT("switch (at %% 3) {\ncase 0:\n%sbreak;\ncase 1:\n%s;\n%s}\n", first,
                                      may_continue ? "continue" : "", second)};
        text = FORMAT("%s" OPTIONAL("%s"), text, forms[below(&writer->random, COUNT_OF(forms))]);
    }
    return text;
}

static const char *inner_loop(Writer *writer)
{
    const char *body = loop_body(writer, true), *plain = loop_body(writer, false), *when = test(writer);
    const char *forms[] = {FORMAT("for (at = 0; at < (int)n; at++) {\n%s}\n", body),
                           FORMAT("for (at = (int)n - 1; at >= 0; at -= 2) {\n%s}\n", body),
                           FORMAT("for (at = 0; at < (int)n && %s; at++, count += 2) {\n%s}\n", when, body),
                           FORMAT("for (at = 0; at != (int)n - 3; at++) {\nif (at >= (int)n) break;\n%s}\n", body),
                           FORMAT("for (at = 1; at < (int)n; at *= 2) {\n%s}\n", body),
                           FORMAT("at = 0;\nwhile (at < (int)n && %s) {\n%sat++;\n}\n", when, plain),
                           FORMAT("at = (int)n;\nwhile (at-- > 0) {\n%s}\n", body),
                           FORMAT("at = 0;\ndo {\n%s} while (++at < (int)n);\n", body),
                           FORMAT("at = 0;\ndo {\n%sat++;\n} while (at < (int)n);\n", work(writer)),
                           FORMAT("for (at = 0;; at++) {\nif (at == (int)n) break;\n%s}\n", body),
                           "at = find(&" TRACED("b[0]") ", (int)n, count);\n"};
    int count = COUNT_OF(forms) - (writer->main_kind != FLOAT);
    return FORMAT("%scount += 7 * at;\nat = 0;\n", forms[below(&writer->random, count)]);
}

static const char *forward_jumps(Writer *writer)
{
    int first = writer->names + 1, labels = 1 + below(&writer->random, 3);
    const char *text = "";
    writer->names += labels;
    for (int label = first; label < first + labels; label++) {
        for (int k = 1 + below(&writer->random, 2); k > 0; k--) {
            int target = label + below(&writer->random, first + labels - label);
            const char *when = chance(&writer->random, 85) ? test(writer) : NULL, *before = work(writer);
            const char *jump = chance(&writer->random, 10) ? "continue;\n" : FORMAT("goto l%d;\n", target);
            text = FORMAT("%s" OPTIONAL("%s") "%s", text,
                          when ? FORMAT("if (%s) {\n%s%s}\n", when, before, jump) : jump, work(writer));
        }
        text = FORMAT("%sl%d:;\n%s", text, label, work(writer));
    }
    return text;
}

const char *jumps(Writer *writer)
{
    const char *header = open_loop(writer, "n", false), *i = writer->loops.items[0].name;
    const char *code = chance(&writer->random, 70) ? inner_loop(writer) : forward_jumps(writer);
    return FORMAT("%slong count = %s;\nint at = (int)%s;\n%s sum = " ITEM
                  ";\n%s" TRACED("a[%s]") " = sum;\n" TRACED("c[%s]") " = count %% 100;\n%s",
                  header, i, i, KINDS[writer->main_kind].name, code, i, i, close_loops(writer, 1));
}
