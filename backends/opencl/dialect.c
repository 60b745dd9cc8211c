/* OpenCL C overloads its functions by type. Trees convert nothing implicitly, so each call finds the overload that C's
 * name stood for. */
#include "backends/opencl/dialect.h"

#include "ast/analysis/access.h"
#include "ast/print.h"
#include "ast/simplify.h"
#include "ast/walk.h"
#include "backends/opencl/matrix_units.h"
#include "backends/opencl/reserved.h"

#include <math.h>
#include <string.h>

typedef struct {
    const Kernel *kernel;
    bool exact;
    bool hides_zeros; /* in this kernel */
    Text helpers;     /* functions that the kernels call */
} Source;

static void add_helper(Printer *printer, const char *definition)
{
    Source *source = printer->data;
    if (!strstr(text_string(&source->helpers), definition))
        text_add(&source->helpers, "%s", definition);
}

/* OpenCL's own min and max are undefined for NaN. */
static const char *extreme_function(Printer *printer, const Expr *expr)
{
    Arena *arena = printer->text->arena;
    const char *type = expr->type.lanes > 1 ? print_type(printer, expr->type) : scalar_short_name(expr->type.scalar);
    const char *name = arena_format(arena, "whet_%s_%s", expr->op == OP_MIN ? "min" : "max", type);
    add_helper(printer, arena_format(arena, "%s %s(%s a, %s b) { return a %c b ? a : b; }\n", type, name, type, type,
                                     expr->op == OP_MIN ? '<' : '>'));
    return name;
}

static const char *call(Printer *printer, const char *function, const Expr *expr)
{
    return arena_format(printer->text->arena, "%s(%s)", function, print_arguments(printer, expr));
}

static bool wraps_with_sign(const Expr *cast)
{
    Scalar from = cast->operands[0]->type.scalar, to = cast->type.scalar;
    return cast->op == OP_CAST && (to == TYPE_I8 || to == TYPE_I16) && scalar_is_integer(from) &&
           !scalar_fits(from, to);
}

/* NVIDIA's compiler, in driver 580, takes `a[(short)(k + 1)]` to lie right after `a[(short)k]`, even where the sum
 * wraps. So it is not shown how such a value came about. */
static const char *wrapped(Printer *printer, const Expr *cast)
{
    Arena *arena = printer->text->arena;
    const char *type = print_type(printer, cast->type), *from = print_type(printer, cast->operands[0]->type),
               *name = arena_format(arena, "whet_wrap_%s", scalar_short_name(cast->type.scalar));
    add_helper(printer,
               arena_format(arena,
                            "%1$s %2$s(int a)\n{\n#ifdef __NV_CL_C_VERSION\n    __asm__(\"\" : \"+r\"(a));\n#endif\n"
                            "    return (%1$s)a;\n}\n",
                            scalar_short_name(cast->type.scalar), name));
    if (cast->type.lanes == 1)
        return arena_format(arena, "%s((int)%s)", name, print_operand(printer, cast->operands[0]));
    Text lanes = {.arena = arena};
    for (int lane = 0; lane < cast->type.lanes; lane++)
        text_add(&lanes, "%s%s((int)a.s%x)", lane ? ", " : "", name, lane);
    name = arena_format(arena, "whet_wrap_%s_%s", from, type);
    add_helper(printer,
               arena_format(arena, "%1$s %2$s(%3$s a) { return (%1$s)(%4$s); }\n", type, name, from, lanes.data));
    return call(printer, name, cast);
}

