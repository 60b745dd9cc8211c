#include "autotune/cli/page/html.h"

#include "autotune/cli/progress.h"
#include "autotune/record/speedup.h"

#include <ctype.h>
#include <string.h>

/* Of the UTF-8 character of several bytes that starts here; or 0. */
static size_t sequence_length(const unsigned char *bytes)
{
    static const unsigned long LEAST[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    size_t length = *bytes >= 0xf8 ? 0 : *bytes >= 0xf0 ? 4 : *bytes >= 0xe0 ? 3 : *bytes >= 0xc0 ? 2 : 0;
    unsigned long code = *bytes & (0x7fU >> length);
    for (size_t at = 1; at < length; at++) {
        if ((bytes[at] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[at] & 0x3f);
    }
    return code >= LEAST[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

const char *escaped(Arena *arena, const char *plain)
{
    static const char *const ENTITIES[0x80] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;", ['\''] = "&#39;", ['\r'] = ""};
    Text text = {.arena = arena};
    for (const unsigned char *at = (const unsigned char *)plain; *at;) {
        size_t length = sequence_length(at);
        if (length)
            text_add_raw(&text, (const char *)at, length);
        else if (*at < 0x80 && ENTITIES[*at])
            text_add(&text, "%s", ENTITIES[*at]);
        else if ((*at >= ' ' && *at < 0x7f) || *at == '\n' || *at == '\t')
            text_add_raw(&text, (const char *)at, 1);
        else
            text_add(&text, "&#%d;", *at >= 0xa0 ? *at : 0xfffd);
        at += length ? length : 1;
    }
    return text_string(&text);
}

const char *prose(Arena *arena, const char *plain)
{
    Text text = {.arena = arena};
    const char *rest = escaped(arena, plain), *open = NULL, *close = NULL;
    for (; (open = strchr(rest, '`')) && (close = strchr(open + 1, '`')); rest = close + 1)
        text_add(&text, "%.*s<code>%.*s</code>", (int)(open - rest), rest, (int)(close - open - 1), open + 1);
    text_add(&text, "%s", rest);
    return text_string(&text);
}

void add_prose(Text *page, const char *tag, const char *class, const char *plain)
{
    text_add(page, "<%s%s>%s</%s>\n", tag, class ? arena_format(page->arena, " class=\"%s\"", class) : "",
             prose(page->arena, plain), tag);
}

const char *with_micro_signs(Arena *arena, const char *plain)
{
    Text text = {.arena = arena};
    for (const char *unit = NULL; (unit = strstr(plain, " us")); plain = unit + 2) {
        bool is_unit = unit > plain && isdigit((unsigned char)unit[-1]) && !isalpha((unsigned char)unit[3]);
        text_add(&text, "%.*s %s", (int)(unit - plain), plain, is_unit ? "µ" : "u");
    }
    return arena_format(arena, "%s%s", text_string(&text), plain);
}

const char *time_label(Arena *arena, double seconds)
{
    return with_micro_signs(arena, duration_text(arena, seconds));
}

const char *factor_label(Arena *arena, double factor)
{
    return factor < 9.995 ? arena_format(arena, "%s×", factor_text(arena, factor))
                          : arena_format(arena, "%.*f×", factor < 99.95, factor);
}
