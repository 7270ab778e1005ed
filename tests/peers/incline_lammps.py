#!/usr/bin/env python3
"""Runs `bench granular/spheres-32k-cpu` in LAMMPS, from the grains in our CSV export. Prints grain-steps per second.

Usage: incline_lammps.py GRAINS.csv PAIR_STYLE RANKS WIDTH HEIGHT SLOPE TIME_STEP YOUNG FRICTION RESTITUTION STEPS
"""

import csv
import math
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

DENSITY = 2500
POISSON = 0.3
WINDOWS = 5


def data_file(grains: list[dict[str, str]], width: float, height: float) -> str:
    """Grains at rest are the rough base, and get type 2."""
    atoms, velocities = [], []
    for number, grain in enumerate(grains, 1):
        motion = [grain[f"{name}_{axis}"] for name in ("velocity", "spin") for axis in "xyz"]
        kind = 1 if any(map(float, motion)) else 2
        atoms.append(f"{number} {kind} {grain['diameter']} {DENSITY} {grain['x']} {grain['y']} {grain['z']}")
        velocities.append(f"{number} {' '.join(motion)}")
    sides = [f"{-width / 2} {width / 2} {axis}lo {axis}hi" for axis in "xy"] + [f"0 {height} zlo zhi"]
    head = ["Incline", "", f"{len(grains)} atoms", "2 atom types", *sides]
    return "\n".join([*head, "", "Atoms", "", *atoms, "", "Velocities", "", *velocities, ""])


def contact_law(style: str, young: float, friction: float, restitution: float, diameter: float) -> str:
    if style == "granular":
        return f"""pair_style granular
pair_coeff * * hertz/material {young} {restitution} {POISSON} tangential mindlin_rescale/force NULL 0.3 {friction} &
  damping tsuji limit_damping"""
    # The same springs. This faster style's dashpot is viscous, and is matched to ours at an overlap of 0.1%.
    normal = 2 * young / (3 * (1 - POISSON**2))
    shear = 2 * young / ((2 - POISSON) * (1 + POISSON))
    mass = DENSITY * math.pi / 12 * diameter**3
    ratio = -math.log(restitution) / math.hypot(math.pi, math.log(restitution))
    damping = ratio * math.sqrt(5 * normal / (mass * diameter * math.sqrt(1e-3 / 4)))
    return f"""pair_style gran/hertz/history {normal} {shear} {damping} {0.3 * damping} {friction} 1 limit_damping
pair_coeff * *"""


def main() -> None:
    if shutil.which("lmp") is None:
        sys.exit("LAMMPS is not installed")
    source, style, ranks = sys.argv[1:4]
    width, height, slope, time_step, young, friction, restitution, steps = map(float, sys.argv[4:])
    with open(source, newline="", encoding="utf-8") as stream:
        grains = list(csv.DictReader(stream))
    diameter = statistics.median(float(grain["diameter"]) for grain in grains)
    stretches = f"run {steps:.0f} pre no post no\n" * WINDOWS
    script = f"""units si
atom_style sphere
boundary p p fs
newton off
processors * * 1
comm_modify vel yes
read_data grains.data
{contact_law(style, young, friction, restitution, diameter)}
neighbor {0.1 * diameter} bin
neigh_modify every 1 delay 0
group base type 2
group free subtract all base
neigh_modify exclude group base base
fix pull free gravity 9.81 chute {slope}
fix move free nve/sphere
timestep {time_step}
thermo_style custom step atoms ke
run {steps:.0f} post no
{stretches}"""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "grains.data").write_text(data_file(grains, width, height))
        Path(folder, "in").write_text(script)
        command = ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", ranks, "lmp", "-nocite", "-in", "in"]
        log = subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout
    stretch_ends = re.findall(r"(\S+) *\nLoop time of (\S+)", log)
    print(f"LAMMPS, {style}: the kinetic energy ends at {stretch_ends[-1][0]} J", file=sys.stderr)
    print(len(grains) * steps / statistics.median(float(seconds) for _, seconds in stretch_ends[1:]))


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"LAMMPS: {error}")
