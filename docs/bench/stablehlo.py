#!/usr/bin/env python3
"""Times the lowering of a model's training step to StableHLO, beside TensorFlow's. docs/stablehlo.md has the method."""

import argparse
import lzma
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from bench import BRIDGE, MODELS, ROOT, heading, medians, opsmith, row, tensorflow

# What TensorFlow calls the same lowering.
THEIRS = ["tf-to-hlo-pipeline", "hlo-legalize-to-stablehlo"]


def step_of(tool: Path, model: bytes) -> bytes:
    """The computation that the bridge embeds, without its locations."""
    command = [str(tool), "opt", *(f"-{flag}" for flag in BRIDGE[:2])]
    program = subprocess.run(command, input=model, check=True, capture_output=True).stdout
    escaped = re.findall(rb'mlir_module = "([^"]*)"', program)[0]
    step = re.sub(
        rb"\\(\\|[0-9A-F]{2})", lambda code: b"\\" if code[1] == b"\\" else bytes.fromhex(code[1].decode()), escaped
    )
    return subprocess.run([str(tool), "opt"], input=step, check=True, capture_output=True).stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["bert_base_dp", "resnet50_dp"], help="the models to time")
    parser.add_argument("--tool", type=Path, default=ROOT / "target/release/opsmith", help="the opsmith binary")
    parser.add_argument("--runs", type=int, default=5, help="how many runs each median is taken from")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in MODELS]:
        parser.error(f"{unknown[0]} is none of {', '.join(MODELS)}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    if not options.tool.is_file():
        parser.error(f"there is no {options.tool}; run `cargo build --release -p opsmith-cli`")

    heading("Step of", "Ops", "TensorFlow", "opsmith", "Ratio")
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / "step.mlir"
        for name in options.names:
            stored = MODELS[name].read_bytes()
            step = step_of(options.tool.resolve(), lzma.decompress(stored) if MODELS[name].suffix == ".xz" else stored)
            source.write_bytes(step)
            jobs = (
                partial(tensorflow, THEIRS, source),
                partial(opsmith, options.tool.resolve(), ["tf-to-stablehlo=ignore-seeds=true"], source),
            )
            theirs, ours = medians(options.runs, *jobs)
            times = f"{theirs.seconds:.3f} s", f"{ours.seconds:.3f} s", f"{theirs.seconds / ours.seconds:.1f}"
            row(name, step.count(b'"tf.'), *times)


if __name__ == "__main__":
    main()
