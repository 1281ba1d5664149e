#!/usr/bin/env python3
"""Checks that includes point only down the floors, and that public headers show nothing private.

Each folder states its floor, public headers and protos in its own CMakeLists.txt.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HIDDEN_LIBRARIES = ("rocksdb/", "roaring", "unicode/", "simdjson", "hwy/")


def listed(cmake, keyword):
    match = re.search(rf"\b{keyword}((?:\s+[a-z_]+\.\w+)+)", cmake)
    return match[1].split() if match else []


def read_folders():
    """Returns each folder's floor, and the folder of each header that is included as rowloom/..."""
    floors, owners = {}, {}
    for path in ROOT.glob("src/*/CMakeLists.txt"):
        folder, cmake = path.parent.name, path.read_text()
        floors[folder] = int(re.search(r"\bFLOOR (\d+)", cmake)[1])
        for header in listed(cmake, "HEADERS"):
            owners[f"rowloom/{header}"] = folder
        for proto in listed(cmake, "PROTOS"):
            owners[f"rowloom/{proto.removesuffix('.proto')}.pb.h"] = folder
    return floors, owners


def faults(path, folder, floors, owners):
    is_public = path.is_relative_to(ROOT / "include")
    for number, line in enumerate(path.read_text().splitlines(), 1):
        match = re.match(r'\s*#\s*include\s+["<]([^">]+)[">]', line)
        if not match:
            continue
        name = match[1]
        place = f"{path.relative_to(ROOT)}:{number}: {name}"
        target = owners.get(name) or name.split("/")[0]
        if name.startswith("../"):
            yield f"{place} must be named from src/ or include/"
        if is_public and name.startswith(HIDDEN_LIBRARIES):
            yield f"{place} is a library that public headers must not show"
        if target not in floors:
            continue
        is_private = not (ROOT / "include" / name).exists()
        if is_private and (is_public or (folder == "cli" and target != "cli")):
            yield f"{place} is not a public header"
        if target != folder and floors[target] >= floors[folder]:
            yield f"{place} is on floor {floors[target]}, not below {folder} on {floors[folder]}"


def main():
    floors, owners = read_folders()
    found = []
    for path in sorted(ROOT.glob("include/rowloom/*.h")):
        folder = owners.get(f"rowloom/{path.name}")
        if folder:
            found += faults(path, folder, floors, owners)
        else:
            found.append(f"{path.relative_to(ROOT)}: no folder lists it under HEADERS")
    for folder in floors:
        for path in sorted((ROOT / "src" / folder).rglob("*")):
            if path.suffix in (".h", ".cc"):
                found += faults(path, folder, floors, owners)
    if found:
        sys.exit("\n".join(found))
    print(f"floors: {len(floors)} folders include only what is below them")


if __name__ == "__main__":
    main()
