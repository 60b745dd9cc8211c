/* Arrays whose rows lie wherever their pointers say. An inspection notes what a region will touch in each row; the rows
 * can then be tested for overlaps, and packed for a device. The inspection's variables are longs, and so are handles.
 * A null handle stands for a lack of memory, and fails every test. */
#ifndef WHET_ROWS_1
#define WHET_ROWS_1

typedef struct {
    unsigned long from, to; /* the bytes that are touched; until the rows are closed, `from` is the row's pointer */
    long number, first, last;
} whet_row_1;

/* In a packed copy, element i of row r is element r * stride + i, and all lie in [begin, end). */
typedef struct whet_rows_1 {
    struct whet_rows_1 *next;
    whet_context_1 *context;
    long first_number, count, element_bytes, stride, begin, end;
    long widest;           /* in bytes */
    char *packed, *before; /* `before` is NULL, or a second copy that shows which bytes change */
    whet_row_1 rows[];
} whet_rows_1;

static inline void whet_rows_1_release(whet_rows_1 **owned)
{
    while (*owned) {
        whet_rows_1 *rows = *owned;
        *owned = rows->next;
        if (rows->packed)
            whet_deallocate(rows->context, rows->packed);
        whet_deallocate(rows->context, rows);
    }
}

/* Starts a region's function, and frees its rows wherever it returns. */
#define WHET_ROWS_1_OWNER whet_rows_1 *whet_owned __attribute__((__cleanup__(whet_rows_1_release))) = 0
#define whet_rows_1_new(begin, end) whet_rows_1_make(whet, &whet_owned, begin, end)

/* For the rows that are numbered [begin, end). */
static inline long whet_rows_1_make(whet_context_1 *whet, whet_rows_1 **owned, long begin, long end)
{
    long count = 0;
    if (begin < end && (__builtin_sub_overflow(end, begin, &count) || count > 1L << 40))
        return 0;
    whet_rows_1 *rows = (whet_rows_1 *)whet_allocate(whet, sizeof *rows + (unsigned long)count * sizeof *rows->rows);
    if (!rows)
        return 0;
    __builtin_memset(rows, 0, sizeof *rows);
    rows->next = *owned;
    rows->context = whet;
    rows->first_number = begin;
    rows->count = count;
    for (long k = 0; k < count; k++) {
        rows->rows[k].first = __LONG_MAX__;
        rows->rows[k].last = -__LONG_MAX__;
    }
    *owned = rows;
    return (long)rows;
}

static inline long whet_rows_1_note(long offset, long handle, long number, long pointer)
{
    whet_rows_1 *rows = (whet_rows_1 *)handle;
    whet_row_1 *row = &rows->rows[number - rows->first_number];
    row->from = (unsigned long)pointer;
    row->first = offset < row->first ? offset : row->first;
    row->last = offset > row->last ? offset : row->last;
    return handle;
}

static inline void whet_rows_1_sift(whet_row_1 *heap, long at, long count)
{
    whet_row_1 moved = heap[at];
    for (long child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1].from > heap[child].from;
        if (heap[child].from <= moved.from)
            break;
        heap[at] = heap[child];
    }
    heap[at] = moved;
}

/* By address. The user's file may not declare qsort, or may have one of its own. */
static inline void whet_rows_1_sort(whet_row_1 *rows, long count)
{
    long sorted = 1;
    while (sorted < count && rows[sorted - 1].from <= rows[sorted].from)
        sorted++;
    if (sorted >= count)
        return;
    for (long at = count / 2; at-- > 0;)
        whet_rows_1_sift(rows, at, count);
    while (--count > 0) {
        whet_row_1 highest = rows[0];
        rows[0] = rows[count];
        rows[count] = highest;
        whet_rows_1_sift(rows, 0, count);
    }
}

/* Ends the inspection, and keeps the rows that are touched. The stride becomes a multiple of `unit`. */
static inline long whet_rows_1_close(long handle, long element_bytes, long unit)
{
    whet_rows_1 *rows = (whet_rows_1 *)handle;
    long kept = 0, low = __LONG_MAX__, high = -__LONG_MAX__;
    if (!rows)
        return 0;
    for (long k = 0; k < rows->count; k++) {
        whet_row_1 row = rows->rows[k];
        if (row.first > row.last)
            continue;
        row.number = rows->first_number + k;
        row.to = row.from + (unsigned long)(row.last + 1) * (unsigned long)element_bytes;
        row.from += (unsigned long)row.first * (unsigned long)element_bytes;
        low = row.first < low ? row.first : low;
        high = row.last > high ? row.last : high;
        rows->widest = (long)(row.to - row.from) > rows->widest ? (long)(row.to - row.from) : rows->widest;
        rows->rows[kept++] = row;
    }
    rows->count = kept;
    rows->element_bytes = element_bytes;
    if (!kept)
        return handle;
    const long most = 1L << 56;
    if (unit < 1 || unit > most || low < -most || high > most)
        return 0;
    rows->stride = (high - low + unit) / unit * unit;
    if (__builtin_mul_overflow(rows->rows[0].number, rows->stride, &rows->begin) || rows->begin < -most ||
        __builtin_mul_overflow(rows->rows[kept - 1].number, rows->stride, &rows->end) || rows->end > most)
        return 0;
    rows->begin += low;
    rows->end += high + 1;
    whet_rows_1_sort(rows->rows, kept);
    return handle;
}

