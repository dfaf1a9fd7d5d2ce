"""Worlds in other people's tools. Each module named for a library needs the extra of that name.

| Module | Explorer | Protocol |
|---|---|---|
| `play`, `mcp` | a person, an outside agent | `sitting`: a final exam, saved as a run |
| `gymnasium` | a policy | rounds of written probes, then a final exam |
| `inspect`, `verifiers` | the harness's model | `hosted`: the runner's own conversation, with forks |
"""
