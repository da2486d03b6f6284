// The population model around any learner. The including program defines log_likelihood().
data {
  int<lower=1> N; // subjects
  int<lower=0> K; // of them, those with two modes, which get a second view
  int<lower=N> S; // sequences, with copies for the second views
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

  array[S] int<lower=1, upper=N + K> subject;
  array[N + K] int<lower=1, upper=G> group;
  array[E] int<lower=1, upper=P> affected;
  matrix[S, E] x;
  matrix[N + K, E] x_mean; // over each subject's sequences
  vector[P] low, width, mu_mean, mu_sd, sigma_sd, gamma_sd;

  // Approximations to sigma's error and each subject's likelihood. They change the speed, not the posterior.
  vector<lower=0>[P] sigma_error;
  array[P] vector<lower=0>[N + K] precision;
  array[P] vector[N + K] pull;
  array[P] vector<lower=-1, upper=1>[N + K] skew;
  array[K] int<lower=1, upper=N> twin;
  matrix[P, K] gate;
  vector[K] gate_offset;
}
transformed data {
  int V = N + K;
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
  matrix[P, V] shift;
  vector[V] view = zeros_vector(V); // log densities
  for (p in 1 : P) {
    vector[V] centre = rep_vector(mu[p], V);
    vector[S] effects = zeros_vector(S);
    for (e in 1 : E) {
      if (affected[e] == p) {
        centre += x_mean[ : , e] * gamma[e];
        effects += x[ : , e] * gamma[e];
      }
    }
    // Linear away from zero: on the log scale, the upper tail of a small sigma would be a steep wall.
    vector[G] sigma = sigma_error[p] * log1p_exp(raw_sigma[p]);
    target += normal_lupdf(sigma | 0, sigma_sd[p]) + sum(log_inv_logit(raw_sigma[p]));
    // u is z standardised by its approximate posterior given mu and sigma. That is the non-centred
    // form for a subject whose data say little, and the centred form for one whose data say much.
    vector[V] own = append_row(u[p], u[p, twin]);
    vector[V] spread = sigma[group];
    vector[V] scale = inv_sqrt(1 + square(spread) .* precision[p]);
    vector[V] root = sqrt(1 + square(own));
    vector[V] leant = own + skew[p] .* (root - 1.35);
    vector[V] z = scale .* (leant + scale .* spread .* (pull[p] - precision[p] .* centre));
    view += log(scale .* (1 + skew[p] .* own ./ root)) - 0.5 * square(z);
    shift[p] = (mu[p] + spread .* z)';
    theta[p] = low[p] + width[p] * Phi_approx(shift[p, subject] + effects');
  }
  mu ~ normal(mu_mean, mu_sd);
  gamma ~ normal(0, gamma_sd[affected]);

  matrix[L, S] slots = mapping * theta + rep_matrix(fixed, S);
  for (s in 1 : S) {
    view[subject[s]] += log_likelihood(slots[ : , s], length[s], choice[s], reward[s], stimulus[s], used);
  }
  // A logistic gate divides a subject's posterior between its two views, so no chain has to cross between them.
  for (k in 1 : K) {
    real first = log1m_inv_logit(gate_offset[k] + dot_product(gate[ : , k], shift[ : , twin[k]]));
    real second = log_inv_logit(gate_offset[k] + dot_product(gate[ : , k], shift[ : , N + k]));
    view[twin[k]] = log_sum_exp(first + view[twin[k]], second + view[N + k]);
  }
  target += sum(view[1 : N]);
}
