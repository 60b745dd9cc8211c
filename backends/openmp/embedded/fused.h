#ifndef WHET_FUSED_1
#define WHET_FUSED_1

/* a * b + c with one rounding, in each lane of a register. They are named after x86's instructions and the bits. */
#if defined __clang__ && __clang_major__ >= 17
#define whet_fused(x86, scalar, ...) whet_first_three(__builtin_elementwise_fma, __VA_ARGS__, 0)
#define whet_first_three(function, a, b, c, ...) function(a, b, c)
#elif defined __x86_64__
#define whet_fused(x86, scalar, ...) __builtin_ia32_vfmadd##x86(__VA_ARGS__)
#else
#define whet_fused(x86, scalar, ...) whet_fused_lanes(__builtin_##scalar, __VA_ARGS__, 0)
#define whet_fused_lanes(function, a, b, c, ...) whet_each(function(whet_x, whet_y, whet_z), a, b, c)
#endif

#define whet_fused_ps128(a, b, c) whet_fused(ps, fmaf, a, b, c)
#define whet_fused_pd128(a, b, c) whet_fused(pd, fma, a, b, c)
#define whet_fused_ps256(a, b, c) whet_fused(ps256, fmaf, a, b, c)
#define whet_fused_pd256(a, b, c) whet_fused(pd256, fma, a, b, c)
#define whet_fused_ps512(a, b, c) whet_fused(ps512_mask, fmaf, a, b, c, 0xffff, 4)
#define whet_fused_pd512(a, b, c) whet_fused(pd512_mask, fma, a, b, c, 0xff, 4)

#endif
