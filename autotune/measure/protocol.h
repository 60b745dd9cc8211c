/* What whet and its worker say to each other: one fixed-size reply to each fixed-size request, over a socket that keeps
 * messages apart. Both ends are the same executable, so the structs travel as they are. */
#ifndef WHET_AUTOTUNE_MEASURE_PROTOCOL_H
#define WHET_AUTOTUNE_MEASURE_PROTOCOL_H

#include "autotune/measure/sample.h"

#include <limits.h>
#include <stdint.h>

/* A built library exports pointers to the variant's three functions under this prefix, and one to a function that
 * stores the address of each slot that lies in the library. */
#define HARNESS_PREFIX "whet_harness_"

enum {
    MAX_LOADS = 128, /* in one worker's life */
    STAGE_COUNT = 2, /* the tuned arguments stay in place while other samples come and go */
    GUARD_BYTES = 1 << 20,
    MESSAGE_BYTES = 2048,
};

/* Where an array lies between its two guards. */
typedef enum {
    PLACE_AS_MALLOC, /* 16 bytes into a page, as malloc puts large blocks */
    PLACE_AT_END,    /* its last byte is the last that can be read */
    PLACE_AT_START,  /* its first byte is the first that can be read */
} Placement;

/* A timing starts no sample after so many times its `seconds`. */
#define TIMING_OVERRUN 15

typedef struct {
    double to_beat;       /* stop early if it is clearly slower than this; or 0 */
    double seconds;       /* about how long to go on taking samples */
    double least_seconds; /* unless it is hopeless, it goes on this long in any case, for an energy counter's sake */
    double usual;         /* a brief one waits out a stall, in which calls take many times as long as this; or 0 */
    bool brief;           /* it is one of many, so noise is no reason to go on, and one slow call is enough */
    bool cold;            /* the arguments are out of the caches when each call starts */
    bool resident;        /* the arrays are in the device's buffers, and only kernels are timed */
    bool audit;           /* afterwards, see that the arrays which it should only read are unchanged */
} Timing;

typedef enum {
    REQUEST_LOAD,
    REQUEST_RELEASE,
    REQUEST_STAGE,  /* comes with the sample's descriptor */
    REQUEST_RECORD, /* one call, whose results go to a section of the sample */
    REQUEST_TIME,
    REQUEST_READ_GLOBALS, /* as REQUEST_RECORD, with no call and nothing restored */
} RequestKind;

typedef struct {
    RequestKind kind;
    int library; /* below MAX_LOADS */
    int stage;
    int device; /* REQUEST_LOAD: an OpenCL device's index, or -1 */
    bool profiling;
    bool same_sample; /* REQUEST_STAGE: only its contents or the placement have changed */
    Placement placement;
    Section section;
    int lean; /* REQUEST_RECORD: 1 rounds floats up, and -1 down */
    Timing timing;
    char path[PATH_MAX];
} Request;

typedef struct {
    bool failed;    /* the request could not be served */
    bool fell_back; /* `fallbacks` rose */
    bool gave_up;   /* timing stopped early */
    bool faulted;   /* the worker's last words: it touched `fault_address` */
    uintptr_t fault_address;
    int overrun, trespass; /* the slot that was written outside its bounds, or changed though only to be read; or -1 */
    double seconds;
    uintptr_t addresses[MAX_SLOTS]; /* REQUEST_STAGE: where each slot's pen begins, or 0 */
    char message[MESSAGE_BYTES];    /* why it failed, or the first thing that the variant passed to on_error */
} Reply;

/* `descriptor` travels along unless it is -1. Both return false once the other end is gone. */
bool message_send(int socket, const void *message, size_t bytes, int descriptor);

/* `*descriptor` is -1 if none came. */
bool message_receive(int socket, void *message, size_t bytes, int *descriptor);

#endif
