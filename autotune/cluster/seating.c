/* A config has one entry for each model. So where one model comes with different drivers or numbers of threads, whose
 * times do not compare, only the kind that most ranks have is tuned. */
#include "autotune/cluster/seating.h"

#include <stdlib.h>
#include <string.h>

bool names_several_devices(const char *name)
{
    return strchr(name, ',') || !strcmp(name, "opencl:all");
}

static DeviceList opencl_among(Arena *arena, DeviceList present, bool only_gpus)
{
    DeviceList found = {0};
    FOR_EACH (device, present)
        if (device->kind == DEVICE_OPENCL && (device->gpu || !only_gpus))
            PUSH(arena, found, *device);
    return found;
}

static int place_of(Arena *arena, DeviceList devices, const char *label)
{
    FOR_EACH (device, devices)
        if (!strcmp(device_label(arena, device), label))
            return (int)(device - devices.items);
    return -1;
}

DeviceList devices_to_deal(Arena *arena, DeviceList present, const char *name, const char **missing)
{
    *missing = NULL;
    DeviceList dealt = {0};
    bool bare = !strcmp(name, "opencl"), all = !strcmp(name, "all");
    if (bare || all || !strcmp(name, "opencl:all")) {
        dealt = opencl_among(arena, present, bare && opencl_among(arena, present, true).count);
        *missing = dealt.count || all ? NULL : name;
        return dealt;
    }
    for (char *rest = arena_format(arena, "%s", name), *label; (label = strsep(&rest, ","));) {
        int place = place_of(arena, present, label);
        if (place < 0)
            *missing = label;
        else if (place_of(arena, dealt, label) < 0)
            PUSH(arena, dealt, present.items[place]);
    }
    return dealt;
}

static int by_model(const void *first, const void *second)
{
    const Device *a = first, *b = second;
    int order = a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->name, b->name);
    return order ? order : strcmp(a->instructions, b->instructions);
}

static bool are_alike(const Device *a, const Device *b)
{
    return !by_model(a, b) && a->cores == b->cores && !strcmp(a->driver, b->driver);
}

int seat_for(const Member *member, const Device *device)
{
    FOR_EACH (seat, member->seats)
        if (are_alike(&member->present.items[*seat], device))
            return *seat;
    return -1;
}

static void take_seat(Arena *arena, Member *member, const Device *device)
{
    if (seat_for(member, device) < 0)
        PUSH(arena, member->seats, place_of(arena, member->present, device_label(arena, device)));
}

/* With more ranks than devices they share, and with fewer, each takes several. */
static void deal_to(Crew *crew, Member *member, const char *name)
{
    int before = 0, ranks = 0;
    FOR_EACH (other, crew->members)
        if (!other->out && same_machine(&other->whereabouts, &member->whereabouts)) {
            before += other < member;
            ranks++;
        }
    const char *missing = NULL;
    DeviceList dealt = devices_to_deal(crew->arena, member->present, name, &missing);
    if (!strcmp(name, "all"))
        take_seat(crew->arena, member, &member->present.items[0]);
    for (int place = dealt.count ? before % dealt.count : 0; place < dealt.count; place += ranks)
        take_seat(crew->arena, member, &dealt.items[place]);
    if (!member->seats.count)
        crew_leave_out(crew, member, arena_format(crew->arena, "--device %s: there is no such device", name));
}

static int ranks_on(const Crew *crew, const Device *device)
{
    int count = 0;
    FOR_EACH (member, crew->members)
        count += seat_for(member, device) >= 0;
    return count;
}

static void add_model(const Crew *crew, DeviceList *models, Device device)
{
    device.namesakes = 0; /* the entry is for whichever of them a program finds first */
    FOR_EACH (model, *models) {
        if (by_model(model, &device) != 0)
            continue;
        int lead = ranks_on(crew, &device) - ranks_on(crew, model);
        if (are_alike(model, &device) ? device.index < model->index : lead ? lead > 0 : device.cores > model->cores)
            *model = device;
        return;
    }
    PUSH(crew->arena, *models, device);
}

static void unseat_minority(Crew *crew, Member *member, DeviceList models)
{
    const Device *own = &member->present.items[member->seats.items[0]], *usual = own;
    FOR_EACH (model, models) {
        if (seat_for(member, model) >= 0)
            return;
        usual = by_model(model, own) == 0 ? model : usual;
    }
    const char *difference =
        own->cores != usual->cores
            ? arena_format(crew->arena, "%d cores, and others have %d", own->cores, usual->cores)
            : arena_format(crew->arena, "the driver %s, and others have %s", own->driver, usual->driver);
    crew_leave_out(
        crew, member,
        arena_format(crew->arena, "its %s has %s; a config has one entry for a model", own->name, difference));
}

DeviceList seat_members(Crew *crew, const char *name)
{
    DeviceList models = {0};
    FOR_EACH (member, crew->members)
        if (!member->out)
            deal_to(crew, member, name);
    FOR_EACH (member, crew->members)
        FOR_EACH (seat, member->seats)
            add_model(crew, &models, member->present.items[*seat]);
    FOR_EACH (member, crew->members)
        if (!member->out)
            unseat_minority(crew, member, models);
    if (models.count)
        qsort(models.items, (size_t)models.count, sizeof *models.items, by_model);
    return models;
}

static bool share_a_device(const Member *a, int seat_a, const Member *b, int seat_b)
{
    FOR_EACH (one, a->seats)
        FOR_EACH (other, b->seats) {
            const Device *first = &a->present.items[*one], *second = &b->present.items[*other];
            if ((seat_a < 0 || seat_a == *one) && (seat_b < 0 || seat_b == *other) && first->kind == DEVICE_OPENCL &&
                !by_model(first, second) && first->namesakes == second->namesakes)
                return true;
        }
    return false;
}

bool are_neighbours(const Member *a, int seat_a, const Member *b, int seat_b)
{
    return share_cores(&a->whereabouts, &b->whereabouts) ||
           (same_machine(&a->whereabouts, &b->whereabouts) && share_a_device(a, seat_a, b, seat_b));
}
