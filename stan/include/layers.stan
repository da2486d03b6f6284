// One layer of the hierarchy, as in layers.py. Each vector has an element for each part of each unit.

// The logarithms of the first parts' normal curves.
vector curves_at(array[] vector value, data array[,] vector precision, data array[] vector pull,
                 data vector height) {
  int n = rows(value[1]);
  vector[n] found = height[1 : n];
  for (p in 1 : size(value)) {
    vector[n] slope = pull[p, 1 : n] - 0.5 * precision[p, p, 1 : n] .* value[p];
    for (q in 1 : p - 1) slope -= precision[p, q, 1 : n] .* value[q];
    found += slope .* value[p];
  }
  return found;
}

// Each parameter's values, and last the parts' log densities but for the likelihood and the prior's constant.
// `prior` is the prior's precision. `u` would be standard normal if a part's curve were its likelihood.
array[] vector forwards(array[] vector u, array[] vector centre, array[,] vector prior, int correlated,
                        data array[,] vector precision, data array[] vector pull, data vector height,
                        data array[] vector skew, array[] int owner, array[] int following, array[] int depths) {
  int P = size(u);
  int V = size(owner);
  array[P, P] vector[V] root; // of the posterior precision
  array[P] vector[V] whitened, shift;
  array[P + 1] vector[V] found;
  vector[V] volume = ones_vector(V);
  vector[V] heights = zeros_vector(V);
  for (p in 1 : P) {
    vector[V] left = pull[p];
    for (q in 1 : p) {
      vector[V] entry = precision[p, q];
      if (correlated || p == q) entry += prior[p, q];
      for (k in 1 : q - 1) entry -= root[p, k] .* root[q, k];
      if (p == q) root[p, p] = sqrt(entry);
      else root[p, q] = entry ./ root[q, q];
    }
    for (q in 1 : P) left -= precision[p, q] .* centre[q];
    for (q in 1 : p - 1) left -= root[p, q] .* whitened[q];
    whitened[p] = left ./ root[p, p];
  }
  for (back in 1 : P) {
    int p = P + 1 - back;
    vector[V] own = u[p, owner];
    vector[V] hypotenuse = sqrt(1 + square(own));
    vector[V] left = whitened[p] + own + skew[p] .* (hypotenuse - 1.35);
    for (q in p + 1 : P) left -= root[q, p] .* shift[q];
    shift[p] = left ./ root[p, p];
    found[p] = centre[p] + shift[p];
    volume .*= (1 + skew[p] .* own ./ hypotenuse) ./ root[p, p];
    heights -= 0.5 * prior[p, p] .* square(shift[p]);
    for (q in p + 1 : P * correlated) heights -= prior[q, p] .* shift[p] .* shift[q];
  }
  if (depths[1]) {
    // The curves divide a unit's likelihood between its parts.
    array[depths[1]] int other = linspaced_int_array(depths[1], 1, depths[1]);
    vector[depths[1]] own = curves_at(found[1 : P, other], precision, pull, height);
    vector[V] totals = ones_vector(V);
    for (n in depths) {
      array[n] int theirs = following[other[1 : n]];
      other[1 : n] = theirs;
      totals[theirs] = totals[theirs]
                       + exp(fmin(curves_at(found[1 : P, theirs], precision, pull, height) - own[theirs], 300));
    }
    volume ./= totals;
  }
  found[P + 1] = heights + log(volume);
  return found;
}

// The sum of the units' log densities.
real add_parts(vector heights, array[] int following, int divided) {
  real total = sum(heights[divided + 1 : ]);
  for (v in 1 : divided) {
    if (following[v] < v) total += log_sum_exp(heights[following[v] : v]);
  }
  return total;
}
