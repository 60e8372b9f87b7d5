"""The time and the memory of `status` and `report` on a count of order 6 in 100,000 shards.

    python3 benches/shards.py target/release/magicount [OTHER_BINARY]...

It makes up the shards' files, with the 24 records that a finished one has, in about 1 GB of a
temporary folder. Ten shards are missing, so no total is compared with the published one.
"""

import hashlib
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHARDS = 100_000
PARTS = 581_028_544_512
NAME = f"count-v1-magic-6-588d67b447b0a734-of-{SHARDS}"


def line(fields: dict[str, object]) -> str:
    body = json.dumps(fields, separators=(",", ":"))[:-1]
    return f'{body},"check":"{hashlib.sha256(body.encode()).hexdigest()[:16]}"}}\n'


def record(shard: int, parts: int) -> str:
    mean = random.randrange(2 * 10**8, 3 * 10**8)
    sums = [f"{parts * mean**power * power**3:#x}p0" for power in range(1, 5)]
    return line(
        {
            "sampler": NAME,
            "seed": str(shard),
            "version": "0.3.0",
            "tally": {"trials": parts, "hits": (parts + 1) // 2, "sums": sums},
            "cpu_seconds": parts * 0.0205123,
            "wall_seconds": parts * 0.0025641,
            "abandoned_seconds": 0.0,
        }
    )


def write_shard(folder: Path, shard: int) -> None:
    parts = (PARTS - shard + SHARDS - 1) // SHARDS
    lengths = [2**power for power in range(parts.bit_length())] + [parts]
    started = 1_790_000_000_000 + shard
    stops = {"trials": PARTS, "seconds": None, "precision": None}
    job = {"started": started, "sampler": NAME, "stops": stops}
    computer = {
        "release": "0.3.0",
        "processor": "A processor of some make, at 2.60 GHz",
    }
    task = job | {
        "id": f"{random.getrandbits(64):016x}",
        "saves": 3700,
        "kind": "count",
        "computer": computer | {"backend": "avx512", "host": f"node{shard % 1000}"},
        "pid": 4000 + shard,
        "slurm_job": f"{4711 + shard // 1000}_{shard % 1000}",
        "seeds": str(shard),
        "stops": stops | {"trials": parts},
        "saved": started + 14_900_000,
        "seconds": 14_900.0,
        "trials": parts,
        "trials_per_second": 390.0,
        "finished": True,
    }
    opening = {"format": 2, "version": "0.3.0", "problem": "magic-6"}
    header = line(opening | {"jobs": [job], "records": len(lengths), "tasks": [task]})
    name = f"magicount-0002{random.getrandbits(48):012x}000e74{shard:06x}0000.jsonl"
    (folder / name).write_text(
        header + "".join(record(shard, n) for n in lengths) + header
    )


def measure(binary: str, command: str, folder: Path) -> None:
    with tempfile.TemporaryFile() as output:
        began = time.monotonic()
        child = subprocess.Popen(
            [binary, command, folder], stdout=output, stderr=output
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.monotonic() - began
        output.seek(0)
        lines = len(output.readlines())
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    code = os.waitstatus_to_exitcode(status)
    print(
        f"{command} {seconds:6.1f} s {megabytes:6.0f} MB {lines:7} lines, exit {code}: {binary}"
    )


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    random.seed(1)
    with tempfile.TemporaryDirectory() as scratch:
        for shard in range(SHARDS - 10):
            write_shard(Path(scratch), shard)
        for command in ["status", "report"]:
            for binary in sys.argv[1:]:
                measure(binary, command, Path(scratch))


if __name__ == "__main__":
    main()
