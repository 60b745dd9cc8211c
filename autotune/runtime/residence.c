#include "autotune/runtime/residence.h"

#include "autotune/runtime/mirror.h"

#include <string.h>
#include <sys/mman.h>

enum { UNTOUCHED = '-', DEVICE_ALONE = 'd', READ_ONLY = 'r', HOST = 'h' };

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
        const BufferPart *part = &residence->values[index].buffer;
        char letter = residence->lodgings[index].letter;
        if (part->root != root)
            continue;
        if (letter == HOST || part->unaligned)
            return false;
        EACH_PARAMETER (other, residence) {
            const BufferPart *second = &residence->values[other].buffer;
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

static bool lodge_buffer(Residence *residence, int index, bool on_device)
{
    const BufferPart *part = &residence->values[index].buffer;
    Lodging *lodging = &residence->lodgings[index];
    for (int earlier = 0; earlier < index; earlier++)
        if (residence->values[earlier].buffer.root == part->root) {
            lodging->shadow = residence->lodgings[earlier].shadow;
            lodging->buffer = residence->lodgings[earlier].buffer;
            return true;
        }
    void *shadow =
        mmap(NULL, part->root_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (shadow == MAP_FAILED)
        return false;
    lodging->shadow = shadow;
    lodging->owns = true;
    if (on_device && may_stay_on_device(residence, part->root))
        make_resident(residence, index, shadow, part->root_bytes, part->root);
    return true;
}

/* Whether slot `other` may share memory with a bound array. One of unknown length may reach anywhere. */
static bool may_overlap(const Residence *residence, int bound, int other)
{
    const Value *value = &residence->values[bound], *second = &residence->values[other];
    uintptr_t begin = (uintptr_t)value->address, start = (uintptr_t)second->address;
    whet_role role = shown_at(residence, other)->role;
    if (!start || role == WHET_CALLBACK || role == WHET_EXTERNAL || !is_used(residence, other))
        return false;
    if (second->bytes != UNKNOWN_BYTES)
        return begin < start + second->bytes && start < begin + value->bytes;
    return shown_at(residence, bound)->written || shown_at(residence, other)->written || start - begin < value->bytes;
}

static void lodge_mirror(Residence *residence, int index)
{
    const Value *value = &residence->values[index];
    for (int other = 0; other < residence->base->signature.count; other++)
        if (other != index && may_overlap(residence, index, other))
            return;
    cl_mem buffer = mirror_current(residence->base, value);
    if (buffer)
        make_resident(residence, index, value->address, value->bytes, buffer);
}

bool residence_open(Residence *residence, const char *letters, void **arguments)
{
    if (letters && strlen(letters) != (size_t)residence->base->signature.declared)
        letters = NULL;
    EACH_PARAMETER (index, residence)
        residence->lodgings[index].letter = (char)(letters ? letters[index] : HOST);
    EACH_PARAMETER (index, residence) {
        const Value *value = &residence->values[index];
        char letter = residence->lodgings[index].letter;
        if (value->mirror && (letter == DEVICE_ALONE || letter == READ_ONLY))
            lodge_mirror(residence, index);
        if (!value->buffer.root)
            continue;
        if (!lodge_buffer(residence, index, letters != NULL))
            return false;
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

static cl_int download(const Residence *residence, cl_mem buffer, size_t begin, size_t end, char *host)
{
    if (begin == end)
        return CL_SUCCESS;
    return residence->base->station.cl.EnqueueReadBuffer(residence->queue, buffer, CL_TRUE, begin, end - begin,
                                                         host + begin, 0, NULL, NULL);
}

static cl_int fill_shadow(Residence *residence, int index)
{
    const BufferPart *part = &residence->values[index].buffer;
    Lodging *lodging = &residence->lodgings[index];
    if (!part->root || lodging->on_host || !is_used(residence, index))
        return CL_SUCCESS;
    lodging->on_host = true;
    return download(residence, part->root, part->begin, part->end, lodging->shadow);
}

static cl_int fetch_mirror(const Residence *residence, int index)
{
    const Value *value = &residence->values[index];
    cl_mem buffer = residence->lodgings[index].buffer;
    bool has_results = value->mirror && buffer && shown_at(residence, index)->written;
    return has_results ? download(residence, buffer, 0, value->bytes, value->address) : CL_SUCCESS;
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
    const OpenCL *cl = &residence->base->station.cl;
    cl_int status = CL_SUCCESS;
    bool has_written = false;
    EACH_PARAMETER (index, residence) {
        const BufferPart *part = &residence->values[index].buffer;
        const Lodging *lodging = &residence->lodgings[index];
        if (!status)
            status = fetch_mirror(residence, index);
        if (status || part->begin == part->end || lodging->buffer || !shown_at(residence, index)->written)
            continue;
        has_written = true;
        status = cl->EnqueueWriteBuffer(residence->queue, part->root, CL_TRUE, part->begin, part->end - part->begin,
                                        lodging->shadow + part->begin, 0, NULL, NULL);
    }
    return has_written && !status ? cl->Finish(residence->queue) : status;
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
        if (residence->lodgings[index].owns)
            munmap(residence->lodgings[index].shadow, value->buffer.root_bytes);
        if (value->mirror && is_outdated(residence, index, succeeded))
            mirror_spoil(value->mirror);
    }
}
