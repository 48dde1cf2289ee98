"""`report` as a terminal shows it, and the files that it reads and writes."""

import json
import re
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from described import describe_cluster, describe_ranks, describe_timing, put
from harness import ROOT, environment, read, save

SMALL = "jacobi --nx 30 --ny 20 --sweeps 10"


def table_rows(text, title):
    lines = text.partition(title)[2].partition("\n\n")[0].splitlines()[2:]
    return [re.split(r"  +", line.strip()) for line in lines]


def test_says_what_ran_where_and_how_it_went(halogrid, bare):
    halogrid.run("axpby --size 1MiB", SMALL, "--tolerance 1e-9 -o run.h5", ranks=2, code=3)
    result = read(bare.folder / "run.h5")
    text = bare.run("report run.h5", env={"CUDA_VISIBLE_DEVICES": ""}).stdout
    for expected in [
        "run.h5: complete, with 1 bad verdict",
        result["command_line"],
        result["start_time"],
        f"2 ranks on 1 host: {result['ranks']['host'][0].decode()}",
        "axpby: ok",
        "jacobi: not_converged",
        "30 x 20",
        "10 sweeps",
        f"{result['jacobi']['relative_residual']:.3g}, relative; not converged",
    ]:
        assert expected in text
    assert text.index("axpby: ok") < text.index("jacobi: not_converged")


def test_every_workload_has_a_page(cpu):
    cpu.run(
        "axpby --size 8 stencil --nx 1 --steps 1 fieldmul --count 3 poseidon --hashes 1 "
        "solve --nx 9 check --duration 0.1s jacobi --problem ones --nx 3 --sweeps 2000 -o run.h5",
        code=3,
    )
    text = cpu.run("report run.h5 --html run.html").stdout
    assert re.findall(r"^  (\w+): (\w+)$", text, re.MULTILINE) == [
        *((name, "ok") for name in ["axpby", "stencil", "fieldmul", "poseidon", "solve", "check"]),
        ("jacobi", "diverged"),
    ]
    charts = re.findall(r"<svg.*?</svg>", (cpu.folder / "run.html").read_text(), re.DOTALL)
    assert len(charts) >= 12
    assert not re.search(r"\b(nan|inf)\b", re.sub(r'href="[^"]*"', "", "".join(charts)))


def test_a_stopped_job_shows_what_is_left(cpu):
    cpu.run("jacobi --nx 50 --sweeps 1e12 axpby --time-limit 2s -o run.h5", code=4)
    text = cpu.run("report run.h5 --html run.html").stdout
    assert re.findall(r"^ *(\S+): (.*)$", text, re.MULTILINE)[:3] == [
        ("run.h5", "not complete"),
        ("jacobi", "stopped"),
        ("axpby", "not begun"),
    ]


def test_json_is_that_of_the_run(cpu):
    printed = json.loads(cpu.run("axpby --size 1KiB", SMALL, "-o run.h5 --json", ranks=2).stdout)
    assert json.loads(cpu.run("report run.h5 --json").stdout) == {"results": [printed]}


def test_names_the_slowest_of_many_ranks_in_a_few_lines(cpu):
    cpu.run("axpby --size 1KiB -o run.h5")
    describe_cluster(cpu.folder / "run.h5", 512, slow_rank=301)
    text = cpu.run("report run.h5").stdout
    assert "512 ranks on 64 hosts" in text
    assert "(90% of peak); slowest 1500.0 GB/s (50% of peak), rank 301 on node037" in text
    assert len(text.splitlines()) < 20


def test_gives_strong_and_weak_scaling(cpu):
    cases = [(40, 1, 100), (40, 4, 300), (40, 16, 800), (80, 4, 360)]
    for side, ranks, rate in cases:
        cpu.run(f"jacobi --nx {side} --sweeps 1 -o {side}-{ranks}.h5")
        describe_timing(cpu.folder / f"{side}-{ranks}.h5", ranks, rate)
    text = cpu.run("report 40-16.h5 80-4.h5 40-1.h5 40-4.h5").stdout

    def scaling(title):
        return [(row[0], *row[2:]) for row in table_rows(text, title)]

    assert scaling("Strong scaling at 40 x 40") == [
        ("1", "1.00", "100%"),
        ("4", "3.00", "75%"),
        ("16", "8.00", "50%"),
    ]
    assert scaling("Weak scaling from 40 x 40") == [("1", "1.00", "100%"), ("4", "3.60", "90%")]


