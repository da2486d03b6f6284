// A table's address counts from 0 and is a real number. Stan needs a whole number from 1.
int address(real x) {
  int below = 0;
  while (below + 8 <= x) below += 8;
  return below + 1 + (x > below + 0.5) + (x > below + 1.5) + (x > below + 2.5) + (x > below + 3.5)
         + (x > below + 4.5) + (x > below + 5.5) + (x > below + 6.5);
}

// Stan cannot read a parameter as a plain number, but it can compare one. So thirty comparisons find
// each eta's step on a grid from -16 to 16, whose steps are 3e-8 apart.
real on_grid(int step) {
  return step / 33554432.0 - 16;
}
array[] int grid_steps(row_vector eta) {
  array[size(eta)] int steps = zeros_int_array(size(eta));
  int stride = 536870912;
  while (stride > 0) {
    for (s in 1 : size(eta)) {
      steps[s] += stride * (eta[s] >= on_grid(steps[s] + stride));
    }
    stride = stride %/% 2;
  }
  return steps;
}
vector natural(array[] int steps, vector low, vector width) {
  return low + width .* Phi_approx((to_vector(steps) + 0.5) / 33554432.0 - 16);
}

// `found` holds a function's value at `point`, and then its gradient there.
real tangent(vector theta, vector point, vector found) {
  return found[1] - dot_product(found[2 : ], point) + dot_product(found[2 : ], theta);
}
