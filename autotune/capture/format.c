#include "autotune/capture/format.h"

#include "autotune/measure/shape.h"

bool capture_records(const Parameter *parameter)
{
    return parameter->kind != PARAMETER_UNSUPPORTED && (!parameter->many || parameter->kind == PARAMETER_ARRAY) &&
           (!parameter->unused || parameter->origin == ORIGIN_DECLARED);
}

const char *capture_kind(const Parameter *parameter)
{
    if (parameter->kind == PARAMETER_ARRAY)
        return parameter->many ? "rows" : "array";
    return parameter->kind == PARAMETER_SCALAR ? "number" : "address";
}

Scalar capture_scalar(const Parameter *parameter)
{
    return numbers_in_element(parameter) && parameter->scalar != TYPE_F80 ? parameter->scalar : TYPE_U8;
}
