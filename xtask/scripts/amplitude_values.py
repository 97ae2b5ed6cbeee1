"""Prints crates/fit/tests/fit/data/amplitudes.json: amplitudes and integrals by the published formulas.

It shares no method with the fitter. Angles come from four-momenta, barrier factors from Hankel functions, the spline
from SciPy, and the integrals from a brute-force product rule. It needs NumPy and SciPy.
"""

import json
import math
from typing import Any

import numpy as np
from scipy import interpolate, special

Array = Any
PARENT, RADIUS, PARENT_RADIUS = 1.86484, 1.5, 5.0
MASSES = (0.497611, 0.13957, 0.134977)
LABELS = {12: (0, 1, 2), 13: (2, 0, 1), 23: (1, 2, 0)}


def momentum(mass: Array, a: Array, b: Array) -> Array:
    energy = (mass**2 + a**2 - b**2) / (2 * mass)
    return np.sqrt(np.maximum(energy**2 - a**2, 0))


def hankel(spin: int, x: Array) -> Array:
    """The denominator of a barrier factor, up to a constant."""
    x = np.maximum(x, 1e-9)
    return x ** (2 * spin + 2) * (special.spherical_jn(spin, x) ** 2 + special.spherical_yn(spin, x) ** 2)


class Site:
    def __init__(self, s12: Array, s13: Array, pair: int) -> None:
        squares = [PARENT**2 + sum(m * m for m in MASSES) - s12 - s13, s13, s12]
        a, b, c = LABELS[pair]
        self.a, self.b, self.c, self.s = MASSES[a], MASSES[b], MASSES[c], squares[c]
        self.m = np.sqrt(self.s)
        self.q, self.p = momentum(self.m, self.a, self.b), self.bachelor(self.m, False)
        energies = np.hypot(self.q, self.a) * np.hypot(self.p, self.c)
        self.cos = (self.a**2 + self.c**2 + 2 * energies - squares[b]) / (2 * self.p * self.q)

    def bachelor(self, mass: Array, in_parent: bool) -> Array:
        return momentum(PARENT, self.c, mass) * (1 if in_parent else PARENT / mass)

    def q0(self, mass: float) -> Array:
        low, high = self.a + self.b, PARENT - self.c
        effective = low + (high - low) / 2 * (1 + math.tanh((mass - (low + high) / 2) / (high - low)))
        return momentum(mass if mass > low else effective, self.a, self.b)

    def barrier(self, mass: float, spin: int) -> Array:
        return hankel(spin, RADIUS * self.q0(mass)) / hankel(spin, RADIUS * self.q)

    def vertices(self, mass: float, spin: int, in_parent: bool = False) -> Array:
        here, pole = (hankel(spin, PARENT_RADIUS * self.bachelor(m, in_parent)) for m in (self.m, mass))
        angular = special.legendre(spin, monic=True)(self.cos) * (-4 * self.p * self.q) ** spin
        return np.sqrt(self.barrier(mass, spin) * pole / here) * angular

    def width(self, mass: float, width: float, spin: int) -> Array:
        return width * (self.q / self.q0(mass)) ** (2 * spin + 1) * mass / self.m * self.barrier(mass, spin)

    def propagator(self, mass: float, width: float, spin: int) -> Array:
        return 1 / (mass**2 - self.s - 1j * mass * self.width(mass, width, spin))

    def breit_wigner(self, mass: float, width: float, spin: int, in_parent: bool = False) -> Array:
        return self.propagator(mass, width, spin) * self.vertices(mass, spin, in_parent)

    def gounaris_sakurai(self, mass: float, width: float) -> Array:
        pion, k0 = (self.a + self.b) / 2, self.q0(mass)
        h, h0 = (2 / np.pi * k / m * np.log((m + 2 * k) / (2 * pion)) for m, k in ((self.m, self.q), (mass, k0)))
        slope = h0 * (1 / (8 * k0**2) - 1 / (2 * mass**2)) + 1 / (2 * np.pi * mass**2)
        f = width * mass**2 / k0**3 * (self.q**2 * (h - h0) + (mass**2 - self.s) * k0**2 * slope)
        d = 3 / np.pi * pion**2 / k0**2 * np.log((mass + 2 * k0) / (2 * pion)) + mass / (2 * np.pi * k0)
        d -= pion**2 * mass / (np.pi * k0**3)
        return (1 + d * width / mass) / (mass**2 - self.s + f - 1j * mass * self.width(mass, width, 1))

    def rho_omega(self) -> Array:
        rho, omega, delta = self.gounaris_sakurai(0.775, 0.149), self.propagator(0.782, 0.0085, 1), 0.002 * 1.557
        return rho * (1 + (0.5 + 0.2j) * delta * omega) / (1 - delta**2 * rho * omega) * self.vertices(0.775, 1)

    def lass(self) -> Array:
        """In its form with phase shifts."""
        background = np.arctan2(self.q, 1 / 0.113 - 33.8 * self.q**2 / 2) + 0.1
        resonance = np.arctan2(1.44 * self.width(1.44, 0.19, 0), 1.44**2 - self.s)
        first = 0.96 * np.sin(background) * np.exp(1j * background)
        return self.m / self.q * (first + np.sin(resonance) * np.exp(1j * (resonance - 1.9 + 2 * background)))


