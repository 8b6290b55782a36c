"""Each audit under `kill -9`, a full disk, and an edited result."""

import json
import shutil
import subprocess
import sys

import pytest

from inspector.files import sha256_of


def test_an_audit_killed_half_way_resumes_to_the_same_result(audit, tmp_path, cli):
    out = tmp_path / "out"
    command = [sys.executable, "-m", "inspector", *audit.words, "--out", out]
    with subprocess.Popen(command) as process:
        try:
            audit.pause_half_way(process, out)
        finally:
            process.kill()
    kept = {path: path.stat().st_mtime_ns for path in audit.shards(out)}
    unfinished = cli("verify", out)
    assert (unfinished.status, "unfinished job" in unfinished.err) == (2, True)
    assert not (out / audit.rows).exists()

    assert cli(*audit.words, "--out", out).status == 0
    audit.assert_same_as_local(out)
    assert kept == {path: path.stat().st_mtime_ns for path in kept}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a mount namespace")
@pytest.mark.parametrize("room", ["8k", "400k"], ids=["among the shards", "among the results"])
def test_a_full_disk_is_named_and_the_job_resumes_when_there_is_room(room, write_jsonl, tmp_path):
    rows = [{"id": n, "evidence": f"a b c {n}", "generation": "a b"} for n in range(2000)]
    source, disk = write_jsonl("in.jsonl", rows), tmp_path / "disk"
    disk.mkdir()
    script = """
        set -e
        mount -t tmpfs -o size="$1" small "$2"
        "$0" -m inspector overlap "$3" --no-cosine --out "$2/out" || echo "status $?"
        find "$2/out" -name '*.partial' -o -name receipt.json -o -name 'per_qa*'
        echo "shards $(find "$2/out" -name '*.rows' | wc -l)"
        mount -o remount,size=20m "$2"
        "$0" -m inspector overlap "$3" --no-cosine --out "$2/out" >/dev/null
        "$0" -m inspector verify "$2/out" >/dev/null
        wc -l <"$2/out/per_qa_leakage.jsonl"
    """
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script]
    ran = subprocess.run(
        [*command, sys.executable, room, disk, source], capture_output=True, text=True
    )
    shards = "shards 0" if room == "8k" else "shards 1"
    assert ran.stdout.splitlines() == ["status 2", shards, "2000"], ran.stderr
    assert "No space left on device" in ran.stderr
    assert "Traceback" not in ran.stderr


@pytest.fixture
def copy(audit, tmp_path):
    return shutil.copytree(audit.local, tmp_path / "copy", ignore=shutil.ignore_patterns(".job"))


def edit_receipt(folder, change):
    receipt = json.loads((folder / "receipt.json").read_text())
    change(receipt)
    (folder / "receipt.json").write_text(json.dumps(receipt))


def test_verify_needs_only_the_results_and_no_model(copy):
    script = (
        "import sys; from inspector.cli.main import main\n"
        "assert main(['verify', sys.argv[1]]) == 0; assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, copy], check=True)


def test_verify_names_a_changed_file_and_the_figures_behind_a_new_hash(audit, copy, cli):
    path = copy / audit.rows
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[1:]))
    changed = cli("verify", copy)
    assert (changed.status, f"File {audit.rows} has changed" in changed.out) == (1, True)

    edit_receipt(copy, lambda receipt: receipt["files"].update({audit.rows: sha256_of(path)}))
    rehashed = cli("verify", copy, "--json")
    problems = json.loads(rehashed.out)["problems"]
    assert rehashed.status == 1
    assert all(problem.startswith("Figure ") for problem in problems)


def test_verify_names_an_invented_figure_and_a_missing_file(audit, copy, cli):
    edit_receipt(copy, lambda receipt: receipt["figures"].update(best=0.99))
    invented = cli("verify", copy)
    assert invented.status == 1
    assert "Figure best: the receipt says 0.99, and the rows give nothing." in invented.out
    (copy / audit.rows).unlink()
    assert f"File {audit.rows} is missing." in cli("verify", copy).out


@pytest.mark.parametrize(
    "content, message",
    [
        (None, "has no receipt.json"),
        ('{"format": 1, "kin', "is not a receipt"),
        ("[]", "is not a receipt"),
        ('{"format": 2}', "Upgrade"),
        ('{"format": 1, "kind": "x", "created": "", "figures": {}, "files": {}}', "unknown kind"),
    ],
)
def test_an_unusable_receipt_is_bad_input(tmp_path, cli, content, message):
    if content:
        (tmp_path / "receipt.json").write_text(content)
    outcome = cli("verify", tmp_path)
    assert (outcome.status, message in outcome.err) == (2, True)
