/* Rank 0 reads the input first, so a mistake in it is told once, as in any run. The others then read the same from
 * copies, and take part only if they come to the same function and the same compiler. */
#include "autotune/cli/ranks.h"

#include "autotune/cli/subject.h"
#include "autotune/cluster/launcher.h"
#include "autotune/cluster/luggage.h"
#include "autotune/cluster/seating.h"
#include "autotune/record/path.h"
#include "autotune/tune/devices.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static void serve_locally(Arena *arena, Transport *transport, void *roles)
{
    serve_rank_0(arena, transport, *(const Roles *)roles);
}

static bool fork_for_devices(Arena *arena, const char *name, Roles *roles, Transport **transport, const char **error)
{
    const char *warning = NULL, *missing = NULL;
    DeviceList present = devices_present(arena, &warning), dealt = devices_to_deal(arena, present, name, &missing);
    if (warning)
        complain(warning);
    if (!missing)
        return (*transport = transport_fork(arena, 1 + dealt.count, serve_locally, roles, error)) != NULL;
    if (devices_select(arena, present, missing, error).count)
        *error = arena_format(arena, "--device %s: a list takes cpu and opencl:N, and not %s", name, missing);
    return false;
}

Status take_role(Arena *arena, const CommandLine *line, Roles roles)
{
    Joining joining = launcher_join(arena, line->operand);
    if (joining.note)
        complain(joining.note);
    Transport *transport = joining.transport;
    const char *error = joining.error;
    StringList device = values_named(line, "--device");
    if (error || (!transport && device.count && names_several_devices(device.items[0]) &&
                  !fork_for_devices(arena, device.items[0], &roles, &transport, &error)))
        return fail(STATUS_BAD_INPUT, error);

    Status status = STATUS_DONE;
    if (transport && transport->rank > 0)
        serve_rank_0(arena, transport, roles);
    else
        status = roles.lead(arena, line, transport ? crew_new(arena, transport) : NULL);
    transport_close(transport);
    return status;
}

/* Warns of each rank that has been left out. If they all have, that is the error. */
static bool tell_losses(Arena *arena, Crew *crew, const char **error)
{
    if (!crew_has_members(crew)) {
        *error = arena_format(arena, "no rank can take part; %s", crew->losses.items[0]);
        return false;
    }
    FOR_EACH (loss, crew->losses)
        complain(arena_format(arena, "warning: %s", *loss));
    crew->losses = (StringList){0};
    return true;
}

/* No launcher has bound local ranks. Those of GPUs can do with a few cores each, and are then no neighbours. */
static void divide_cores(Arena *arena, Crew *crew, DeviceList devices)
{
    bool divides = crew->transport->is_local;
    FOR_EACH (device, devices)
        divides = divides && device->gpu;
    if (!divides)
        return;
    const Report *reports = crew_ask_all(crew, arena, (Order){.kind = ORDER_RETREAT});
    FOR_EACH (member, crew->members)
        if (!member->out)
            member->whereabouts = reports[member->rank - 1].whereabouts;
    keep_share_of_cores(arena, 0, crew->transport->size);
    crew->own = whereabouts_here(arena);
}

bool find_crew_devices(Arena *arena, TuneSettings *settings, const char **error)
{
    TuneRequest *request = &settings->request;
    Crew *crew = request->crew;
    if (!strcmp(settings->device, "mixed") || request->goal.objective == OBJECTIVE_ENERGY) {
        *error = request->goal.objective == OBJECTIVE_ENERGY
                     ? "--objective energy takes one process and one device, since a machine's counters are shared"
                     : "--device mixed takes one process, since a mix uses all of a machine's devices";
        return false;
    }
    Order survey = {ORDER_SURVEY, .texts = {&settings->device, 1}, .number = settings->threads};
    const Report *reports = crew_ask_all(crew, arena, survey);
    FOR_EACH (member, crew->members) {
        member->whereabouts = reports[member->rank - 1].whereabouts;
        member->present = reports[member->rank - 1].devices;
    }
    request->devices = seat_members(crew, settings->device);
    FOR_EACH (device, request->devices)
        request->forced = request->forced && device->kind != DEVICE_CPU;
    divide_cores(arena, crew, request->devices);
    return tell_losses(arena, crew, error);
}

