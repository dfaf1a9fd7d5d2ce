"""The protocol, and the runner that takes explorers through it.

| To | Use |
|---|---|
| run an experiment | `runner.bench`, `runner.bench_async`, with `settings` |
| read a run | `runs.Run` |
| drive one trajectory from outside, and save it as a run | `exam.Exam` |
| reuse one piece | `prompts.Prompts`, `probing.ProbeBudget`, `grading.Grader`, or all three as `folder.Stage` |
"""
