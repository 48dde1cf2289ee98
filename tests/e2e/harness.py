"""Starts halogrid as a user would, and reads what it leaves behind."""

import contextlib
import os
import shlex
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import h5py
import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = str(Path(os.environ.get("HALOGRID", ROOT / "build/halogrid")).resolve())
MPIEXEC = shlex.split(os.environ.get("MPIEXEC", "mpirun"))
caps_address_space = pytest.mark.skipif(
    "HALOGRID_SANITIZED" in os.environ, reason="ASan maps terabytes"
)


def environment(**extra):
    # OpenMPI must be told that more ranks than cores, and the root user, are meant.
    return {
        **os.environ,
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_rmaps_base_oversubscribe": "1",
        "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
        "OMPI_MCA_odls_base_sigkill_timeout": "0",
        **extra,
    }


def load(node):
    """A group as a dict of its attributes and members."""
    if isinstance(node, h5py.Dataset):
        return node[()]
    return dict(node.attrs) | {name: load(member) for name, member in node.items()}


def read(path):
    with h5py.File(path) as file:
        return load(file)


def save(path, arrays):
    with h5py.File(path, "w") as file:
        for name, values in arrays.items():
            file[name] = values
    return path


def wait_until(holds, seconds=60):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.005)


class Job(subprocess.Popen):
    """A run in the background. Leaving its `with` block kills all its processes."""

    def __init__(self, command, folder):
        pipes = dict(stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        # A shell's background jobs inherit SIGINT as ignored.
        command = ["env", "--default-signal", *command]
        super().__init__(
            command, cwd=folder, env=environment(), text=True, start_new_session=True, **pipes
        )

    def __exit__(self, *failure):
        while members := list(self.members()):
            for pid in members:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        super().__exit__(*failure)

    def members(self):
        """The living processes of its session."""
        for path in Path("/proc").glob("[0-9]*/stat"):
            with contextlib.suppress(OSError):
                state, _, _, session = path.read_text().rpartition(")")[2].split()[:4]
                if int(session) == self.pid and state != "Z":
                    yield int(path.parent.name)

    def rank_pid(self, rank):
        names = {f"{name}={rank}".encode() for name in ("PMIX_RANK", "PMI_RANK")}
        for pid in self.members():
            if names & set(Path(f"/proc/{pid}/environ").read_bytes().split(b"\0")):
                return pid
        raise LookupError(rank)

    def finish(self, code):
        """Returns the rest of its messages."""
        messages = self.communicate(timeout=120)[1]
        assert self.returncode == code, messages
        return messages


@dataclass
class Runner:
    folder: Path
    options: list
    # Each rank starts through this command.
    wrapper: tuple = ()

    def command(self, *arguments, ranks=None):
        """A string among the arguments is split as a shell would; a path stays whole."""
        words = [
            word
            for argument in arguments
            for word in (shlex.split(argument) if isinstance(argument, str) else [str(argument)])
        ]
        launcher = [] if ranks is None else [*MPIEXEC, "-np", str(ranks)]
        return [*launcher, *self.wrapper, PROGRAM, *self.options, *words]

    def run(self, *arguments, ranks=None, code=0, env=None):
        done = subprocess.run(
            self.command(*arguments, ranks=ranks),
            cwd=self.folder,
            env=environment(**(env or {})),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done

    def result(self, *arguments, **how):
        self.run(*arguments, "-o result.h5 --overwrite", **how)
        return read(self.folder / "result.h5")

    def start(self, *arguments, ranks=None):
        return Job(self.command(*arguments, ranks=ranks), self.folder)

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def refusal(self, *arguments, **how):
        """The one message of a run that must exit 2, start no workload and change no file."""
        before = self.snapshot()
        done = self.run(*arguments, code=2, **how)
        assert self.snapshot() == before
        assert done.stdout == ""
        assert "HDF5-DIAG" not in done.stderr
        messages = [line for line in done.stderr.splitlines() if "halogrid: error:" in line]
        assert len(messages) == 1, done.stderr
        return messages[0]

    def snapshot(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}


def group_name(command, index):
    return command if index == 0 else f"{command}_{index + 1}"
