# Why a number here may differ from the one printed in Wolpe (2022). Keys are used in wolpe2022_printed.csv.
navon_order: >-
  The two pairs with no-target trials appear to have changed places in print. The correlation of global with
  local reproduces, and its p is within 0.02.
information: >-
  Mutual information is estimated from nearest neighbours with random jitter, so it varies with the seed and with
  how ties and categories are treated.
ties: >-
  The F values of the times reproduce. Six of the other seven numeric ones reproduce once subjects who tie with
  another on both the covariate and accuracy are counted once, as the last column shows, and the Navon difference
  comes closer. Here every subject counts, and categories are tested by one-way ANOVA.
ranks: >-
  The thesis counts ranks from 0 among 16 covariates. Here they count from 1 among 22, and follow from
  different F values.
waic: >-
  The printed values are on the elpd scale, where higher is better, so the lowest is the weakest fit rather than
  the best. They also rest on choices coded from the files' rule labels, which do not match the rule that was
  rewarded. Here the rule is decoded from the cards, and the covariate enters the hierarchy, since a constant
  added to every action's value cancels in the softmax.
posterior: >-
  The thesis reads this range from a plot of draws, fitted to a table that its author coded. Here it is the 90%
  interval of the population median, from choices decoded from the cards.
sample: >-
  These describe a random sample of 100, which is not the same draw here, and a fit to differently coded choices.
agreement: >-
  The thesis compares simulated choices with people's own, without saying whether they were drawn or the likeliest,
  so both readings are given, as means over people. It fitted differently coded choices, and its random sample is
  another draw.
