#include "autotune/cli/wording.h"

#include <string.h>

void add_safe_line(Text *text, const char *margin, const char *line)
{
    text_add_raw(text, margin, strlen(margin));
    for (; *line; line++)
        text_add_raw(text, (unsigned char)*line < ' ' || *line == '\x7f' ? "?" : line, 1);
    text_add_raw(text, "\n", 1);
}

void add_safe_lines(Text *text, const char *first_margin, const char *margin, const char *lines)
{
    for (const char *line = lines; *line;) {
        size_t length = strcspn(line, "\n");
        add_safe_line(text, line == lines ? first_margin : margin, arena_string(text->arena, line, length));
        line += length + (line[length] != 0);
    }
}

const char *entry_sizes_text(Arena *arena, const Entry *entry)
{
    Text text = {.arena = arena};
    FOR_EACH (size, entry->sizes)
        text_add(&text, "%s%s=%ld", text.length ? ", " : "", size->name, size->value);
    return text_string(&text);
}

const char *entry_title(Arena *arena, const Entry *entry)
{
    return arena_format(arena, "%s in %s%s%s, on %s (%s)", entry->function, entry->source,
                        entry->sizes.count ? " with " : "", entry_sizes_text(arena, entry), entry->device.kind,
                        entry->device.name);
}

const char *ratio_text(Arena *arena, Ratio ratio)
{
    SpeedupInterval interval = ratio.interval;
    if (!interval.pairs)
        return arena_format(arena, "%s%sx", ratio.lower_bound ? ">" : "", factor_text(arena, interval.speedup));
    return arena_format(arena, "%sx (%s at %.0f%%)", factor_text(arena, interval.speedup),
                        speedup_range_text(arena, interval), 100 * interval.confidence);
}

const char *counted(Arena *arena, int count, const char *noun)
{
    return arena_format(arena, "%d %s%s", count, noun, count == 1 ? "" : "s");
}
