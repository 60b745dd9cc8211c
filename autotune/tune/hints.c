/* One table, so that the advice can be read and revised as a whole. The first row that matches a message gives its
 * hint. tests/autotune/tune/test_hints.c collects the messages from the sources, and fails on one that no row matches.
 */
#include "autotune/tune/hints.h"

#include "ast/arena.h"

#include <regex.h>
#include <stdbool.h>

static const struct {
    const char *pattern; /* an extended regular expression */
    const char *hint;
} HINTS[] = {
    {"a bug in whet|tree is not well formed", "this is a fault in whet, and not in your code; please report it"},
    {"--without leaves", "tune without that --without"},

    /* Calls. */
    {"^the statement that calls", "give the call a statement of its own, with variables for its arguments and its "
                                  "result; or tune the helper itself"},
    {"^the rest of `", "move the loop to a helper of its own; or tune this one, with --function"},
    {"calls `__assert_fail`", "assert before or after the loop; or tune and build with -DNDEBUG"},
    {"calls `(f?printf|f?puts|f?putc|putchar|fwrite|fread|f?scanf|fflush)`",
     "keep the values in an array, and do the input or output in a loop of its own"},
    {"calls `(rand|rand_r|random|[dlm]rand48)`", "draw the numbers into an array first, in a loop of its own"},
    {"calls `(abort|exit)`", "set a flag in the loop, and stop after it"},
    {"calls `memmove`", "use memcpy if the ranges cannot overlap, or else write the loop out"},
    {"calls through a pointer", "call the function by its name, or choose among functions outside the loop"},
    {"which is recursive", "turn the recursion into a loop, or tune a function that does the work of one level"},
    {"too many other calls", "write some of the helpers out in their callers"},
    {"which is weak", "drop the weak attribute, or call a static copy"},
    {"is variadic or has no prototype", "give the helper a prototype with a fixed list of parameters"},
    {"with an argument of a type|which returns a type", "pass and return numbers, or pointers to numbers or structs"},
    {"C leaves (their order )?open", "give each side effect a statement of its own"},
    {"it calls `|whose code is not known",
     "define the function in this file or in a header, so that it can be inlined; or call it in a loop of its own"},

    /* Jumps. */
    {"a `break`|may end early|decide when it ends",
     "find where to stop in a first loop, and do the work in a second one that runs up to there"},
    {"a `return`", "keep the result in a variable, and return it in a statement of its own after the loop"},
    {"a `goto`|holds a label", "use `if`, `continue` or a flag in the place of `goto`"},
    {"a `continue`", "move the `continue` out of the statement expression"},
    {"too many (jumps|cases)|a case's value",
     "look the values up in a constant table, or use `if`; and declare variables inside a case's own braces"},
    {"holds assembly", "write it in C, or move it to a loop of its own"},

    /* Counters and bounds. */
    {"it is a `do` loop", "write it as a `for` loop that counts up to a bound"},
    {"condition has side effects", "move the side effects from the condition into the body"},
    {"does not compare a counter",
     "work out the number of iterations beforehand, and count with an integer; the loops inside are tuned either way"},
    {"does not move by the same step",
     "count the iterations with an integer that only the header changes, and compute this variable from it"},
    {"does not move toward its bound", "check the direction of the comparison and of the step"},
    {"may step over its bound", "compare with `<` or `>` in the place of `!=`"},
    {"compared as unsigned|may wrap around", "give the counter and its bound one type, such as `long` or `size_t`"},
    {"second condition to end on", "find where to stop in a first loop, and run this one up to there"},
    {"bound reads `", "copy the bound into a local variable before the loop"},

    /* Macros and the preprocessor. */
    {"a macro hides which parts", "write the loop's header out, or give it all three of its parts"},
    {"part of a macro's expansion", "write the loop out in the function, or give it a macro of its own"},
    {"holds a #define", "move the directive above the loop"},
    {"part of an #if", "put the whole loop inside the #if, or the whole #if inside the loop"},

    /* Pointers. */
    {"pointers are followed in a row", "copy one of the pointers into a local variable before the loop"},
    {"struct that holds pointers is copied",
     "use a pointer to the struct, or copy the fields that are needed one by one"},
    {"pointer is stored in memory", "store an index, or set the pointers in a loop of their own"},
    {"moved from one array to another|chooses between pointers|not known which array",
     "let each pointer stay in one array; where buffers are swapped, the loops inside are tuned all the same"},
    {"global pointer is changed|pointer `.*` is changed and used afterwards",
     "step a local copy of the pointer or use a subscript, and update the pointer after the loop"},
    {"pointer that may be (null|unset)", "test the pointer before the loop, and give it a value where it is declared"},
    {"pointer is converted to a number", "work with subscripts, and test alignment before the loop"},
    {"pointer is converted from", "convert the pointer once, into a variable, before the loop"},
    {"different arrays are compared", "compare the pointers before the loop, and keep the answer in a variable"},

    /* Memory. */
    {"is not freed nearby|it allocates memory",
     "allocate once, outside any loop or `if`, and free in the same block; or let the caller pass the array"},
    {"size of an allocation|whole number of elements", "write the size as `count * sizeof *pointer`"},
    {"sets the padding|memset fills with", "assign to the elements in a loop"},
    {"is larger than .* KB, or of variable size",
     "declare the array before the outermost loop, or give it a small fixed size"},
    {"a dimension of `|size of a variable-length array",
     "write the array's sizes in its declaration, from variables that are never assigned"},

    /* Variables and types. */
    {"register variable", "drop `register`"},
    {"is static or extern", "make it an ordinary local variable or a `const` table, or declare it outside the loop"},
    {"is used afterwards|hides another name|cannot be named where",
     "declare it at the top of the function, under a name of its own"},
    {"declares a type or a function", "move the declaration above the function"},
    {"an initializer|compound literal", "declare a variable, and assign to its elements one by one"},
    {"struct that holds more than", "copy the fields that are needed one by one, or use a pointer to the struct"},
    {"is a bit-field|the layout of `", "use a plain struct, or copy the field into a variable before the loop"},
    {"is used as an array", "declare it as an array"},
    {"the type (of )?`.*` is not modelled",
     "use integers, `float` or `double`, without `volatile` or `_Atomic`, or arrays and structs of them"},
    {"too large or too deeply nested|loops are nested|holds more than .* loops",
     "split the function, and tune its parts"},
    {"this kind of .* is not modelled|^it holds ", "move it out of the loop, or write it in plain C"},

    /* Dependences. */
    {"must keep their bits",
     "--math relaxed, the default, allows this, unless a note says that floats decide an integer"},
    {"floats decide when this loop ends", "give the loop a counter with a bound, and `break` once the floats settle"},
    {"only its data end it", "give the loop an `int` counter with a bound, and leave it with `break`"},
    {"floats decide an integer",
     "move that comparison or conversion to another function, and tune the arithmetic alone"},
    {"too many subscripts to compare", "roll the repeated statements up into a loop, or split this loop in several"},
    {"\\[[^]`]*\\[.* in another iteration", "subscripts that are read from an array may repeat: gather in the place of "
                                            "scattering, or only add to the elements"},
    {"is set here and used",
     "set the variable before it is used in each iteration, compute it from the counter, or only accumulate into it"},
    {"is written here and again", "let each iteration write elements of its own, or declare the array inside the loop"},
    {"is written here and read", "if the old values will do, write to a second array; a true recurrence stays in "
                                 "order, so run several side by side"},

    /* Outlining and devices. */
    {"cannot tell beforehand how much",
     "compute the subscripts in a function of their own, and tune the one that uses them"},
    {"cannot tell beforehand how long", "subscript the temporary by the loops' counters, or let the caller pass it"},
    {"no long double|has no doubles", "use `float`, or tune for another device"},
    {"exact results need|differs from the host's", "tune with --math relaxed, or for the CPU"},
    {"only the host has|cannot launch kernels from", "compute the value before the loops, or tune for the CPU"},
    {"bytes of arrays each|bytes of local memory", "make the local arrays smaller, or tune for the CPU"},
    {"too many for a kernel", "gather the scalars in an array, or split the loop"},
    {"cannot run this on", "tune for the CPU, or for another device"},
};

static bool matches(const char *pattern, const char *message)
{
    regex_t expression;
    if (regcomp(&expression, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&expression, message, 0, NULL, 0) == 0;
    regfree(&expression);
    return found;
}

const char *hint_for(const char *message)
{
    for (int row = 0; row < COUNT_OF(HINTS); row++)
        if (matches(HINTS[row].pattern, message))
            return HINTS[row].hint;
    return NULL;
}
