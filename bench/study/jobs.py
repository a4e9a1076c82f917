"""The study of exactmat-jobs: whole jobs from the host's data, each beside a peer.

The peer for homology is the program that $SMITH_PEER names, if any. It is given the boundary
maps as SMS files, and is to find their Smith forms.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from study.frame import COLOURS, PEER_COLOUR, Bench, Row, Study, panels

# The size of each job, a quick one, and its title.
JOBS = {
    "charpoly": (2000, 100, "Characteristic polynomial mod 2^31-1, n = {}"),
    "smith": (600, 50, "Smith form over Z, 8 bits, n = {}"),
    "homology": (11, 7, "Homology of the matchings on {} vertices"),
    "kernel": (20000, 640, "Kernel over GF(2), n x 2n, n = {}"),
    "product": (4096, 100, "Product over Z, 128 bits, n = {}"),
}


def measure_homology(bench: Bench, device: str, vertices: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        maps = []
        for k in range(1, vertices // 2):
            path = Path(folder, f"d{k}.sms")
            job = f"print:matching:{vertices}:{k}"
            path.write_text(bench.run("exactmat-sparse", "cpu", "Z", job))
            maps.append(str(path))
        line = bench.run("exactmat-jobs", device, "homology", *maps)
        if peer := os.environ.get("SMITH_PEER"):
            start = time.monotonic()
            subprocess.run([peer, *maps], check=True, capture_output=True)
            seconds = time.monotonic() - start
            line = line.removesuffix(",\n") + f"{Path(peer).name},{seconds:.4g}\n"
    return line


def measure(bench: Bench, device: str) -> str:
    device = "auto" if device == "gpu" else device  # as most users have it
    text = "job,size,threads,first,later,peer,peer_seconds\n"
    for job, (full, quick, _) in JOBS.items():
        size = quick if bench.quick else full
        text += f"{job},{size},"
        if job == "homology":
            text += measure_homology(bench, device, size)
        else:
            text += bench.run("exactmat-jobs", device, job, str(size))
    return text


def plot(rows: dict[str, list[Row]], folder: Path) -> None:
    with panels(folder / "jobs.svg", len(rows), 1, (8.0, 2.4)) as grid:
        for axes, (device, all_jobs) in zip(grid, rows.items(), strict=True):
            jobs = [row for row in all_jobs if row["peer"]]
            titles = [JOBS[row["job"]][2].format(row["size"]) for row in jobs]
            ours = [float(row["later"]) for row in jobs]
            peer = [float(row["peer_seconds"]) for row in jobs]
            axes.hlines(titles, ours, peer, color="#cccccc", zorder=1)
            axes.scatter(ours, titles, color=COLOURS[0])
            axes.scatter(peer, titles, color=PEER_COLOUR)
            for place, row in enumerate(jobs):
                axes.text(
                    ours[place] / 1.15, place, "exactmat", ha="right", va="center"
                )
                axes.text(peer[place] * 1.15, place, row["peer"], va="center")
            with_gpu = " and a GPU" if device == "gpu" else ""
            axes.set(
                xscale="log", xlabel=f"seconds on {jobs[0]['threads']} cores{with_gpu}"
            )
            axes.xaxis.set_major_formatter("{x:g}")
            axes.minorticks_off()
            axes.margins(x=0.25, y=0.15)
            axes.invert_yaxis()


WHOLE_JOBS = Study("jobs", "whole jobs, beside peers", measure, plot)
