/* Calls of visit() in every kind of construct. GLSL makes each a trace or a callable, and C computes the same
 * on the host. */
#ifdef GL_core_profile
#define FUNCTION
#define INOUT(name) inout uint name
#define VALUE(name) name
#define PASS(name) name
#else
#define FUNCTION static
#define INOUT(name) uint32_t *name /* NOLINT(bugprone-macro-parentheses) */
#define VALUE(name) (*(name))
#define PASS(name) (&(name))
#endif

FUNCTION uint32_t in_loops(uint32_t n)
{
    uint32_t a = n, b = 1u;
    for (uint32_t i = 0u; i < n % 4u; i++) {
        for (uint32_t j = 0u; j < 3u; j++) {
            if ((a + j) % 5u == 0u)
                continue;
            /* After optimization, these are phis that read each other. */
            const uint32_t old = a;
            a = b;
            b = old;
            if (visit(a + j) % 4u == 0u)
                break;
            b += i;
        }
        if (b % 7u == 3u)
            return a;
    }
    return a * 3u + b;
}

FUNCTION uint32_t in_a_switch(uint32_t n)
{
    uint32_t value = n;
    switch (n % 6u) {
    case 4u:
        value += visit(value);
        /* fall through */
    case 1u:
        value *= 3u;
        if (n % 4u == 0u)
            break;
        /* fall through */
    case 2u:
    case 5u:
        value ^= visit(value + 1u);
        break;
    case 0u:
        return 9u;
    default:
        value += 5u;
    }
    return value + n;
}

FUNCTION uint32_t in_conditions(uint32_t n)
{
    uint32_t sum = 0u;
    for (uint32_t i = 0u; i < n % 5u; i += 1u + visit(i + sum) % 2u) {
        if (i == 1u)
            continue;
        sum += n;
    }
    uint32_t rounds = 0u;
    do
        sum += 2u;
    while (++rounds < 3u && visit(sum) % 3u != 0u);
    return sum;
}

FUNCTION void inner(INOUT(first), INOUT(second))
{
    VALUE(first) += 1u;
    if (VALUE(second) % 3u == 0u)
        return;
    VALUE(second) += visit(VALUE(first));
    VALUE(first) ^= VALUE(second);
}

FUNCTION void outer(INOUT(total), uint32_t n)
{
    uint32_t cells[3] = {n, n + 1u, n + 5u};
    inner(PASS(cells[n % 3u]), total);
    inner(total, PASS(cells[(n + 1u) % 3u]));
    VALUE(total) += cells[0] + 3u * cells[1] + 5u * cells[2];
}

FUNCTION void every_construct(uint32_t n)
{
    uint32_t total = n / 2u;
    put(in_loops(n));
    put(in_a_switch(n));
    put(in_conditions(n));
    outer(PASS(total), n);
    put(total);
}
