__kernel void on_device(const int n, const float factor, __global const float *x, __global float *y, __local float *kept)
{
    kept[get_local_id(0)] = x[get_global_id(0)];
    y[get_global_id(0)] = factor * kept[get_local_id(0)];
}
