"""One module per learner, each mirrored by `stan/<name>.stan`.

A learner is plain arithmetic on `Lanes`, so it runs on several sequences at once and is
differentiated for free. It has no branch on data: `where` chooses lane by lane. It defines

    Slots                                         its inputs; a model frees some and fixes the rest
    encode(trials, model)                         what is on screen, as small integers per trial
    start(p, state, trial)                        the state before the first trial
    probability(p, state, trial, option)          options count from 0
    learn(p, state, trial, choice, reward)        returns the expected value and the prediction error
    value(p, state, trial, k)                     the value of the k-th rule, arm or answer
"""
