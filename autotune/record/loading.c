/* A loading to and from JSON. Flags that are false are left out, which keeps a config short. */
#include "autotune/record/loading.h"

#include <string.h>
#include <sys/utsname.h>

enum { LARGEST_ELEMENT = 1 << 30 };

static const char *const TYPE_WORDS[] = {"other",  "bool",  "int8",   "uint8", "int16",  "uint16",     "int32",
                                         "uint32", "int64", "uint64", "float", "double", "long double"};
static const char *const ROLE_WORDS[] = {"scalar", "pointer", "global", "callback", "external"};

const char *this_architecture(Arena *arena)
{
    struct utsname system = {0};
    uname(&system);
    return arena_format(arena, "%s", system.machine);
}

const char *type_word(whet_type type)
{
    return TYPE_WORDS[type];
}

size_t type_bytes(whet_type type)
{
    static const unsigned char BYTES[] = {0, 1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8, sizeof(long double)};
    return BYTES[type];
}

static void set_flag(json_t *object, const char *key, bool value)
{
    if (value)
        set_member(object, key, json_true());
}

static void write_operand(json_t *object, const Operand *operand)
{
    const whet_parameter *shown = &operand->shown;
    set_text(object, "name", shown->name);
    set_text(object, "declared", shown->declared);
    set_text(object, "role", ROLE_WORDS[shown->role]);
    set_text(object, "type", TYPE_WORDS[shown->type]);
    set_member(object, "element_bytes", json_integer((json_int_t)shown->element_bytes));
    set_optional_text(object, "length", shown->length);
    set_optional_text(object, "formula", operand->formula);
    set_optional_text(object, "first", operand->first);
    set_optional_text(object, "default", shown->default_value);
    set_flag(object, "read", shown->read);
    set_flag(object, "written", shown->written);
    set_flag(object, "optional", operand->optional);
    set_flag(object, "holds_pointers", operand->holds_pointers);
    set_flag(object, "fixed", operand->is_fixed);
}

json_t *loading_to_json(Arena *arena, const Loading *loading)
{
    json_t *object = json_object();
    if (loading->obstacle) {
        set_text(object, "obstacle", loading->obstacle);
        return object;
    }
    /* A libwhet that does not know the flag would pass any size, and miss a failed launch. */
    if (loading->is_handwritten)
        set_text(object, "obstacle", "it is a hand-written kernel, which needs a newer libwhet");
    set_flag(object, "handwritten", loading->is_handwritten);
    json_t *signature = add_array(object, "signature");
    FOR_EACH (operand, loading->operands)
        write_operand(add_object(signature, NULL), operand);
    if (loading->result)
        write_operand(add_object(object, "result"), loading->result);
    set_text(object, "architecture", loading->architecture);
    set_flag(object, "has_state", loading->has_state);
    set_flag(object, "tests_instructions", loading->tests_instructions);
    set_member(object, "before", lines_to_json(arena, loading->before));
    set_member(object, "original", lines_to_json(arena, loading->original));
    set_member(object, "after", lines_to_json(arena, loading->after));
    return object;
}

static bool read_flag(Cursor object, const char *key)
{
    Cursor flag = cursor_member(object, key);
    return flag.value && read_boolean(flag);
}

static int read_word(Cursor cursor, const char *const *words, int count, const char *what)
{
    const char *word = read_text(cursor);
    for (int index = 0; index < count; index++)
        if (!strcmp(word, words[index]))
            return index;
    cursor_expect(cursor, false, what);
    return 0;
}

static Operand read_operand(Cursor object)
{
    Operand operand = {.shown.name = read_text(cursor_member(object, "name"))};
    whet_parameter *shown = &operand.shown;
    shown->declared = read_text(cursor_member(object, "declared"));
    shown->role =
        (whet_role)read_word(cursor_member(object, "role"), ROLE_WORDS, COUNT_OF(ROLE_WORDS), "a role, such as scalar");
    shown->type =
        (whet_type)read_word(cursor_member(object, "type"), TYPE_WORDS, COUNT_OF(TYPE_WORDS), "a type, such as float");
    Cursor bytes = cursor_member(object, "element_bytes");
    shown->element_bytes = (size_t)read_integer(bytes);
    cursor_expect(bytes,
                  shown->type == WHET_OTHER ? shown->element_bytes <= LARGEST_ELEMENT
                                            : shown->element_bytes == type_bytes(shown->type),
                  "the size of its type");
    shown->length = read_optional_text(cursor_member(object, "length"));
    operand.formula = read_optional_text(cursor_member(object, "formula"));
    operand.first = read_optional_text(cursor_member(object, "first"));
    shown->default_value = read_optional_text(cursor_member(object, "default"));
    shown->read = read_flag(object, "read");
    shown->written = read_flag(object, "written");
    operand.optional = read_flag(object, "optional");
    operand.holds_pointers = read_flag(object, "holds_pointers");
    operand.is_fixed = read_flag(object, "fixed");
    return operand;
}

const Loading *loading_from_json(Cursor object)
{
    Loading *loading = NEW(object.arena, Loading);
    loading->is_handwritten = read_flag(object, "handwritten");
    loading->obstacle = loading->is_handwritten ? NULL : read_optional_text(cursor_member(object, "obstacle"));
    if (loading->obstacle)
        return loading;
    Cursor signature = cursor_member(object, "signature"), result = cursor_member(object, "result");
    for (size_t index = 0; index < cursor_length(signature); index++) {
        Operand operand = read_operand(cursor_element(signature, index));
        bool declared = operand.shown.role != WHET_GLOBAL && operand.shown.role != WHET_EXTERNAL;
        cursor_expect(cursor_element(signature, index), !declared || loading->declared_count == (int)index,
                      "a global or an external function, since it follows one");
        loading->declared_count += declared;
        PUSH(object.arena, loading->operands, operand);
    }
    if (result.value) {
        Operand operand = read_operand(result);
        loading->result = arena_copy(object.arena, &operand, sizeof operand);
    }
    loading->architecture = read_text(cursor_member(object, "architecture"));
    loading->has_state = read_flag(object, "has_state");
    loading->tests_instructions = read_flag(object, "tests_instructions");
    loading->before = read_lines(cursor_member(object, "before"));
    loading->original = read_lines(cursor_member(object, "original"));
    loading->after = read_lines(cursor_member(object, "after"));
    return loading;
}
