"""The fast fit: each person is integrated out, and the population is fitted to the sum.

`integrals` replaces each sequence's likelihood by the normal curve that gives the same posterior mean and
covariance. `normal` combines those curves in closed form, and `mode` alternates between the two steps. For
one session a person this is exact but for the error of the points. For more it is expectation propagation.
"""
