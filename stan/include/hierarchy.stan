// The population model around any learner. The including program defines log_likelihood().
data {
  int<lower=1> N; // subjects
  int<lower=N> S; // sequences
  int<lower=1> T; // scored trials in the longest sequence
  int<lower=1> F; // features of a stimulus
  int<lower=1> P; // free parameters
  int<lower=P> L; // the learner's slots
  int<lower=1> G; // groups with their own sigma
  int<lower=0> E; // effects of a covariate on a parameter

  array[S] int<lower=1, upper=T> length;
  array[S, T] int<lower=0> choice; // options count from 0
  array[S, T] int<lower=0, upper=1> reward;
  array[S, T, F] int<lower=0> stimulus;
  matrix[L, P] mapping; // slots = mapping * theta + fixed
  vector[L] fixed;

  array[S] int<lower=1, upper=N> subject;
  array[N] int<lower=1, upper=G> group;
  array[E] int<lower=1, upper=P> affected;
  matrix[S, E] x;
  matrix[N, E] x_mean; // over each subject's sequences
  vector[P] low, width, mu_mean, mu_sd, sigma_sd, gamma_sd;

  // Approximations to sigma's error and each subject's likelihood. They change the speed, not the posterior.
  vector<lower=0>[P] sigma_error;
  array[P] vector<lower=0>[N] precision;
  array[P] vector[N] pull;
  array[P] vector<lower=-1, upper=1>[N] skew;
}
transformed data {
  array[L] int used;
  for (l in 1 : L) {
    used[l] = sum(mapping[l]) != 0 || fixed[l] != 0;
  }
}
parameters {
  vector[P] mu;
  array[P] vector[G] raw_sigma;
  vector[E] gamma;
  array[P] vector[N] u;
}
model {
  matrix[P, S] theta;
  for (p in 1 : P) {
    vector[N] centre = rep_vector(mu[p], N);
    vector[S] eta = rep_vector(mu[p], S);
    for (e in 1 : E) {
      if (affected[e] == p) {
        centre += x_mean[ : , e] * gamma[e];
        eta += x[ : , e] * gamma[e];
      }
    }
    // Linear away from zero: on the log scale, the upper tail of a small sigma would be a steep wall.
    vector[G] sigma = sigma_error[p] * log1p_exp(raw_sigma[p]);
    target += normal_lupdf(sigma | 0, sigma_sd[p]) + sum(log_inv_logit(raw_sigma[p]));
    // u is z standardised by its approximate posterior given mu and sigma. That is the non-centred
    // form for a subject whose data say little, and the centred form for one whose data say much.
    vector[N] spread = sigma[group];
    vector[N] scale = inv_sqrt(1 + square(spread) .* precision[p]);
    vector[N] root = sqrt(1 + square(u[p]));
    vector[N] leant = u[p] + skew[p] .* (root - 1.35);
    vector[N] z = scale .* (leant + scale .* spread .* (pull[p] - precision[p] .* centre));
    target += std_normal_lupdf(z) + sum(log(scale .* (1 + skew[p] .* u[p] ./ root)));
    theta[p] = (low[p] + width[p] * Phi_approx(eta + (spread .* z)[subject]))';
  }
  mu ~ normal(mu_mean, mu_sd);
  gamma ~ normal(0, gamma_sd[affected]);

  matrix[L, S] slots = mapping * theta + rep_matrix(fixed, S);
  for (s in 1 : S) {
    target += log_likelihood(slots[ : , s], length[s], choice[s], reward[s], stimulus[s], used);
  }
}
