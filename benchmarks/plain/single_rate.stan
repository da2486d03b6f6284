model {
  mu ~ normal(0, 1);
  sigma ~ normal(0, 2);
  for (p in 1 : P) z[p] ~ std_normal();
  for (i in 1 : N) {
    real alpha = theta[1, i], beta = theta[2, i];
    vector[3] Q = rep_vector(1.0 / 3, 3);
    for (t in 1 : length[i]) {
      choice[i, t] ~ categorical_logit(beta * Q);
      Q[choice[i, t]] += alpha * (outcome[i, t] - Q[choice[i, t]]);
    }
  }
}