static const char *print_operation(Printer *printer, const Expr *expr)
{
    Arena *arena = printer->text->arena;
    const Expr *const *operands = expr->operands;
    switch (expr->op) {
    case OP_MIN:
    case OP_MAX:
        return call(printer, extreme_function(printer, expr), expr);
    case OP_SELECT:
        if (operands[0]->type.lanes == 1)
            return NULL;
        return call(printer, "select",
                    expr_with_operands(arena, expr, (const Expr *[]){operands[2], operands[1], operands[0]}));
    case OP_CAST:
    case OP_EXACT_CAST:
        if (wraps_with_sign(expr))
            return wrapped(printer, expr);
        if (expr->type.lanes == 1)
            return NULL;
        return call(printer, arena_format(arena, "convert_%s", print_type(printer, expr->type)), expr);
    case OP_BROADCAST:
    case OP_VECTOR:
        return arena_format(arena, "((%s)(%s))", print_type(printer, expr->type), print_arguments(printer, expr));
    case OP_LANE:
        return arena_format(arena, "%s.s%lx", print_operand(printer, operands[0]), operands[1]->integer);
    case OP_MATRIX_STEP:
        add_helper(printer, MATRIX_STEP_FUNCTION);
        return call(printer, "whet_matrix_step", expr);
    case OP_RSQRT:
        return call(printer, "rsqrt", expr);
    default:
        return operator_info(expr->op)->form == FORM_MATH ? call(printer, operator_info(expr->op)->spelling, expr)
                                                          : NULL;
    }
}

/* Several neighbouring numbers of an array, as opposed to one element of an array of vectors. */
static bool is_vector_access(const Expr *expr)
{
    return expr->kind == EXPR_ELEMENT && expr->type.lanes > expr->symbol->type.lanes;
}

static bool is_aligned(const Printer *printer, const Expr *access)
{
    const Source *source = printer->data;
    FOR_EACH (each, source->kernel->views)
        if (each->view == access->symbol)
            return true;
    return symbols_contain(source->kernel->aligned, access->symbol);
}

/* vloadN and vstoreN take `char`, which is signed, and still not the same type as `signed char`. */
static const char *vector_pointer(Printer *printer, const Expr *access)
{
    const Source *source = printer->data;
    const char *pointer = print_pointer(printer, access);
    if (access->type.scalar != TYPE_I8)
        return pointer;
    const char *space = access->symbol->storage == STORAGE_OUTER                  ? "global"
                        : symbols_contain(source->kernel->shared, access->symbol) ? "local"
                                                                                  : "private";
    return arena_format(printer->text->arena, "(%s char *)%s", space, pointer);
}

static bool find_choice_by_floats(const Expr *expr, void *data)
{
    Source *source = data;
    if (expr->kind == EXPR_OPERATION && expr->count && scalar_is_float(expr->operands[0]->type.scalar))
        source->hides_zeros |= expr->type.scalar == TYPE_BOOL || operator_is_comparison(expr->op) ||
                               (source->exact && (expr->op == OP_MIN || expr->op == OP_MAX));
    return true;
}

/* NVIDIA's compiler, in driver 580, turns a choice between 1 and -0 by a comparison of floats into an instruction that
 * gives 1 or +0, and loses the sign of a constant zero in an extreme too. It may have folded the -0 from either zero,
 * so it gets a zero whose value it cannot know. */
static const char *hidden_zero(Printer *printer, const Expr *zero)
{
    add_helper(printer,
               "float whet_zero(void)\n{\n#ifdef __NV_CL_C_VERSION\n    return as_float(get_work_dim() >> 8);\n"
               "#else\n    return 0.0f;\n#endif\n}\n");
    return arena_format(printer->text->arena, "(%s(%s)whet_zero())", signbit(zero->real) ? "-" : "",
                        print_type(printer, zero->type));
}

static const char *print_opencl_expr(Printer *printer, const Expr *expr)
{
    Arena *arena = printer->text->arena;
    if (expr->kind == EXPR_OPERATION)
        return print_operation(printer, expr);
    if (expr->kind == EXPR_CONSTANT && scalar_is_float(expr->type.scalar) && !isfinite(expr->real))
        return arena_format(arena, "(%s(%s)%s)", signbit(expr->real) ? "-" : "", print_type(printer, expr->type),
                            isnan(expr->real) ? "NAN" : "INFINITY");
    if (expr->kind == EXPR_CONSTANT && scalar_is_float(expr->type.scalar) && expr->real == 0 &&
        ((const Source *)printer->data)->hides_zeros)
        return hidden_zero(printer, expr);
    if (!is_vector_access(expr))
        return NULL;
    if (is_aligned(printer, expr))
        return arena_format(arena, "(*(%s %s *)%s)", expr->symbol->storage == STORAGE_OUTER ? "global" : "local",
                            print_type(printer, expr->type), print_pointer(printer, expr));
    return arena_format(arena, "vload%d(0, %s)", expr->type.lanes, vector_pointer(printer, expr));
}

