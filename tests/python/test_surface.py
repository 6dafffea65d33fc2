"""What users' programs rely on. A line of surface.txt is never removed; new ones are added."""

import inspect
import os
import re
import subprocess
import unittest
from pathlib import Path

import warpwheel

PROGRAM = Path(os.environ["WARPWHEEL"])
DATA = Path(__file__).parent.parent / "data"


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def python_names():
    def shape(function):
        parameters = inspect.signature(function).parameters.values()
        return ", ".join(str(p.replace(annotation=p.empty)) for p in parameters)

    for name in warpwheel.__all__:
        value = getattr(warpwheel, name)
        assert value.__doc__, name
        yield f"python {name}({shape(value)})"
        for member in vars(value) if inspect.isclass(value) else ():
            if member[0] != "_":
                own = getattr(value, member)
                yield f"python {name}.{member}" + (f"({shape(own)})" if callable(own) else "")


def symbols():
    for name in "c", "cubwt", "sais":
        library = PROGRAM.parent / f"libwarpwheel-{name}.so.0"
        for line in output_of("nm", "-D", "--defined-only", library).splitlines():
            yield f"{library.name} {line.split()[-1]}"


def flags():
    commands = output_of(PROGRAM, "--help").split("Subcommands:")[1].split("Examples:")[0]
    for command in re.findall(r"^  ([a-z-]+)", commands, re.M):
        for names in re.findall(r"^  (-\S+)", output_of(PROGRAM, command, "--help"), re.M):
            yield from (f"warpwheel {command} {name}" for name in names.split(","))


class Surface(unittest.TestCase):
    def test_it_is_as_pinned(self):
        self.maxDiff = None
        pinned = (DATA / "surface.txt").read_text().splitlines()
        self.assertEqual(sorted([*python_names(), *symbols(), *flags()]), pinned)

    def test_the_version_is_one(self):
        root = DATA.parent.parent
        for path in "pyproject.toml", "packaging/conda/recipe.yaml":
            self.assertRegex(
                (root / path).read_text(), rf'version(: | = "){warpwheel.__version__}\b'
            )


if __name__ == "__main__":
    unittest.main()
