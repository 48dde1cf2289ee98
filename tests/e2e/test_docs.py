"""The manual's fenced examples, in the order of each page, and its links."""

import re
import shutil
import subprocess
import sys

import pytest
from harness import PROGRAM, ROOT, environment
from stand_ins import SBATCH, SRUN, put_on_path

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# The examples are for clusters. These fit them to a few cores and seconds, and change nothing else.
SHRINK = {
    r"--nx \d{4,}": "--nx 40",
    r"--duration \S+": "--duration 0.1s",
    r"--time-limit \S+": "--time-limit 3s",
    r"--hashes \S+": "--hashes 8^2",
    r"(--resume .*)": r"\1 --time-limit 3s",
    r"(sbatch .*--sweeps) \S+": r"\1 10",
    r"mpirun -np \d+": "mpirun -np 2",
    r" check( --duration \S+)?": " check --device cpu --duration 0.1s",
}


def examples(page):
    return re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(language, text, folder):
    """Each with the exit codes that it may have."""
    if language == "python":
        yield [sys.executable, "-c", text], {0}
    elif language == "toml":
        (folder / "job.toml").write_text(text)
        yield [PROGRAM, "--config", "job.toml"], {0}
    elif language == "sh":
        for line in text.replace("\\\n", " ").splitlines():
            line = line.partition("  # ")[0]
            for pattern, replacement in SHRINK.items():
                line = re.sub(pattern, replacement, line)
            codes = {4} if "--time-limit" in line else {0}
            # Ranks that share cores may be judged slow.
            yield ["bash", "-c", line], codes | ({3} if " check " in line else set())
    else:
        assert language == "text"


@pytest.mark.large
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda p: p.name)
def test_the_examples_run(tmp_path, page):
    for name in ["configs", "jobscripts"]:
        shutil.copytree(ROOT / name, tmp_path / name)
    build = tmp_path / "build"
    build.mkdir()
    (build / "halogrid").symlink_to(PROGRAM)
    path = put_on_path(build, {"sbatch": SBATCH, "srun": SRUN})
    env = environment(PATH=path, CUDA_VISIBLE_DEVICES="", SIDE="40")
    for language, text in examples(page):
        for command, codes in commands(language, text, tmp_path):
            done = subprocess.run(
                command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=200
            )
            assert done.returncode in codes, f"{command}\n{done.stdout}{done.stderr}"


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.name)
def test_the_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text()):
        target = page.parent / (name or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors(target)
