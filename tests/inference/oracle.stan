    // The delta learner with all its parts, by hand, so that it owes the compiler nothing.
    // theta is alpha_pos, alpha_neg, beta, stay, lapse, alpha_unchosen and forget. It gives no gradient.
    vector[3] q = rep_vector(1.0 / 3, 3);
    vector[3] previous = zeros_vector(3);
    real log_lik = 0;
    for (t in first : last) {
      int choice = address(trials[1, t]);
      real reward = trials[2, t];
      log_lik += log((1 - theta[5]) * softmax(theta[3] * q + theta[4] * previous)[choice] + theta[5] / 3);
      for (k in 1 : 3) {
        if (k == choice) {
          q[k] += (reward > q[k] ? theta[1] : theta[2]) * (reward - q[k]);
        } else {
          q[k] += theta[6] * (1 - reward - q[k]);
          q[k] += theta[7] * (1.0 / 3 - q[k]);
        }
      }
      previous = one_hot_vector(3, choice);
    }
    return append_row(log_lik, zeros_vector(7));
