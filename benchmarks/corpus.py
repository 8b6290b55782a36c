"""Generated runs for the benchmarks: 2 generations of 4 files, with all texts distinct."""

import json
import random
import tempfile
from pathlib import Path

GENERATIONS = {"small": 0.35, "large": 0.6}  # Each one's chance of a correct answer.
FILES = 4
DATA = Path(tempfile.gettempdir(), "inspector-bench")


def write_runs(folder: Path, questions: int, answer_characters: int = 340) -> dict[str, Path]:
    """Write the runs, unless they are there. The default gives about 650 bytes a sample."""
    folder = folder / f"{questions}-{answer_characters}"
    folders = {name: folder / name for name in GENERATIONS}
    if (folder / ".complete").exists():
        return folders
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(2, 8))) for _ in range(5000)]
    prose = " ".join(chance.choices(words, k=200_000))

    def text(start: int, length: int) -> str:
        start %= len(prose) - length
        return prose[start : start + length]

    for name, accuracy in GENERATIONS.items():
        folders[name].mkdir(parents=True, exist_ok=True)
        for seed in range(FILES):
            with (folders[name] / f"output-rs{seed}.jsonl").open("w") as file:
                for number in range(questions):
                    correct = chance.random() < accuracy
                    length = int(answer_characters * (0.5 + chance.random()))
                    answer = text(chance.getrandbits(30), length)
                    sample = {
                        "problem": f"Problem {number}: {text(number * 7919, 170)}?",
                        "generation": f"{answer} ({name} {seed} {number})",
                        "expected_answer": str(number % 997),
                        "predicted_answer": str(number % 997 + (not correct)),
                        "is_correct": correct,
                    }
                    file.write(json.dumps(sample) + "\n")
    (folder / ".complete").touch()
    return folders
