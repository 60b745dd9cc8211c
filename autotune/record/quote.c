/* A quote does not depend on line endings or indentation, so it can also tell whether a line is still where it was. */
#include "autotune/record/quote.h"

#include "ast/import/source.h"
#include "ast/text.h"

#include <string.h>

enum { MAX_QUOTED_BYTES = 160, MAX_CHARACTER_BYTES = 4 };

void quoter_add(Quoter *quoter, const char *path, const char *text)
{
    QuotedFile file = {.path = path};
    for (text += byte_order_mark_length(text); *text; text += *text == '\n') {
        PUSH(quoter->arena, file.lines, text);
        text += strcspn(text, "\n");
    }
    PUSH(quoter->arena, quoter->files, file);
}

static StringList lines_of(Quoter *quoter, const char *path)
{
    FOR_EACH (file, quoter->files)
        if (!strcmp(file->path, path))
            return file->lines;
    Source source;
    quoter_add(quoter, path, source_read(quoter->arena, path, &source) ? "" : source.text);
    return quoter->files.items[quoter->files.count - 1].lines;
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

const char *quote_line(Quoter *quoter, const char *path, int line)
{
    static const char blanks[] = " \t\r\f\v";
    StringList lines = lines_of(quoter, path);
    if (line < 1 || line > lines.count)
        return NULL;
    Text quote = {.arena = quoter->arena};
    for (const char *at = lines.items[line - 1];; at++) {
        size_t gap = strspn(at, blanks);
        at += gap;
        if (!*at || *at == '\n')
            return text_string(&quote);
        if (quote.length >= MAX_QUOTED_BYTES + (continues_character(*at) ? MAX_CHARACTER_BYTES : 0))
            return arena_format(quoter->arena, "%s ...", text_string(&quote));
        text_add_raw(&quote, " ", gap && quote.length);
        text_add_raw(&quote, at, 1);
    }
}