def k_matrix(s: float, production: list[complex]) -> complex:
    poles = np.array([0.651, 1.2036, 1.55817, 1.21, 1.82206]) ** 2 - s
    g = np.array(
        [
            [0.22889, 0.94128, 0.36856, 0.3365, 0.18171],
            [-0.55377, 0.55095, 0.23888, 0.40907, -0.17558],
            [0, 0, 0.55639, 0.85679, -0.79658],
            [-0.39899, 0.39065, 0.1834, 0.19906, -0.00355],
            [-0.34639, 0.31503, 0.18681, -0.00984, 0.22358],
        ]
    )
    slow = np.zeros((5, 5))
    slow[0, :] = slow[:, 0] = [0.23399, 0.15044, -0.20545, 0.32825, 0.35412]
    k = ((g / poles) @ g.T + slow * 4.92637 / (s + 3.92637)) * 1.15 * (s - 0.13957**2 / 2) / (s + 0.15)
    rho = np.sqrt(1 + 0j - np.array([0.27914, 0.987354, 0.55828, 1.095724, 1.505642]) ** 2 / s)
    if s < 1:
        rho[2] = np.polyval([1.07885, 0.13655, -0.29744, -0.2084, 0.13851, -0.01933, 0.00051], s)
    vector = (g / poles) @ production[:5] + np.array(production[5:]) * 1.07 / (s + 0.07)
    return complex(np.linalg.solve(np.eye(5) - 1j * k * rho, vector)[0])


def amplitudes(s12: float, s13: float) -> dict[str, complex]:
    at = {pair: Site(s12, s13, pair) for pair in LABELS}
    spline = interpolate.CubicSpline([0.1, 0.5, 0.9, 1.6, 2.4], [1, 2 + 1j, -1 + 2j, 0.5 - 1j, 1 + 0.3j], 0, "natural")
    return {
        **{f"spin_{spin}": at[13].breit_wigner(1.1, 0.15, spin) for spin in range(6)},
        "below_threshold": at[12].breit_wigner(0.5, 0.1, 1),
        "beyond_the_end": at[23].breit_wigner(1.7, 0.25, 2),
        "in_parent": at[12].breit_wigner(0.892, 0.05, 1, True),
        "gounaris_sakurai": at[23].gounaris_sakurai(0.775, 0.149) * at[23].vertices(0.775, 1),
        "rho_omega": at[23].rho_omega(),
        "lass": at[13].lass(),
        "spline": spline(s12) if s12 < 2.4 else 0,
        "k_matrix": k_matrix(at[23].s, [complex(index + 1, 3 - index) for index in range(10)]),
    }


def rule(panels: int) -> tuple[Array, Array]:
    nodes, weights = np.polynomial.legendre.leggauss(6)
    return ((np.arange(panels)[:, None] + (nodes + 1) / 2) / panels).ravel(), np.tile(weights / 2 / panels, panels)


def integrals(panels: int) -> list[float]:
    """Of three narrow resonances, each in a pair of its own: of each alone, and of their sum."""
    (places, weights), (m1, m2, m3), totals = rule(panels), MASSES, np.zeros(4)
    low, high = (m1 + m2) ** 2, (PARENT - m3) ** 2
    for place, weight in zip(places, weights):
        s12, slope = low + (high - low) * place**2 * (3 - 2 * place), 6 * (high - low) * place * (1 - place)
        m = math.sqrt(s12)
        q, p = momentum(m, m1, m2), momentum(PARENT, m3, m) * PARENT / m
        s13 = m1**2 + m3**2 + 2 * np.hypot(q, m1) * np.hypot(p, m3) + 2 * p * q * (2 * places - 1)
        waves = [
            Site(s12, s13, 12).breit_wigner(0.892, 0.05, 1),
            (0.1 - 0.2j) * Site(s12, s13, 13).breit_wigner(1.019, 0.0042, 1),
            (0.3 + 0.1j) * Site(s12, s13, 23).breit_wigner(0.782, 0.0085, 1),
        ]
        totals += [weight * slope * 4 * p * q * (weights @ np.abs(wave) ** 2) for wave in [*waves, sum(waves)]]
    return [float(total) for total in totals]


def main() -> None:
    points = [(1.5, 1.2), (0.8, 1.9), (2.6, 0.7), (1.1, 0.95)]
    values = [{name: [complex(it).real, complex(it).imag] for name, it in amplitudes(*at).items()} for at in points]
    coarse, fine = integrals(700), integrals(1000)
    assert np.allclose(coarse, fine, rtol=1e-8, atol=0), (coarse, fine)
    rows = ",\n".join(json.dumps({"at": at, "amplitudes": it}) for at, it in zip(points, values))
    print(f'{{"integrals": {json.dumps(fine)}, "points": [\n{rows}\n]}}')


if __name__ == "__main__":
    main()
