/* A divided region's function tests the whole region's guards, and can decline only until its first part starts. A part
 * that declines has changed nothing, so its plain tree runs in its place.
 *
 * Every part leaves its results in the host's memory. A device also keeps what it has been sent or has computed, until
 * a part elsewhere writes that array. */
#include "backends/mixed/write.h"

#include "ast/walk.h"
#include "backends/opencl/write.h"
#include "backends/region_function.h"

#include <string.h>

static const char MEMBERS_TEXT[] = {
#include "backends/mixed/embedded/members.h.inc"
};

enum { ON_HOST = -1 };

typedef struct {
    Printer printer;
    const PlacedRegion *placed;
    const int *contexts; /* for each member of the device, its number among those in use, or ON_HOST */
} Caller;

/* Defines a function that calls the part's with a list of addresses, which a thread can be given. */
static void print_job_function(Text *text, const Outline *part)
{
    int count = 0;
    text_add(text, "\nstatic int %s_job(void *const *whet_arguments)\n{\n", part->name);
    text_add(text, "    return %s(whet_arguments[0]", part->name);
    FOR_EACH (symbol, part->region->outer) {
        if (!(*symbol)->spelling)
            continue;
        if ((*symbol)->rank || symbols_contain(part->results, *symbol))
            text_add(text, ", whet_arguments[%d]", ++count);
        else
            text_add(text, ", *(%s *)whet_arguments[%d]", scalar_name((*symbol)->type.scalar), ++count);
    }
    text_add(text, ");\n}\n");
}

/* Outlining gave the scratch arrays their lengths, and with those new symbols. */
static const char *name_of(Caller *caller, const Symbol *symbol)
{
    Arena *arena = caller->printer.text->arena;
    SymbolList divided = stmt_used(arena, caller->placed->division.whole->body),
               outlined = stmt_used(arena, caller->placed->outline->region->body);
    for (int k = 0; k < divided.count; k++)
        if (divided.items[k] == symbol)
            return print_name(&caller->printer, outlined.items[k]);
    return print_name(&caller->printer, symbol);
}

static void print_job(Caller *caller, int number)
{
    Text *text = caller->printer.text;
    const Part *part = &caller->placed->division.parts.items[number];
    int context = caller->contexts[part->place];
    text_add(text, "whet_job_1 whet_job%d = {.run = %s_job, .arguments = (void *const[]){", number + 1,
             caller->placed->parts.items[number]->name);
    if (context == ON_HOST)
        text_add(text, "whet");
    else
        text_add(text, "whet_member_1(whet, %d)", context);
    for (int k = 0; k < part->arguments.count; k++)
        if (part->region->outer.items[k]->spelling)
            text_add(text, ", (void *)%s%s", part->arguments.items[k]->rank ? "" : "&",
                     name_of(caller, part->arguments.items[k]));
    text_add(text, "}};\n");
}

static const Stmt *statements_of(const Caller *caller, int begin, int end)
{
    Arena *arena = caller->printer.text->arena;
    return stmt_block(arena, stmts_slice(arena, caller->placed->outline->region->body->block.statements, begin, end));
}

static void print_aftermath(Caller *caller, int number)
{
    Printer *printer = &caller->printer;
    Text *text = printer->text;
    const Part *part = &caller->placed->division.parts.items[number];
    const Stmt *plain = statements_of(caller, part->begin, part->end);
    int scope = printer->scope.count;
    text_add(text, "if (!whet_job%d.done) {\n", number + 1);
    text->depth++;
    text_add(text, "whet_count_fallback(whet);\nwhet_members_1_forget(whet, 0, -1);\n");
    print_statements(printer, plain);
    printer->scope.count = scope;
    text->depth--;
    text_add(text, "}\n");
    SymbolList assigned = stmt_assigned(text->arena, part->region->body);
    for (int k = 0; k < part->arguments.count; k++) {
        const Symbol *outer = part->region->outer.items[k];
        if (outer->rank && symbols_contain(assigned, outer))
            text_add(text, "whet_members_1_forget(whet, %s, %d);\n", name_of(caller, part->arguments.items[k]),
                     caller->contexts[part->place]);
    }
}

