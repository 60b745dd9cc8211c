/* A specializer gets nothing from its caller but the request, so the kinds on offer travel as the words of --only. */
#include "tests/support/stand_in.h"

#include "ast/import/import.h"
#include "autotune/measure/clock.h"
#include "autotune/search/space.h"
#include "tests/support/workspace.h"

#include <stdlib.h>
#include <string.h>

static Variant stand_in(Arena *arena, const VariantRequest *request)
{
    Choice choice = {.name = "kind", .preferred = request->only.items[0][0] - '0'};
    FOR_EACH (word, request->only)
        PUSH(arena, choice.values, **word - '0');
    const Answer *given = answers_find(request->answers, "kind");
    choice.answer = given && choice_position(&choice, given->value) >= 0 ? given->value : choice.preferred;
    const char *statement = request->only.items[choice_position(&choice, choice.answer)] + 1;
    if (!*statement)
        abort();

    Variant variant = {.outlined = 1};
    PUSH(arena, variant.choices, choice);
    if (choice.answer == 0) {
        Choice nested = {.name = "nested", .preferred = 8, .answer = 8};
        PUSH(arena, nested.values, 8);
        PUSH(arena, variant.choices, nested);
    }
    variant.text = replaced(arena, generate_reference(arena, request, REFERENCE_ORIGINAL), STATEMENT, statement);
    return variant;
}

static void report(void *user, const TuneEvent *event)
{
    Fixture *fixture = user;
    if (event->kind == EVENT_WARNING || event->kind == EVENT_NOTE)
        text_add(event->kind == EVENT_NOTE ? &fixture->notes : &fixture->warnings, "%s\n", event->message);
    bool is_due = event->kind == EVENT_STAGE ? fixture->interrupt_at && !strcmp(event->message, fixture->interrupt_at)
                                             : (event->kind == EVENT_TRIAL || event->kind == EVENT_BEST) &&
                                                   event->trials == fixture->interrupt_after;
    if (is_due && fixture->stop)
        fixture->stop();
    else if (is_due)
        fixture->interrupt = 1;
}

static bool keep(void *user, const TuneResult *result, const char **error)
{
    (void)error;
    ((Fixture *)user)->kept += result->devices.count;
    return true;
}

Fixture *fixture_new(Arena *arena, const char *source)
{
    const char *error = NULL;
    Fixture *fixture = NEW(arena, Fixture);
    fixture->warnings.arena = fixture->notes.arena = arena;
    assert_true(toolchain_find(arena, NULL, (StringList){0}, (StringList){0}, &fixture->toolchain, &error));
    fixture->request = (TuneRequest){.toolchain = &fixture->toolchain,
                                     .forced = true,
                                     .started = clock_seconds(),
                                     .strategy = "exhaustive",
                                     .evaluations = 100,
                                     .journal = "journal",
                                     .interrupt = &fixture->interrupt,
                                     .generate = stand_in,
                                     .report = report,
                                     .keep = keep,
                                     .user = fixture};
    PUSH(arena, fixture->request.devices, cpu_device(arena));
    fixture_import(fixture, source, "n=1024");
    return fixture;
}

void fixture_import(Fixture *fixture, const char *source, const char *set)
{
    Arena *arena = fixture->notes.arena;
    write_file("twice.c", source);
    const char *error = NULL;
    const Program *program = import_program(arena, &(ImportRequest){.path = "twice.c", .function = "twice"}, &error);
    assert_non_null(program);
    ArgumentRequest arguments = {0};
    PUSH(arena, arguments.sets, set);
    fixture->request.arguments = arguments_parse(arena, program, &arguments, &error);
    assert_non_null(fixture->request.arguments);
}

void fixture_offer(Fixture *fixture, int kind, const char *statement)
{
    Arena *arena = fixture->notes.arena;
    PUSH(arena, fixture->request.only, arena_format(arena, "%d%s", kind, statement ? statement : ""));
}

TuneResult fixture_tune(Fixture *fixture)
{
    fixture->notes = (Text){.arena = fixture->notes.arena};
    fixture->interrupt = 0;
    fixture->request.started = clock_seconds();
    return tune(fixture->notes.arena, &fixture->request);
}

int winning_kind(TuneResult result)
{
    assert_int_equal(result.devices.count, 1);
    assert_false(result.devices.items[0].original_won);
    return result.devices.items[0].variant.choices.items[0].answer;
}
