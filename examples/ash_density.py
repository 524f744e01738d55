"""Plots the density of the ash that a soup leaves against the density that it started with."""

import argparse

import matplotlib.pyplot as plt
import numpy as np

import gigalife


def ash_density(life: gigalife.Simulation, density: float, seed: int) -> float:
    life.refill(soup=density, seed=seed)
    life.settle()
    return float(life.to_numpy().mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=1024, help="of the torus")
    parser.add_argument("--soups", type=int, default=3, help="for each density")
    parser.add_argument("--output", default="ash_density.png")
    options = parser.parse_args()

    life = gigalife.Simulation(size=options.side)
    densities = np.arange(1, 40) / 40
    ash = []
    for density in densities:
        ash.append(np.mean([ash_density(life, density, seed) for seed in range(options.soups)]))
        print(f"{density:.3f} {ash[-1]:.5f}")

    plt.plot(densities, ash, marker="o")
    plt.xlabel("density of the soup")
    plt.ylabel("density of its ash")
    plt.title(f"Life on a torus of {options.side} by {options.side} cells")
    plt.savefig(options.output)


if __name__ == "__main__":
    main()
