"""An installation, which .ci/install makes. HALOGRID names its program."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import PROGRAM, ROOT, Runner, environment, read
from stand_ins import SRUN, put_on_path

PREFIX = Path(PROGRAM).parents[1]
DATA = PREFIX / "share/halogrid"


@pytest.fixture
def cpu(tmp_path):
    return Runner(tmp_path, ["--device", "cpu"])


def test_nothing_leads_back_to_the_checkout():
    assert not PREFIX.is_relative_to(ROOT)
    libraries = subprocess.check_output(["ldd", PROGRAM], text=True)
    assert "not found" not in libraries
    assert str(ROOT) not in libraries


@pytest.mark.parametrize("name", sorted(path.name for path in ROOT.glob("configs/*.toml")))
def test_the_installed_configs_run(cpu, name):
    assert cpu.result("--config", DATA / "configs" / name, ranks=2)["complete"]


def test_solves_the_plate_and_reports_it(cpu):
    solve = cpu.result("--config", DATA / "configs/plate.toml", ranks=3)["solve"]
    # In one dimension, -50 u'' = 2e4 with u(0) = 20 and 50 u'(0.3) = -1000.
    x = 0.005 * (np.arange(60) + 0.5)
    np.testing.assert_allclose(solve["solution"][7], 20 + 100 * x - 200 * x**2, atol=2e-3)
    assert solve["inflow_west"] == pytest.approx(-1000)
    assert "solve: ok" in cpu.run("report result.h5 --html page.html").stdout
    assert cpu.files() == ["page.html", "result.h5", "result.xdmf"]


def test_a_job_script_finds_the_installed_program_and_its_config(tmp_path):
    env = environment(PATH=put_on_path(tmp_path, {"srun": SRUN}))
    del env["HALOGRID"]
    subprocess.run([DATA / "jobscripts/halogrid.sbatch"], cwd=tmp_path, env=env, check=True)
    result = read(next(tmp_path.glob("halogrid-*.h5")))
    assert Path(re.match(r"'([^']*)'|\S*", result["command_line"])[0].strip("'")).samefile(PROGRAM)
    assert result["jacobi"]["status"] == "ok"


def test_the_manual_is_whole():
    manual = PREFIX / "share/doc/halogrid"
    if str(PREFIX) == "/usr" and not (manual / "README.md").exists():
        pytest.skip("dpkg is set to leave manuals out")
    for path in [ROOT / "README.md", ROOT / "LICENSE", *ROOT.glob("docs/*")]:
        assert (manual / path.relative_to(ROOT)).is_file()
