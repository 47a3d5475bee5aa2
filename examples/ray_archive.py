"""Reads an archive of scans and PDFs on a Ray cluster, into Parquet with one row for each file.

    pip install "ray[data]"
    python examples/ray_archive.py ARCHIVE_FOLDER OUT_FOLDER

Every node must see both folders. If a worker dies, Ray starts another and gives it the lost files again.
"""

import argparse
import json
import os
from pathlib import Path
from typing import Any

import edgetab

SUFFIXES = {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".pdf"}
FILES_PER_BLOCK = 16


class ReadTables:
    """One for each worker. The Recognizer arrives as its settings, and loads its models there."""

    def __init__(self, recognizer: edgetab.Recognizer) -> None:
        self.recognizer = recognizer

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        try:
            tables, error = list(self.recognizer.extract(row["path"])), ""
        except edgetab.EdgetabError as failure:
            tables, error = [], str(failure)
        return {"path": row["path"], "tables": json.dumps([table.to_rows() for table in tables]), "error": error}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("archive", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--local", action="store_true", help="start a cluster on this machine alone")
    args = parser.parse_args()
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"  # or Ray reports home; docs/embedding.md says what it still does
    import ray

    ray.init("local", include_dashboard=False, _node_ip_address="127.0.0.1") if args.local else ray.init("auto")
    files = [
        {"path": str(path)} for path in sorted(args.archive.resolve().rglob("*")) if path.suffix.lower() in SUFFIXES
    ]
    rows = ray.data.from_items(files, override_num_blocks=len(files) // FILES_PER_BLOCK + 1)
    pool = ray.data.ActorPoolStrategy(size=args.workers)
    read = rows.map(ReadTables, fn_constructor_args=[edgetab.Recognizer(threads=1)], compute=pool, num_cpus=0.5)
    read.write_parquet(str(args.out.resolve()))


if __name__ == "__main__":
    main()
