"""Say that a draft's labels are right, so that it is scored. With no id, list the drafts."""

import argparse
import re

from ..errors import ReconError, choices
from ..files import read_bytes, write_whole
from ..reports.text import safe
from ..run.project import Project

_DRAFT_LINE = re.compile(rb"^draft *= *true[ \t]*\r?\n", re.MULTILINE)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE")
    parser.add_argument("ids", nargs="*", metavar="ID")


def run(args: argparse.Namespace) -> int:
    project = Project.find()
    cases = project.cases(project.suite(args.suite))
    drafts = {case.id: case for case in cases if case.is_draft}
    if not args.ids:
        listed = [safe(f"{case.id}  {project.place(case)}") for case in drafts.values()]
        print("\n".join(listed) or "There are no drafts.")
    confirmed = {}
    for case_id in args.ids:
        if case_id not in drafts:
            raise ReconError(f"There is no draft {case_id!r}. {choices(case_id, drafts)}")
        case = drafts[case_id]
        if not case.expected:
            raise ReconError(f"{project.place(case)}: there are no labels. Add them first.")
        confirmed[case.file], lines = _DRAFT_LINE.subn(b"", read_bytes(project.root / case.file))
        if case.line or lines != 1:
            raise ReconError(f"{project.place(case)}: remove this case's `draft` mark there.")
    for file, data in confirmed.items():
        write_whole(project.root / file, data)
        print("Confirmed", safe(file))
    return 0
