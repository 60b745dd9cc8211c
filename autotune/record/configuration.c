/* A configuration to and from JSON. */
#include "autotune/record/configuration.h"

#include "autotune/record/file.h"
#include "autotune/record/path.h"

static void write_definitions(json_t *object, const char *key, DefinitionList definitions)
{
    json_t *members = add_object(object, key);
    FOR_EACH (definition, definitions)
        set_text(members, definition->name, definition->value);
}

static void write_sizes(json_t *object, const char *key, const long *sizes, int count)
{
    json_t *list = add_array(object, key);
    for (int index = 0; index < count; index++)
        json_array_append_new(list, json_integer(sizes[index]));
}

json_t *configuration_to_json(Arena *arena, const Configuration *configuration, const char *folder)
{
    json_t *object = json_object();
    set_text(object, "kernel_file", path_rebased(arena, configuration->kernel_file, ".", folder));
    if (configuration->reference_file) {
        set_text(object, "reference_file", path_rebased(arena, configuration->reference_file, ".", folder));
        set_text(object, "reference_function", configuration->reference_function);
    }
    write_definitions(object, "values", configuration->values);
    write_definitions(object, "defines", configuration->defines);
    set_member(object, "options", json_from_texts(configuration->options));
    if (configuration->dimensions) {
        write_sizes(object, "global_size", configuration->global, configuration->dimensions);
        write_sizes(object, "local_size", configuration->local, configuration->dimensions);
        write_definitions(object, "local_bytes", configuration->local_bytes);
    }
    return object;
}

static DefinitionList read_definitions(Cursor object)
{
    DefinitionList definitions = {0};
    StringList names = cursor_keys(object);
    FOR_EACH (name, names)
        PUSH(object.arena, definitions, (Definition){*name, read_text(cursor_member(object, *name))});
    return definitions;
}

static void read_launch(Cursor object, Configuration *configuration)
{
    Cursor global = cursor_member(object, "global_size"), local = cursor_member(object, "local_size");
    if (!global.value)
        return;
    size_t count = cursor_length(global);
    bool fits = count >= 1 && count <= 3 && cursor_length(local) == count;
    cursor_expect(global, fits, "one to three sizes, as many as local_size has");
    configuration->dimensions = fits ? (int)count : 0;
    for (int index = 0; index < configuration->dimensions; index++) {
        configuration->global[index] = read_integer(cursor_element(global, (size_t)index));
        configuration->local[index] = read_integer(cursor_element(local, (size_t)index));
    }
    configuration->local_bytes = read_definitions(cursor_member(object, "local_bytes"));
}

const Configuration *configuration_from_json(Cursor object, const char *folder)
{
    if (!object.value)
        return NULL;
    Arena *arena = object.arena;
    Configuration *configuration = NEW(arena, Configuration);
    configuration->kernel_file = path_rebased(arena, read_text(cursor_member(object, "kernel_file")), folder, ".");
    const char *reference = read_optional_text(cursor_member(object, "reference_file"));
    if (reference) {
        configuration->reference_file = path_rebased(arena, reference, folder, ".");
        configuration->reference_function = read_text(cursor_member(object, "reference_function"));
    }
    configuration->values = read_definitions(cursor_member(object, "values"));
    configuration->defines = read_definitions(cursor_member(object, "defines"));
    configuration->options = read_texts(cursor_member(object, "options"));
    read_launch(object, configuration);
    return configuration;
}

bool configuration_has_file(const Configuration *configuration, const char *path)
{
    return file_same(path, configuration->kernel_file) ||
           (configuration->reference_file && file_same(path, configuration->reference_file));
}
