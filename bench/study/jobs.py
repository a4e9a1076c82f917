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


def measure_homology(bench: Bench, vertices: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        maps = []
        for k in range(1, vertices // 2):
            path = Path(folder, f"d{k}.sms")
            job = f"print:matching:{vertices}:{k}"
            path.write_text(bench.run("exactmat-sparse", "cpu", "Z", job))
            maps.append(str(path))
        line = bench.run("exactmat-jobs", "homology", *maps)
        if peer := os.environ.get("SMITH_PEER"):
            start = time.monotonic()
            subprocess.run([peer, *maps], check=True, capture_output=True)
            seconds = time.monotonic() - start
            line = line.removesuffix(",\n") + f"{Path(peer).name},{seconds:.4g}\n"
    return line


def measure(bench: Bench, device: str) -> str:
    text = "job,size,first,later,cpu,peer,peer_seconds\n"
    for job, (full, quick, _) in JOBS.items():
        size = quick if bench.quick else full
        text += f"{job},{size},"
        if job == "homology":
            text += measure_homology(bench, size)
        else:
            text += bench.run("exactmat-jobs", job, str(size))
    return text


def plot(rows: dict[str, list[Row]], folder: Path) -> None:
    jobs = [row for row in rows["gpu"] if row["peer"]]
    titles = [JOBS[row["job"]][2].format(row["size"]) for row in jobs]
    ours, cpu, peer = (
        [float(row[column]) for row in jobs]
        for column in ("later", "cpu", "peer_seconds")
    )
    with panels(folder / "jobs.svg", 1, 1, (8.0, 2.6)) as (axes,):
        axes.hlines(titles, list(map(min, ours, cpu)), peer, color="#cccccc", zorder=1)
        axes.scatter(ours, titles, color=COLOURS[0], label="exactmat with a GPU")
        axes.scatter(
            cpu, titles, color=COLOURS[1], marker="x", label="on the CPU alone"
        )
        axes.scatter(peer, titles, color=PEER_COLOUR, label="the peer")
        for place, row in enumerate(jobs):
            axes.text(1.2 * peer[place], place, row["peer"], va="center")
        axes.set(
            xscale="log", xlabel="seconds, from the host's data to the host's data"
        )
        axes.xaxis.set_major_formatter("{x:g}")
        axes.minorticks_off()
        axes.margins(x=0.15, y=0.15)
        axes.invert_yaxis()
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncol=3)


WHOLE_JOBS = Study("jobs", "whole jobs, beside peers", measure, plot, devices=("gpu",))
