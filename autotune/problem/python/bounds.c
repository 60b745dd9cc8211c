/* Interval arithmetic on whole numbers, which settles a condition such as `a * b * c <= 1024` before all of its
 * parameters have values. Whatever might fail, or be something else than a whole number, is unknown. */
#include "autotune/problem/python/operations.h"

static const PyBounds UNKNOWN = {0};

typedef struct {
    PyMachine *machine;
    const PyBounds *slots;
} Outlook;

static PyBounds bounds_of(const Outlook *outlook, const PyNode *node);

static PyBounds hull(PyBounds a, PyBounds b)
{
    return (PyBounds){a.is_known && b.is_known, a.least < b.least ? a.least : b.least,
                      a.most > b.most ? a.most : b.most};
}

static PyVerdict verdict_of(PyBounds bounds)
{
    if (!bounds.is_known)
        return PY_UNSURE;
    return bounds.least > 0 || bounds.most < 0 ? PY_ALWAYS : bounds.least == bounds.most ? PY_NEVER : PY_UNSURE;
}

static PyBounds truth_bounds(bool always, bool never)
{
    return (PyBounds){true, always, !never};
}

static PyBounds corner(PyOperator operation, int64_t left, int64_t right)
{
    int64_t value = 0;
    bool overflows = false;
    if (operation == PY_ADD)
        overflows = __builtin_add_overflow(left, right, &value);
    else if (operation == PY_SUBTRACT)
        overflows = __builtin_sub_overflow(left, right, &value);
    else if (operation == PY_MULTIPLY)
        overflows = __builtin_mul_overflow(left, right, &value);
    else
        value = left / right - (left % right < 0);
    return (PyBounds){!overflows, value, value};
}

static PyBounds binary_bounds(PyOperator operation, PyBounds left, PyBounds right)
{
    bool divides = operation == PY_FLOOR_DIVIDE || operation == PY_MODULO;
    if (!left.is_known || !right.is_known ||
        (divides ? right.least <= 0 : operation < PY_ADD || operation > PY_MULTIPLY))
        return UNKNOWN;
    if (operation != PY_MODULO)
        return hull(hull(corner(operation, left.least, right.least), corner(operation, left.least, right.most)),
                    hull(corner(operation, left.most, right.least), corner(operation, left.most, right.most)));
    if (left.least >= 0 && left.most < right.least)
        return left;
    if (left.least != left.most || right.least != right.most)
        return (PyBounds){true, 0, right.most - 1};
    int64_t rest = left.least % right.least;
    rest += rest < 0 ? right.least : 0;
    return (PyBounds){true, rest, rest};
}

static PyBounds relation_bounds(PyOperator relation, PyBounds left, PyBounds right)
{
    bool apart = left.most < right.least || right.most < left.least;
    bool same = left.least == right.most && left.most == right.least;
    switch (right.is_known && left.is_known ? relation : PY_IN) {
    case PY_EQUAL:
        return truth_bounds(same, apart);
    case PY_UNEQUAL:
        return truth_bounds(apart, same);
    case PY_LESS:
        return truth_bounds(left.most < right.least, left.least >= right.most);
    case PY_AT_MOST:
        return truth_bounds(left.most <= right.least, left.least > right.most);
    case PY_GREATER:
        return relation_bounds(PY_LESS, right, left);
    case PY_AT_LEAST:
        return relation_bounds(PY_AT_MOST, right, left);
    default:
        return UNKNOWN;
    }
}

static PyBounds comparison_bounds(const Outlook *outlook, const PyNode *node)
{
    PyBounds left = bounds_of(outlook, node->operands.items[0]);
    bool always = true;
    for (int index = 1; index < node->operands.count; index++) {
        const PyNode *operand = node->operands.items[index];
        PyBounds right = bounds_of(outlook, operand), link = relation_bounds(operand->relation, left, right);
        if (!link.is_known || !link.most)
            return link;
        always &= link.least > 0;
        left = right;
    }
    return truth_bounds(always, false);
}

/* The value is that of some operand at which the series may stop. */
static PyBounds series_bounds(const Outlook *outlook, const PyNode *node)
{
    PyVerdict stops = node->kind == PY_AND ? PY_NEVER : PY_ALWAYS;
    PyBounds all = {true, INT64_MAX, INT64_MIN};
    for (int index = 0; all.is_known; index++) {
        PyBounds operand = bounds_of(outlook, node->operands.items[index]);
        if (verdict_of(operand) == stops || index == node->operands.count - 1 || !operand.is_known)
            return hull(all, operand);
        if (verdict_of(operand) != PY_UNSURE)
            continue;
        if (node->kind == PY_AND)
            operand.least = operand.most = 0;
        else if (!operand.least)
            operand.least = 1;
        all = hull(all, operand);
    }
    return UNKNOWN;
}

static PyBounds bounds_of(const Outlook *outlook, const PyNode *node)
{
    PyNode *const *operands = node->operands.items;
    outlook->machine->steps++;
    switch (node->kind) {
    case PY_LITERAL:
        return py_is_whole(node->value) ? (PyBounds){true, node->value.whole, node->value.whole} : UNKNOWN;
    case PY_NAME:
        return outlook->slots[node->slot];
    case PY_UNARY:
        if (node->operation != PY_MINUS)
            return UNKNOWN;
        return binary_bounds(PY_SUBTRACT, (PyBounds){true, 0, 0}, bounds_of(outlook, operands[0]));
    case PY_BINARY:
        return binary_bounds(node->operation, bounds_of(outlook, operands[0]), bounds_of(outlook, operands[1]));
    case PY_NOT:
        return relation_bounds(PY_EQUAL, bounds_of(outlook, operands[0]), (PyBounds){true, 0, 0});
    case PY_AND:
    case PY_OR:
        return series_bounds(outlook, node);
    case PY_COMPARISON:
        return comparison_bounds(outlook, node);
    default:
        return UNKNOWN;
    }
}

PyVerdict py_foresee(PyMachine *machine, const PyFormula *formula, const PyBounds *slots)
{
    return verdict_of(bounds_of(&(Outlook){machine, slots}, formula->root));
}
