// Attention to the three dimensions, shifted by feedback. Mirrors models/learners/attention.py.
functions {
  // Slots: alpha_pos, alpha_neg, consistency.
  real log_likelihood(vector p, int T, array[] int choice, array[] int reward,
                      array[,] int points_to, array[] int used) {
    array[2] real keep = {0.9997 * (1 - p[2]), 0.9997 * (1 - p[1])};
    array[2] real gain = {0.9997 * p[2], 0.9997 * p[1]};
    matrix[3, T] history;
    matrix[3, T] matched;
    vector[3] attention = rep_vector(1.0 / 3, 3);
    for (t in 1 : T) {
      int r = reward[t] + 1;
      int supported = 0;
      real total = 0;
      history[ : , t] = attention;
      for (k in 1 : 3) {
        int match = points_to[t, k] == choice[t];
        matched[k, t] = match;
        if (match == reward[t]) {
          supported = 1;
          total += attention[k];
        }
      }
      // An error on a key that matches every dimension supports none of them, so attention stays.
      real others = supported ? keep[r] : 0.9997;
      real favoured = supported ? keep[r] + gain[r] / total : 0.9997;
      for (k in 1 : 3) {
        int match = points_to[t, k] == choice[t];
        attention[k] = fma(attention[k], match == reward[t] ? favoured : others, 0.0001);
      }
    }
    matrix[3, T] weight = exp(p[3] * log(history));
    return sum(log(columns_dot_product(matched, weight) ./ (ones_row_vector(3) * weight)));
  }
}
#include include/hierarchy.stan
