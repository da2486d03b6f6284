// Weather prediction. Mirrors models/learners/cue.py, whose encode() builds the stimulus:
// the number of active bits, 1 / learning weight, whose previous answer counts, and the bits.
functions {
  // Slots: alpha_pos, alpha_neg, beta_pos, beta_neg, ramp, decay, repeat, q0, bias,
  //        memory_alpha, memory_retain, memory_weight.
  real log_likelihood(vector p, int T, array[] int choice, array[] int reward,
                      array[,] int stimulus, array[] int used) {
    matrix[15, 2] Q = rep_matrix(p[8], 15, 2);
    matrix[15, 2] W = rep_matrix(0, 15, 2);
    array[16] int previous = zeros_int_array(16); // -1 after the first answer, 1 after the second
    vector[T] lead; // the log odds of the second answer
    vector[2] V;
    for (t in 1 : T) {
      int n = stimulus[t, 1];
      int context = stimulus[t, 3] + 1;
      array[n] int bits = stimulus[t, 4 : 3 + n];
      for (a in 1 : 2) {
        V[a] = sum(Q[bits, a]) / n;
        if (used[12]) V[a] += p[12] * (mean(W[bits, a]) - V[a]);
      }
      if (used[9]) V[1] += p[9];
      lead[t] = (V[2] > 0 ? p[3] : p[4]) * V[2] - (V[1] > 0 ? p[3] : p[4]) * V[1];
      if (used[5]) lead[t] *= 1 + p[5] * (t - 1);
      if (used[7]) lead[t] += p[7] * previous[context];

      int c = choice[t] + 1;
      int outcome = 2 * reward[t] - 1;
      real weight = 1.0 / stimulus[t, 2];
      if (used[6]) weight *= exp(-p[6] * (t - 1));
      for (b in bits) {
        int rate = outcome > Q[b, c] ? 1 : 2;
        if (used[rate]) Q[b, c] = fma(p[rate] * weight, outcome - Q[b, c], Q[b, c]);
        if (used[12]) W[b, c] += p[10] * weight * (outcome - W[b, c]);
      }
      if (used[12]) W *= p[11];
      previous[context] = 2 * choice[t] - 1;
    }
    return bernoulli_logit_lpmf(choice[1 : T] | lead);
  }
}
#include include/hierarchy.stan