#define whet_rows_1_stride(handle) ((handle) ? ((whet_rows_1 *)(handle))->stride : 0)
#define whet_rows_1_begin(handle) ((handle) ? ((whet_rows_1 *)(handle))->begin : 0)
#define whet_rows_1_end(handle) ((handle) ? ((whet_rows_1 *)(handle))->end : 0)

/* Whether no row of one touches a row of the other; given one handle twice, whether no two of its rows touch. */
static inline long whet_rows_1_apart(long first, long second)
{
    const whet_rows_1 *a = (const whet_rows_1 *)first, *b = (const whet_rows_1 *)second;
    if (!a || !b)
        return 0;
    for (long i = 0, j = a == b; i < a->count && j < b->count;) {
        if (a->rows[i].to <= b->rows[j].from) {
            i++;
            j += a == b;
        } else if (b->rows[j].to <= a->rows[i].from) {
            j++;
        } else {
            return 0;
        }
    }
    return 1;
}

/* Whether no row touches the bytes [from, to). */
static inline long whet_rows_1_avoid(long handle, long from, long to)
{
    const whet_rows_1 *rows = (const whet_rows_1 *)handle;
    if (!rows || from >= to)
        return rows != 0;
    long k = 0; /* the first row that starts near enough to reach `from` */
    for (long end = rows->count; k < end;) {
        long middle = k + (end - k) / 2;
        if ((long)rows->rows[middle].from + rows->widest <= from)
            k = middle + 1;
        else
            end = middle;
    }
    for (; k < rows->count && (long)rows->rows[k].from < to; k++)
        if (from < (long)rows->rows[k].to)
            return 0;
    return 1;
}

static inline void whet_rows_1_copy(long handle, int inwards)
{
    const whet_rows_1 *rows = (const whet_rows_1 *)handle;
    for (const whet_row_1 *row = rows->rows; row < rows->rows + rows->count; row++) {
        char *own = (char *)row->from;
        long at = (row->number * rows->stride + row->first - rows->begin) * rows->element_bytes;
        char *packed = rows->packed + at;
        unsigned long bytes = row->to - row->from;
        if (inwards || !rows->before)
            __builtin_memcpy(inwards ? packed : own, inwards ? own : packed, bytes);
        if (inwards && rows->before)
            __builtin_memcpy(rows->before + at, own, bytes);
        for (unsigned long k = 0; !inwards && rows->before && k < bytes; k++)
            own[k] = packed[k] != rows->before[at + (long)k] ? packed[k] : own[k];
    }
}

/* Returns 0 for a lack of memory, or if a row's contents are on the device, where they cannot be packed. */
static inline int whet_rows_1_pack(long handle, int merged)
{
    whet_rows_1 *rows = (whet_rows_1 *)handle;
    const whet_context_1 *whet = rows->context;
    for (unsigned long r = 0; r < whet->resident_count; r++) {
        long from = (long)whet->resident[r].host;
        if (!whet_rows_1_avoid(handle, from, from + (long)whet->resident[r].bytes))
            return 0;
    }
    unsigned long bytes = (unsigned long)((rows->end - rows->begin) * rows->element_bytes);
    rows->packed = (char *)whet_allocate(rows->context, merged ? 2 * bytes : bytes);
    if (rows->packed) {
        rows->before = merged ? rows->packed + bytes : 0;
        whet_rows_1_copy(handle, 1);
    }
    return rows->packed != 0;
}

/* Where element 0 of the packed copy would be. */
static inline void *whet_rows_1_packed(long handle)
{
    const whet_rows_1 *rows = (const whet_rows_1 *)handle;
    return (void *)((long)rows->packed - rows->begin * rows->element_bytes);
}

#define whet_rows_1_unpack(handle) whet_rows_1_copy(handle, 0)

#endif
