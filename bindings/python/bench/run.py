"""Compares this package with py-tree-sitter, as docs/performance.md says."""

import argparse
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean

from calls import time_calls
from sides import FIGURES, Side

PACKAGES = ["tree_sitter", "treewright"]


def seconds(package: str, figure: str, language: str, data: Path) -> float:
    command = [sys.executable, str(Path(__file__).with_name("sides.py")), package, figure, language, str(data)]
    return float(subprocess.check_output(command))


def compare(figure: str, languages: list[str], data: Path, runs: int) -> None:
    ratios = {}
    for language in languages:
        if figure != "search" or (data / "grammars" / language / "queries/tags.scm").exists():
            rounds = [[seconds(package, figure, language, data) for package in PACKAGES] for _ in range(runs)]
            stock, ours = map(min, zip(*rounds, strict=True))
            ratios[language] = stock / ours
    if ratios:
        each = ", ".join(f"{name} {ratio:.1f}" for name, ratio in sorted(ratios.items(), key=lambda item: item[1]))
        print(f"{figure}: {geometric_mean(ratios.values()):.1f} times stock ({each})", flush=True)


def compare_calls(language: str, data: Path) -> None:
    times = time_calls([Side(package, language, data) for package in PACKAGES])
    for call, (stock, ours) in sorted(times.items(), key=lambda item: item[1][0] / item[1][1]):
        print(f"{stock / ours:6.2f} {stock * 1e9:9.0f} ns {ours * 1e9:9.0f} ns  {call}")
    mean = geometric_mean(stock / ours for stock, ours in times.values())
    print(f"calls in {language}: {mean:.1f} times stock, over {len(times)} calls")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that `compare fetch` fills")
    parser.add_argument("figures", nargs="*", default=[*FIGURES, "calls"])
    parser.add_argument("--only", help="one language; calls are timed in Python's by default")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    every = sorted(folder.name for folder in (arguments.data / "samples").iterdir())
    for figure in arguments.figures:
        if figure == "calls":
            compare_calls(arguments.only or "python", arguments.data)
        else:
            compare(figure, [arguments.only] if arguments.only else every, arguments.data, arguments.runs)


if __name__ == "__main__":
    main()
