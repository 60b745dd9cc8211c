/* Nothing in a capture is trusted: it may have been cut short, copied in part or edited. Members and values that this
 * release does not know are passed over, so that a later one may add them. */
#include "autotune/capture/recorded_call.h"

#include "autotune/capture/format.h"
#include "autotune/measure/npy.h"
#include "autotune/record/file.h"
#include "autotune/record/json.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

static const double MOST_BYTES = 0x1p50;

static const char *damaged(Arena *arena, const RecordedCall *call, const char *file, const char *problem)
{
    return arena_format(arena, "%s/%s: damaged: %s\n    remove %s, and run the recording program again", call->folder,
                        file, problem, call->folder);
}

static const char *kept(Arena *arena, const char *string)
{
    return string ? arena_string(arena, string, strlen(string)) : NULL;
}

static const char *read_value(Arena *arena, json_t *json, RecordedCall *call)
{
    const char *name = NULL, *kind = NULL, *file = NULL, *lengths = NULL, *inside = NULL;
    json_int_t element_bytes = 0, elements = 0, offset = 0;
    int null = 0;
    json_error_t error;
    if (json_unpack_ex(json, &error, 0, "{s:s, s:s, s?s, s?s, s?s, s?I, s?I, s?I, s?b}", "name", &name, "kind", &kind,
                       "file", &file, "lengths", &lengths, "inside", &inside, "element_bytes", &element_bytes,
                       "elements", &elements, "offset", &offset, "null", &null))
        return arena_format(arena, "value %d: %s", call->values.count + 1, error.text);
    double bytes = (double)elements * (double)element_bytes;
    if (element_bytes < 0 || elements < 0 || offset < 0 || bytes > MOST_BYTES)
        return arena_format(arena, "a number in `%s` is out of range", name);
    if ((file && strchr(file, '/')) || (lengths && strchr(lengths, '/')))
        return arena_format(arena, "the file of `%s` is in another folder", name);
    FOR_EACH (other, call->values)
        if (!strcmp(other->name, name))
            return arena_format(arena, "it has `%s` twice", name);
    PUSH(arena, call->values,
         (RecordedValue){kept(arena, name), kept(arena, kind), kept(arena, file), kept(arena, lengths),
                         kept(arena, inside), (size_t)element_bytes, (size_t)elements, (size_t)offset, null != 0});
    call->bytes += bytes;
    return NULL;
}

static const char *read_members(Arena *arena, json_t *root, RecordedCall *call)
{
    json_t *values = NULL, *flags = json_object_get(root, "flags");
    const char *function = NULL, *hash = NULL, *problem = NULL;
    json_error_t error;
    if (json_unpack_ex(root, &error, 0, "{s:s, s:s, s:o}", "function", &function, "hash", &hash, "values", &values))
        return kept(arena, error.text);
    if (!json_is_array(values))
        return "\"values\" is not a list";
    call->function = kept(arena, function);
    call->hash = kept(arena, hash);
    for (size_t i = 0; i < json_array_size(flags); i++) {
        const char *flag = text_from_json(arena, json_array_get(flags, i));
        if (flag)
            PUSH(arena, call->flags, flag);
    }
    for (size_t i = 0; i < json_array_size(values) && !problem; i++)
        problem = read_value(arena, json_array_get(values, i), call);
    return problem;
}

static const char *read_root(Arena *arena, const char *path, json_t *root, RecordedCall *call)
{
    json_int_t format = json_integer_value(json_object_get(root, "whet_capture"));
    if (format < 1)
        return arena_format(arena, "%s: is not from `whet capture`", path);
    if (format > CAPTURE_FORMAT)
        return arena_format(arena, "%s: is in capture format %lld, and this whet reads up to %d; use a newer one", path,
                            format, CAPTURE_FORMAT);
    const char *problem = read_members(arena, root, call);
    return problem ? damaged(arena, call, "call.json", problem) : NULL;
}

const char *recorded_call_read(Arena *arena, const char *folder, RecordedCall *call)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    *call = (RecordedCall){.folder = folder};
    const char *path = arena_format(arena, "%s/call.json", folder);
    struct stat status;
    Text text = {.arena = arena};
    if (!stat(path, &status) && !S_ISREG(status.st_mode))
        return damaged(arena, call, "call.json", "it is not a regular file");
    if (!file_read(path, &text))
        return errno == ENOENT ? damaged(arena, call, "call.json", "it is missing")
                               : arena_format(arena, "%s: cannot read: %s", path, strerror(errno));

    size_t start = strncmp(text_string(&text), byte_order_mark, strlen(byte_order_mark)) ? 0 : strlen(byte_order_mark);
    json_error_t syntax;
    json_t *root = json_loadb(text_string(&text) + start, text.length - start, 0, &syntax);
    if (!root)
        return damaged(arena, call, "call.json", arena_format(arena, "line %d: %s", syntax.line, syntax.text));
    const char *error = read_root(arena, path, root, call);
    json_decref(root);
    return error;
}

