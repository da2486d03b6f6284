// The delta rule with a softmax over sorting rules or arms. Mirrors models/learners/delta.py.
functions {
  // Slots: alpha_pos, alpha_neg, beta, bias_colour, bias_shape.
  real log_likelihood(vector p, int T, array[] int choice, array[] int reward,
                      array[,] int points_to, array[] int used) {
    int K = size(points_to[1]);
    real beta = p[3];
    vector[K] bias = append_row(p[4 : 5], rep_vector(0, K - 2));

    // The state is beta * (Q + bias), whose update is one fused step: keep * old + gain.
    array[2] real keep = {1 - p[2], 1 - p[1]};
    array[2] vector[K] gain = {p[2] * beta * bias, p[1] * beta * (1 + bias)};
    vector[K] logits = beta * (1.0 / K + bias);
    vector[K] weight = exp(logits); // only the chosen entries need recomputing

    vector[T] chosen; // the logarithm of the chosen key's weight
    vector[T] total;
    for (t in 1 : T) {
      int r = reward[t] + 1;
      int found = 0;
      total[t] = sum(weight);
      for (k in 1 : K) {
        if (points_to[t, k] == choice[t]) {
          chosen[t] = found ? log_sum_exp(chosen[t], logits[k]) : logits[k];
          found = 1;
          logits[k] = fma(keep[r], logits[k], gain[r, k]);
          weight[k] = exp(logits[k]);
        }
      }
    }
    return sum(chosen) - sum(log(total));
  }
}
#include include/hierarchy.stan
