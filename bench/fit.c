/* Costs are found by multiplicative updates, which keep them positive. */
#include "bench/fit.h"

#include <math.h>

static double predict(const double *costs, const fit_sample *sample)
{
    double total = 0;
    for (size_t w = 0; w < XM_WORKS; w++)
        total += costs[w] * sample->work[w];
    return total;
}

void fit_costs(double costs[XM_WORKS], const fit_sample *samples, size_t count)
{
    enum { ROUNDS = 3000 };
    for (size_t w = 0; w < XM_WORKS; w++) { /* start where no sample is overestimated by one term */
        costs[w] = INFINITY;
        for (size_t i = 0; i < count; i++)
            costs[w] = fmin(costs[w], samples[i].nanoseconds / samples[i].work[w]);
        costs[w] = isinf(costs[w]) ? 0 : costs[w];
    }

    /* Each cost moves by the mean error of the samples, weighted by its share in each. */
    for (size_t round = 0; round < ROUNDS; round++) {
        double error[XM_WORKS] = {0}, weight[XM_WORKS] = {0};
        for (const fit_sample *s = samples; s < samples + count; s++) {
            double predicted = predict(costs, s), miss = log(s->nanoseconds / predicted);
            for (size_t w = 0; w < XM_WORKS; w++) {
                error[w] += s->work[w] / predicted * miss;
                weight[w] += s->work[w] / predicted;
            }
        }
        for (size_t w = 0; w < XM_WORKS; w++) {
            costs[w] *= weight[w] > 0 ? exp(error[w] / weight[w]) : 0;
            if (round + 1 == ROUNDS && costs[w] * weight[w] < 1e-2) /* under 1% of one sample */
                costs[w] = 0;
        }
    }
}

void fit_report(FILE *out, const double costs[XM_WORKS], const fit_sample *samples, size_t count)
{
    const double tolerated = 1.3;
    const fit_sample *chosen = samples, *fastest = samples;
    double squares = 0;
    size_t problems = 0, misses = 0;
    for (const fit_sample *s = samples; s < samples + count; s++) {
        squares += pow(log(s->nanoseconds / predict(costs, s)), 2);
        if (s->starts_problem || predict(costs, s) < predict(costs, chosen))
            chosen = s;
        if (s->starts_problem || s->nanoseconds < fastest->nanoseconds)
            fastest = s;
        if (s + 1 < samples + count && !s[1].starts_problem)
            continue;
        problems++;
        if (chosen->nanoseconds > tolerated * fastest->nanoseconds) {
            misses++;
            (void)fprintf(out, "%s: %.3g ns, predicted %.3g; the fastest %.3g, predicted %.3g\n",
                          chosen->label, chosen->nanoseconds, predict(costs, chosen),
                          fastest->nanoseconds, predict(costs, fastest));
        }
    }
    (void)fprintf(out,
                  "predictions are typically off by a factor of %.2f; in %zu of %zu problems the "
                  "choice takes "
                  "over %.1f times the fastest\n",
                  exp(sqrt(squares / (double)count)), misses, problems, tolerated);
}
