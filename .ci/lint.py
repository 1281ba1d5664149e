#!/usr/bin/env python3
"""usage: lint.py BUILD JOBS [PATH...]

Runs clang-format and clang-tidy on all code, or on the code under the given paths. A clean
clang-tidy result is remembered under a hash of everything that could change it.
"""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "rowloom-tidy"
TIDY = ["clang-tidy-19", "--quiet", "--extra-arg=-Wno-unknown-warning-option"]


def output(command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


@functools.cache
def digest(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def cache_key(entry, tool):
    command = shlex.split(entry["command"])
    at = command.index("-o")
    del command[at:at + 2]
    rule = output(command + ["-M"], cwd=entry["directory"]).replace("\\\n", " ")
    inputs = [digest(Path(entry["directory"], name)) for name in shlex.split(rule)[1:]]
    text = json.dumps([tool, command, inputs]).replace(str(ROOT), "")
    return hashlib.sha256(text.encode()).hexdigest()


def tidy(build, tool, entry):
    """Returns whether the file is clean."""
    stamp = CACHE / cache_key(entry, tool)
    if stamp.exists():
        return True
    result = subprocess.run(TIDY + ["-p", build, entry["file"]], text=True, capture_output=True)
    if result.returncode:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def generate_headers(build):
    lines = output(["ninja", "-C", build, "-t", "targets", "all"]).splitlines()
    targets = [line.split(": ")[0] for line in lines]
    output(["ninja", "-C", build] + [t for t in targets if t.endswith(".pb.h") and t[0] != "/"])


def main():
    build, jobs, paths = sys.argv[1], int(sys.argv[2]), sys.argv[3:]
    names = output(["git", "ls-files", "--cached", "--others", "--exclude-standard", "--", *paths])
    files = [ROOT / name for name in names.splitlines() if name.endswith((".cc", ".h", ".proto"))]
    files = [file for file in files if file.exists()]
    formatted = subprocess.run(["clang-format-19", "--dry-run", "--Werror", *files]).returncode == 0

    generate_headers(build)
    database = json.loads(Path(build, "compile_commands.json").read_text())
    entries = {Path(entry["file"]).resolve(): entry for entry in database}
    sources = [file for file in files if file.suffix == ".cc"]
    if unbuilt := [str(source) for source in sources if source not in entries]:
        sys.exit(f"no target builds {', '.join(unbuilt)}")

    CACHE.mkdir(parents=True, exist_ok=True)
    tool = [TIDY, output([TIDY[0], "--version"]).splitlines()[0], digest(ROOT / ".clang-tidy")]
    with ThreadPoolExecutor(jobs) as pool:
        clean = list(pool.map(lambda source: tidy(build, tool, entries[source]), sources))
    print(f"clang-format: {len(files)} files, {'clean' if formatted else 'run ./dev format'}")
    print(f"clang-tidy: {sum(clean)} of {len(clean)} files clean")
    sys.exit(0 if formatted and all(clean) else 1)


if __name__ == "__main__":
    main()
