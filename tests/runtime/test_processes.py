import os
import select
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from kerasner.runtime.cores import usable_cores
from support import KERASNER, wait_for

LINE = b"Flights to Germany resumed.\n"
on_linux = pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="finds the workers in /proc")


@contextmanager
def tagging(jobs):
    """`tag --lines` on a pipe that stays open, once it has answered a first line."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*KERASNER, "tag", "--lines", "--jobs", str(jobs)], **pipes, bufsize=0) as process:
        try:
            assert answer(process, LINE).startswith(b"1\t")
            yield process
        finally:
            process.kill()


def answer(process, data):
    process.stdin.write(data)
    assert select.select([process.stdout], [], [], 60)[0], "the result waits for more input"
    return process.stdout.readline()


def workers(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return [int(pid) for pid in children if b"spawn_main" in Path(f"/proc/{pid}/cmdline").read_bytes()]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
    except OSError:
        return True


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_line_is_answered_even_while_the_next_is_half_written_and_a_closed_pipe_is_quiet(jobs):
    with tagging(jobs) as process:
        assert answer(process, LINE + LINE[:9]).startswith(b"2\t")
        assert answer(process, LINE[9:]).startswith(b"3\t11\t18\tLOC")
        process.stdout.close()
        process.stdin.write(LINE)
        assert (process.wait(60), process.stderr.read()) == (1, b"")


@on_linux
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_workers_end_with_their_parent(number):
    with tagging(2) as process:
        started = workers(process)
        assert len(started) == 2
        process.send_signal(number)
        wait_for(lambda: all(map(has_ended, started)), 60)
        assert process.wait(60) != 0
        assert number == signal.SIGKILL or not process.stderr.read().strip()


@on_linux
def test_sigterm_ends_tag_while_nobody_reads_its_output(write):
    reader, writer = os.pipe()
    command = [*KERASNER, "tag", write(LINE * 50_000), "--lines", "--format", "jsonl"]
    with subprocess.Popen(command, stdout=writer) as process, open(reader), open(writer, "w"):
        wait_for(lambda: not select.select([], [writer], [], 0)[1])
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM


@on_linux
def test_ctrl_c_is_quiet_while_the_workers_start():
    pipes = dict.fromkeys(("stdin", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*KERASNER, "tag", "--jobs", "2"], **pipes, start_new_session=True) as process:
        wait_for(lambda: len(workers(process)) == 2)
        wait_for(lambda: "numpy" in Path(f"/proc/{workers(process)[1]}/maps").read_text())
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) != 0
        assert b"Traceback" not in process.stderr.read()


@on_linux
def test_a_killed_worker_gets_one_line():
    with tagging(2) as process:
        started = workers(process)
        os.kill(started[0], signal.SIGKILL)
        wait_for(lambda: all(map(has_ended, started)), 60)
        process.stdin.write(LINE)
        assert process.wait(60) == 1
        assert process.stderr.read().decode().splitlines() == [
            "error: a worker process was killed, perhaps for lack of memory; try fewer --jobs"
        ]


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/a.slice/b.service", {"a.slice/b.service/cpu.max": "250000 100000"}, 3),
        ("0::/a/b", {"a/cpu.max": "200000 100000", "a/b/cpu.max": "500000 100000"}, 2),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "other/cpu.max": "100000 100000"}, 16),
        (
            "3:memory:/m\n2:cpu,cpuacct:/a",
            {"cpu/a/cpu.cfs_quota_us": "400", "cpu/a/cpu.cfs_period_us": "100"},
            4,
        ),
        ("0::/seen/from/the/host", {"cpu.max": "50000 100000"}, 1),
    ],
)
def test_the_least_quota_above_the_process_limits_the_cores(membership, files, cores, write, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(16), raising=False)
    for name, content in files.items():
        write(content, name)
    path = write(membership + "\n", "membership")
    assert usable_cores(path.parent, path) == cores
