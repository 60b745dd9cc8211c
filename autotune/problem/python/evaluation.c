/* Walks a tree in Python's order, and stops where Python would. */
#include "autotune/problem/python/operations.h"

#include <string.h>

typedef struct {
    PyMachine *machine;
    const PyValue *slots;
    PyValue *locals;
} Frame;

/* The items of a comprehension so far. */
typedef struct {
    PyValue *items;
    int64_t count, room;
    int last_truth; /* of the item after which no more are wanted; -1 if all are */
    bool is_done;
} Harvest;

static PyValue evaluate(const Frame *frame, const PyNode *node);

static void collect(PyMachine *machine, Harvest *harvest, PyValue item)
{
    if (harvest->count == harvest->room) {
        int64_t room = 4 * harvest->room + 4;
        harvest->room = room > PY_MOST_ITEMS && harvest->room < PY_MOST_ITEMS ? PY_MOST_ITEMS : room;
        PyValue *items = py_new_items(machine, harvest->room);
        if (!items)
            return;
        for (int64_t index = 0; index < harvest->count; index++)
            items[index] = harvest->items[index];
        harvest->items = items;
    }
    harvest->items[harvest->count++] = item;
    harvest->is_done = harvest->last_truth == py_truth(item);
}

static void run_clauses(const Frame *frame, const PyNode *node, int position, Harvest *harvest)
{
    PyMachine *machine = frame->machine;
    if (position == node->operands.count) {
        collect(machine, harvest, evaluate(frame, node->operands.items[0]));
        return;
    }
    const PyNode *clause = node->operands.items[position];
    PyValue value = evaluate(frame, clause);
    if (clause->kind != PY_FOR) {
        if (py_truth(value))
            run_clauses(frame, node, position + 1, harvest);
        return;
    }
    if (!py_is_sequence(value))
        py_fail(machine, "`for` over %s is not supported", py_kind_name(value.kind));
    for (int64_t index = 0; index < value.count && !harvest->is_done && py_spend(machine, 1); index++) {
        frame->locals[clause->slot] = py_item(value, index);
        run_clauses(frame, node, position + 1, harvest);
    }
}

static PyValue evaluate_comprehension(const Frame *frame, const PyNode *node, int last_truth)
{
    Harvest harvest = {.last_truth = last_truth};
    run_clauses(frame, node, 1, &harvest);
    return (PyValue){PY_LIST, harvest.count, .items = harvest.items};
}

static PyValue evaluate_operands(const Frame *frame, const PyNode *node, PyKind kind)
{
    PyValue *items = py_new_items(frame->machine, node->operands.count);
    for (int index = 0; items && index < node->operands.count; index++)
        items[index] = evaluate(frame, node->operands.items[index]);
    return (PyValue){kind, items ? node->operands.count : 0, .items = items};
}

static PyValue evaluate_call(const Frame *frame, const PyNode *node)
{
    PyValue only, arguments = {PY_TUPLE, 1, .items = &only};
    if (node->operands.items[0]->kind == PY_GENERATOR) {
        int last_truth = !strcmp(node->name, "any") ? true : !strcmp(node->name, "all") ? false : -1;
        only = evaluate_comprehension(frame, node->operands.items[0], last_truth);
    } else {
        arguments = evaluate_operands(frame, node, PY_TUPLE);
    }
    if (frame->machine->error)
        return py_int(0);
    return node->function->call(frame->machine, arguments.items, (int)arguments.count);
}

static PyValue evaluate_comparison(const Frame *frame, const PyNode *node)
{
    PyValue left = evaluate(frame, node->operands.items[0]);
    for (int index = 1; index < node->operands.count; index++) {
        const PyNode *operand = node->operands.items[index];
        PyValue right = evaluate(frame, operand);
        if (!py_compare(frame->machine, operand->relation, left, right))
            return py_bool(false);
        left = right;
    }
    return py_bool(true);
}

static PyValue evaluate_series(const Frame *frame, const PyNode *node)
{
    PyValue value = evaluate(frame, node->operands.items[0]);
    for (int index = 1; index < node->operands.count && py_truth(value) == (node->kind == PY_AND); index++)
        value = evaluate(frame, node->operands.items[index]);
    return value;
}

static PyValue subscript(PyMachine *machine, PyValue sequence, PyValue index)
{
    if (!py_is_sequence(sequence) || !py_is_whole(index))
        return py_fail(machine, "indexing %s with %s is not supported", py_kind_name(sequence.kind),
                       py_kind_name(index.kind));
    if (index.whole < -sequence.count || index.whole >= sequence.count)
        return py_fail(machine, "the index %lld is outside %s of %lld", (long long)index.whole,
                       py_kind_name(sequence.kind), (long long)sequence.count);
    return py_item(sequence, index.whole < 0 ? index.whole + sequence.count : index.whole);
}

static PyValue evaluate_pair(const Frame *frame, const PyNode *node)
{
    PyValue left = evaluate(frame, node->operands.items[0]), right = evaluate(frame, node->operands.items[1]);
    return node->kind == PY_BINARY ? py_binary(frame->machine, node->operation, left, right)
                                   : subscript(frame->machine, left, right);
}

static PyValue evaluate(const Frame *frame, const PyNode *node)
{
    PyNode *const *operands = node->operands.items;
    if (!py_spend(frame->machine, 1))
        return py_int(0);
    switch (node->kind) {
    case PY_LITERAL:
        break;
    case PY_NAME:
        return frame->slots[node->slot];
    case PY_LOCAL:
        return frame->locals[node->slot];
    case PY_UNARY:
        return py_unary(frame->machine, node->operation, evaluate(frame, operands[0]));
    case PY_BINARY:
    case PY_SUBSCRIPT:
        return evaluate_pair(frame, node);
    case PY_NOT:
        return py_bool(!py_truth(evaluate(frame, operands[0])));
    case PY_AND:
    case PY_OR:
        return evaluate_series(frame, node);
    case PY_COMPARISON:
        return evaluate_comparison(frame, node);
    case PY_CONDITIONAL:
        return evaluate(frame, operands[py_truth(evaluate(frame, operands[1])) ? 0 : 2]);
    case PY_DISPLAY:
        return evaluate_operands(frame, node, node->value.kind);
    case PY_CALL:
        return evaluate_call(frame, node);
    case PY_COMPREHENSION:
    case PY_GENERATOR:
        return evaluate_comprehension(frame, node, -1);
    case PY_FOR:
        return evaluate(frame, operands[0]);
    }
    return node->value;
}

bool py_evaluate(PyMachine *machine, const PyFormula *formula, const PyValue *slots, PyValue *value)
{
    PyValue locals[PY_MOST_LOCALS];
    machine->error = NULL;
    machine->step_limit = machine->steps + PY_MOST_STEPS;
    *value = evaluate(&(Frame){machine, slots, locals}, formula->root);
    return !machine->error;
}
