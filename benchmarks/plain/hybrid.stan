model {
  mu ~ normal(0, 1);
  sigma ~ normal(0, 2);
  for (p in 1 : P) z[p] ~ std_normal();
  for (i in 1 : N) {
    real alpha = theta[1, i], reach = theta[2, i], beta_mb = theta[3, i], beta_mf = theta[4, i];
    real beta_second = theta[5, i], stay = theta[6, i];
    vector[2] Q1 = zeros_vector(2);
    array[2] vector[2] Q2 = rep_array(zeros_vector(2), 2);
    int previous = 0; // 1 after the second option, and -1 after the first
    for (t in 1 : length[i]) {
      int c = choice[i, t], s = state[i, t], c2 = second_choice[i, t];
      real planned = 0.4 * (fmax(Q2[2, 1], Q2[2, 2]) - fmax(Q2[1, 1], Q2[1, 2]));
      real error = outcome[i, t] - Q2[s, c2];
      (c - 1) ~ bernoulli_logit(beta_mb * planned + beta_mf * (Q1[2] - Q1[1]) + stay * previous);
      (c2 - 1) ~ bernoulli_logit(beta_second * (Q2[s, 2] - Q2[s, 1]));
      Q1[c] += alpha * (Q2[s, c2] - Q1[c] + reach * error);
      Q2[s, c2] += alpha * error;
      previous = 2 * c - 3;
    }
  }
}
