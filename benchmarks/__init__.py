"""Speed, memory and quality targets. Run one with `uv run python -m benchmarks.NAME` on an idle machine."""
