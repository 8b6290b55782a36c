"""The Retrieval tab's element ids, and the names of its two kinds of job."""

SCORE_JOB = "retrieval"
RUN_JOB = "retrieval-run"

RUNS = "retrieval-runs"
GOLD = "retrieval-gold"
CUTOFFS = "retrieval-cutoffs"
MISSING = "retrieval-missing"
SCORE_OUT = "retrieval-score-out"

DATASET = "retrieval-dataset"
RETRIEVER = "retrieval-retriever"
LIMIT = "retrieval-limit"
RUN_OUT = "retrieval-run-out"

FOLDER = "retrieval-folder"
COMPARE = "retrieval-compare"
RUN = "retrieval-run"
BASIS = "retrieval-basis"
K = "retrieval-k"
RESULTS = "retrieval-results"
CURVE = "retrieval-curve"