/* The calling thread takes the host's part, so that OpenMP's threads are the usual ones; or else the last. */
static bool print_wave(Caller *caller, int wave)
{
    Text *text = caller->printer.text;
    const Division *division = &caller->placed->division;
    LIST(int) numbers = {0};
    int own = -1;
    for (int number = 0; number < division->parts.count; number++) {
        if (division->parts.items[number].wave != wave)
            continue;
        PUSH(text->arena, numbers, number);
        own = own >= 0 && caller->contexts[division->parts.items[own].place] == ON_HOST ? own : number;
    }
    if (!numbers.count)
        return false;
    text_add(text, "\n");
    FOR_EACH (number, numbers) {
        print_job(caller, *number);
        if (*number != own)
            text_add(text, "whet_job_1_start(&whet_job%d);\n", *number + 1);
    }
    text_add(text, "whet_job_1_run(&whet_job%d);\n", own + 1);
    FOR_EACH (number, numbers)
        if (*number != own)
            text_add(text, "whet_job_1_wait(&whet_job%d);\n", *number + 1);
    FOR_EACH (number, numbers)
        print_aftermath(caller, *number);
    return true;
}

static void print_region(Text *text, const char *function, const PlacedRegion *placed, const int *contexts)
{
    const Outline *outline = placed->outline;
    Caller caller = {{.text = text, .dialect = &HOST_DIALECT}, placed, contexts};
    FOR_EACH (part, placed->parts)
        print_job_function(text, *part);
    text_add(text, "\n");
    print_region_signature(&caller.printer, outline, outline->name);
    text_add(text, "\n{\n%s", clang_contraction(outline->unfused));
    text->depth++;
    text_add(text, "if (!whet_members_1_ready(whet, \"%s\"))\n    return 0;\n", function);
    print_region_entry(&caller.printer, outline);
    if (outline->region->scratch.count)
        print_scratch(&caller.printer, outline->region->scratch, NULL);
    text_add(text, "whet_members_1_forget(whet, 0, -1);\n");
    StmtList opening = statements_of(&caller, 0, placed->division.parts.items[0].begin)->block.statements;
    FOR_EACH (stmt, opening)
        print_stmt(&caller.printer, *stmt);
    for (int wave = 0; print_wave(&caller, wave); wave++)
        continue;
    if (outline->region->scratch.count)
        text_add(text, "whet_deallocate(whet, whet_block);\n");
    print_region_exit(&caller.printer, outline);
    text->depth--;
    text_add(text, "}\n");
}

static OutlineList outlines_on(Arena *arena, PlacedRegionList regions, int member)
{
    OutlineList outlines = {0};
    FOR_EACH (placed, regions) {
        if (!placed->parts.count && member == 0)
            PUSH(arena, outlines, placed->outline);
        for (int k = 0; k < placed->parts.count; k++)
            if (placed->division.parts.items[k].place == member)
                PUSH(arena, outlines, placed->parts.items[k]);
    }
    return outlines;
}

bool mixed_write(Pass *pass, const Device *device, const char *prefix, PlacedRegionList regions, BackendCode *code)
{
    Arena *arena = pass->arena;
    const char *function = prefix + strlen("whet_");
    BackendCode host = {.text = ""};
    OutlineList on_host = outlines_on(arena, regions, 0);
    if (on_host.count && !openmp_write(pass, &device->members[0], prefix, on_host, &host))
        return false;
    Text text = {.arena = arena}, programs = {.arena = arena};
    text_add(&text, "%s\n", host.text);
    BackendCode written = opencl_write_support(&text, prefix);
    text_add(&text, "\n%s", MEMBERS_TEXT);

    int *contexts = NEW_ARRAY(arena, int, device->member_count), used = 0;
    contexts[0] = ON_HOST;
    for (int member = 1; member < device->member_count; member++) {
        DeviceProgram program = {&device->members[member], function, arena_format(arena, "%s_device%d", prefix, member),
                                 outlines_on(arena, regions, member), .keeps = true};
        if (!program.outlines.count)
            continue;
        if (!opencl_write_program(pass, &program, &text))
            return false;
        text_add(&programs, "%s&%s_cl_program", used ? ", " : "", program.prefix);
        contexts[member] = used++;
    }
    text_add(&text, "\nstatic int %s(whet_context_1 *whet)\n{\n", written.prepare);
    text_add(&text, "    return whet_members_1_prepare(whet, (const whet_cl2_program *const[]){%s}, %d);\n}\n",
             text_string(&programs), used);
    FOR_EACH (placed, regions)
        if (placed->parts.count)
            print_region(&text, function, placed, contexts);
    written.release = "whet_members_1_release";
    written.text = text_string(&text);
    *code = written;
    return true;
}
