// Fading values of sorting rules and of response keys. Mirrors models/learners/category.py.
functions {
  // Slots: alpha_pos, alpha_neg, retain, beta, response_alpha_pos, response_alpha_neg, response_retain.
  real log_likelihood(vector p, int T, array[] int choice, array[] int reward,
                      array[,] int points_to, array[] int used) {
    int responses = used[5] || used[6];
    // Both kinds of value are kept multiplied by beta.
    array[2] real outcome = {-p[4], p[4]};
    vector[3] rule = zeros_vector(3);
    vector[4] response = zeros_vector(4);
    vector[T] chosen;
    vector[T] total = zeros_vector(T);
    for (t in 1 : T) {
      int r = reward[t] + 1;
      for (key in 0 : 3) {
        int count = 0;
        real value;
        for (k in 1 : 3) {
          if (points_to[t, k] == key) {
            value = count ? value + rule[k] : rule[k];
            count += 1;
          }
        }
        if (count) {
          if (count > 1) value /= count;
          if (responses) value += response[key + 1];
          if (key == choice[t]) chosen[t] = value;
          total[t] += exp(value);
        }
      }
      for (k in 1 : 3) {
        rule[k] *= p[3];
        if (points_to[t, k] == choice[t]) rule[k] += p[3 - r] * (outcome[r] - rule[k]);
      }
      if (responses) {
        int key = choice[t] + 1;
        response *= p[7];
        response[key] += p[7 - r] * (outcome[r] - response[key]);
      }
    }
    return sum(chosen) - sum(log(total));
  }
}
#include include/hierarchy.stan
