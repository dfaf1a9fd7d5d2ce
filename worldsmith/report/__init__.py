"""Reports on runs: statistics, tables, charts and the page. Nothing here calls a model.

report = make_report(["runs/one", "runs/two"])
report.write_page("report.html")
report.to_json()["results"][0]["mean"]
"""

from worldsmith.report.document import Report, compare_runs, make_report
from worldsmith.report.leaderboard import Comparison
from worldsmith.report.reading import Runs

__all__ = ["Comparison", "Report", "Runs", "compare_runs", "make_report"]
