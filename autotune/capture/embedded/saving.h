/* Writes a call to a folder of its own, which gets its name in one step once it is whole. It takes no lock, so threads,
 * recursion and forks need no care. */
enum { WHET_MOST_FOLDERS = 10000, WHET_HEADER = 128 };

static const char *whet_file_name(whet_text *text, const whet_value *value, int of_rows)
{
    text->length = 0;
    whet_add(text, value->file);
    whet_add(text, of_rows ? ".rows.npy" : ".npy");
    return text->bytes;
}

/* Puts the header before the numbers, now that they are counted. */
static int whet_close_npy(whet_file *file, whet_text *text, const char *dtype, unsigned long number_bytes)
{
    text->length = 0;
    whet_add(text, "\223NUMPY\1_v_{'descr': '");
    whet_add(text, number_bytes == 1 ? "|" : __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "<" : ">");
    whet_add(text, dtype);
    whet_add_number(text, "', 'fortran_order': False, 'shape': (", (file->length - WHET_HEADER) / number_bytes);
    whet_add(text, ",), }");
    while (text->length < WHET_HEADER)
        whet_add(text, text->length < WHET_HEADER - 1 ? " " : "\n");
    text->bytes[7] = text->bytes[9] = 0;
    file->length = 0;
    whet_write(file, text->bytes, WHET_HEADER);
    return whet_close(file);
}

/* Writes the rows of `index` that can be reached from the current row of `holder`, which may be `index` itself. */
static void whet_write_rows(whet_call *call, int index, int holder, whet_file *numbers, whet_file *lengths)
{
    const whet_value *values = call->function->values;
    unsigned long count = whet_elements(call, holder), *element = &call->arguments[holder].element;
    int member = index;
    if (holder == index) {
        unsigned long start = whet_address(call, index), bytes = count * values[index].element_bytes;
        long length = start ? (long)count : -1;
        whet_write(numbers, (const void *)start, values[index].number_bytes ? bytes : 0);
        whet_write(lengths, &length, sizeof length);
        call->arguments[index].bytes += bytes;
        call->row++;
        return;
    }
    while (values[member].holder != holder)
        member = values[member].holder;
    count = values[holder].single ? 1 : count;
    for (*element = 0; *element < count && !numbers->error && !lengths->error; ++*element)
        whet_write_rows(call, index, member, numbers, lengths);
    *element = 0;
}

/* These return 0 or an error number. `text` is scratch. */
static int whet_save_numbers(whet_call *call, int index, long draft, whet_text *text)
{
    const whet_value *value = &call->function->values[index];
    const whet_argument *argument = &call->arguments[index];
    whet_file numbers = {0, -1, WHET_HEADER};
    int error = 0;
    if (value->number_bytes)
        numbers = whet_create(draft, whet_file_name(text, value, 0), WHET_HEADER);
    if (value->many) {
        whet_file lengths = whet_create(draft, whet_file_name(text, value, 1), WHET_HEADER);
        int root = index;
        while (call->function->values[root].holder >= 0)
            root = call->function->values[root].holder;
        whet_write_rows(call, index, root, &numbers, &lengths);
        call->row = 0;
        error = whet_close_npy(&lengths, text, "i8", sizeof(long));
    } else if (!whet_is_array(value)) {
        whet_write(&numbers, whet_number(call, index, 0, value->element_bytes), value->element_bytes);
    } else if (value->number_bytes) {
        whet_write(&numbers, (const void *)argument->start, argument->bytes);
    }
    return value->number_bytes && whet_close_npy(&numbers, text, value->dtype, value->number_bytes) ? numbers.error
                                                                                                    : error;
}

static int whet_save_values(whet_call *call, long draft, const whet_text *opening, whet_text *text)
{
    const whet_value *values = call->function->values;
    whet_argument *all = call->arguments;
    whet_file json = whet_create(draft, "call.json", 0);
    const char *comma = "\n";
    for (int index = 0; index < call->function->count; index++)
        if (whet_is_array(&values[index]))
            whet_measure(call, index);
    whet_find_overlaps(call);
    json.error = json.error ? json.error : call->memory.error;

    whet_write(&json, opening->bytes, opening->length);
    for (int index = 0; index < call->function->count && !json.error; index++) {
        const whet_value *value = &values[index];
        int is_null = !value->many && !whet_address(call, index);
        if (value->kind == WHET_IGNORED)
            continue;
        if (value->kind != WHET_HANDLE && !is_null)
            json.error = whet_save_numbers(call, index, draft, text);
        text->length = 0;
        whet_add(text, comma);
        whet_add(text, value->json);
        if (is_null)
            whet_add(text, ", \"null\": true");
        else if (whet_is_array(value))
            whet_add_number(text, ", \"elements\": ", all[index].bytes / value->element_bytes);
        if (all[index].inside != index) {
            whet_add(text, ", \"inside\": \"");
            whet_add(text, values[all[index].inside].name);
            whet_add_number(text, "\", \"offset\": ", all[index].start - all[all[index].inside].start);
        }
        whet_add(text, "}");
        whet_write(&json, text->bytes, text->length);
        comma = ",\n";
    }
    whet_write(&json, call->function->ending, whet_length(call->function->ending));
    for (int index = 0; index < call->function->count; index++)
        if (all[index].ends)
            whet_system(SYS_munmap, all[index].ends, all[index].rows * sizeof(long));
    return whet_close(&json);
}

