/* Writes the host's side of a variant: the launch helper, one OpenCL program for all the regions, and for each region a
 * function that launches its kernels. The helper's errors stick, so that function has no error plumbing. */
#include "backends/opencl/write.h"

#include "ast/simplify.h"
#include "backends/hosted_work.h"
#include "backends/opencl/alignment.h"
#include "backends/opencl/dialect.h"
#include "backends/opencl/plan.h"
#include "backends/opencl/wide_loads.h"
#include "backends/region_function.h"

#include <string.h>

static const char SESSION_TEXT[] = {
#include "backends/opencl/embedded/session.h.inc"
};

static const char COPIES_TEXT[] = {
#include "backends/opencl/embedded/copies.h.inc"
};

static const char LAUNCH_TEXT[] = {
#include "backends/opencl/embedded/launch.h.inc"
};

typedef LIST(Plan) PlanList;

/* A printer, with what the statements of a region's function refer to. */
typedef struct {
    Printer printer; /* first, so that a hook finds the rest */
    const Plan *plan;
    int first_kernel; /* the number of the plan's first, in the program */
    int first_buffer; /* likewise */
    bool keeps;       /* the region is a part of a call, whose other parts may use its arrays */
    SymbolList *host_arrays;
} HostPrinter;

static int buffer_number(const Plan *plan, const Symbol *symbol)
{
    SymbolList group = sharers_of(plan->sharing, symbol);
    int number = 0;
    while (plan->buffers.items[number] != (group.count ? group.items[0] : symbol))
        number++;
    return number;
}

static void print_argument(HostPrinter *host, const KernelParameter *parameter)
{
    Printer *printer = &host->printer;
    if (parameter->passing == PASS_VALUE)
        text_add(printer->text, "WHET_CL2_VALUE(%s, %s),", print_type(printer, parameter->value->type),
                 print_expr(printer, parameter->value));
    else
        text_add(printer->text, "WHET_CL2_%s(whet_arrays[%d]),", parameter->passing == PASS_BUFFER ? "BUFFER" : "SHIFT",
                 buffer_number(host->plan, parameter->source));
}

static void print_launch(HostPrinter *host, int number)
{
    Printer *printer = &host->printer;
    Text *text = printer->text;
    const Kernel *kernel = host->plan->kernels.items[number];
    FOR_EACH (array, kernel->partials)
        text_add(text, "whet_cl2_resize(whet, &whet_arrays[%d], %s);\n", buffer_number(host->plan, *array),
                 print_expr(printer, array_length(text->arena, *array)));
    print_announcement(printer, host->plan->outline, host->plan->sources.items[number]);
    text_add(text, "whet_cl2_launch(whet, %d, (const long[]){", host->first_kernel + number);
    for (int d = 0; d < MAX_DIMENSIONS; d++)
        text_add(text, "%s%s", d ? ", " : "", print_expr(printer, kernel->axes[d].groups));
    text_add(text, "}, (const whet_cl2_argument[]){");
    text->depth++;
    FOR_EACH (parameter, kernel->parameters) {
        text_add(text, parameter->passing == PASS_SHIFT ? " " : "\n");
        print_argument(host, parameter);
    }
    text_add(text, "\n{NULL, 0}});\n");
    text->depth--;
}

static bool print_host_stmt(Printer *printer, const Stmt *stmt)
{
    HostPrinter *host = (HostPrinter *)printer;
    for (int k = 0; k < host->plan->launches.count; k++) {
        if (host->plan->launches.items[k] == stmt) {
            print_launch(host, k);
            return true;
        }
    }
    return HOST_DIALECT.stmt && HOST_DIALECT.stmt(printer, stmt);
}

static const char *print_host_expr(Printer *printer, const Expr *expr)
{
    if (expr->kind == EXPR_ELEMENT)
        symbols_add(printer->text->arena, ((HostPrinter *)printer)->host_arrays, expr->symbol);
    return HOST_DIALECT.expr(printer, expr);
}

static bool is_partial(const Plan *plan, const Symbol *array)
{
    FOR_EACH (kernel, plan->kernels)
        if (symbols_contain((*kernel)->partials, array))
            return true;
    return false;
}

