/* Structs travel as they lie in memory, behind a stamp that shows both ends to have the same layout. */
#include "autotune/cluster/orders.h"

#include "autotune/record/version.h"
#include "autotune/tune/child.h"

#include <stdio.h>
#include <string.h>

static bool carry_stamp(Wire *wire)
{
    char own[48] = "", stamp[sizeof own];
    snprintf(own, sizeof own, "%s %zu %zu %zu %zu %d", WHET_VERSION, sizeof(Order), sizeof(Report), sizeof(Device),
             sizeof(Trial), __BYTE_ORDER__);
    memcpy(stamp, own, sizeof own);
    WIRE_VALUE(wire, stamp);
    return !memcmp(stamp, own, sizeof own);
}

static void carry_strings(Wire *wire, StringList *strings)
{
    WIRE_LIST(wire, *strings);
    FOR_EACH (string, *strings)
        wire_string(wire, string);
}

static bool carry_order(Wire *wire, Order *order)
{
    if (!carry_stamp(wire))
        return false;
    WIRE_VALUE(wire, *order);
    carry_strings(wire, &order->texts);
    WIRE_LIST(wire, order->edges);
    if (wire->reading)
        order->bytes.data = arena_allocate(wire->bytes.arena, order->bytes.length + 1);
    if (order->bytes.length)
        wire_bytes(wire, order->bytes.data, order->bytes.length);
    return !wire->overrun;
}

static bool carry_report(Wire *wire, Report *report)
{
    if (!carry_stamp(wire))
        return false;
    WIRE_VALUE(wire, *report);
    const char **strings[] = {
        &report->error, &report->whereabouts.host, &report->whereabouts.machine, &report->compiler,
        &report->hash,  &report->verdict.message};
    for (int index = 0; index < COUNT_OF(strings); index++)
        wire_string(wire, strings[index]);
    WIRE_LIST(wire, report->devices);
    FOR_EACH (device, report->devices) {
        wire_string(wire, &device->name);
        wire_string(wire, &device->driver);
        wire_string(wire, &device->instructions);
    }
    WIRE_LIST(wire, report->trials);
    FOR_EACH (trial, report->trials)
        wire_string(wire, &trial->message);
    WIRE_LIST(wire, report->errors);
    carry_strings(wire, &report->baseline.notes);
    carry_strings(wire, &report->verdict.skipped);
    carry_strings(wire, &report->limit.caveats);
    report->verdict.integers = NULL;
    return !wire->overrun;
}

void order_send(const Transport *transport, int rank, Order order)
{
    Wire wire = {.bytes = {.arena = arena_new()}};
    carry_order(&wire, &order);
    transport_send(transport, rank, wire.bytes.data, wire.bytes.length);
    arena_free(wire.bytes.arena);
}

void report_send(const Transport *transport, Report report)
{
    Wire wire = {.bytes = {.arena = arena_new()}};
    carry_report(&wire, &report);
    transport_send(transport, 0, wire.bytes.data, wire.bytes.length);
    arena_free(wire.bytes.arena);
}

bool order_read(Text message, Order *order)
{
    *order = (Order){0};
    return carry_order(&(Wire){message, .reading = true}, order);
}

bool report_read(Text message, Report *report)
{
    *report = (Report){0};
    return carry_report(&(Wire){message, .reading = true}, report);
}