/* Sets `name` to the first of f.1, f.2... that is free. Returns 0 if this call is not wanted: the folder has one with
 * its key, or has enough from this version of the function. */
static int whet_find_name(const whet_function *function, long folder, const whet_text *opening, whet_text *name)
{
    unsigned long shared = whet_length(function->opening);
    int calls = 0, first_free = 0;
    /* The user may have removed some, so a few missing ones do not end the search. */
    for (int number = 1, missing = 0; number < WHET_MOST_FOLDERS && missing < WHET_MOST_CALLS; number++) {
        unsigned long same = 0;
        long file, length;
        name->length = 0;
        whet_add(name, function->name);
        whet_add_number(name, ".", (unsigned long)number);
        if (whet_system(SYS_faccessat, folder, name->bytes, 0L)) {
            first_free = missing++ ? first_free : number;
            continue;
        }
        whet_add(name, "/call.json");
        file = whet_system(SYS_openat, folder, name->bytes, (long)WHET_READ);
        length = file < 0 ? 0 : whet_system(SYS_read, file, name->bytes, opening->length);
        if (file >= 0)
            whet_system(SYS_close, file);
        while ((long)same < length && name->bytes[same] == opening->bytes[same])
            same++;
        if (same == opening->length || (same >= shared && ++calls == function->most_calls))
            return 0;
    }
    name->length = 0;
    whet_add(name, function->name);
    whet_add_number(name, ".", (unsigned long)first_free);
    return first_free;
}

static void whet_remove_draft(const whet_function *function, long folder, long draft, const char *name, whet_text *text)
{
    for (int index = 0; index < 2 * function->count; index++)
        whet_system(SYS_unlinkat, draft, whet_file_name(text, &function->values[index / 2], index % 2), 0L);
    whet_system(SYS_unlinkat, draft, "call.json", 0L);
    whet_system(SYS_unlinkat, folder, name, (long)WHET_AT_REMOVEDIR);
}

static int whet_save_in(whet_call *call, long folder, const whet_text *opening, whet_text *text)
{
    const whet_function *function = call->function;
    char name[32] = ".unfinished-";
    int error = 0, saved = 0;
    long draft;
    /* Machines that share the folder may have threads with the same number. */
    for (unsigned long number = (unsigned long)whet_system(SYS_gettid); !error; number++) {
        for (int at = 0; at < 8; at++)
            name[12 + at] = "0123456789abcdef"[number >> (28 - 4 * at) & 15];
        if (!whet_check(&error, whet_system(SYS_mkdirat, folder, name, 0777L)))
            break;
        error = error == WHET_EEXIST ? 0 : error;
    }
    if (error)
        return error;
    draft = whet_check(&error, whet_system(SYS_openat, folder, name, (long)WHET_READ));
    error = error ? error : whet_save_values(call, draft, opening, text);
    for (int attempt = 0;
         attempt < WHET_MOST_FOLDERS && !error && !saved && whet_find_name(function, folder, opening, text);
         attempt++) {
        saved = !whet_check(&error, whet_rename(folder, name, text->bytes));
        error = error == WHET_EEXIST || error == WHET_ENOTEMPTY ? 0 : error;
    }
    if (!saved)
        whet_remove_draft(function, folder, draft, name, text);
    if (draft >= 0)
        whet_system(SYS_close, draft);
    return error;
}

static void whet_report(const whet_function *function, int error, whet_text *text)
{
    text->length = 0;
    whet_add(text, "whet: cannot record `");
    whet_add(text, function->name);
    whet_add(text, "` in ");
    whet_add(text, function->folder);
    whet_add(text, ": ");
    whet_add(text, whet_error_text(error));
    whet_add(text, "; the program goes on\n");
    if (whet_system(SYS_write, 2L, text->bytes, text->length) < 0)
        whet_drop_signal(*whet_errno());
}

/* Not inlined, so that only a call that is saved needs this much stack. */
__attribute__((__noinline__)) static void whet_save(whet_call *call, whet_history *history, unsigned long key)
{
    unsigned long signals = whet_hold_signals();
    whet_text opening, text;
    int error = 0;
    long folder;
    opening.length = text.length = 0;
    whet_add(&opening, call->function->opening);
    whet_add_number(&opening, "  \"key\": \"", key);
    whet_add(&opening, "\",\n  \"values\": [");
    whet_add(&text, call->function->folder);
    folder = whet_open_folder(&error, &text);
    if (!error && whet_find_name(call->function, folder, &opening, &text))
        error = whet_save_in(call, folder, &opening, &text);
    if (folder >= 0)
        whet_system(SYS_close, folder);
    whet_drop_signal(error);
    if (error)
        __atomic_store_n(&history->finished, 1, __ATOMIC_RELAXED);
    if (error && !__atomic_exchange_n(&history->failed, 1, __ATOMIC_RELAXED))
        whet_report(call->function, error, &text);
    whet_release_signals(signals);
}

static void whet_take_call(const whet_function *function, whet_history *history, whet_argument *arguments)
{
    int earlier = *whet_errno();
    whet_call call = {0};
    unsigned long key;
    call.function = function;
    call.arguments = arguments;
    key = whet_key(&call);
    if (whet_claim(history, function->most_calls, key))
        whet_save(&call, history, key);
    *whet_errno() = earlier;
}
