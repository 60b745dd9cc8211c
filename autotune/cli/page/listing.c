/* C on a page. The marks are only for the eye, so this is no full lexer. */
#include "autotune/cli/page/html.h"

#include <ctype.h>
#include <string.h>

static const char KEYWORDS[] = " break case char const continue default do double else enum extern float for goto if "
                               "inline int long restrict return short signed sizeof static struct switch typedef "
                               "union unsigned void volatile while ";

typedef struct {
    size_t length;
    const char *class; /* or NULL */
} Token;

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_' ||
           (at[length] == '.' && isdigit((unsigned char)*at)))
        length++;
    return length;
}

/* `*in_comment` carries a comment from one line to the next. */
static Token next_token(Arena *arena, const char *at, bool *in_comment)
{
    if (*in_comment || !strncmp(at, "/*", 2)) {
        const char *end = strstr(*in_comment ? at : at + 2, "*/");
        *in_comment = !end;
        return (Token){end ? (size_t)(end - at) + 2 : strlen(at), "comment"};
    }
    if (!strncmp(at, "//", 2))
        return (Token){strlen(at), "comment"};
    size_t length = 1;
    if (*at == '"' || *at == '\'') {
        while (at[length] && at[length] != *at)
            length += at[length] == '\\' && at[length + 1] ? 2 : 1;
        return (Token){length + (at[length] != 0), NULL};
    }
    if (*at == '#')
        return (Token){1 + word_length(at + 1), "keyword"};
    if (!word_length(at)) {
        while (at[length] && !word_length(at + length) && !strchr("/\"'#", at[length]))
            length++;
        return (Token){length, NULL};
    }
    length = word_length(at);
    bool is_keyword = strstr(KEYWORDS, arena_format(arena, " %.*s ", (int)length, at));
    return (Token){length, isdigit((unsigned char)*at) ? "number" : is_keyword ? "keyword" : NULL};
}

static void add_line(Text *page, const char *line, int number, bool *in_comment)
{
    Arena *arena = page->arena;
    text_add(page, "<div data-line=\"%d\">", number);
    while (*line) {
        Token token = next_token(arena, line, in_comment);
        const char *shown = escaped(arena, arena_string(arena, line, token.length));
        if (token.class)
            text_add(page, "<span class=\"%s\">%s</span>", token.class, shown);
        else
            text_add(page, "%s", shown);
        line += token.length;
    }
    text_add(page, "</div>\n");
}

static bool starts_with(const char *line, const char *start)
{
    return !strncmp(line, start, strlen(start));
}

/* How many lines stand before the end of the last guarded block that no code of the function's own precedes. */
static int support_lines(StringList lines)
{
    int depth = 0, count = 0;
    bool guarded = false;
    for (int index = 0; index < lines.count; index++) {
        const char *line = lines.items[index];
        guarded |= depth == 0 && starts_with(line, "#ifndef WHET_");
        depth += starts_with(line, "#if") - starts_with(line, "#endif");
        if (guarded && depth == 0) {
            count = index + 1;
            guarded = false;
        } else if (depth == 0 && starts_with(line, "{")) {
            break;
        }
    }
    return count;
}

void add_listing(Text *page, const char *code, int first_line, bool folds)
{
    StringList lines = {0};
    while (*code) {
        size_t length = strcspn(code, "\n");
        PUSH(page->arena, lines, arena_string(page->arena, code, length));
        code += length + (code[length] != 0);
    }
    int folded = folds ? support_lines(lines) : 0;
    bool in_comment = false;
    text_add(page, "<div class=\"listing\" tabindex=\"0\">\n");
    if (folded)
        text_add(page, "<details><summary>%d lines that all such variants share</summary>\n", folded);
    for (int index = 0; index < lines.count; index++) {
        add_line(page, lines.items[index], first_line + index, &in_comment);
        if (index + 1 == folded)
            text_add(page, "</details>\n");
    }
    text_add(page, "</div>\n");
}
