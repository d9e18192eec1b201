from analytics.results.result import Result
from analytics.evaluation.metrics import add_metrics_table
SENSOR="Sensor"
def report(trial,sensor,choice,options):
    r=Result(title="x",inputs=choice["candidates"],findings=[trial.verdict]); add_metrics_table(r,trial.measured,{SENSOR:trial.estimates.estimate}|trial.held_out.estimates)
    r.add_headline("coverage",trial.coverage)
    return r
