#!/usr/bin/env python3
"""Writes the inputs of the example configs beside itself. A copy is a start for your own."""

from pathlib import Path

import h5py
import numpy as np

FOLDER = Path(__file__).parent


def write_plate() -> None:
    with h5py.File(FOLDER / "plate.h5", "w") as file:
        file["conductivity"] = 50.0  # W/(m K)
        file["source"] = 2e4  # W/m^3


def write_seepage() -> None:
    ny, nx = 24, 60
    sand = np.full((ny, nx), 1e-4)  # m/s
    sand[8:11] = 1e-5  # a layer of silt
    active = np.ones((ny, nx), bool)
    active[12:, 29:31] = False  # the sheet pile
    with h5py.File(FOLDER / "seepage.h5", "w") as file:
        file.create_dataset("conductivity_x", data=sand, compression="gzip")
        file.create_dataset("conductivity_y", data=sand / 4, compression="gzip")
        file["active"] = active
        file["water_level"] = np.where(np.arange(nx) < 30, 6.0, 1.0)  # m
        file.attrs["dx"], file.attrs["dy"] = 1.0, 0.5  # m


if __name__ == "__main__":
    write_plate()
    write_seepage()
