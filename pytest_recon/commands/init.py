"""Write a small working suite into this folder. Nothing that exists is changed."""

import argparse
from pathlib import Path

from ..errors import ReconError, choices
from ..files import read_text, read_toml
from ..run.project import HOOK, SUITE_FILE

_PACKAGE = Path(__file__).parent.parent
_STARTER = _PACKAGE / "starter"
_REGISTER = """\
from pytest_recon import Suite
from rulebooks.{name} import suite


def pytest_recon_suites() -> list[Suite]:
    return [suite]
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="default: here")
    parser.add_argument("--example", metavar="NAME", help="copy a shipped suite instead")


def run(args: argparse.Namespace) -> int:
    if args.example:
        name, files = args.example, _example(args.example)
        declaration = _REGISTER.format(name=name)
    else:
        name, files = "claims", _tree(_STARTER / "cases", "cases/claims")
        declaration = read_text(_STARTER / "claims.py.txt")
    install(args.folder, name, declaration, files)
    print("Next: pytest --arm=floor")
    return 0


def install(root: Path, name: str, declaration: str, files: dict[str, bytes]) -> None:
    """Write a suite's files and the module that registers it, or refuse before writing any."""
    for folder in (root / "cases" / name, root / "rulebooks" / name):
        if folder.exists():
            raise ReconError(
                f"{folder} exists, so nothing was written. Move it, or init elsewhere."
            )
    home = f"cases/{name}/{SUITE_FILE}" if (root / "conftest.py").exists() else "conftest.py"
    arms = read_text(_STARTER / "arms.toml")
    files = {home: declaration.encode(), **files}
    files |= {"pyproject.toml": f"[tool.pytest.ini_options]\n\n{arms}".encode()}
    files |= {".gitignore": b".env\n__pycache__/\n"}
    if any((root / each).exists() for each in ("pytest.ini", "tox.ini", "setup.cfg")):
        files["pyproject.toml"] = arms.encode()  # pytest's settings stay where they are
    new = {path: data for path, data in files.items() if not (root / path).exists()}
    for path, data in new.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        with (root / path).open("xb") as file:
            file.write(data)
    print("Wrote", ", ".join(dict.fromkeys("/".join(path.split("/")[:2]) for path in new)))
    if home != "conftest.py":
        print(f"conftest.py is as it was; {HOOK} for this suite is in {home}.")
    if "recon" not in read_toml(root / "pyproject.toml").get("tool", {}):
        print(f"For a live run, add this to pyproject.toml:\n\n{arms}")


def _example(name: str) -> dict[str, bytes]:
    # A checkout holds the suites beside the package, and a wheel inside it.
    shipped = _PACKAGE / "examples" if (_PACKAGE / "examples").is_dir() else _PACKAGE.parent
    names = sorted(path.parent.name for path in shipped.glob("rulebooks/*/__init__.py"))
    if name not in names:
        raise ReconError(f"There is no example {name!r}. {choices(name, names)}")
    files = {"rulebooks/__init__.py": b""}
    for folder in (f"rulebooks/{name}", f"cases/{name}"):
        files |= _tree(shipped / folder, folder)
    baseline = f"snapshots/{name}/baselines/floor.ambr"
    if (shipped / baseline).exists():
        files[baseline] = (shipped / baseline).read_bytes()
    return files


def _tree(source: Path, target: str) -> dict[str, bytes]:
    return {
        f"{target}/{path.relative_to(source).as_posix()}": path.read_bytes()
        for path in sorted(source.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts
    }
