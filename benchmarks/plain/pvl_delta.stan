model {
  mu ~ normal(0, 1);
  sigma ~ normal(0, 2);
  for (p in 1 : P) z[p] ~ std_normal();
  for (i in 1 : N) {
    real shape = theta[1, i], loss_aversion = theta[2, i], sharpness = 3 ^ theta[3, i] - 1, alpha = theta[4, i];
    vector[4] V = zeros_vector(4);
    for (t in 1 : length[i]) {
      real u;
      choice[i, t] ~ categorical_logit(sharpness * V);
      if (outcome[i, t] >= 0) {
        u = outcome[i, t] ^ shape;
      } else {
        u = -loss_aversion * (-outcome[i, t]) ^ shape;
      }
      V[choice[i, t]] += alpha * (u - V[choice[i, t]]);
    }
  }
}
