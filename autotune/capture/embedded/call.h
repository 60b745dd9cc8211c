/* Finds where the values of a call lie, how long they are, and whether the call is like an earlier one. */
enum { WHET_MOST_CALLS = 64 };

#define WHET_ALL 0x7fffffffffffffffL

typedef enum {
    WHET_NUMBER,  /* a scalar */
    WHET_SIZE,    /* one that tells calls apart */
    WHET_OBJECT,  /* a variable that is an array or a struct */
    WHET_POINTER, /* to an array */
    WHET_HANDLE,  /* to what is not recorded */
    WHET_IGNORED
} whet_kind;

typedef struct {
    whet_kind kind;
    const char *name;
    const char *json;         /* how its entry in call.json starts */
    const char *file, *dtype; /* `file` has no extension */
    unsigned long element_bytes;
    unsigned long number_bytes; /* of the dtype; 0 if it holds nothing but pointers */
    int holder;                 /* the value in whose elements it lies, or -1 */
    unsigned long offset;       /* where in each of them */
    int many;                   /* it is a series of rows */
    int single;                 /* only the first element of each has members */
    int one_table;              /* its rows go with the elements of one array */
} whet_value;

typedef struct whet_call whet_call;

typedef struct {
    const char *name, *folder;
    const char *opening, *ending; /* of call.json */
    const whet_value *values;
    int count, most_calls;
    long (*length)(whet_call *, int); /* in elements, by a formula, which may give too much; or WHET_ALL */
    long (*walk)(whet_call *, int);   /* calls whet_reach for each access; or returns 0, and leaves it to `length` */
} whet_function;

typedef struct {
    unsigned long keys[WHET_MOST_CALLS];
    int finished, failed;
} whet_history;

/* What one call knows of a value. */
typedef struct {
    unsigned long variable; /* where it is, if it has no holder */
    unsigned long element;  /* the one whose members are being looked at */
    unsigned long start, bytes;
    int walked;
    long reached; /* in bytes, in any row */
    long *ends;   /* the same for each row; or null */
    unsigned long rows;
    int inside; /* of the arrays that it is joined to by overlaps, the one that starts first */
} whet_argument;

struct whet_call {
    const whet_function *function;
    whet_argument *arguments;
    whet_memory memory;
    long row;   /* how many rows of the array that is being saved came before this one */
    long steps; /* left to one pass through the loops, which may take paths that the function does not */
};

/* Of the current row, if it has rows. 0 if it, or anything that it lies in, is null. */
WHET_UNCHECKED static unsigned long whet_address(whet_call *call, int index)
{
    const whet_value *value = &call->function->values[index];
    unsigned long place = call->arguments[index].variable;
    const volatile unsigned char *bytes = (const void *)place;
    if (value->holder >= 0) {
        place = whet_address(call, value->holder);
        if (!place)
            return 0;
        place += value->offset +
                 call->arguments[value->holder].element * call->function->values[value->holder].element_bytes;
    }
    if (value->kind != WHET_POINTER && value->kind != WHET_HANDLE)
        return place;
    if (value->holder >= 0)
        bytes = whet_peek(&call->memory, place, sizeof place);
    for (unsigned long at = 0; at < sizeof place; at++)
        ((unsigned char *)&place)[at] = bytes[at];
    return place;
}

/* A number `offset` bytes into a value, or zeros if it cannot be read. */
static const void *whet_number(whet_call *call, int index, unsigned long offset, unsigned long bytes)
{
    const whet_value *value = &call->function->values[index];
    unsigned long start = whet_address(call, index);
    if (value->holder < 0 && value->kind <= WHET_SIZE && !offset)
        return (const void *)start;
    return whet_peek(&call->memory, start ? start + offset : 0, bytes);
}

/* The array whose elements tell the rows apart. */
static whet_argument *whet_table(whet_call *call, int index)
{
    while (call->function->values[index].many)
        index = call->function->values[index].holder;
    return &call->arguments[index];
}

/* In a walk, an offset also says which row it is in. Leaves only the rest in `*offset`. */
static unsigned long whet_row_of(unsigned long *offset)
{
    unsigned long row = (*offset + WHET_ROW_DISTANCE / 2) / WHET_ROW_DISTANCE;
    *offset -= row * WHET_ROW_DISTANCE;
    return row;
}

/* Where the byte at such an offset lies; 0 behind a null pointer. */
static unsigned long whet_locate(whet_call *call, int index, unsigned long offset)
{
    unsigned long *element = &whet_table(call, index)->element, row = whet_row_of(&offset), start;
    *element = call->function->values[index].many ? row : 0;
    start = whet_address(call, index);
    *element = 0;
    return start ? start + offset : 0;
}

static void whet_reach(whet_call *call, int index, unsigned long end)
{
    whet_argument *argument = &call->arguments[index];
    unsigned long row = whet_row_of(&end);
    if ((long)end > argument->reached)
        argument->reached = (long)end;
    if (argument->ends && row < argument->rows && (long)end > argument->ends[row])
        argument->ends[row] = (long)end;
}

/* The generated code's ways to read and write a number, to divide where the function may never have, and to compare. */
#define whet_as(Type, address)                                                                                         \
    (*(__extension__({                                                                                                 \
        typedef Type __attribute__((__may_alias__, __aligned__(1))) whet_type;                                         \
        (whet_type *)(unsigned long)(address);                                                                         \
    })))
#define whet_read(Type, index, offset)                                                                                 \
    ((Type)whet_as(Type, whet_number(whet, index, (unsigned long)(offset) * sizeof(Type), sizeof(Type))))
