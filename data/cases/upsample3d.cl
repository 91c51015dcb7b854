/* Trilinear upsampling, with the arithmetic of PyTorch's CPU kernel.
 * The case defines `real` as the input's type, and ORDER as nested or flat. */

/* Where an output index falls between two input indices. */
typedef struct {
    int i0, i1;
    real w0, w1;
} Span;

static inline Span locate(int o, int inputs, int outputs, int align_corners)
{
    Span span = { o, o, 1, 0 };
    real r;

    if (inputs == outputs)
        return span;
    if (align_corners) {
        const real s = outputs > 1 ? (real)(inputs - 1) / (real)(outputs - 1) : (real)0;
        r = s * (real)o;
    } else {
        const real s = (real)inputs / (real)outputs;
        r = fmax(s * ((real)o + (real)0.5f) - (real)0.5f, (real)0);
    }
    span.i0 = min((int)floor((float)r), inputs - 1);
    span.i1 = min(span.i0 + 1, inputs - 1);
    span.w1 = fmin(fmax(r - (real)span.i0, (real)0), (real)1);
    span.w0 = (real)1 - span.w1;
    return span;
}

static inline real blend(real a, real b, Span span)
{
#ifdef OBSERVED
    /* A printf would show both products to the outside, as these variables do. */
    const real left = a * span.w0, right = b * span.w1;
    volatile real shown_left = left, shown_right = right;
    return left + right;
#else
    return a * span.w0 + b * span.w1;
#endif
}

#define AT(z, y, x) volume[((long)(z) * height + (y)) * width + (x)]

/* Mixes along W, then H, then D. */
static inline real nested(__global const real *volume, int height, int width, Span d, Span h, Span w)
{
    const real front_top = blend(AT(d.i0, h.i0, w.i0), AT(d.i0, h.i0, w.i1), w);
    const real front_bottom = blend(AT(d.i0, h.i1, w.i0), AT(d.i0, h.i1, w.i1), w);
    const real back_top = blend(AT(d.i1, h.i0, w.i0), AT(d.i1, h.i0, w.i1), w);
    const real back_bottom = blend(AT(d.i1, h.i1, w.i0), AT(d.i1, h.i1, w.i1), w);

    return blend(blend(front_top, front_bottom, h), blend(back_top, back_bottom, h), d);
}

/* Sums eight weighted corners, as PyTorch's channels-last path does. */
static inline real flat(__global const real *volume, int height, int width, Span d, Span h, Span w)
{
    return AT(d.i0, h.i0, w.i0) * (d.w0 * h.w0 * w.w0)
         + AT(d.i0, h.i0, w.i1) * (d.w0 * h.w0 * w.w1)
         + AT(d.i0, h.i1, w.i0) * (d.w0 * h.w1 * w.w0)
         + AT(d.i0, h.i1, w.i1) * (d.w0 * h.w1 * w.w1)
         + AT(d.i1, h.i0, w.i0) * (d.w1 * h.w0 * w.w0)
         + AT(d.i1, h.i0, w.i1) * (d.w1 * h.w0 * w.w1)
         + AT(d.i1, h.i1, w.i0) * (d.w1 * h.w1 * w.w0)
         + AT(d.i1, h.i1, w.i1) * (d.w1 * h.w1 * w.w1);
}

/* The grid's x and y are the output's. Its z runs over the output's depth, once for each volume. */
__kernel void upsample3d(__global real *out, __global const real *input,
                         int depth, int height, int width,
                         int out_depth, int out_height, int out_width, int align_corners)
{
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const int slice = get_global_id(2);
    const long volume = slice / out_depth;

    const Span d = locate(slice % out_depth, depth, out_depth, align_corners);
    const Span h = locate(y, height, out_height, align_corners);
    const Span w = locate(x, width, out_width, align_corners);

    out[((long)slice * out_height + y) * out_width + x] =
        ORDER(input + volume * depth * height * width, height, width, d, h, w);
}
