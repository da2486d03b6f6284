// The usual way to write this model: non-centred, with categorical_logit on each trial.
data {
  int<lower=1> N;
  int<lower=1> T;
  array[N] int<lower=1, upper=T> length;
  array[N, T] int<lower=1, upper=3> rule;
  array[N, T] int<lower=0, upper=1> reward;
}
parameters {
  vector[2] mu;
  vector<lower=0>[2] sigma;
  vector[N] z_alpha;
  vector[N] z_beta;
}
transformed parameters {
  vector[N] alpha = Phi_approx(mu[1] + sigma[1] * z_alpha);
  vector[N] beta = 10 * Phi_approx(mu[2] + sigma[2] * z_beta);
}
model {
  mu ~ normal(0, 1);
  sigma ~ normal(0, 2);
  z_alpha ~ std_normal();
  z_beta ~ std_normal();
  for (i in 1 : N) {
    vector[3] Q = rep_vector(1.0 / 3, 3);
    for (t in 1 : length[i]) {
      rule[i, t] ~ categorical_logit(beta[i] * Q);
      Q[rule[i, t]] += alpha[i] * (reward[i, t] - Q[rule[i, t]]);
    }
  }
}
