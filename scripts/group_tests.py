from trialwise.analysis.estimates import estimate, marked
from trialwise.analysis.groups import behaviour, group_tests
from trialwise.analysis.reliability import retest
from trialwise.analysis.stepwise import selected_model
from trialwise.core.columns import SEQUENCE, groups_of
from trialwise.inference.agent import Agent
from trialwise.job import Job

job = Job()
given, trials, subjects = job.settings, job.trials(), job.read("subjects")
agent, group = Agent(selected_model(job.read("steps"), given.models), trials), groups_of(subjects)
estimates = estimate(agent, trials, subjects, given.assumptions, given.groups)
values = estimates.values
condition = trials.groupby(SEQUENCE)["condition"].first() if "condition" in trials else None
labelled = (values if condition is None else values.join(condition)).reset_index().join(group, on="subject")
signed = [*given.task.signed, *agent.model.learner.signed]
tests = group_tests(values, group, condition, given.groups, signed, given.interval)
tables = {
    "sequence_measures": labelled,
    "group_tests": marked(tests, estimates, given.least_recovery).assign(model=agent.model.name),
    "reliability": retest(
        agent, behaviour(given.task, trials), subjects, given.assumptions, given.interval, job.rng
    ),
}
job.write(tables)