/* Whether an innermost loop stores to an array that it also touches at another place, and one of the two moves.
 * NVIDIA's compiler, in driver 580, mixes up the addresses when it unrolls some of these: over `k`, `a[j][i] = a[k][i +
 * 2]` stores to `a[j][i + 2]`. */
static bool unrolls_wrongly(Arena *arena, const Stmt *loop)
{
    if (stmt_loops(arena, loop->loop.body).count)
        return false;
    AccessList accesses = stmt_accesses(arena, loop->loop.body, NULL);
    SymbolList changed = stmt_changed(arena, loop);
    FOR_EACH (store, accesses) {
        if (!store->write || store->element->symbol->storage != STORAGE_OUTER)
            continue;
        const Expr *place = element_offset(arena, store->element);
        FOR_EACH (other, accesses) {
            if (other->element->symbol != store->element->symbol)
                continue;
            const Expr *elsewhere = element_offset(arena, other->element);
            if (!expr_equal(place, elsewhere) && (expr_uses_any(place, changed) || expr_uses_any(elsewhere, changed)))
                return true;
        }
    }
    return false;
}

/* OpenCL has no atomic sum of floats, so this exchanges bits until no other work-item has come between. */
static const char *atomic_float_function(Printer *printer, const Expr *target)
{
    Arena *arena = printer->text->arena;
    bool wide = target->type.scalar == TYPE_F64;
    const char *space = target->symbol->storage == STORAGE_OUTER ? "global" : "local",
               *type = wide ? "double" : "float", *bits = wide ? "long" : "int",
               *name = arena_format(arena, "whet_add_%s_%s", space, type);
    add_helper(
        printer,
        arena_format(arena,
                     "void %s(%s %s *sum, %s term)\n{\n    %s seen = 0, guess;\n    do {\n        guess = seen;\n"
                     "        seen = %s_cmpxchg((%s %s *)sum, guess, as_%s(as_%s(guess) + term));\n"
                     "    } while (seen != guess);\n}\n",
                     name, space, type, type, bits, wide ? "atom" : "atomic", space, bits, bits, type));
    return name;
}

static void print_atomic(Printer *printer, const Stmt *stmt)
{
    static const char *const NAMES[] = {
        [OP_ADD] = "atomic_add",     [OP_MIN] = "atomic_min",   [OP_MAX] = "atomic_max",
        [OP_BIT_AND] = "atomic_and", [OP_BIT_OR] = "atomic_or", [OP_BIT_XOR] = "atomic_xor"};
    const Expr *target = stmt->assign.target;
    bool wide = scalar_bytes(target->type.scalar) > 4;
    if (wide)
        add_helper(printer, "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n");
    const char *function = scalar_is_float(target->type.scalar) ? atomic_float_function(printer, target)
                           : wide                               ? "atom_add"
                                                                : NAMES[stmt->assign.op];
    text_add(printer->text, "%s(%s, %s);\n", function, print_pointer(printer, target),
             print_expr(printer, stmt->assign.value));
}

