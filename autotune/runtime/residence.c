#include "autotune/runtime/residence.h"

#include "autotune/runtime/buffers.h"
#include "autotune/runtime/mirror.h"

#include <string.h>

enum { UNTOUCHED = '-', DEVICE_ALONE = 'd', READ_ONLY = 'r', HOST = 'h' };
enum { GAP = 4096 };

#define EACH_PARAMETER(index, residence) for (int index = 0; index < (residence)->base->signature.declared; index++)

static const whet_parameter *shown_at(const Residence *residence, int index)
{
    return &residence->base->signature.slots[index].operand.shown;
}

static bool is_used(const Residence *residence, int index)
{
    return shown_at(residence, index)->read || shown_at(residence, index)->written;
}

/* The letters hold for arrays that do not overlap. Kernels cope with those that do, but the host would miss a write. */
static bool may_stay_on_device(const Residence *residence, cl_mem root)
{
    EACH_PARAMETER (index, residence) {
        const BufferPart *part = &residence->lodgings[index].part;
        char letter = residence->lodgings[index].letter;
        if (part->root != root)
            continue;
        if (letter == HOST || part->unaligned)
            return false;
        EACH_PARAMETER (other, residence) {
            const BufferPart *second = &residence->lodgings[other].part;
            if (letter == READ_ONLY && second->root == root && shown_at(residence, other)->written &&
                part->begin < second->end && second->begin < part->end)
                return false;
        }
    }
    return true;
}

static void make_resident(Residence *residence, int index, const void *host, size_t bytes, cl_mem buffer)
{
    residence->lodgings[index].buffer = buffer;
    residence->residents[residence->resident_count++] = (whet_resident_1){host, bytes, buffer};
}

/* The first parameter that lies in the same buffer. */
static int first_sharer(const Residence *residence, int index)
{
    int first = 0;
    while (residence->values[first].buffer.root != residence->values[index].buffer.root)
        first++;
    return first;
}

/* With room for the snapshot, and a gap that keeps the next one aligned and apart. */
static size_t shadow_bytes(const Residence *residence, int index)
{
    const BufferPart *part = &residence->values[index].buffer;
    return part->root && first_sharer(residence, index) == index ? (2 * part->root_bytes / GAP + 2) * GAP : 0;
}

static void lodge_buffer(Residence *residence, int index, char *shadow, bool on_device)
{
    const BufferPart *part = &residence->values[index].buffer;
    Lodging *lodging = &residence->lodgings[index];
    const Lodging *first = &residence->lodgings[first_sharer(residence, index)];
    lodging->shadow = first == lodging ? shadow : first->shadow;
    lodging->buffer = first->buffer;
    if (first == lodging && on_device && may_stay_on_device(residence, part->root))
        make_resident(residence, index, shadow, part->root_bytes, part->root);
}

/* Whether slot `other` may share memory with a bound array. One of unknown length may reach anywhere. */
static bool may_overlap(const Residence *residence, int bound, int other)
{
    const Value *value = &residence->values[bound], *second = &residence->values[other];
    uintptr_t begin = (uintptr_t)value->address, start = (uintptr_t)second->address;
    size_t lead = other < residence->base->signature.declared ? residence->lodgings[other].lead : 0;
    whet_role role = shown_at(residence, other)->role;
    if (!start || role == WHET_CALLBACK || role == WHET_EXTERNAL || !is_used(residence, other))
        return false;
    if (second->bytes != UNKNOWN_BYTES)
        return begin < start + second->bytes && (start < lead || start - lead < begin + value->bytes);
    return shown_at(residence, bound)->written || shown_at(residence, other)->written || start - begin < value->bytes;
}

static void lodge_mirror(Residence *residence, int index)
{
    const Value *value = &residence->values[index];
    Lodging *lodging = &residence->lodgings[index];
    bool starts_earlier = lodging->lead && !shown_at(residence, index)->length; /* with one, the lead may be a guess */
    bool wants_copy = (lodging->letter == DEVICE_ALONE || lodging->letter == READ_ONLY) && !starts_earlier;
    for (int other = 0; wants_copy && other < residence->base->signature.count; other++)
        wants_copy = other == index || !may_overlap(residence, index, other);
    lodging->entered = shown_at(residence, index)->written;
    if (lodging->entered)
        wants_copy = mirror_enter(value->mirror, wants_copy);
    cl_mem buffer = wants_copy ? mirror_current(residence->base, value) : NULL;
    if (buffer)
        make_resident(residence, index, value->address, value->bytes, buffer);
}

