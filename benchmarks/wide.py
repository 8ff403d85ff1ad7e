"""Every command at several sizes, to find what outgrows its input: `python benchmarks/wide.py`."""

import argparse
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from peers import project
from timing import HOME, ROOT, environment, timed
from work import invoices

ONE_MEGABYTE = 1_000_000
ON_INVOICES = (
    "recon score --recon-json=right.json",
    "recon score --arm=half --recon-json=half.json",
    "recon score --arm=half --snapshot-update",
    "recon score --arm=half --recon-strict",
    "recon score --recon-inject",
    "recon compare right.json half.json",
    "recon calibrate half.json",
    "recon report half.json --html=board.html --markdown=report.md",
    "recon check",
    "recon decide invoices documents --format=csv",
    "pytest -q",
    "pytest -q --arm=other_half",
)
ON_FILES = ("recon score", "pytest -q")
ON_SHIPPED = ("recon score", "recon check")

Work = tuple[str, Path, tuple[str, ...]]


def invoice_work(size: int) -> Iterator[Work]:
    folder = project("wide", size)
    (folder / "documents").mkdir()
    for number in range(size):
        text = invoices.make_case(number)["text"]
        (folder / f"documents/{number}.txt").write_text(text, encoding="utf-8")
    yield "JSONL", folder, ON_INVOICES
    folder = project("wide", 0)
    (folder / "cases/invoices/all.jsonl").unlink()
    for number in range(size):
        case = invoices.make_case(number)
        labels = "".join(f"{name} = {json.dumps(v)}\n" for name, v in case["expected"].items())
        written = f'text = """\n{case["text"]}"""\n\n[expected]\n{labels}'
        (folder / f"cases/invoices/{case['id']}.toml").write_text(written, encoding="utf-8")
    yield "a file each", folder, ON_FILES


def shipped(programs: Path, suite: str, size: int) -> Path:
    folder = HOME / "projects" / suite
    shutil.rmtree(folder, ignore_errors=True)
    timed([programs / "recon", "init", folder, "--example", suite], HOME)
    shutil.rmtree(folder / "cases")
    shutil.rmtree(folder / "snapshots", ignore_errors=True)
    target = f"--to=cases/{suite}/all.jsonl"
    timed([programs / "recon", "generate", suite, f"--count={size}", "--seed=1", target], folder)
    return folder


def long_packets(programs: Path) -> Iterator[Work]:
    """One packet of each suite, padded to a megabyte with the words of others."""
    for suite in ("withhold", "parts", "benefits"):
        path = shipped(programs, suite, 3000) / f"cases/{suite}/all.jsonl"
        first, *others = map(json.loads, path.read_text(encoding="utf-8").splitlines())
        padding = "\n".join(case["text"].rpartition("CASE NOTES")[2] for case in others)
        first["text"] += (padding * (1 + ONE_MEGABYTE // len(padding)))[:ONE_MEGABYTE]
        path.write_text(json.dumps(first) + "\n", encoding="utf-8")
        yield f"{suite}, 1 MB", path.parents[2], ("recon score",)


def measure(programs: Path, size: int, works: Iterator[Work]) -> None:
    for name, folder, commands in works:
        for command in commands:
            program, *words = command.split()
            run = timed([programs / program, *words], folder)
            if run.status not in (0, 1) or "Traceback" in run.output:
                raise SystemExit(f"{command} broke on {name}:\n{run.output}")
            cost = f"{run.seconds:.2f} s | {run.cpu_seconds:.2f} s | {run.megabytes:.0f} MB"
            print(f"| {size:,} | {name} | `{command}` | {cost} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[100, 10_000, 100_000])
    parser.add_argument("--only", choices=["invoices", "shipped", "long"])
    args = parser.parse_args()
    programs = environment("ours", os.fspath(ROOT))
    print("| Packets | Cases | Command | Wall | CPU | Peak |\n|---|---|---|---|---|---|")
    for size in args.sizes:
        if args.only in (None, "invoices"):
            measure(programs, size, invoice_work(size))
        for suite in ("withhold", "parts", "benefits") if args.only in (None, "shipped") else ():
            folder = shipped(programs, suite, size)
            extra = () if suite == "benefits" else (f"recon hunt {suite} --no-save",)
            measure(programs, size, iter([(suite, folder, ON_SHIPPED + extra)]))
    if args.only in (None, "long"):
        measure(programs, 1, long_packets(programs))


if __name__ == "__main__":
    main()