static bool print_opencl_stmt(Printer *printer, const Stmt *stmt)
{
    int unroll = stmt->kind != STMT_FOR                        ? 0
                 : unrolls_wrongly(printer->text->arena, stmt) ? 1
                                                               : stmt->loop.schedule.unroll;
    if (unroll)
        text_add(printer->text, "#pragma unroll %d\n", unroll);
    if (stmt->kind == STMT_ASSIGN && stmt->assign.atomic) {
        print_atomic(printer, stmt);
        return true;
    }
    if (stmt->kind == STMT_BARRIER) {
        text_add(printer->text, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n");
        return true;
    }
    if (stmt->kind != STMT_ASSIGN || !is_vector_access(stmt->assign.target) || is_aligned(printer, stmt->assign.target))
        return false;
    const char *value = print_expr(printer, stmt->assign.value);
    text_add(printer->text, "vstore%d(%s, 0, %s);\n", stmt->assign.target->type.lanes, value,
             vector_pointer(printer, stmt->assign.target));
    return true;
}

static const Dialect OPENCL_DIALECT = {
    .expr = print_opencl_expr, .stmt = print_opencl_stmt, .reserved = opencl_reserved};

static bool is_written(const Kernel *kernel, SymbolList assigned, const Symbol *buffer)
{
    FOR_EACH (each, kernel->views)
        if (each->buffer == buffer && symbols_contain(assigned, each->view))
            return true;
    return symbols_contain(assigned, buffer);
}

static void print_parameters(Printer *printer, const Kernel *kernel)
{
    Arena *arena = printer->text->arena;
    SymbolList assigned = stmt_assigned(arena, kernel->body);
    FOR_EACH (parameter, kernel->parameters) {
        const Symbol *symbol = parameter->symbol;
        const char *type = print_type(printer, symbol->type), *name = print_bind(printer, symbol);
        bool first = parameter == kernel->parameters.items;
        text_add(printer->text, "%s%s", first ? "" : ",", parameter->passing == PASS_SHIFT ? " " : "\n");
        bool written = is_written(kernel, assigned, symbol);
        /* A compiler may carry what it loaded through a restricted pointer across a barrier. With restricted pointers,
         * NVIDIA's also lets a read of `c ? d[i] : e[i]` see a later store to d[i]. */
        const char *qualifier = (written && kernel->cooperative) || kernel->picks_arrays ? "" : "restrict ";
        if (parameter->passing == PASS_BUFFER)
            text_add(printer->text, "global %s%s *%s%s", written ? "" : "const ", type, qualifier, name);
        else
            text_add(printer->text, "%s %s", type, name);
    }
    FOR_EACH (each, kernel->views)
        PUSH(arena, printer->scope, (Binding){each->view, print_name(printer, each->buffer)});
}

static void print_place(Printer *printer, const Kernel *kernel, const Expr *place, const char *function, int dimension)
{
    if (stmt_uses(kernel->body, place->symbol))
        text_add(printer->text, "long %s = %s(%d);\n", print_bind(printer, place->symbol), function, dimension);
}

static void print_kernel(Text *text, Source *source, const char *name)
{
    const Kernel *kernel = source->kernel;
    const Axis *axes = kernel->axes;
    Printer printer = {.text = text, .dialect = &OPENCL_DIALECT, .data = source};
    text_add(text, "\n__attribute__((reqd_work_group_size(%d, %d, %d)))\nkernel void %s(", axes[0].items, axes[1].items,
             axes[2].items, name);
    text->depth = 1;
    print_parameters(&printer, kernel);
    text_add_raw(text, ")\n{\n", 4);
    FOR_EACH (symbol, kernel->shared) {
        text_add(text, symbols_contain(kernel->aligned, *symbol) ? "__attribute__((aligned(128))) local " : "local ");
        print_stmt(&printer, stmt_declare(text->arena, kernel->location, *symbol, NULL));
    }
    for (int d = 0; d < kernel->dimensions; d++) {
        print_place(&printer, kernel, axes[d].group, "get_group_id", d);
        print_place(&printer, kernel, axes[d].item, "get_local_id", d);
    }
    print_statements(&printer, kernel->body);
    text->depth = 0;
    text_add(text, "}\n");
}

const char *opencl_source(Arena *arena, KernelList kernels, StringList names, Needs needs)
{
    Source source = {.exact = needs.exact, .helpers = {.arena = arena}};
    Text text = {.arena = arena};
    for (int k = 0; k < kernels.count; k++) {
        source.kernel = kernels.items[k];
        source.hides_zeros = false;
        stmt_visit_exprs(source.kernel->body, find_choice_by_floats, &source);
        print_kernel(&text, &source, names.items[k]);
    }
    return arena_format(arena, "%s#pragma OPENCL FP_CONTRACT %s\n%s%s",
                        needs.doubles ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "",
                        needs.exact ? "OFF" : "ON", text_string(&source.helpers), text_string(&text));
}
