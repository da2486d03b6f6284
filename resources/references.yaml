# A report lists those that its text cites, as "Name et al., 2009" or "Name and Other (2012)".
ahn2008:
  authors: Ahn, W.-Y. and Busemeyer, J. R. and Wagenmakers, E.-J. and Stout, J. C.
  year: 2008
  title: Comparison of decision learning models using the generalization criterion method
  journal: Cognitive Science
  volume: 32
  pages: 1376-1402
ahn2014:
  authors: Ahn, W.-Y. and Vasilev, G. and Lee, S.-H. and Busemeyer, J. R. and Kruschke, J. K. and Bechara, A. and
    Vassileva, J.
  year: 2014
  title: 'Decision-making in stimulant and opiate addicts in protracted abstinence: Evidence from computational
    modeling with pure users'
  journal: Frontiers in Psychology
  volume: 5
  pages: 849
benjamini1995:
  authors: Benjamini, Y. and Hochberg, Y.
  year: 1995
  title: 'Controlling the false discovery rate: A practical and powerful approach to multiple testing'
  journal: Journal of the Royal Statistical Society, Series B
  volume: 57
  pages: 289-300
bishara2010:
  authors: Bishara, A. J. and Kruschke, J. K. and Stout, J. C. and Bechara, A. and McCabe, D. P. and Busemeyer,
    J. R.
  year: 2010
  title: 'Sequential learning models for the Wisconsin card sort task: Assessing processes in substance dependent
    individuals'
  journal: Journal of Mathematical Psychology
  volume: 54
  pages: 5-13
carpenter2017:
  authors: Carpenter, B. and Gelman, A. and Hoffman, M. D. and Lee, D. and Goodrich, B. and Betancourt, M. and Brubaker,
    M. and Guo, J. and Li, P. and Riddell, A.
  year: 2017
  title: 'Stan: A probabilistic programming language'
  journal: Journal of Statistical Software
  volume: 76
  pages: 1-32
collins2012:
  authors: Collins, A. G. E. and Frank, M. J.
  year: 2012
  title: How much of reinforcement learning is working memory, not reinforcement learning? A behavioral, computational,
    and neurogenetic analysis
  journal: European Journal of Neuroscience
  volume: 35
  pages: 1024-1035
daw2006:
  authors: Daw, N. D. and O'Doherty, J. P. and Dayan, P. and Seymour, B. and Dolan, R. J.
  year: 2006
  title: Cortical substrates for exploratory decisions in humans
  journal: Nature
  volume: 441
  pages: 876-879
daw2011:
  authors: Daw, N. D. and Gershman, S. J. and Seymour, B. and Dayan, P. and Dolan, R. J.
  year: 2011
  title: Model-based influences on humans' choices and striatal prediction errors
  journal: Neuron
  volume: 69
  pages: 1204-1215
denouden2013:
  authors: den Ouden, H. E. M. and Daw, N. D. and Fernandez, G. and Elshout, J. A. and Rijpkema, M. and Hoogman,
    M. and Franke, B. and Cools, R.
  year: 2013
  title: Dissociable effects of dopamine and serotonin on reversal learning
  journal: Neuron
  volume: 80
  pages: 1090-1100
flashman1991:
  authors: Flashman, L. A. and Horner, M. D. and Freides, D.
  year: 1991
  title: Note on scoring perseveration on the Wisconsin Card Sorting Test
  journal: The Clinical Neuropsychologist
  volume: 5
  pages: 190-194
gluck2002:
  authors: Gluck, M. A. and Shohamy, D. and Myers, C.
  year: 2002
  title: How do people solve the "weather prediction" task? Individual variability in strategies for probabilistic
    category learning
  journal: Learning & Memory
  volume: 9
  pages: 408-418
guitartmasip2012:
  authors: Guitart-Masip, M. and Huys, Q. J. M. and Fuentemilla, L. and Dayan, P. and Duzel, E. and Dolan, R. J.
  year: 2012
  title: 'Go and no-go learning in reward and punishment: Interactions between affect and effect'
  journal: NeuroImage
  volume: 62
  pages: 154-166
