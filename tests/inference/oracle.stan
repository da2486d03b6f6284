// The delta learner with all its parts, by hand. Stan differentiates it, so it owes the compiler nothing.
data {
  int T;
  int K;
  array[T] int choice;
  vector[T] reward;
}
parameters {
  real alpha_pos, alpha_neg, beta, stay, lapse, alpha_unchosen, forget;
}
model {
  vector[K] q = rep_vector(1.0 / K, K);
  vector[K] previous = zeros_vector(K);
  for (t in 1 : T) {
    target += log((1 - lapse) * softmax(beta * q + stay * previous)[choice[t]] + lapse / K);
    for (k in 1 : K) {
      if (k == choice[t]) {
        q[k] += (reward[t] > q[k] ? alpha_pos : alpha_neg) * (reward[t] - q[k]);
      } else {
        q[k] += alpha_unchosen * (1 - reward[t] - q[k]);
        q[k] += forget * (1.0 / K - q[k]);
      }
    }
    previous = one_hot_vector(K, choice[t]);
  }
}
