// The usual way to write these models: non-centred, with a sampling statement for each choice.
// This part is the same for all. Each of the other files is the model block that follows it.
data {
  int<lower=1> N;
  int<lower=1> T;
  int<lower=1> P;
  vector[P] low, width;
  array[N] int<lower=1, upper=T> length;
  array[N, T] int choice, context, state, second_choice;
  array[N, T] real outcome;
}
parameters {
  vector[P] mu;
  vector<lower=0>[P] sigma;
  array[P] vector[N] z;
}
transformed parameters {
  array[P] vector[N] theta;
  for (p in 1 : P) {
    theta[p] = low[p] + width[p] * Phi_approx(mu[p] + sigma[p] * z[p]);
  }
}
