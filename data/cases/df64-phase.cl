/* Plasma delays a radio wave of frequency f, against one of frequency fref, by
 *
 *     4.148808e9 dm (f - fref)^2 / (f fref^2)
 *
 * turns. Only the fraction of a turn matters, which is far below one float's last bit. So each
 * number is a pair of floats, whose second is the rounding error of its first.
 *
 * The helpers must stay inline: gcc does not fuse across a call. */

typedef struct {
    float head, tail;
} Pair;

static inline Pair pair(float head, float tail)
{
    const Pair both = { head, tail };
    return both;
}

/* Dekker's sum, for a first term that is not the smaller. */
static inline Pair renormalise(float large, float small)
{
    const float sum = large + small;
    return pair(sum, small - (sum - large));
}

/* Knuth's sum, for any two terms. */
static inline Pair exact_sum(float a, float b)
{
    const float sum = a + b;
    const float from_b = sum - a;
    return pair(sum, (a - (sum - from_b)) + (b - from_b));
}

/* Veltkamp's split into 12 bits each. */
static inline Pair halve(float a)
{
    const float scaled = a * 4097.0f;
    const float upper = scaled - (scaled - a);
    return pair(upper, a - upper);
}

/* Dekker's product. */
static inline Pair exact_product(float a, float b)
{
    const Pair u = halve(a), v = halve(b);
    const float product = a * b;
    return pair(product,
                ((u.head * v.head - product) + u.head * v.tail + u.tail * v.head) + u.tail * v.tail);
}

static inline Pair plus(Pair a, Pair b)
{
    const Pair heads = exact_sum(a.head, b.head);
    return renormalise(heads.head, heads.tail + (a.tail + b.tail));
}

static inline Pair times(Pair a, Pair b)
{
    const Pair heads = exact_product(a.head, b.head);
    return renormalise(heads.head, heads.tail + (a.head * b.tail + a.tail * b.head));
}

static inline Pair over(Pair a, Pair b)
{
    const float guess = a.head / b.head;
    const Pair rest = plus(a, times(b, pair(-guess, 0.0f)));
    return renormalise(guess, rest.head / b.head);
}

/* Row 0 of out has the cosine of each channel's phase, and row 1 the sine. */
__kernel void dispersion_phase(__global float *out, float f0, float width, float fref, float dm,
                               int channels)
{
    const int channel = get_global_id(0);
    const Pair f = plus(pair(f0, 0.0f), exact_product((float)channel, width));
    const Pair gap = plus(f, pair(-fref, 0.0f));
    const Pair strength = times(pair(4148807936.0f, 64.0f), pair(dm, 0.0f));
    const Pair turns = over(times(strength, times(gap, gap)), times(f, exact_product(fref, fref)));
    const float part = (turns.head - rint(turns.head)) + (turns.tail - rint(turns.tail));
    const float angle = 6.2831855f * part;

    out[channel] = cos(angle);
    out[channels + channel] = sin(angle);
}