static void print_array(HostPrinter *host, const Symbol *symbol)
{
    Printer *printer = &host->printer;
    Arena *arena = printer->text->arena;
    const char *address = "NULL", *begin = "0", *end = "1", *copies = "0", *names = symbol->name;
    SymbolList group = sharers_of(host->plan->sharing, symbol);
    for (int k = 1; k < group.count; k++)
        names = arena_format(arena, "%s, %s", names, group.items[k]->name);
    if (symbol->storage == STORAGE_OUTER && symbol->rank) {
        const Footprint *footprint = footprint_of(host->plan->outline->footprints, symbol);
        address = footprint->rows ? arena_format(arena, "whet_rows_1_packed(%s)", print_expr(printer, footprint->rows))
                                  : print_name(printer, symbol);
        begin = print_expr(printer, footprint->begin);
        end = print_expr(printer, footprint->end);
        copies = footprint->overwritten ? "WHET_CL2_OUT"
                 : footprint->written   ? "WHET_CL2_IN | WHET_CL2_OUT"
                                        : "WHET_CL2_IN";
        if (host->keeps && !symbol->table && !symbol->object)
            copies = arena_format(arena, "%s | WHET_CL2_KEEP", copies);
    } else if (symbol->storage == STORAGE_OUTER) {
        address = arena_format(arena, "&%s", print_name(printer, symbol));
        copies = "WHET_CL2_IN | WHET_CL2_OUT";
    } else if (symbol->rank && !is_partial(host->plan, symbol)) {
        end = print_expr(printer, group.count ? shared_length(arena, group) : array_length(arena, symbol));
    }
    text_add(printer->text, "WHET_CL2_ARRAY(%s, %s, %s, %s, %s), /* %s */\n", address, begin, end,
             print_type(printer, symbol->type), copies, names);
}

/* The device works on packed copies of rows. */
static void print_packing(HostPrinter *host, bool inwards)
{
    Printer *printer = &host->printer;
    FOR_EACH (footprint, host->plan->outline->footprints) {
        if (!footprint->rows || !symbols_contain(host->plan->buffers, footprint->array))
            continue;
        if (inwards)
            text_add(printer->text, "if (!whet_rows_1_pack(%s, %d))\n    return 0;\n",
                     print_expr(printer, footprint->rows), footprint->merged);
        else if (footprint->written)
            text_add(printer->text, "whet_rows_1_unpack(%s);\n", print_expr(printer, footprint->rows));
    }
}

static void print_region(Text *text, HostPrinter host)
{
    const Plan *plan = host.plan;
    Dialect dialect = HOST_DIALECT;
    dialect.stmt = print_host_stmt;
    dialect.expr = print_host_expr;
    host.printer = (Printer){.text = text, .dialect = &dialect};
    text_add(text, "\n");
    print_region_signature(&host.printer, plan->outline, plan->outline->name);
    text_add(text, "\n{\n%s", clang_contraction(plan->outline->unfused));
    text->depth++;
    print_region_entry(&host.printer, plan->outline);
    print_packing(&host, true);
    if (plan->buffers.count) {
        text_add(text, "whet_cl2_array whet_arrays[] = {\n");
        text->depth++;
        FOR_EACH (symbol, plan->buffers)
            print_array(&host, *symbol);
        text->depth--;
        text_add(text, "};\n");
    } else {
        text_add(text, "whet_cl2_array *whet_arrays = NULL;\n");
    }
    text_add(text, "if (!whet_cl2_start(whet, whet_arrays, %d, %d))\n    return 0;\n", plan->buffers.count,
             host.first_buffer);
    print_statements(&host.printer, plan->host);
    text_add(text, "if (!whet_cl2_finish(whet, whet_arrays, %d))\n    return 0;\n", plan->buffers.count);
    print_packing(&host, false);
    print_region_exit(&host.printer, plan->outline);
    text->depth--;
    text_add(text, "}\n");
}

/* A string for each line, which keeps within what C promises for the length of one. Returns how many. */
static int print_source(Text *text, const char *prefix, const char *source)
{
    int lines = 0;
    text_add(text, "\nstatic const char *const %s_cl_source[] = {\n", prefix);
    text->depth++;
    for (; *source; lines++) {
        size_t length = strcspn(source, "\n") + 1;
        text_add_literal(text, arena_string(text->arena, source, length));
        text_add(text, ",\n");
        source += length;
    }
    text->depth--;
    text_add(text, "};\n");
    return lines;
}

