// A table's address counts from 0 and is a real number. Stan needs a whole number from 1.
int address(real x) {
  int below = 0;
  while (below + 8 <= x) below += 8;
  return below + 1 + (x > below + 0.5) + (x > below + 1.5) + (x > below + 2.5) + (x > below + 3.5)
         + (x > below + 4.5) + (x > below + 5.5) + (x > below + 6.5);
}

// Stan cannot read a parameter as a plain number, but it can compare one. So 38 comparisons find each
// eta's step on a grid from -8 to 8, whose steps are 6e-11 apart. Its number takes two integers.
// Beyond the grid, Phi_approx is within 1e-21 of 0 or 1.
real on_grid(int coarse, int fine) {
  return coarse / 32768.0 - 8 + fine / 17179869184.0;
}
array[,] int grid_steps(row_vector eta) {
  array[size(eta)] int coarse = zeros_int_array(size(eta));
  array[size(eta), 2] int steps;
  array[size(eta)] int fine = coarse;
  int stride = 262144;
  while (stride > 0) {
    for (s in 1 : size(eta)) coarse[s] += stride * (eta[s] >= on_grid(coarse[s] + stride, 0));
    stride = stride %/% 2;
  }
  stride = 262144;
  while (stride > 0) {
    for (s in 1 : size(eta)) fine[s] += stride * (eta[s] >= on_grid(coarse[s], fine[s] + stride));
    stride = stride %/% 2;
  }
  steps[ : , 1] = coarse;
  steps[ : , 2] = fine;
  return steps;
}
vector natural(array[,] int steps, vector low, vector width) {
  vector[size(steps)] eta;
  for (p in 1 : size(steps)) eta[p] = on_grid(steps[p, 1], steps[p, 2]);
  return low + width .* Phi_approx(eta);
}

// `found` holds a function's value at `point`, and then its gradient there.
real tangent(vector theta, vector point, vector found) {
  return found[1] - dot_product(found[2 : ], point) + dot_product(found[2 : ], theta);
}