bool residence_open(Residence *residence, const char *letters, void **arguments)
{
    if (letters && strlen(letters) != (size_t)residence->base->signature.declared)
        letters = NULL;
    size_t needed = 0, used = 0;
    EACH_PARAMETER (index, residence) {
        Lodging *lodging = &residence->lodgings[index];
        BufferPart *part = &lodging->part;
        lodging->letter = (char)(letters ? letters[index] : HOST);
        *part = residence->values[index].buffer;
        if (letters || part->root || shown_at(residence, index)->written)
            lodging->lead = values_lead(&residence->base->signature, residence->values, index);
        if (residence->values[index].bytes != UNKNOWN_BYTES && lodging->lead < part->start - part->begin)
            part->begin = part->start - lodging->lead;
        needed += shadow_bytes(residence, index);
    }
    if (!reserve_ensure(residence->reserve, needed))
        return false;
    EACH_PARAMETER (index, residence) {
        const Value *value = &residence->values[index];
        if (value->mirror)
            lodge_mirror(residence, index);
        if (!value->buffer.root)
            continue;
        lodge_buffer(residence, index, residence->reserve->start + used, letters != NULL);
        used += shadow_bytes(residence, index);
        arguments[index] = residence->lodgings[index].shadow + value->buffer.start;
    }
    return true;
}

bool residence_is_complete(const Residence *residence)
{
    EACH_PARAMETER (index, residence) {
        const Value *value = &residence->values[index];
        const Lodging *lodging = &residence->lodgings[index];
        bool is_there = lodging->letter == DEVICE_ALONE && lodging->buffer &&
                        (value->buffer.root || !shown_at(residence, index)->written);
        if (lodging->letter != UNTOUCHED && (value->address || value->buffer.root) && !is_there)
            return false;
    }
    return true;
}

bool residence_has_outputs(const Residence *residence)
{
    bool has = false;
    EACH_PARAMETER (index, residence)
        has |= residence->lodgings[index].buffer && shown_at(residence, index)->written;
    return has;
}

/* Code that whet cannot see may cast `const` away. */
static bool may_be_changed(const Residence *residence, int index)
{
    const Operand *operand = &residence->base->signature.slots[index].operand;
    return !operand->shown.written && operand->optional;
}

static char *snapshot_of(const Lodging *lodging)
{
    return lodging->shadow + lodging->part.root_bytes + lodging->part.begin;
}

static cl_int fill_shadow(Residence *residence, int index)
{
    Lodging *lodging = &residence->lodgings[index];
    const BufferPart *part = &lodging->part;
    if (!part->root || lodging->on_host || !is_used(residence, index))
        return CL_SUCCESS;
    lodging->on_host = true;
    cl_int status = buffer_read(residence->base, residence->queue, part, lodging->shadow);
    if (may_be_changed(residence, index))
        memcpy(snapshot_of(lodging), lodging->shadow + part->begin, part->end - part->begin);
    return status;
}

static bool has_changed_on_host(const Residence *residence, int index)
{
    const Lodging *lodging = &residence->lodgings[index];
    const BufferPart *part = &lodging->part;
    if (!lodging->on_host || lodging->buffer)
        return false;
    return may_be_changed(residence, index)
               ? memcmp(snapshot_of(lodging), lodging->shadow + part->begin, part->end - part->begin) != 0
               : shown_at(residence, index)->written;
}

static cl_int fetch_mirror(const Residence *residence, int index)
{
    const Value *value = &residence->values[index];
    const BufferPart whole = {.root = residence->lodgings[index].buffer, .end = value->bytes};
    bool has_results = value->mirror && whole.root && shown_at(residence, index)->written;
    return has_results ? buffer_read(residence->base, residence->queue, &whole, value->address) : CL_SUCCESS;
}

cl_int residence_enter(Residence *residence)
{
    cl_int status = CL_SUCCESS;
    EACH_PARAMETER (index, residence)
        if (!status && (!residence->lodgings[index].buffer || residence->lodgings[index].letter == READ_ONLY))
            status = fill_shadow(residence, index);
    return status;
}

cl_int residence_abandon(Residence *residence, bool has_launched)
{
    cl_int status = CL_SUCCESS;
    EACH_PARAMETER (index, residence) {
        if (!status)
            status = fill_shadow(residence, index);
        if (!status && has_launched)
            status = fetch_mirror(residence, index);
        residence->lodgings[index].buffer = NULL;
    }
    residence->resident_count = 0;
    return status;
}

cl_int residence_leave(Residence *residence)
{
    cl_int status = CL_SUCCESS;
    EACH_PARAMETER (index, residence) {
        const Lodging *lodging = &residence->lodgings[index];
        if (!status)
            status = fetch_mirror(residence, index);
        if (!status && has_changed_on_host(residence, index))
            status = buffer_write(residence->base, residence->queue, &lodging->part, lodging->shadow);
    }
    return status;
}

static bool is_outdated(const Residence *residence, int index, bool succeeded)
{
    if (shown_at(residence, index)->written && !(succeeded && residence->lodgings[index].buffer))
        return true;
    for (int other = 0; other < residence->base->signature.count; other++)
        if (other != index && shown_at(residence, other)->written && may_overlap(residence, index, other))
            return true;
    return false;
}

void residence_close(Residence *residence, bool succeeded)
{
    EACH_PARAMETER (index, residence) {
        const Value *value = &residence->values[index];
        if (residence->lodgings[index].on_host)
            reserve_release(residence->reserve);
        if (value->mirror && is_outdated(residence, index, succeeded))
            mirror_spoil(value->mirror);
        if (residence->lodgings[index].entered)
            mirror_leave(value->mirror);
    }
}
