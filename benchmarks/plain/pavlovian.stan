model {
  mu ~ normal(0, 1);
  sigma ~ normal(0, 2);
  for (p in 1 : P) z[p] ~ std_normal();
  for (i in 1 : N) {
    real alpha = theta[1, i], sensitivity = theta[2, i], lapse = theta[3, i];
    real go_bias = theta[4, i], pavlovian = theta[5, i];
    array[2] vector[4] Q = rep_array(zeros_vector(4), 2);
    vector[4] V = zeros_vector(4);
    for (t in 1 : length[i]) {
      int s = context[i, t], c = choice[i, t];
      real felt = sensitivity * outcome[i, t];
      (c - 1) ~ bernoulli((1 - lapse) * inv_logit(Q[2, s] - Q[1, s] + go_bias + pavlovian * V[s]) + lapse / 2);
      Q[c, s] += alpha * (felt - Q[c, s]);
      V[s] += alpha * (felt - V[s]);
    }
  }
}