haines2018:
  authors: Haines, N. and Vassileva, J. and Ahn, W.-Y.
  year: 2018
  title: 'The outcome-representation learning model: A novel reinforcement learning model of the Iowa gambling task'
  journal: Cognitive Science
  volume: 42
  pages: 2534-2561
heaton1993:
  authors: Heaton, R. K. and Chelune, G. J. and Talley, J. L. and Kay, G. G. and Curtiss, G.
  year: 1993
  title: 'Wisconsin Card Sorting Test manual: Revised and expanded'
  publisher: Psychological Assessment Resources
hoffman2014:
  authors: Hoffman, M. D. and Gelman, A.
  year: 2014
  title: 'The No-U-Turn sampler: Adaptively setting path lengths in Hamiltonian Monte Carlo'
  journal: Journal of Machine Learning Research
  volume: 15
  pages: 1593-1623
holm1979:
  authors: Holm, S.
  year: 1979
  title: A simple sequentially rejective multiple test procedure
  journal: Scandinavian Journal of Statistics
  volume: 6
  pages: 65-70
lakens2017:
  authors: Lakens, D.
  year: 2017
  title: 'Equivalence tests: A practical primer for t tests, correlations, and meta-analyses'
  journal: Social Psychological and Personality Science
  volume: 8
  pages: 355-362
li2011:
  authors: Li, J. and Schiller, D. and Schoenbaum, G. and Phelps, E. A. and Daw, N. D.
  year: 2011
  title: Differential roles of human striatum and amygdala in associative learning
  journal: Nature Neuroscience
  volume: 14
  pages: 1250-1252
molder2021:
  authors: Mölder, F. and Jablonski, K. P. and Letcher, B. and others
  year: 2021
  title: Sustainable data analysis with Snakemake
  journal: F1000Research
  volume: 10
  pages: 33
piray2019:
  authors: Piray, P. and Dezfouli, A. and Heskes, T. and Frank, M. J. and Daw, N. D.
  year: 2019
  title: Hierarchical Bayesian inference for concurrent model fitting and comparison for group studies
  journal: PLOS Computational Biology
  volume: 15
  pages: e1007043
rigoux2014:
  authors: Rigoux, L. and Stephan, K. E. and Friston, K. J. and Daunizeau, J.
  year: 2014
  title: Bayesian model selection for group studies - revisited
  journal: NeuroImage
  volume: 84
  pages: 971-985
rouder2009:
  authors: Rouder, J. N. and Speckman, P. L. and Sun, D. and Morey, R. D. and Iverson, G.
  year: 2009
  title: Bayesian t tests for accepting and rejecting the null hypothesis
  journal: Psychonomic Bulletin & Review
  volume: 16
  pages: 225-237
steinke2020:
  authors: Steinke, A. and Lange, F. and Kopp, B.
  year: 2020
  title: Parallel model-based and model-free reinforcement learning for card sorting performance
  journal: Scientific Reports
  volume: 10
  pages: 15464
stephan2009:
  authors: Stephan, K. E. and Penny, W. D. and Daunizeau, J. and Moran, R. J. and Friston, K. J.
  year: 2009
  title: Bayesian model selection for group studies
  journal: NeuroImage
  volume: 46
  pages: 1004-1017
vehtari2017:
  authors: Vehtari, A. and Gelman, A. and Gabry, J.
  year: 2017
  title: Practical Bayesian model evaluation using leave-one-out cross-validation and WAIC
  journal: Statistics and Computing
  volume: 27
  pages: 1413-1432
vehtari2021:
  authors: Vehtari, A. and Gelman, A. and Simpson, D. and Carpenter, B. and Bürkner, P.-C.
  year: 2021
  title: 'Rank-normalization, folding, and localization: An improved R-hat for assessing convergence of MCMC'
  journal: Bayesian Analysis
  volume: 16
  pages: 667-718
worthy2013:
  authors: Worthy, D. A. and Pang, B. and Byrne, K. A.
  year: 2013
  title: Decomposing the roles of perseveration and expected value representation in models of the Iowa gambling
    task
  journal: Frontiers in Psychology
  volume: 4
  pages: 640
wolpe2022:
  authors: Wolpe, Z.
  year: 2022
  title: 'Computational psychiatry: Neuropsychological Bayesian reinforcement learning'
  publisher: Minor dissertation, University of Cape Town
