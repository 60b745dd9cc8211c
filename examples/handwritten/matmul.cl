/* c = a b, for square matrices in rows. A work-group takes TILE x TILE of c, and a work-item ROWS of one column.
 *
 *     whet tune matmul.json --reference matmul_reference.c --budget 30s */
__kernel void matmul(const int n, __global const float *a, __global const float *b, __global float *c)
{
    __local float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = get_local_id(0), y = get_local_id(1) * ROWS;
    const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
    float sums[ROWS] = {0};

    for (int start = 0; start < n; start += TILE) {
        for (int r = 0; r < ROWS; r++) {
            a_tile[y + r][x] = a[(top + y + r) * n + start + x];
            b_tile[y + r][x] = b[(start + y + r) * n + left + x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            for (int r = 0; r < ROWS; r++)
                sums[r] += a_tile[y + r][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int r = 0; r < ROWS; r++)
        c[(top + y + r) * n + left + x] = sums[r];
}
