// The population model around any learner. The including program defines scored().
// A subject whose posterior has two modes enters twice, as two parts whose densities add.
data {
  int<lower=1> N; // subjects
  int<lower=0> K; // of them, those with two modes, which have a second part
  int<lower=N> S; // sequences, with copies for the second parts
  int<lower=1> T; // scored trials
  int<lower=0> F; // fields of a trial
  int<lower=1> P; // free parameters
  int<lower=1> G; // groups with their own sigma
  int<lower=0> E; // effects of a covariate on a parameter
  int<lower=0, upper=1> sessions; // whether a subject's parameters vary between sessions
  int<lower=0> pairs; // correlations between parameters

  int chosen; // which of the program's models
  matrix[F, T] trials;
  array[S] int<lower=1, upper=T> first, last;

  array[S] int<lower=1, upper=N + K> subject;
  array[N + K] int<lower=1, upper=G> group;
  array[E] int<lower=1, upper=P> affected;
  matrix[S, E] x; // less x_mean
  matrix[N + K, E] x_mean; // over each subject's sequences
  vector[P] low, width, mu_mean, mu_sd, sigma_sd, session_sd, gamma_sd;

  // Approximations to sigma's error and each subject's likelihood. They change the speed, not the posterior.
  vector<lower=0>[P] sigma_error;
  array[P] vector<lower=0>[N + K] precision;
  array[P] vector[N + K] pull;
  array[P] vector<lower=-1, upper=1>[N + K] skew;
  vector<lower=0>[P * sessions] session_error;
  array[P] vector<lower=0>[S * sessions] session_precision;
  array[P] vector[S * sessions] session_pull;
  array[K] int<lower=1, upper=N> split;
  matrix[P, K] gate;
  vector[K] gate_offset;
}
transformed data {
  int V = N + K;
}
parameters {
  vector[P] mu;
  array[P] vector[G] raw_sigma;
  vector[E] gamma;
  vector[P * sessions] raw_session;
  vector[pairs] slants; // below the diagonal of the correlations' Cholesky factor, over that diagonal
  array[P] vector[N] u;
  array[P] vector[S * sessions] session_u;
}
model {
  matrix[P, S] theta;
  array[P, S, 2] int steps;
  matrix[P, V] level;
  array[P] vector[V] z;
  vector[V] part = zeros_vector(V); // log densities
  for (p in 1 : P) {
    // Linear away from zero: on the log scale, the upper tail of a small sigma would be a steep wall.
    vector[G] sigma = sigma_error[p] * log1p_exp(raw_sigma[p]);
    target += normal_lupdf(sigma | 0, sigma_sd[p]) + sum(log_inv_logit(raw_sigma[p]));
    vector[V] centre = rep_vector(mu[p], V);
    vector[V] spread = sigma[group];
    vector[S] effects = zeros_vector(S);
    for (e in 1 : E) {
      if (affected[e] == p) {
        centre += x_mean[ : , e] * gamma[e];
        effects += x[ : , e] * gamma[e];
      }
    }
    if (pairs && p > 1) {
      // This parameter, given the earlier ones. The power is that of an LKJ(2) prior with its Jacobian.
      vector[p - 1] slant = segment(slants, choose(p - 1, 2) + 1, p - 1);
      real kept = inv_sqrt(1 + dot_self(slant));
      target += (P + 3) * log(kept);
      spread *= kept;
      for (q in 1 : p - 1) {
        centre += slant[q] * spread .* z[q];
      }
    }
    // u is z standardised by its approximate posterior given mu and sigma. That is the non-centred
    // form for a subject whose data say little, and the centred form for one whose data say much.
    vector[V] own = append_row(u[p], u[p, split]);
    vector[V] scale = inv_sqrt(1 + square(spread) .* precision[p]);
    vector[V] root = sqrt(1 + square(own));
    vector[V] leant = own + skew[p] .* (root - 1.35);
    z[p] = scale .* (leant + scale .* spread .* (pull[p] - precision[p] .* centre));
    part += log(scale .* (1 + skew[p] .* own ./ root)) - 0.5 * square(z[p]);
    level[p] = (centre + spread .* z[p])';
    vector[S] eta = level[p, subject]' + effects;
    if (sessions) {
      // The same again, for each session around its subject. No subject is then split.
      real daily = session_error[p] * log1p_exp(raw_session[p]);
      vector[S] narrow = inv_sqrt(1 + square(daily) * session_precision[p]);
      vector[S] day = narrow .* (session_u[p] + daily * narrow .* (session_pull[p] - session_precision[p] .* eta));
      target += normal_lupdf(daily | 0, session_sd[p]) + log_inv_logit(raw_session[p]);
      target += sum(log(narrow)) - 0.5 * dot_self(day);
      eta += daily * day;
    }
    theta[p] = low[p] + width[p] * Phi_approx(eta');
    steps[p] = grid_steps(eta');
  }
  mu ~ normal(mu_mean, mu_sd);
  gamma ~ normal(0, gamma_sd[affected]);

  // The likelihood's tangent at the nearest point of the grid has its value and its gradient.
  for (s in 1 : S) {
    part[subject[s]] += tangent(theta[ : , s], natural(steps[ : , s], low, width),
                                scored(chosen, natural(steps[ : , s], low, width), trials, first[s], last[s]));
  }
  // A logistic gate divides a subject's posterior between its two parts, so no chain has to cross between them.
  for (k in 1 : K) {
    real one = log1m_inv_logit(gate_offset[k] + dot_product(gate[ : , k], level[ : , split[k]]));
    real other = log_inv_logit(gate_offset[k] + dot_product(gate[ : , k], level[ : , N + k]));
    part[split[k]] = log_sum_exp(one + part[split[k]], other + part[N + k]);
  }
  target += sum(part[1 : N]);
}
