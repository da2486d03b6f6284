// The population model around any learner, as in density.py. The including program defines scored().
data {
  int<lower=1> P; // free parameters
  int<lower=1> G; // groups with their own sigma
  int<lower=0> E; // effects of a covariate on a parameter
  int<lower=P * G> R; // sigmas: the subjects', then any of the sessions
  int<lower=P + E + R> Q; // coordinates of the population, which end with any correlations
  int<lower=1> S; // columns: each sequence, once for each part of its unit
  int<lower=1> T; // scored trials
  int<lower=0> F; // fields of a trial

  int chosen; // which of the program's models
  matrix[F, T] trials;
  array[S] int<lower=1, upper=T> first, last;

  // The layers' curves, like origin, axes and sigma_unit, change the speed and not the posterior.
  int<lower=1> V; // parts in the layer of subjects
  int<lower=1> subject_depth;
  array[P, P] vector[V] subject_precision;
  array[P] vector[V] subject_pull, subject_skew;
  vector[V] subject_height;
  array[V] int subject_owner, subject_following, subject_group;
  array[subject_depth] int subject_depths;

  int<lower=0> W; // parts in the layer of sessions
  int<lower=1> session_depth;
  array[P, P] vector[W] session_precision;
  array[P] vector[W] session_pull, session_skew;
  vector[W] session_height;
  array[W] int session_owner, session_following;
  array[session_depth] int session_depths;

  vector[Q] origin;
  matrix[Q, Q] axes;
  vector<lower=0>[R] sigma_unit, sigma_sd;
  vector[P + E] prior_mean, prior_sd;
  array[G + 1] int members; // of each group, and then the sessions that vary
  array[S] int<lower=1, upper=V> subject;
  array[E] int<lower=1, upper=P> affected;
  array[E] vector[S] x; // less x_mean
  array[E] vector[V] x_mean; // over each subject's sequences
  vector[P] low, width;
}
transformed data {
  int N = sum(members[1 : G]);
  int correlated = Q > P + E + R;
}
parameters {
  vector[Q] population;
  array[P] vector[N] u;
  array[P] vector[members[G + 1]] session_u;
}
model {
  vector[Q] above = origin + axes * population;
  vector[E] gamma = segment(above, P + 1, E);
  // Linear away from zero: on the log scale, the upper tail of a small sigma would be a steep wall.
  vector[R] sigmas = sigma_unit .* log1p_exp(segment(above, P + E + 1, R));
  target += normal_lupdf(head(above, P + E) | prior_mean, prior_sd);
  target += normal_lupdf(sigmas | 0, sigma_sd) + sum(log_inv_logit(segment(above, P + E + 1, R)));

  matrix[P, P] inverse_correlation = identity_matrix(P);
  if (correlated) {
    // The slants lie below the diagonal of the correlations' Cholesky factor, over that diagonal.
    matrix[P, P] root = identity_matrix(P);
    for (p in 2 : P) {
      root[p, 1 : p - 1] = segment(above, P + E + R + choose(p - 1, 2) + 1, p - 1)';
      root[p] /= sqrt(dot_self(root[p]));
    }
    target += (P + 3 - N) * sum(log(diagonal(root))); // P + 3 is from an LKJ(2) prior with its Jacobian
    inverse_correlation = chol2inv(root);
  }
  array[P] vector[V] centre;
  array[P, P] vector[V] prior;
  for (p in 1 : P) {
    vector[G] sigma = segment(sigmas, (p - 1) * G + 1, G);
    target += -dot_product(to_vector(members[1 : G]), log(sigma));
    centre[p] = rep_vector(above[p], V);
    for (q in (correlated ? 1 : p) : p) {
      vector[G] by_group = inverse_correlation[p, q] ./ (sigma .* segment(sigmas, (q - 1) * G + 1, G));
      prior[p, q] = by_group[subject_group];
    }
  }
  for (e in 1 : E) centre[affected[e]] += x_mean[e] * gamma[e];
  array[P + 1] vector[V] subjects = forwards(u, centre, prior, correlated, subject_precision, subject_pull,
                                             subject_height, subject_skew, subject_owner, subject_following,
                                             subject_depths);

  array[P] vector[S] eta = subjects[1 : P, subject];
  for (e in 1 : E) eta[affected[e]] += x[e] * gamma[e];
  vector[W ? W : V] heights; // of the parts in the lowest layer
  if (W) {
    array[P, P] vector[W] daily;
    for (p in 1 : P) daily[p, p] = rep_vector(inv_square(sigmas[P * G + p]), W);
    array[P + 1] vector[W] sessions = forwards(session_u, eta, daily, 0, session_precision, session_pull,
                                               session_height, session_skew, session_owner, session_following,
                                               session_depths);
    target += sum(subjects[P + 1]) - members[G + 1] * sum(log(tail(sigmas, P)));
    eta = sessions[1 : P];
    heights = sessions[P + 1];
  } else {
    heights = subjects[P + 1];
  }

  // The likelihood's tangent at the nearest point of the grid has its value and its gradient.
  matrix[P, S] theta;
  array[P, S, 2] int steps;
  for (p in 1 : P) {
    theta[p] = low[p] + width[p] * Phi_approx(eta[p]');
    steps[p] = grid_steps(eta[p]');
  }
  for (s in 1 : S) {
    heights[W ? s : subject[s]] += tangent(theta[ : , s], natural(steps[ : , s], low, width),
                                           scored(chosen, natural(steps[ : , s], low, width), trials, first[s],
                                                  last[s]));
  }
  target += W ? add_parts(heights, session_following, session_depths[1])
              : add_parts(heights, subject_following, subject_depths[1]);
}
