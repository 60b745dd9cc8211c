"""Writes random expressions in a, b and c, each with what Python makes of it: its repr, or `error`."""

import random
import sys
import warnings

SMALL = ["0", "1", "2", "3", "5", "8", "a", "b", "c", "True", "False"]
LARGE = ["0x1f", "1_000", "0b101", "0o17", "9007199254740993", "4611686018427387904", "9223372036854775807"]
FLOATS = ["0.0", ".5", "2.", "0.1", "2.5", "1e16", "1.5e-7", "9007199254740992.0", "1e300"]
STRINGS = ["''", "'x'", '"xy"', "'float4'"]
ARITHMETIC = ["+", "-", "*", "/", "//", "%"] * 3 + ["&", "|", "^", ">>"]
RELATIONS = ["==", "!=", "<", "<=", ">", ">="]

# Brackets are often left out, so that precedence is tested. Powers, shifts and ranges stay small enough for Python.
FORMS = {
    "N": ["N O N"] * 8
    + ["(N O N)"] * 6
    + ["-N", "+N", "~N", "(not N)", "N R N", "(N R N R N)", "N and N", "N or N", "(N if N else N)", "N if N else N"]
    + ["(N) ** K", "-K ** -K ** 2", "(N) ** .5", "(N << K)", "pow(N, K)", "(N in L)", "(N not in L)", "(L R L)"]
    + ["(S R S)", "(S in S)", "len(L)", "len(S)", "(L)[K]", "(L)[-K]", "min(N, N)", "max(N, N, N)", "min(L)", "max(L)"]
    + ["abs(N)", "int(N)", "float(N)", "round(N)", "bool(A)", "sum(L)", "any(L)", "all(L)", "(A == A)"]
    + ["any(N for V in L)", "all(N for V in L if (N))", "sum(N for V in L)", "(not N or N and N)"],
    "L": ["[N]", "[N, N, N]", "(N, N)", "(N,)", "[A, A,]", "(L + L)", "(L * K)", "list(L)", "(L or L)"]
    + ["range(K)", "range(-K, K)", "range(K, -K, -K)", "[N for V in L]", "[N for V in L if (N)]"]
    + ["[(a, N) for V in L for V in L]"],
    "S": ["str(N)", "(S + S)", "max(S, S)", "(S and S)"],
    "A": ["N", "N", "N", "L", "S"],
}
LEAVES = {
    "N": SMALL * 5 + LARGE + FLOATS,
    "L": ["[]", "()", "[1, 2]", "range(1, 9, 3)"],
    "S": STRINGS,
    "A": SMALL,
    "K": ["0", "1", "2", "3"],
    "O": ARITHMETIC,
    "R": RELATIONS,
    "V": ["a", "b", "c"],
}


def expand(symbol, depth):
    if symbol not in LEAVES:
        return symbol
    if symbol not in FORMS or depth <= 0 or random.random() < 0.15:
        return random.choice(LEAVES[symbol])
    return "".join(expand(part, depth - 1) for part in random.choice(FORMS[symbol]))


def show(value):
    if isinstance(value, (list, tuple, range)):
        return type(value).__name__[0] + "[" + "".join(show(item) + "," for item in value) + "]"
    return repr(value)


def main():
    warnings.simplefilter("ignore")
    random.seed(int(sys.argv[1]))
    for _ in range(int(sys.argv[2])):
        text = expand("A", random.randint(2, 5))
        try:
            result = show(eval(text, {"a": 7, "b": -3, "c": 0}))
        except (ArithmeticError, IndexError, MemoryError, NameError, SyntaxError, TypeError, ValueError):
            result = "error"
        print(f"{text}\t{result}")


main()
