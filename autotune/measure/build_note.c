/* A word a line, so that nothing needs quoting. */
#include "autotune/measure/build_note.h"

#include "ast/text.h"

#include <string.h>

static const char OPENING[] = BUILD_NOTE_OPENING, COMPILER[] = BUILD_NOTE_COMPILER, FLAG[] = " * flag ";

static bool add_lines(Text *text, const char *lead, StringList words)
{
    FOR_EACH (word, words) {
        if (strpbrk(*word, "\r\n") || strstr(*word, "*/"))
            return false;
        text_add(text, "%s%s\n", lead, *word);
    }
    return true;
}

const char *build_note(Arena *arena, StringList compiler, StringList flags)
{
    Text text = {.arena = arena};
    text_add(&text, "%s", OPENING);
    if (!add_lines(&text, COMPILER, compiler) || !add_lines(&text, FLAG, flags))
        return NULL;
    text_add(&text, " */\n");
    return text_string(&text);
}

static StringList take_lines(Arena *arena, const char **at, const char *lead)
{
    StringList words = {0};
    while (!strncmp(*at, lead, strlen(lead))) {
        const char *word = *at + strlen(lead);
        size_t length = strcspn(word, "\n");
        PUSH(arena, words, arena_string(arena, word, length));
        *at = word + length + (word[length] != 0);
    }
    return words;
}

Toolchain toolchain_for_text(Arena *arena, const Toolchain *toolchain, const char *text)
{
    Toolchain own = *toolchain;
    if (!text || strncmp(text, OPENING, strlen(OPENING)) != 0)
        return own;
    text += strlen(OPENING);
    StringList compiler = take_lines(arena, &text, COMPILER);
    own.compiler = compiler.count ? compiler : own.compiler;
    own.user_flags = take_lines(arena, &text, FLAG);
    return own;
}
