/* A variant's first mark is always that of the body's opening brace, so it shows how far the function has moved. */
#include "ast/line_marks.h"

#include "ast/text.h"

#include <stdlib.h>
#include <string.h>

static const char MARK[] = "\n#line /* as in the source */ ";

static int line_at(const Program *program, size_t offset)
{
    int number = 0;
    FOR_EACH (start, program->lines.starts)
        number = start->offset <= offset ? start->number : number;
    return number;
}

static const char *mark_for(Arena *arena, const Program *program, size_t offset)
{
    return arena_format(arena, "%s%d\n", MARK, line_at(program, offset));
}

const char *line_mark_inside(Arena *arena, const Program *program, size_t offset)
{
    return program->lines.used_inside ? mark_for(arena, program, offset) : "";
}

const char *with_todays_lines(Arena *arena, const Program *program, const char *variant)
{
    if (!program->lines.used)
        return variant;
    Text text = {.arena = arena};
    const char *first = program->lines.movable ? strstr(variant, MARK) : NULL;
    long shift = first ? line_at(program, program->body.begin) - strtol(first + strlen(MARK), NULL, 10) : 0;
    for (const char *mark = first; mark; mark = strstr(variant, MARK)) {
        char *end = NULL;
        long number = strtol(mark + strlen(MARK), &end, 10);
        text_add_raw(&text, variant, (size_t)(mark - variant));
        text_add(&text, "%s%ld", MARK, number + shift);
        variant = end;
    }
    text_add(&text, "%s%s", variant, mark_for(arena, program, program->definition.end));
    return text_string(&text);
}
