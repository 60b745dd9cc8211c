/* A refusal here names its cause and costs nothing, where a driver would take a second to fail, or crash. */
#include "backends/opencl/device_limits.h"

#include "ast/evaluate.h"
#include "ast/simplify.h"
#include "ast/walk.h"

enum {
    PARAMETER_BYTES = 1024,        /* the least that OpenCL promises */
    GROUP_PRIVATE_BYTES = 1 << 20, /* a CPU device keeps a whole group's private arrays on one thread's stack */
};

typedef struct {
    Pass *pass;
    const Device *device;
    bool exact;
    Needs *needs;
    Location location;
    long private_bytes;
    bool refused;
} Checker;

static long symbol_bytes(Arena *arena, const Symbol *symbol)
{
    long length = 1;
    if (symbol->rank && !evaluate(array_length(arena, symbol), NULL, NULL, &length))
        length = GROUP_PRIVATE_BYTES * 1024L;
    return length * symbol->type.lanes * scalar_bytes(symbol->type.scalar);
}

static const char *type_problem(const Checker *checker, Scalar scalar)
{
    checker->needs->doubles |= scalar == TYPE_F64;
    checker->needs->exact_floats |= scalar == TYPE_F32 && checker->exact;
    if (scalar == TYPE_F80)
        return "OpenCL has no long double";
    if (scalar == TYPE_F64 && !checker->device->doubles)
        return "it has no doubles";
    if (scalar == TYPE_F32 && checker->exact && !checker->device->exact_floats)
        return "exact results need denormals, and correctly rounded division and roots";
    return NULL;
}

static const char *operator_problem(const Checker *checker, Operator op)
{
    const OperatorInfo *info = operator_info(op);
    if (op == OP_THREADS || op == OP_UNKNOWN)
        return "the statement needs a value that only the host has";
    if (checker->exact && (info->inexact || op == OP_RSQRT))
        return arena_format(checker->pass->arena, "its `%s` differs from the host's in the last bits", info->spelling);
    return NULL;
}

static bool note_problem(Checker *checker, const char *problem)
{
    if (problem && !checker->refused) {
        refuse(checker->pass, checker->location, "cannot run this on %s: %s", checker->device->name, problem);
        checker->refused = true;
    }
    return !checker->refused;
}

static bool check_expr(const Expr *expr, void *data)
{
    Checker *checker = data;
    return note_problem(checker, type_problem(checker, expr->type.scalar)) &&
           (expr->kind != EXPR_OPERATION || note_problem(checker, operator_problem(checker, expr->op)));
}

static bool check_stmt(const Stmt *stmt, void *data)
{
    Checker *checker = data;
    if (stmt->location.line)
        checker->location = stmt->location;
    const Expr *exprs[2];
    for (int k = 0, count = stmt_own_exprs(stmt, exprs); k < count; k++)
        expr_visit(exprs[k], check_expr, checker);
    if (stmt->kind == STMT_ASSIGN && stmt->assign.atomic && scalar_bytes(stmt->assign.target->type.scalar) > 4)
        note_problem(checker, checker->device->wide_atomics ? NULL : "it has no atomics of 64 bits");
    if (stmt->kind == STMT_DECLARE) {
        const Symbol *symbol = stmt->declare.symbol;
        note_problem(checker, type_problem(checker, symbol->type.scalar));
        note_problem(checker, symbol->storage == STORAGE_GROUP ? "local memory needs a loop of work-groups" : NULL);
        checker->private_bytes += symbol->rank ? symbol_bytes(checker->pass->arena, symbol) : 0;
    }
    return !checker->refused;
}

static const char *size_problem(const Checker *checker, const Kernel *kernel)
{
    Arena *arena = checker->pass->arena;
    const Device *device = checker->device;
    long items = kernel_group_size(kernel), local_bytes = 0;
    FOR_EACH (symbol, kernel->shared)
        local_bytes += symbol_bytes(arena, *symbol);
    if (items > device->largest_group)
        return arena_format(arena, "its work-groups have at most %d work-items, not %ld", device->largest_group, items);
    if (local_bytes > device->local_bytes)
        return arena_format(arena, "it has %ld bytes of local memory, not %ld", device->local_bytes, local_bytes);
    if (checker->private_bytes > GROUP_PRIVATE_BYTES / items)
        return arena_format(arena, "%ld work-items with %ld bytes of arrays each are too large a group", items,
                            checker->private_bytes);
    if (kernel->parameters.count > PARAMETER_BYTES / (int)sizeof(long))
        return arena_format(arena, "%d arguments are too many for a kernel", kernel->parameters.count);
    return NULL;
}

bool check_limits(Pass *pass, const Device *device, const Kernel *kernel, bool exact, Needs *needs)
{
    Checker checker = {pass, device, exact, needs, .location = kernel->location};
    needs->exact |= exact;
    stmt_visit(kernel->body, check_stmt, &checker);
    checker.location = kernel->location;
    return note_problem(&checker, size_problem(&checker, kernel));
}
