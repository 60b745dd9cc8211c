/* An .npy file is a magic string, a version, the length of a header, the header, and the raw numbers. The header is a
 * Python dictionary with three fixed keys, so it is searched for those and not parsed as Python. */
#include "autotune/measure/npy.h"

#include "autotune/measure/memory.h"
#include "autotune/measure/number.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DIMENSIONS = 64 };

typedef struct {
    const char *code, *name;
    Scalar scalar; /* how its bytes are read */
    bool half;     /* those bytes are the bits of a 16-bit float */
} DataType;

static const DataType data_types[] = {
    {"b1", "bool", TYPE_U8, false},     {"i1", "int8", TYPE_I8, false},     {"u1", "uint8", TYPE_U8, false},
    {"i2", "int16", TYPE_I16, false},   {"u2", "uint16", TYPE_U16, false},  {"i4", "int32", TYPE_I32, false},
    {"u4", "uint32", TYPE_U32, false},  {"i8", "int64", TYPE_I64, false},   {"u8", "uint64", TYPE_U64, false},
    {"f4", "float32", TYPE_F32, false}, {"f8", "float64", TYPE_F64, false}, {"f2", "float16", TYPE_U16, true},
};

typedef struct {
    DataType type;
    bool swapped, fortran;
    int rank;
    size_t shape[MAX_DIMENSIONS];
    size_t count;
    const unsigned char *data;
} Header;

static const char *const MALFORMED = "its .npy header is malformed";

/* The text after `'key':`, or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    if (!at)
        return "";
    at += strlen(key);
    at += strspn(at, "'\" ");
    return *at == ':' ? at + 1 + strspn(at + 1, " ") : "";
}

static const char *parse_type(Arena *arena, const char *text, Header *header)
{
    if (*text == '[')
        return "it holds a structured array; save the fields as one plain array, in the struct's order";
    if (*text != '\'' && *text != '"')
        return MALFORMED;
    const char *code = arena_string(arena, text + 1, strcspn(text + 1, "'\""));
    header->swapped = *code == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<');
    for (int i = 0; i < COUNT_OF(data_types); i++)
        if (strcmp(code + strspn(code, "<>|="), data_types[i].code) == 0) {
            header->type = data_types[i];
            return NULL;
        }
    return arena_format(arena, "its dtype '%s' is not an integer or a float of up to 64 bits", code);
}

static bool parse_shape(const char *text, Header *header)
{
    if (*text++ != '(')
        return false;
    header->count = 1;
    while (isdigit((unsigned char)*(text += strspn(text, " ,L"))) && header->rank < MAX_DIMENSIONS) {
        char *end = NULL;
        size_t size = strtoul(text, &end, 10);
        if (__builtin_mul_overflow(header->count, size, &header->count))
            return false;
        header->shape[header->rank++] = size;
        text = end;
    }
    return *text == ')';
}

static const char *parse_header(Arena *arena, const unsigned char *file, size_t size, Header *header)
{
    static const char magic[] = "\x93NUMPY";
    enum { VERSION_AT = sizeof magic - 1, LENGTH_AT = VERSION_AT + 2 };
    if (size < LENGTH_AT || memcmp(file, magic, VERSION_AT) != 0)
        return "it is not an .npy file; write it with numpy.save";
    int version = file[VERSION_AT];
    if (version < 1 || version > 3)
        return arena_format(arena, "it is in version %d of the .npy format, and whet reads 1 to 3", version);

    size_t start = LENGTH_AT + (version == 1 ? 2 : 4);
    size_t length = 0;
    for (size_t at = start; at > LENGTH_AT && start <= size; at--)
        length = length << 8 | file[at - 1];
    if (start + length > size)
        return "it is truncated inside its header";

    const char *text = arena_string(arena, (const char *)file + start, length);
    const char *problem = parse_type(arena, value_of(text, "descr"), header);
    if (problem)
        return problem;
    const char *order = value_of(text, "fortran_order");
    header->fortran = *order == 'T';
    if ((*order != 'T' && *order != 'F') || !parse_shape(value_of(text, "shape"), header))
        return MALFORMED;

    header->data = file + start + length;
    size_t present = (size - start - length) / (size_t)scalar_bytes(header->type.scalar);
    if (present < header->count)
        return arena_format(arena, "it is truncated: it has %zu of the %zu numbers that its header promises", present,
                            header->count);
    return NULL;
}

static long double half_value(unsigned bits)
{
    int exponent = (int)(bits >> 10 & 31);
    unsigned fraction = bits & 1023;
    double magnitude = exponent ? ldexp(fraction + 1024, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

/* Where a file in Fortran order keeps the number that C order puts at `index`. */
static size_t fortran_position(const Header *header, size_t index)
{
    size_t position = 0;
    for (int axis = header->rank - 1; axis >= 0; axis--) {
        position = position * header->shape[axis] + index % header->shape[axis];
        index /= header->shape[axis];
    }
    return position;
}

static long double value_at(const Header *header, size_t index)
{
    size_t width = (size_t)scalar_bytes(header->type.scalar);
    const unsigned char *source = header->data + width * (header->fortran ? fortran_position(header, index) : index);
    unsigned char bytes[sizeof(uint64_t)] = {0};
    for (size_t i = 0; i < width; i++)
        bytes[i] = source[header->swapped ? width - 1 - i : i];
    long double value = number_load(header->type.scalar, bytes);
    return header->type.half ? half_value((unsigned)value) : value;
}

static const char *convert(Arena *arena, const Header *header, Scalar scalar, NpyArray *array)
{
    size_t width = (size_t)scalar_bytes(scalar);
    if ((double)(header->count * width) > memory_available())
        return arena_format(arena, "its %s do not fit in memory", memory_text(arena, (double)(header->count * width)));
    char *numbers = arena_allocate(arena, header->count * width);
    *array = (NpyArray){numbers, header->count};
    if (header->type.scalar == scalar && !header->type.half && !header->swapped && !header->fortran) {
        memcpy(numbers, header->data, header->count * width);
        return NULL;
    }
    for (size_t index = 0; index < header->count; index++) {
        long double value = value_at(header, index);
        if (!number_fits(scalar, value))
            return arena_format(
                arena, "it holds %s, and its element %zu, %s, would change as a `%s`; convert it with astype",
                header->type.name, index, number_text(arena, header->type.half ? TYPE_F32 : header->type.scalar, value),
                scalar_name(scalar));
        number_store(scalar, numbers + index * width, value);
    }
    return NULL;
}

static const char *read_open_file(Arena *arena, int descriptor, Scalar scalar, NpyArray *array)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return "it is not a regular file";
    size_t size = (size_t)status.st_size;
    if (size == 0)
        return "it is empty, and so not an .npy file";
    void *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (file == MAP_FAILED)
        return strerror(errno);
    Header header = {0};
    const char *problem = parse_header(arena, file, size, &header);
    if (!problem)
        problem = convert(arena, &header, scalar, array);
    munmap(file, size);
    return problem;
}

const char *npy_read(Arena *arena, const char *path, Scalar scalar, NpyArray *array)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return strerror(errno);
    const char *problem = read_open_file(arena, descriptor, scalar, array);
    close(descriptor);
    return problem;
}
