"""`make bench`: the tables of docs/performance.md. Each audit's page names its own benchmark."""

from benchmarks import analyze, page

print("## The engine\n", flush=True)
analyze.main([])
print("\n## In the browser\n", flush=True)
page.main([])
