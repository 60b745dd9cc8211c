/* Writes scripts, and answers questions about one that has been read. */
#include "autotune/specialize/script.h"

#include "ast/text.h"

#include <string.h>

enum { COMMENT_COLUMN = 32 };

const char *script_essence(Arena *arena, const Script *script)
{
    Text text = {.arena = arena};
    FOR_EACH (line, script->lines)
        if (**line)
            text_add(&text, "%s%s", text.length ? "\n" : "", *line);
    return text_string(&text);
}

bool passage_is_for(const Script *script, const Passage *passage, const Device *device)
{
    return device->kind != DEVICE_MIXED && (!script->names_devices || passage->device == device->kind);
}

bool script_is_for(const Script *script, const Device *device)
{
    FOR_EACH (passage, script->passages)
        if (passage_is_for(script, passage, device))
            return true;
    return false;
}

ValueList script_constants(Arena *arena, const Script *script)
{
    ValueList numbers = {0};
    FOR_EACH (passage, script->passages)
        FOR_EACH (step, passage->steps) {
            FOR_EACH (operand, step->operands)
                if (operand->kind == OPERAND_NUMBER && !operand->choice)
                    PUSH(arena, numbers, operand->values.items[0]);
            FOR_EACH (answer, step->answers)
                PUSH(arena, numbers, answer->value);
        }
    return numbers;
}

static void add_line(Text *text, const Step *step)
{
    const char *command = step->command ? step->command : arena_format(text->arena, "unscripted %s", step->pass);
    text_add(text, "%-*s # %.*s\n", COMMENT_COLUMN - 1, command, (int)strcspn(step->description, "\n"),
             step->description);
}

/* A region's last step outlines it, and that one's line heads the others. */
const char *script_of_steps(Arena *arena, const char *device_kind, StepList steps)
{
    Text text = {.arena = arena};
    text_add(&text, "device %s\n", device_kind);
    int next = 0;
    for (int end = 0; end < steps.count; end++) {
        const char *command = steps.items[end].command;
        if (!command || strncmp(command, "region ", strlen("region ")) != 0)
            continue;
        add_line(&text, &steps.items[end]);
        for (; next < end; next++)
            add_line(&text, &steps.items[next]);
        next++;
    }
    for (; next < steps.count; next++)
        add_line(&text, &steps.items[next]);
    return text_string(&text);
}