static Luggage pack(Arena *arena, const CommandLine *line, Preparation own)
{
    const Toolchain *toolchain = own.request->toolchain;
    Luggage luggage = {.arena = arena};
    const char *suffix = strrchr(line->operand, '.');
    if (suffix && !strcasecmp(suffix, ".json"))
        luggage_add_json(&luggage, line->operand);
    else
        luggage_add_source(&luggage, toolchain, line->operand);
    FOR_EACH (file, own.files)
        luggage_add(&luggage, *file);
    luggage_add_flags(&luggage, toolchain);
    StringList inputs = values_named(line, "--input"), captures = values_named(line, "--arguments");
    FOR_EACH (input, inputs)
        if (strchr(*input, '='))
            luggage_add(&luggage, strchr(*input, '=') + 1);
    FOR_EACH (capture, captures)
        luggage_add(&luggage, *capture);
    FOR_EACH (link, toolchain->links)
        luggage_add(&luggage, *link);
    return luggage;
}

/* These say what is generated or written, or are settled by rank 0. */
static bool is_for_rank_0(const char *option)
{
    static const char *const options[] = {"--device", "--compile-commands", "--specializer", "--without",
                                          "--only",   "--script",           "--dump",        "--export",
                                          "-o"};
    for (int index = 0; index < COUNT_OF(options); index++)
        if (!strcmp(option, options[index]))
            return true;
    return false;
}

/* A rank never writes the config, but it does check that it could. And a launcher need not pass on $CC. */
static StringList briefing(Arena *arena, const CommandLine *line, const Toolchain *toolchain, bool is_local)
{
    StringList words = {0}, configs = values_named(line, "-o");
    PUSH(arena, words, path_resolved(arena, "."));
    PUSH(arena, words, getenv("CC"));
    PUSH(arena, words, line->operand);
    if (!is_local || configs.count)
        PUSH(arena, words, arena_format(arena, "-o=%s", is_local ? configs.items[0] : ".unwritten.json"));
    for (int index = 0; index < line->grammar->option_count; index++) {
        const Option *option = &line->grammar->options[index];
        FOR_EACH (value, line->values[index])
            if (!is_for_rank_0(option->name))
                PUSH(arena, words, option->value ? arena_format(arena, "%s=%s", option->name, *value) : option->name);
    }
    PUSH(arena, words, "--");
    FOR_EACH (flag, toolchain->user_flags)
        PUSH(arena, words, *flag);
    return words;
}

static void check_agreement(Crew *crew, Member *member, const Report *report, Preparation own)
{
    const char *compiler = own.request->toolchain->identity;
    if (strcmp(report->compiler, compiler) != 0)
        crew_leave_out(crew, member,
                       arena_format(crew->arena, "its compiler is %s, and rank 0's is %s", report->compiler, compiler));
    else if (strcmp(report->hash, own.sizes.items[0]->program->hash) != 0)
        crew_leave_out(crew, member, "with its system's headers, the function is not the one that rank 0 has");
}

/* Any of its devices will do, so long as the run has kept it. */
static void brief_member(Crew *crew, Member *member, DeviceList devices, StringList words)
{
    int seat = -1;
    for (int index = devices.count - 1; index >= 0 && seat < 0; index--)
        seat = seat_for(member, &devices.items[index]);
    if (seat < 0)
        crew_leave_out(crew, member, "this run has no use for its device");
    else
        crew_send(crew, member, (Order){ORDER_PREPARE, seat, .texts = words});
}

bool brief_crew(Arena *arena, const CommandLine *line, Preparation own, const char **error)
{
    Crew *crew = own.request->crew;
    if (!crew)
        return true;
    bool is_local = crew->transport->is_local;
    Luggage luggage = is_local ? (Luggage){0} : pack(arena, line, own);
    if ((*error = luggage_send(&luggage, crew, path_resolved(arena, "."))))
        return false;

    StringList words = briefing(arena, line, own.request->toolchain, is_local);
    FOR_EACH (member, crew->members)
        if (!member->out)
            brief_member(crew, member, own.request->devices, words);
    const Report *reports = crew_gather(crew, arena);
    FOR_EACH (member, crew->members)
        if (!member->out)
            check_agreement(crew, member, &reports[member->rank - 1], own);
    return tell_losses(arena, crew, error);
}
