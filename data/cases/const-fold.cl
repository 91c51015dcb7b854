/* A function in each row, and a whole number in each column. With -DLITERAL the numbers stand in
 * the text, so a compiler may compute the calls itself, in other arithmetic than the device's. */

#ifdef LITERAL
#define ONE(f, k) column == (k) ? f((float)(FIRST + (k))) :
#define FOUR(f, k) ONE(f, k) ONE(f, k + 1) ONE(f, k + 2) ONE(f, k + 3)
#define SIXTEEN(f, k) FOUR(f, k) FOUR(f, k + 4) FOUR(f, k + 8) FOUR(f, k + 12)
#define CALL(f) (SIXTEEN(f, 0) SIXTEEN(f, 16) 0.0f)
#else
#define CALL(f) f((float)(first + column))
#endif

/* The instruction that was reported, for x = 10. Other devices have nothing like it. */
static inline float rough_inverse(float x)
{
#ifdef __CUDACC__
    double root;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(root) : "d"((double)x * x));
    return (float)root;
#else
    return 1.0f / x;
#endif
}

__kernel void tabulate(__global float *out, int first)
{
    const int column = get_global_id(0), row = get_global_id(1);
    float y;

    switch (row) {
    case 0: y = CALL(rough_inverse); break;
    case 1: y = CALL(sqrt); break; /* IEEE 754 fixes this one */
    case 2: y = CALL(cbrt); break;
    case 3: y = CALL(sin); break;
    case 4: y = CALL(cos); break;
    case 5: y = CALL(tan); break;
    case 6: y = CALL(log10); break;
    case 7: y = CALL(sinh); break;
    case 8: y = CALL(cosh); break;
    case 9: y = CALL(asinh); break;
    case 10: y = CALL(acosh); break;
    default: y = CALL(tgamma); break;
    }
    out[row * 32 + column] = y;
}
