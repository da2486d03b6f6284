from trialwise.analysis.groups import group_tests, measures
from trialwise.analysis.stepwise import selected_model
from trialwise.core.columns import SEQUENCE, groups_of
from trialwise.job import Job

job = Job()
trials, group = job.trials(), groups_of(job.read("subjects"))
model = selected_model(job.read("steps"), job.settings.models) if job.settings.models else None
values = measures(job.settings.task, trials, model, job.read("fits") if model else None)
condition = trials.groupby(SEQUENCE)["condition"].first() if "condition" in trials else None
labelled = (values if condition is None else values.join(condition)).reset_index().join(group, on="subject")
signed = model.learner.signed if model else ()
tests = group_tests(values, group, condition, job.settings.groups, signed, job.settings.interval)
job.write({"sequence_measures": labelled, "group_tests": tests})