#define whet_held(Type, place) ((Type)whet_as(Type, whet_recall(&whet->memory, place, sizeof(Type))))
#define whet_set(Type, place, value)                                                                                   \
    do {                                                                                                               \
        Type whet_stored = (value);                                                                                    \
        whet_as(Type, whet_rehearse(&whet->memory, place, sizeof(Type))) = whet_stored;                                \
    } while (0)
#define whet_divisor(b)                                                                                                \
    __extension__({                                                                                                    \
        __auto_type whet_b = (b);                                                                                      \
        whet_b ? whet_b : 1;                                                                                           \
    })
#define whet_either(a, order, b)                                                                                       \
    __extension__({                                                                                                    \
        __auto_type whet_first = (a);                                                                                  \
        __auto_type whet_second = (b);                                                                                 \
        whet_first order whet_second ? whet_first : whet_second;                                                       \
    })

/* With its terminator. */
WHET_UNCHECKED static inline long whet_string_length(whet_call *whet, int index)
{
    long length = 0;
    while (whet_read(char, index, length))
        length++;
    return length + 1;
}

/* How many elements of the array, or of its current row, are saved. */
static unsigned long whet_elements(whet_call *call, int index)
{
    const whet_argument *argument = &call->arguments[index];
    unsigned long size = call->function->values[index].element_bytes, start = whet_address(call, index);
    long length = start ? call->function->length(call, index) : 0, most = (long)((unsigned long)WHET_ALL / size);
    if (argument->walked) {
        unsigned long row = whet_table(call, index)->element;
        long bytes = argument->ends && row < argument->rows ? argument->ends[row] : argument->reached;
        long used = (bytes + (long)size - 1) / (long)size;
        length = used < length ? used : length;
    }
    length = length < 0 ? 0 : length < most ? length : most;
    return whet_readable(&call->memory, start, (unsigned long)length * size) / size;
}

/* Its holders must have been measured. Without memory for their own lengths, all rows get the longest. */
static void whet_measure(whet_call *call, int index)
{
    const whet_value *value = &call->function->values[index];
    whet_argument *argument = &call->arguments[index];
    if (value->one_table) {
        const whet_argument *table = whet_table(call, index);
        argument->rows = table->bytes / call->function->values[table - call->arguments].element_bytes;
        if (argument->rows < (unsigned long)(WHET_ALL / WHET_ROW_DISTANCE))
            argument->ends = whet_map(argument->rows * sizeof(long));
    }
    call->steps = 1L << 32;
    argument->walked = (value->many || argument->start) && call->function->walk(call, index);
    whet_forget_stores(&call->memory);
    argument->bytes = value->many ? 0 : whet_elements(call, index) * value->element_bytes;
}

static int whet_is_array(const whet_value *value)
{
    return value->kind == WHET_OBJECT || value->kind == WHET_POINTER;
}

static void whet_find_overlaps(whet_call *call)
{
    whet_argument *all = call->arguments;
    int count = call->function->count;
    for (int a = 0; a < count; a++) {
        all[a].inside = a;
        for (int b = 0; b < a && all[a].bytes; b++) {
            int kept = all[b].inside, dropped = all[a].inside;
            if (!all[b].bytes ||
                (all[a].start - all[b].start >= all[b].bytes && all[b].start - all[a].start >= all[a].bytes))
                continue;
            if (all[dropped].start < all[kept].start ||
                (all[dropped].start == all[kept].start && call->function->values[dropped].kind == WHET_OBJECT)) {
                kept = dropped;
                dropped = all[b].inside;
            }
            for (int other = 0; other <= a; other++)
                all[other].inside = all[other].inside == dropped ? kept : all[other].inside;
        }
    }
}

static unsigned long whet_mix(unsigned long key, unsigned long part)
{
    key = (key ^ part) * 0x9e3779b97f4a7c15ul;
    return key ^ key >> 29;
}

/* Calls with one key have the same sizes, lengths, null pointers and overlaps. This runs at every call, so it goes
 * through no array. */
WHET_UNCHECKED static unsigned long whet_key(whet_call *call)
{
    unsigned long key = 1;
    for (int index = 0; index < call->function->count; index++) {
        const whet_value *value = &call->function->values[index];
        whet_argument *argument = &call->arguments[index];
        if (value->many || value->kind == WHET_IGNORED || value->kind == WHET_NUMBER)
            continue;
        argument->start = whet_address(call, index);
        key = whet_mix(key, !argument->start);
        if (value->kind == WHET_SIZE) {
            const volatile unsigned char *bytes = whet_number(call, index, 0, value->element_bytes);
            for (unsigned long at = 0; at < value->element_bytes; at++)
                key = whet_mix(key, bytes[at]);
        } else if (whet_is_array(value) && argument->start) {
            long length = call->function->length(call, index);
            argument->bytes = length == WHET_ALL ? 1 : length > 0 ? (unsigned long)length * value->element_bytes : 0;
            key = whet_mix(key, argument->bytes);
        }
    }
    whet_find_overlaps(call);
    for (int index = 0; index < call->function->count; index++)
        key = whet_mix(key, (unsigned long)call->arguments[index].inside);
    return key | 1;
}

/* Whether this call is the first in the process with its key, and there is room for it. */
static int whet_claim(whet_history *history, int most_calls, unsigned long key)
{
    for (int at = 0; at < most_calls; at++) {
        unsigned long found = __atomic_load_n(&history->keys[at], __ATOMIC_RELAXED);
        if (!found &&
            __atomic_compare_exchange_n(&history->keys[at], &found, key, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
            if (at == most_calls - 1)
                __atomic_store_n(&history->finished, 1, __ATOMIC_RELAXED);
            return 1;
        }
        if (found == key)
            break;
    }
    return 0;
}