static void print_program(Text *text, const DeviceProgram *program, PlanList plans, Needs needs)
{
    Arena *arena = text->arena;
    const char *prefix = program->prefix;
    KernelList kernels = {0};
    StringList names = {0};
    int buffers = 0;
    FOR_EACH (plan, plans) {
        int reached = plan->buffers.count + (program->keeps ? buffers : 0);
        buffers = reached > buffers ? reached : buffers;
        FOR_EACH (kernel, plan->kernels) {
            PUSH(arena, names, arena_format(arena, "whet_kernel_%d", kernels.count));
            PUSH(arena, kernels, *kernel);
        }
    }
    int lines = print_source(text, prefix, opencl_source(arena, kernels, names, needs));

    text_add(text, "\nstatic const whet_cl2_kernel %s_cl_kernels[] = {\n", prefix);
    for (int k = 0; k < kernels.count; k++) {
        const Axis *axes = kernels.items[k]->axes;
        text_add(text, "    {\"%s\", %d, {%d, %d, %d}},\n", names.items[k], kernels.items[k]->dimensions, axes[0].items,
                 axes[1].items, axes[2].items);
    }
    text_add(text, "    {NULL, 0, {0, 0, 0}},\n};\n\nstatic const whet_cl2_program %s_cl_program = {\n", prefix);
    text_add(text, "    .function = \"%s\",\n    .device = ", program->function);
    text_add_literal(text, program->device->name);
    text_add(text, ",\n    .namesakes = %d,\n", program->device->namesakes);
    text_add(text, "    .lines = %s_cl_source,\n    .line_count = %d,\n", prefix, lines);
    text_add(text, "    .kernels = %s_cl_kernels,\n    .kernel_count = %d,\n", prefix, kernels.count);
    text_add(text, "    .buffer_count = %d,\n    .doubles = %d,\n    .exact_floats = %d,\n    .may_borrow = %d,\n};\n",
             buffers, needs.doubles, needs.exact_floats, !program->device->gpu && !program->keeps);
}

static bool plan_kernels(Pass *pass, const Device *device, const Outline *outline, Plan *plan, Needs *needs)
{
    if (!plan_region(pass, outline, plan))
        return false;
    FOR_EACH (kernel, plan->kernels) {
        if (!check_limits(pass, device, *kernel, outline->exact, needs))
            return false;
        if (device->gpu) {
            (*kernel)->body = widen_loads(pass->arena, (*kernel)->body);
            add_aligned_forms(pass->arena, *kernel);
        }
    }
    return true;
}

bool opencl_can_write(Pass *pass, const Device *device, const Region *region)
{
    return plan_kernels(pass, device, &(Outline){.region = region, .exact = pass->exact}, &(Plan){0}, &(Needs){0});
}

bool opencl_write_program(Pass *pass, DeviceProgram *program, Text *text)
{
    PlanList plans = {0};
    Needs needs = {0};
    FOR_EACH (outline, program->outlines) {
        Plan plan = {0};
        if (!plan_kernels(pass, program->device, *outline, &plan, &needs))
            return false;
        PUSH(pass->arena, plans, plan);
    }
    print_program(text, program, plans, needs);
    HostPrinter host = {.keeps = program->keeps, .host_arrays = &program->host_arrays};
    FOR_EACH (plan, plans) {
        host.plan = plan;
        print_region(text, host);
        host.first_kernel += plan->kernels.count;
        host.first_buffer += program->keeps ? plan->buffers.count : 0;
    }
    return true;
}

BackendCode opencl_write_support(Text *text, const char *prefix)
{
    BackendCode code = {.prepare = arena_format(text->arena, "%s_cl_prepare", prefix),
                        .lock = arena_format(text->arena, "%s_cl_lock", prefix),
                        .foreign_headers = true};
    text_add(text, "%s\n%s\n%s", SESSION_TEXT, COPIES_TEXT, LAUNCH_TEXT);
    text_add(text,
             "\nWHET_CL2_FUNCTION void %s(whet_context_1 *whet, int whet_take)\n{\n"
             "    static pthread_mutex_t whet_mutex = PTHREAD_MUTEX_INITIALIZER;\n"
             "    (void)whet;\n"
             "    (void)(whet_take ? pthread_mutex_lock(&whet_mutex) : pthread_mutex_unlock(&whet_mutex));\n}\n",
             code.lock);
    return code;
}

bool opencl_write(Pass *pass, const Device *device, const char *prefix, OutlineList outlines, BackendCode *code)
{
    Text text = {.arena = pass->arena};
    BackendCode written = opencl_write_support(&text, prefix);
    DeviceProgram program = {device, prefix + strlen("whet_"), prefix, outlines, .keeps = false};
    if (!opencl_write_program(pass, &program, &text))
        return false;
    text_add(&text, "\nstatic int %s(whet_context_1 *whet)\n{\n    return whet_cl2_prepare(whet, &%s_cl_program);\n}\n",
             written.prepare, prefix);
    written.release = "whet_cl2_release";
    written.on_one_device = true;
    written.host_arrays = program.host_arrays;
    written.text = text_string(&text);
    *code = written;
    return true;
}
