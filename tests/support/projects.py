"""Small generated packages, and commands run in processes of their own."""

import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from textwrap import dedent

import phi_sim
from generator.commands import main

ROOT = Path(__file__).resolve().parents[2]


def generate(folder, ops, compat=""):
    """Write a spec, generate it, and return the folder of the package."""
    folder.mkdir(exist_ok=True)
    (folder / "ops.yaml").write_text(dedent(ops), encoding="utf-8")
    (folder / "op_compat.yaml").write_text(dedent(compat), encoding="utf-8")
    assert main(["generate", str(folder)]) == 0
    return folder / "generated"


def load(folder, ops, compat=""):
    return phi_sim.load_ops(generate(folder, ops, compat))


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def run(*words, cwd, check=True, **env):
    clean = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
    done = subprocess.run(
        list(map(str, words)), cwd=cwd, env=clean | env, capture_output=True, text=True
    )
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def python(*words, cwd, **options):
    return run(sys.executable, *words, cwd=cwd, PYTHONPATH=str(ROOT), **options)


def opgen(*words, cwd, **options):
    return python("-m", "generator", *words, cwd=cwd, **options)


class Environment:
    """A new venv that sees the running one's packages, but not its .pth files.

    An editable install of this project is such a file, so it stays out of sight.
    """

    def __init__(self, folder):
        venv.create(folder, symlinks=os.name != "nt")
        scheme = "nt" if os.name == "nt" else "posix_prefix"
        paths = sysconfig.get_paths(scheme, {"base": folder, "platbase": folder})
        self.scripts = Path(paths["scripts"])
        self.python = self.scripts / "python"
        shared = {sysconfig.get_path("purelib"), sysconfig.get_path("platlib")}
        self.see(*shared, site=Path(paths["purelib"]))

    def see(self, *folders, site=None):
        self.site = site or self.site
        with (self.site / "shared.pth").open("a", encoding="utf-8") as file:
            file.writelines(f"{folder}\n" for folder in folders)

    def pip(self, command, *words):
        offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]
        extra = ["--ignore-installed", "--no-compile"] * (command == "install")
        run(self.python, "-m", "pip", command, *offline, *extra, *words, cwd=self.site)
