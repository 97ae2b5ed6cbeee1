"""Times JAX with iminuit on the events that `fit_speed` saved, and prints a Markdown table.

Usage: jax_fit.py FOLDER cpu|cuda

A fit is Migrad and Hesse at strategy 1, in double precision and with the gradient. The events are on the device and the
functions are compiled before the clock starts. On the CPU, JAX is held to one core.
"""

import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

FOLDER: Path = Path(sys.argv[1])
PLATFORM: str = sys.argv[2]

# JAX reads these as it is imported.
os.environ["JAX_PLATFORMS"] = PLATFORM
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
if PLATFORM == "cpu":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

import iminuit
import jax
import jax.numpy as jnp
import numpy
from jax.scipy.special import erf

jax.config.update("jax_enable_x64", True)

LOW: float = 5000.0
HIGH: float = 5600.0
# The Crystal Ball's n.
POWER: int = 3
ROOT_2: float = math.sqrt(2)
ROOT_HALF_PI: float = math.sqrt(math.pi / 2)


class Parameter(NamedTuple):
    start: float
    step: float
    low: float
    high: float


PARAMETERS: dict[str, list[Parameter]] = {
    # f, mu, sigma, lam
    "peak": [
        Parameter(0.5, 0.01, 0, 1),
        Parameter(5270, 1, 5200, 5360),
        Parameter(30, 1, 1, 100),
        Parameter(-0.001, 1e-4, -0.02, -1e-5),
    ],
    # f1, f2, mu, s1, alpha, s2, lam
    "tails": [
        Parameter(0.25, 0.01, 0, 0.6),
        Parameter(0.15, 0.01, 0, 0.35),
        Parameter(5275, 1, 5200, 5360),
        Parameter(18, 1, 1, 100),
        Parameter(1.2, 0.1, 0.1, 5),
        Parameter(40, 1, 1, 100),
        Parameter(-0.002, 1e-4, -0.02, -1e-5),
    ],
}


# Each density multiplies its scalar factors first, so that no event pays for them.
def gaussian(x: Any, share: Any, mu: Any, sigma: Any) -> Any:
    area = sigma * ROOT_HALF_PI * (erf((HIGH - mu) / (ROOT_2 * sigma)) - erf((LOW - mu) / (ROOT_2 * sigma)))
    t = (x - mu) * (1 / sigma)
    return (share / area) * jnp.exp(-0.5 * t * t)


def exponential(x: Any, share: Any, lam: Any) -> Any:
    return (share * lam / jnp.expm1(lam * (HIGH - LOW))) * jnp.exp(lam * (x - LOW))


def crystal_ball(x: Any, share: Any, mu: Any, sigma: Any, alpha: Any) -> Any:
    t_low, t_high = (LOW - mu) / sigma, (HIGH - mu) / sigma
    joint = jnp.maximum(-alpha, t_low)
    a, b = (POWER / alpha) ** POWER * jnp.exp(-0.5 * alpha * alpha), POWER / alpha - alpha
    tail = a / (POWER - 1) * ((b - joint) ** (1 - POWER) - (b - t_low) ** (1 - POWER))
    core = ROOT_HALF_PI * (erf(t_high / ROOT_2) - erf(joint / ROOT_2))
    t = (x - mu) * (1 / sigma)
    # The branch that is not taken must have a finite gradient too.
    base = jnp.where(t > -alpha, 1.0, b - t)
    return (share / (sigma * (tail + core))) * jnp.where(t > -alpha, jnp.exp(-0.5 * t * t), a * (1 / base) ** POWER)


def peak(p: Any, x: Any) -> Any:
    f, mu, sigma, lam = p
    return -jnp.sum(jnp.log(gaussian(x, f, mu, sigma) + exponential(x, 1 - f, lam)))


def tails(p: Any, x: Any) -> Any:
    f1, f2, mu, s1, alpha, s2, lam = p
    density = crystal_ball(x, f1, mu, s1, alpha) + gaussian(x, f2, mu, s2) + exponential(x, 1 - f1 - f2, lam)
    return -jnp.sum(jnp.log(density))


def seconds(run: Callable[[], object]) -> float:
    began = time.perf_counter()
    run()
    return time.perf_counter() - began


def median(run: Callable[[], object]) -> float:
    """Of at least three runs, and of half a second's worth."""
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.5:
        times.append(seconds(run))
    return statistics.median(times)


def measure(name: str, events: Path) -> str:
    nll, parameters = {"peak": peak, "tails": tails}[name], PARAMETERS[name]
    x = jax.device_put(numpy.fromfile(events, "<f8")).block_until_ready()
    # Fetching a result from a GPU's own memory can take longer than the sum, so it is written to the host's.
    options: dict[str, Any] = {}
    if PLATFORM == "cuda":
        options["out_shardings"] = jax.sharding.SingleDeviceSharding(x.device, memory_kind="pinned_host")
    # Minuit asks for many more values than gradients, so each has a function of its own.
    value, gradient = jax.jit(nll, **options), jax.jit(jax.grad(nll), **options)
    start = numpy.array([parameter.start for parameter in parameters], float)
    compiling = seconds(lambda: (float(value(start, x)), numpy.asarray(gradient(start, x))))
    call = median(lambda: numpy.asarray(gradient(start, x)))

    def fit() -> Any:
        minuit = iminuit.Minuit(lambda p: float(value(p, x)), start, grad=lambda p: numpy.asarray(gradient(p, x)))
        minuit.errordef = iminuit.Minuit.LIKELIHOOD
        minuit.errors = [parameter.step for parameter in parameters]
        minuit.limits = [(parameter.low, parameter.high) for parameter in parameters]
        return minuit.migrad().hesse()

    result = fit()
    calls = f"{result.nfcn} + {result.ngrad}" + ("" if result.valid else ", not valid")
    return f"{compiling:.2f} | {1e6 * call:.0f} | {1e3 * median(fit):.1f} ({calls}) | {result.fval:.3f}"


def main() -> None:
    title = f"JAX {jax.__version__} with iminuit {iminuit.__version__}, {jax.devices()[0].device_kind}"
    print(f"| {title} | Events | Compiling, s | Gradient, µs | Fit, ms (values + gradients) | Minimum |")
    print("|---|---|---|---|---|---|")
    for events in sorted(FOLDER.glob(f"{PLATFORM}-*.f64")):
        _, name, power = events.stem.split("-")
        print(f"| `{name}` | 10^{power} | {measure(name, events)} |", flush=True)


if __name__ == "__main__":
    main()