static const RecordedValue *value_named(const RecordedCall *call, const char *name)
{
    FOR_EACH (value, call->values)
        if (!strcmp(value->name, name))
            return value;
    return NULL;
}

static const char *check_entry(Arena *arena, const RecordedCall *call, const RecordedValue *value,
                               const Parameter *parameter)
{
    const char *problem = NULL;
    const RecordedValue *outer = value->inside ? value_named(call, value->inside) : NULL;
    bool is_pointer = parameter->kind != PARAMETER_SCALAR && !parameter->own_elements;
    if (strcmp(value->kind, capture_kind(parameter)) != 0 ||
        (parameter->kind != PARAMETER_ADDRESS && value->element_bytes != parameter->element_bytes) ||
        (parameter->own_elements && value->elements != parameter->own_elements))
        problem = "does not have the type that the function gives it";
    else if (value->null && (parameter->many || (!is_pointer && parameter->origin != ORIGIN_MEMBER)))
        problem = "cannot be null";
    else if ((parameter->fields.count && !value->file) || (parameter->many && !value->lengths))
        problem = "has no file";
    else if (value->inside && (!outer || outer->null || outer->inside || strcmp(outer->kind, "array") != 0 ||
                               strcmp(value->kind, "array") != 0 || (double)value->offset > call->bytes))
        problem = "is not inside an array that it could overlap";
    return problem ? damaged(arena, call, "call.json", arena_format(arena, "`%s` %s", value->name, problem)) : NULL;
}

static const char *read_numbers(Arena *arena, const RecordedCall *call, const char *file, Scalar scalar,
                                NpyArray *array)
{
    const char *problem = npy_read(arena, arena_format(arena, "%s/%s", call->folder, file), scalar, array);
    return problem ? arena_format(arena, "%s/%s: %s", call->folder, file, problem) : NULL;
}

static const char *read_rows(Arena *arena, const RecordedCall *call, const RecordedValue *value, Supplied *supplied)
{
    NpyArray lengths;
    const char *error = read_numbers(arena, call, value->lengths, TYPE_I64, &lengths);
    if (error)
        return error;
    size_t *rows = NEW_ARRAY(arena, size_t, lengths.count), left = value->elements;
    bool fits = true;
    for (size_t i = 0; i < lengths.count && fits; i++) {
        long length = ((const long *)lengths.numbers)[i];
        rows[i] = length == -1 ? NULL_ROW : (size_t)length;
        fits = length == -1 || rows[i] <= left;
        left -= length == -1 ? 0 : rows[i];
    }
    supplied->rows = rows;
    supplied->row_count = lengths.count;
    return fits && !left
               ? NULL
               : damaged(arena, call, value->lengths, "its lengths do not add up to the elements in call.json");
}

static const char *read_contents(Arena *arena, const RecordedCall *call, const RecordedValue *value,
                                 const Parameter *parameter, Supplied *supplied)
{
    NpyArray array;
    Scalar scalar = capture_scalar(parameter);
    const char *error = read_numbers(arena, call, value->file, scalar, &array);
    if (error)
        return error;
    size_t expected = supplied->bytes / (size_t)scalar_bytes(scalar);
    if (array.count != expected)
        return damaged(arena, call, value->file,
                       arena_format(arena, "it has %zu numbers, and call.json says %zu", array.count, expected));
    supplied->contents = array.numbers;
    return NULL;
}

static const char *supply(Arena *arena, const RecordedCall *call, const Parameter *parameter, SuppliedList *values)
{
    const RecordedValue *value = value_named(call, parameter->name);
    if (!capture_records(parameter))
        return NULL;
    if (!value && parameter->origin == ORIGIN_DECLARED)
        return damaged(arena, call, "call.json", arena_format(arena, "it has no value for `%s`", parameter->name));
    if (!value || (parameter->kind == PARAMETER_SCALAR && parameter->origin == ORIGIN_MEMBER))
        return NULL;
    const char *error = check_entry(arena, call, value, parameter);
    if (error || (parameter->kind == PARAMETER_ADDRESS && !value->null))
        return error;

    Supplied supplied = {.name = parameter->name, .null = value->null};
    if (!value->null) {
        supplied.bytes = value->element_bytes * (parameter->kind == PARAMETER_SCALAR ? 1 : value->elements);
        supplied.inside = value->inside;
        supplied.offset = value->offset;
        if (parameter->many)
            error = read_rows(arena, call, value, &supplied);
        if (!error && parameter->fields.count)
            error = read_contents(arena, call, value, parameter, &supplied);
    }
    PUSH(arena, *values, supplied);
    return error;
}

const char *recorded_call_values(Arena *arena, const RecordedCall *call, const Program *program, SuppliedList *values)
{
    const char *error = NULL;
    for (int i = 0; i < program->parameters.count && !error; i++)
        error = supply(arena, call, &program->parameters.items[i], values);
    return error;
}
