"""Reading a finished audit back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from inspector.audits.contamination.audit import KIND
from inspector.audits.contamination.figures import Figures
from inspector.audits.contamination.rows import PER_QUESTION
from inspector.audits.contamination.summary import SUMMARY
from inspector.errors import InspectorError
from inspector.files import loads, sha256_of
from inspector.jobs.receipt import Receipt, read_receipt, read_rows
from inspector.sources.values import Record


@dataclass(frozen=True)
class Audit:
    folder: Path
    receipt: Receipt
    summary: Figures

    def rows(self) -> list[Record]:
        return list(read_rows(_unchanged(self.folder, PER_QUESTION, self.receipt)))

    @property
    def has_benchmark(self) -> bool:
        """False for an analysis of saved scores, whose inputs are the pair of files."""
        return len(self.receipt.inputs) == 1

    def benchmark(self) -> Path:
        """The file that was audited, provided that its records are still where they were."""
        if not self.has_benchmark:
            raise InspectorError(
                "This audit analysed saved scores, so it has no benchmark file to clean. "
                "Use Save in Analyze instead."
            )
        source = self.receipt.inputs[0]
        path = Path(source.path)
        if not path.is_file() or sha256_of(path) != source.sha256:
            raise InspectorError(
                f"{path} has moved or changed since the audit. Put it back, or run the audit again."
            )
        return path


def open_audit(folder: str | Path) -> Audit:
    place = Path(folder).expanduser().absolute()
    receipt = read_receipt(place)
    if receipt.kind != KIND:
        raise InspectorError(f"{place} holds results of {receipt.kind}. Open it on that page.")
    return Audit(place, receipt, loads(_unchanged(place, SUMMARY, receipt).read_bytes()))


def finished_audits(folders: Iterable[Path]) -> Iterator[Audit]:
    """Open those of the folders that still hold a whole audit."""
    for folder in dict.fromkeys(folders):
        try:
            yield open_audit(folder)
        except (InspectorError, OSError):
            continue


def _unchanged(folder: Path, name: str, receipt: Receipt) -> Path:
    path = folder / name
    if not path.is_file() or sha256_of(path) != receipt.files.get(name):
        raise InspectorError(
            f"{path} is missing or has changed since the audit. Run the audit again to restore it."
        )
    return path
