import json

import numpy as np
import oracle
import pytest
from harness import ROOT, save


def groups_in_order(done):
    return [key for key in json.loads(done.stdout) if key.startswith(("axpby", "jacobi"))]


def test_tables_run_in_the_order_of_the_file(cpu):
    (cpu.folder / "job.toml").write_text(
        "[[jacobi]]\nnx = 4\n[axpby]\nsize = 64\n[[jacobi]]\nnx = 5\n"
    )
    assert groups_in_order(cpu.run("--config job.toml --json")) == ["jacobi", "axpby", "jacobi_2"]


def test_commands_run_in_the_order_given(cpu):
    done = cpu.run("jacobi --nx 4 --json jacobi axpby --size 64 jacobi --nx 6")
    assert groups_in_order(done) == ["jacobi", "jacobi_2", "axpby", "jacobi_3"]
    assert [json.loads(done.stdout)[g]["nx"] for g in ("jacobi", "jacobi_2", "jacobi_3")] == [
        4,
        1024,
        6,
    ]


def test_the_command_line_wins(cpu):
    (cpu.folder / "job.toml").write_text(
        'output = "unused.h5"\n[axpby]\nsize = 64\nprecision = "f64"\n'
        '[jacobi]\ninput = "absent.h5"\nperiodic = "x"\nsweeps = 5\nomega = 0.5\n'
    )
    result = cpu.result(
        "--precision f32 jacobi --config job.toml --problem laplace --nx 7 --sweeps 9"
    )
    assert (result["jacobi"]["iterations"], result["jacobi"]["omega"]) == (9, 0.5)
    assert result["axpby"]["precision"] == result["jacobi"]["precision"] == "f32"
    assert not (cpu.folder / "unused.h5").exists()


def test_the_command_line_displaces_what_cannot_go_with_it(cpu):
    save(cpu.folder / "in.h5", oracle.random_system("rhs", (4, 5), np.random.default_rng(0)))
    (cpu.folder / "job.toml").write_text(
        'gpu-map = [1, 0]\ntransport = "nccl"\n[jacobi]\nproblem = "ones"\nnx = 9\nsweeps = 3'
    )
    assert cpu.result("--config job.toml jacobi --input in.h5")["jacobi"]["solution"].shape == (
        4,
        5,
    )


def test_the_config_is_never_the_output(cpu):
    (cpu.folder / "job.toml").write_text("[jacobi]")
    assert "also the input" in cpu.refusal("--config job.toml -o job.toml --overwrite")


def test_a_workload_may_set_its_own_precision(cpu):
    result = cpu.result("--precision f32 axpby --size 64 --precision f64 jacobi --nx 4")
    assert (result["axpby"]["precision"], result["jacobi"]["precision"]) == ("f64", "f32")


def test_a_config_as_windows_saves_it_with_paths_relative_to_itself(cpu):
    folder = cpu.folder / "případ 1"
    folder.mkdir()
    save(folder / "in#1.h5", oracle.random_system("rhs", (4, 5), np.random.default_rng(0)))
    text = (
        'output = "out#1.h5" # a comment\ntimeout = 01:30:00\nsummary_only = true\n'
        '[jacobi]\ninput = "in#1.h5"\nsweeps = 1e2\ncheck_every = "2^3"\n'
    )
    (folder / "job.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    summary = json.loads(cpu.run("--json --config", folder / "job.toml").stdout)
    assert summary["jacobi"]["iterations"] == 100
    assert "check-every = 8" in summary["config"]
    assert (folder / "out#1.h5").exists()


def test_the_stored_config_runs_again(halogrid):
    name = halogrid.folder / 'a "quoted" \\ näme.h5'
    save(name, oracle.random_system("diagonals", (9, 5), np.random.default_rng(0)))
    first = halogrid.result(
        "axpby --size 1KiB --beta 0.1 --seed 2^62 --save-vectors",
        "jacobi --periodic y --tolerance 1e-7 --input",
        name,
        "axpby --size 8 jacobi --problem dipole --nx 12 --precision f32",
    )
    (halogrid.folder / "elsewhere").mkdir()
    (halogrid.folder / "elsewhere/again.toml").write_text(first["config"], encoding="utf-8")
    again = halogrid.result("--config elsewhere/again.toml")
    assert again["config"] == first["config"]
    assert np.array_equal(again["axpby"]["y"], first["axpby"]["y"])
    for group in ("jacobi", "jacobi_2"):
        assert np.array_equal(again[group]["solution"], first[group]["solution"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "[jacobi]\nnx = 4\nsweps = 5",
            "line 3: unknown key 'sweps' in [jacobi]; did you mean 'sweeps'",
        ),
        ("[jakobi]", "line 1: unknown key 'jakobi'; did you mean 'jacobi'"),
        ("sweeps = 5\n[jacobi]", "it belongs in [jacobi]"),
        ('[jacobi]\noutput = "a.h5"', "it belongs above the first table"),
        ("[jacobi]\nnx = -4", "line 2: nx: '-4' is not a count"),
        ("[jacobi]\nnx = [4]", "line 2: nx must be N"),
        ("[jacobi]\nnx = ", "line 2"),
        ("[jacobi]\ncheck-every = 1\ncheck_every = 2", "given twice"),
        ("jacobi = true", "must be a table"),
        ('json = "maybe"\n[jacobi]', "true, false"),
        ("gpu-map = [0, -1]\n[jacobi]", "line 1: gpu-map: '0,-1'"),
        ("", "nothing to do"),
        pytest.param("#" * (2 << 20), "larger than 1 MiB", id="huge"),
    ],
)
def test_bad_configs(bare, text, cause):
    (bare.folder / "job.toml").write_text(text)
    assert cause in bare.refusal("--config job.toml")


def test_a_missing_config(cpu):
    assert "absent.toml: No such file" in cpu.refusal("--config absent.toml", ranks=2)


@pytest.mark.parametrize("config", sorted((ROOT / "configs").glob("*.toml")), ids=lambda p: p.name)
@pytest.mark.large
def test_the_shipped_configs_run(cpu, config):
    assert cpu.result("--config", config, ranks=2)["format_version"] == 1
