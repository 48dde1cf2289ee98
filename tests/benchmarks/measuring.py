"""Runs the programs of a build, and prints tables."""

import json
import subprocess
import time


class Bench:
    """The options of a benchmark, and its scratch folder."""

    def __init__(self, options, folder):
        self.options = options
        self.folder = folder
        self.build = options.build.resolve()
        self.cpu_launcher = ["mpirun", "-np", str(options.cores)]

    def output(self, program, words=(), launcher=()):
        command = [*launcher, self.build / program, *words]
        return subprocess.check_output(command, cwd=self.folder, text=True)

    def groups(self, options, words, launcher=()):
        """The summaries of one job that repeats a workload."""
        job = [*options.split(), "--json", "--summary-only", *words * self.options.runs]
        summary = json.loads(self.output("halogrid", job, launcher))
        return [group for key, group in summary.items() if key.startswith(words[0])]

    def to_new_result(self, arguments):
        """The words of a job whose result goes to out.h5."""
        (self.folder / "out.h5").unlink(missing_ok=True)
        return ["-o", "out.h5", *arguments.split()]

    def command_seconds(self, arguments):
        """From start to exit."""
        words = self.to_new_result(arguments)
        return seconds_for(lambda: self.output("halogrid", words))

    def seconds_to_each_line(self, arguments):
        command = [self.build / "halogrid", *self.to_new_result(arguments)]
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE) as job:
            seconds = [time.perf_counter() - start for _ in job.stdout]
        if job.returncode != 0:
            raise subprocess.CalledProcessError(job.returncode, command)
        return seconds


def seconds_for(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_head(*cells):
    print()
    print_row(*cells)
    print("|---" * len(cells) + "|")
