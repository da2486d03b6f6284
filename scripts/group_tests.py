from trialwise.analysis.estimates import estimate, marked
from trialwise.analysis.groups import behaviour, group_tests
from trialwise.analysis.reliability import retest
from trialwise.analysis.settings import Groups
from trialwise.analysis.stepwise import selected_model
from trialwise.core.columns import SEQUENCE, groups_of
from trialwise.core.model import Model
from trialwise.core.task import Task
from trialwise.inference.agent import Agent
from trialwise.inference.settings import Assumptions
from trialwise.job import Job


def main(
    job: Job,
    models: list[Model],
    task: Task,
    assumptions: Assumptions,
    groups: Groups,
    interval: float,
    least_recovery: float,
) -> None:
    trials, subjects = job.trials(), job.read("subjects")
    agent, group = Agent(selected_model(job.read("steps"), models), trials), groups_of(subjects)
    estimates = estimate(agent, trials, subjects, assumptions, groups)
    values = estimates.values
    condition = trials.groupby(SEQUENCE)["condition"].first() if "condition" in trials else None
    labelled = (
        (values if condition is None else values.join(condition)).reset_index().join(group, on="subject")
    )
    signed = [*task.signed, *agent.model.learner.signed]
    tests = group_tests(values, group, condition, groups, signed, interval)
    tables = {
        "sequence_measures": labelled,
        "group_tests": marked(tests, estimates, least_recovery).assign(model=agent.model.name),
        "reliability": retest(agent, behaviour(task, trials), subjects, assumptions, interval, job.rng),
    }
    job.write(tables)
