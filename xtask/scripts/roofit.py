"""Times RooFit on the events that `fit_speed` saved, on one thread, and prints a Markdown table.

Usage: roofit.py FOLDER

A fit is Migrad and Hesse at strategy 1, with the data loaded and the likelihood built. It is timed with each of
RooFit's vectorised libraries that this processor can run, and with its generated code, which has a gradient.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

# Each library, and the processor flag that it needs.
LIBRARIES: dict[str, str] = {"avx512": "avx512f", "avx2": "avx2", "generic": "fpu", "codegen": "fpu"}
# The starting value and the limits of each parameter.
PARAMETERS: dict[str, list[str]] = {
    "peak": ["f[0.5, 0, 1]", "mu[5270, 5200, 5360]", "sigma[30, 1, 100]", "lam[-0.001, -0.02, -1e-5]"],
    "tails": [
        "f1[0.25, 0, 0.6]",
        "f2[0.15, 0, 0.35]",
        "mu[5275, 5200, 5360]",
        "s1[18, 1, 100]",
        "alpha[1.2, 0.1, 5]",
        "s2[40, 1, 100]",
        "lam[-0.002, -0.02, -1e-5]",
    ],
}
MODELS: dict[str, str] = {
    "peak": "SUM::model(f * Gaussian::g(x, mu, sigma), Exponential::e(x, lam))",
    "tails": "SUM::model(f1 * CBShape::c(x, mu, s1, alpha, 3), f2 * Gaussian::g(x, mu, s2), Exponential::e(x, lam))",
}
# The first step in each, of about the size that a user would give.
STEPS: dict[str, float] = {"f": 0.01, "f1": 0.01, "f2": 0.01, "alpha": 0.1, "lam": 1e-4}
RUNS: int = 3


def time_fits(folder: Path, name: str, library: str) -> str:
    """The median time of a fit, its calls and its minimum. RooFit loads one library for each process."""
    import numpy
    import ROOT

    ROOT.gEnv.SetValue("RooFit.BatchCompute", "generic" if library == "codegen" else library)
    ROOT.RooMsgService.instance().setGlobalKillBelow(ROOT.RooFit.ERROR)
    space: Any = ROOT.RooWorkspace()
    for part in ["x[5000, 5600]", *PARAMETERS[name], MODELS[name]]:
        space.factory(part)
    data = ROOT.RooDataSet.from_numpy({"x": numpy.fromfile(folder / f"cpu-{name}-6.f64", "<f8")}, [space["x"]])
    nll = space["model"].createNLL(data, EvalBackend="codegen" if library == "codegen" else "cpu")
    starts = {variable.GetName(): variable.getVal() for variable in space["model"].getParameters(data)}

    times: list[float] = []
    for _ in range(RUNS):
        for parameter, start in starts.items():
            space[parameter].setVal(start)
            space[parameter].setError(STEPS.get(parameter, 1.0))
        minimizer = ROOT.RooMinimizer(nll)
        minimizer.setPrintLevel(-1)
        minimizer.setStrategy(1)
        began = time.perf_counter()
        statuses = (minimizer.migrad(), minimizer.hesse())
        times.append(time.perf_counter() - began)
    verdict = "" if statuses == (0, 0) else f", status {statuses}"
    milliseconds = 1e3 * statistics.median(times)
    return f"{ROOT.gROOT.GetVersion()} | {milliseconds:.0f} ({minimizer.evalCounter()}{verdict}) | {nll.getVal():.3f}"


def main() -> None:
    if len(sys.argv) == 4:
        print(time_fits(Path(sys.argv[1]), sys.argv[2], sys.argv[3]))
        return
    flags = Path("/proc/cpuinfo").read_text().split()
    print("| RooFit, 10^6 events | Library | Version | Fit, ms (calls) | Minimum |\n|---|---|---|---|---|")
    for name in MODELS:
        for library in (library for library, flag in LIBRARIES.items() if flag in flags):
            run = subprocess.run([sys.executable, __file__, sys.argv[1], name, library], capture_output=True, text=True)
            row = run.stdout.splitlines()[-1] if run.returncode == 0 else "| failed |"
            print(f"| `{name}` | {library} | {row} |", flush=True)


if __name__ == "__main__":
    main()