@pytest.mark.parametrize(
    ("other", "named"),
    [
        ("--input a/in.h5 --precision f32", "f32"),
        ("--input a/in.h5 --check-every 1", "check-every = 1"),
        ("--input b/in.h5", "problem "),
    ],
)
def test_unlike_runs_are_compared_but_make_no_scaling(cpu, other, named):
    for folder, conductivity in [("a", 1.0), ("b", 2.0)]:
        (cpu.folder / folder).mkdir()
        save(cpu.folder / folder / "in.h5", dict(conductivity=conductivity, source=1.0))
    cpu.run(SMALL, "--sides dirichlet:0 --input a/in.h5 -o a.h5")
    cpu.run(SMALL, "--sides dirichlet:0", other, "-o b.h5", ranks=2)
    comparison = cpu.run("report a.h5 b.h5").stdout.partition("a.h5: complete")[0]
    assert named in comparison
    assert "efficiency" not in comparison


def test_a_resumed_run_makes_no_scaling(cpu):
    cpu.run(SMALL, "-o a.h5")
    cpu.run("--resume a.h5 jacobi --sweeps 11 -o b.h5", ranks=2)
    text = cpu.run("report a.h5 b.h5").stdout
    assert text.count("with those of earlier jobs") == 1
    assert "efficiency" not in text


def test_gives_links_within_and_between_nodes_apart(cpu):
    cpu.run("check --duration 0.1s -o run.h5")
    with h5py.File(cpu.folder / "run.h5", "r+") as file:
        describe_ranks(file, 16)
        between = np.arange(16) % 8 == 7
        kinds = np.where(between, "between nodes", "within a node")
        put(file["check"], "link_kind", kinds.astype(h5py.string_dtype()))
        rates = np.where(between, 23.0, 150.0) - (np.arange(16) == 2) * 70
        put(file["check"], "link_gbytes_per_second", rates)
    text = cpu.run("report run.h5 --html run.html").stdout
    assert re.search(r"links within a node .* 80.0 GB/s, from rank 2 on node000 to rank 3", text)
    assert re.search(r"links between nodes +median 23.0 GB/s", text)
    assert re.search(r"not judged +the speed of 1 rank", text)


def test_under_a_launcher_it_speaks_once(cpu):
    cpu.run(SMALL, "-o run.h5")
    assert cpu.run("report run.h5 --html run.html", ranks=3).stdout.count("jacobi: ok") == 1


def test_a_terminal_gets_no_control_characters(cpu):
    cpu.run(SMALL, "-o run.h5")
    with h5py.File(cpu.folder / "run.h5", "r+") as file:
        file.attrs["command_line"] = "one\x1b[2J\x9b\rtwo\n  jacobi: forged"
    text = cpu.run("report run.h5").stdout
    assert "one\ufffd[2J\ufffd\ufffdtwo\ufffd  jacobi: forged" in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "needs a result file"),
        ("absent.h5", "absent.h5: No such file"),
        ("notes.txt", "notes.txt"),
        ("run.h5 plate.h5 --html run.html", "plate.h5"),
        ("cut.h5", "cut.h5"),
        (".", "."),
        ("run.h5 --html run.h5 --overwrite", "is also the result"),
        ("run.h5 --html notes.txt", "--overwrite"),
        ("run.h5 --html absent/run.html", "absent"),
        ("run.h5 -o run.html", "--html FILE"),
        ("run.h5 --overwrite", "no effect"),
    ],
)
def test_refusals(cpu, arguments, cause):
    cpu.run(SMALL, "-o run.h5")
    (cpu.folder / "notes.txt").write_text("mine")
    (cpu.folder / "cut.h5").write_bytes((cpu.folder / "run.h5").read_bytes()[:5000])
    shutil.copy(ROOT / "configs/plate.h5", cpu.folder)
    assert cause in cpu.refusal("report", arguments)


def test_refuses_to_draw_a_damaged_field(cpu):
    cpu.run(SMALL, "-o run.h5")
    path = cpu.folder / "run.h5"
    with h5py.File(path) as file:
        offset = file["jacobi/solution"].id.get_offset()
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"rot")
    assert "checksum" in cpu.refusal("report run.h5 --html run.html")


def test_replaces_its_own_page_unasked(cpu):
    cpu.run(SMALL, "-o a.h5")
    cpu.run("stencil --nx 5 -o b.h5")
    cpu.run("report a.h5 --html page.html")
    cpu.run("report b.h5 --html page.html")
    assert "report on b.h5" in (cpu.folder / "page.html").read_text()
    assert cpu.files() == ["a.h5", "a.xdmf", "b.h5", "b.xdmf", "page.html"]


@pytest.mark.large
def test_memory_does_not_grow_with_the_field(cpu):
    cpu.run("jacobi --nx 8192 --sweeps 1 -o run.h5")
    # A child of this process would inherit its peak.
    measure = "import os, sys; print(os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0)[2][2])"
    command = ["python3", "-c", measure, *cpu.command("report run.h5 --html run.html")]
    printed = subprocess.check_output(command, cwd=cpu.folder, env=environment(), text=True)
    assert int(printed.split()[-1]) < 200 * 1024
    assert (cpu.folder / "run.html").stat().st_size < 5e6
