"""Each of these must give one message that names the cause, exit 2, and leave every file alone."""

import h5py
import numpy as np
import oracle
import pytest
from harness import save

SHAPE = (6, 9)
# If axpby ran before the check, it would print a summary, which `refusal` rejects.
JOB = "axpby --size 64 jacobi --input in.h5 --sweeps 1"
FIXED = "--sides dirichlet:0"


def one_cell(value, others=1.0):
    values = np.full(SHAPE, others)
    values[5, 7] = value
    return values


def walled_in():
    k = np.ones(SHAPE)
    k[4, 7] = k[5, 6] = k[5, 8] = 0
    return k


def write(folder, change):
    datasets = {"conductivity": np.ones(SHAPE)} | change
    return save(folder / "in.h5", {name: v for name, v in datasets.items() if v is not None})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"conductivity": one_cell(-2)}, "'conductivity' is -2 at row 5, column 7; a conductivity"),
        ({"conductivity": one_cell(np.nan)}, "'conductivity' is NaN at row 5, column 7"),
        ({"conductivity": one_cell(1e308)}, "column 7; the conductance of its faces is out of"),
        (
            {"conductivity": None, "conductivity_x": 1, "conductivity_y": one_cell(np.inf)},
            "'conductivity_y' is inf at row 5, column 7",
        ),
        ({"conductivity": None, "conductivity_x": one_cell(1)}, "must have either"),
        ({"conductivity": None, "source": one_cell(1)}, "must have either"),
        ({"conductivity_y": 1}, "must have either"),
        ({"conductivity": None, "permeability": one_cell(1)}, "for a material, conductivity"),
        ({"conductivity": 1}, "--nx and --ny must give the size"),
        ({"center": 4}, "both 'conductivity' and 'center'"),
        ({"west": one_cell(1)}, "both 'conductivity' and 'west'"),
        ({"source": np.ones((9, 6))}, "is one transposed?"),
        ({"source": one_cell(np.nan)}, "'source' is NaN at row 5, column 7"),
        ({"x0": one_cell(np.inf)}, "'x0' is inf at row 5, column 7"),
        ({"active": one_cell(np.nan)}, "'active' is NaN at row 5, column 7"),
        ({"active": "yes"}, "'active' must hold real numbers"),
        ({"conductivity": one_cell(0), "source": 3}, "3 at row 5, column 7; that cell is an obst"),
        ({"active": one_cell(False, True), "source": 3}, "column 7; that cell is an obstacle"),
        ({"dx": [1, 2]}, "'dx' must be one real number"),
    ],
)
def test_bad_materials(cpu, change, cause):
    write(cpu.folder, change)
    assert cause in cpu.refusal(JOB, FIXED, ranks=3)


@pytest.mark.parametrize(("source", "inflow"), [(2, 0), (0, 2)])
def test_a_cell_with_no_open_face_cannot_balance(cpu, source, inflow):
    write(cpu.folder, {"conductivity": walled_in(), "source": one_cell(source, 0.0)})
    message = cpu.refusal(JOB, FIXED, f"--north neumann:{inflow}", ranks=3)
    assert "row 5, column 7 has no open face, so its source and inflow of 2 cannot bal" in message


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("", "give --west, --east, --south, --north or --sides"),
        ("--periodic x --south neumann:0", "give --north or --sides"),
        (f"{FIXED} --periodic y --north neumann:0", "--north: that side is periodic"),
        (f"{FIXED} --periodic xy", "--sides: every side is named or periodic"),
        ("--sides 1", "--sides: '1' is not dirichlet:VALUE or neumann:INFLOW"),
        (f"{FIXED} --east robin:1", "--east: 'robin:1' is not"),
        (f"{FIXED} --east neumann:", "--east: 'neumann:' is not"),
        (f"{FIXED} --east neumann:nan", "east side's value 'nan' is neither a finite number nor"),
        ("--sides dirichlet:row", "'row' has shape (9), but the west side needs (6)"),
        (f"{FIXED} --south neumann:conductivity", "has shape (6, 9), but the south side needs (9)"),
        (f"{FIXED} --north dirichlet:row", "'row' is NaN at face 7 of the north side"),
        (f"{FIXED} --south neumann:row", "'row' is NaN at face 7 of the south side"),
        (f"{FIXED} --dx 0", "--dx: 0 is not above 0"),
        (f"{FIXED} --dy inf", "--dy: 'inf' is not a finite number"),
        (f"{FIXED} --dx 1e200 --dy 1e-200", "their product or ratio is out of the range"),
        (f"{FIXED} --save-fluxes --summary-only", "--save-fluxes cannot go with --summary-only"),
    ],
)
def test_bad_options(cpu, options, cause):
    write(cpu.folder, {"row": one_cell(np.nan)[5]})
    assert cause in cpu.refusal(JOB, options, ranks=3)


@pytest.mark.parametrize(
    ("value", "cause"),
    [(-1, "is -1; a cell size"), (np.nan, "is NaN"), ("2 m", "must be one"), ([1, 2], "must be")],
)
def test_bad_attributes(cpu, value, cause):
    with h5py.File(write(cpu.folder, {}), "a") as file:
        file.attrs["dy"] = value
    assert f"'dy' {cause}" in cpu.refusal(JOB, FIXED)


@pytest.mark.parametrize("option", ["--west neumann:0", FIXED, "--dx 2", "--save-fluxes"])
def test_material_options_without_a_material(cpu, option):
    name = option.split()[0]
    save(cpu.folder / "in.h5", oracle.random_system("rhs", SHAPE, np.random.default_rng(0)))
    refusal = f"{name}: this option is for a material, but "
    assert refusal + "in.h5 holds five diagonals" in cpu.refusal(JOB, option)
    assert refusal + "there is no --input" in cpu.refusal("jacobi", option)
    assert f"--problem cannot go with {name}" in cpu.refusal("jacobi --problem dipole", option)


def test_a_config_names_the_line(cpu):
    (cpu.folder / "job.toml").write_text('[jacobi]\ninput = "in.h5"\nwest = 1\n')
    assert "job.toml, line 3: west: '1' is not dirichlet" in cpu.refusal("--config job.toml")


def test_a_file_behind_a_side_is_never_the_output(cpu):
    save(cpu.folder / "data.h5", {"values": np.ones(6)})
    write(cpu.folder, {"river": h5py.ExternalLink("data.h5", "values")})
    options = "--west dirichlet:river -o data.h5 --overwrite"
    assert "also the input" in cpu.refusal(JOB, FIXED, options)
