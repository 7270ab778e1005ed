import os
import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import dynascope as ds

START = (
    "import dynascope as ds, os, signal, threading, time\nrun = ds.Run('reaction/gray-scott', {'resolution': 128})\n"
)


def test_importing_loads_no_qt_and_needs_no_display(python):
    plain = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    loaded = python("import dynascope; print(open('/proc/self/maps').read())", env=plain)
    assert "libdynascope" in loaded
    assert not any(name in loaded for name in ("libQt", "libcuda.so", "libEGL", "libX11"))


def test_ctrl_c_leaves_the_run_whole(python):
    python(
        START
        + """
threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    run.advance(10**12)
except KeyboardInterrupt:
    steps = run.advance(10).steps
assert steps > 10 and run.state_hash == ds.Run(run.scene).advance(steps).state_hash
"""
    )


@pytest.mark.parametrize("call", ["ds.Run(run.scene, {'resolution': 3000})", "ds.delaunay(points, backend='cpu')"])
def test_ctrl_c_does_not_wait_for_work_that_has_no_steps(python, call):
    python(
        START
        + f"""
import numpy
points = numpy.random.default_rng(1).random((2_000_000, 2))
def interrupt():
    while threading.active_count() < 3:
        time.sleep(0.001)
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt, daemon=True).start()
try:
    while True:
        {call}
except KeyboardInterrupt:
    assert run.advance(5).steps == 5 and len(ds.delaunay(points[:3]).simplices) == 1
"""
    )


def test_a_fork_of_a_process_that_has_drawn_is_told_to_spawn(python):
    code = """
run = ds.Run(run.scene, backend="cpu")
run.picture((64, 64))
if os.fork() == 0:
    try:
        run.picture((64, 64))
    except ds.ResourceError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
    assert "spawn" in python(START + code)


def test_ctrl_c_stops_a_sweep_and_its_program(python):
    python(
        START
        + """
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    ds.sweep(run.scene, {"F": [0.02, 0.03]}, steps=10**12)
except KeyboardInterrupt:
    assert not open(f"/proc/self/task/{os.getpid()}/children").read()
else:
    assert False
"""
    )


def test_other_threads_run_and_can_watch_while_it_solves(dish):
    def is_seen_midway():
        worker = threading.Thread(target=dish.advance, args=(100_000,))
        worker.start()
        seen = set()
        while worker.is_alive():
            seen.add(dish.steps % 100_000)
            time.sleep(0.001)
        return bool(seen - {0})

    assert any(is_seen_midway() for _ in range(20))


def test_threads_may_share_a_run(dish):
    def work(_):
        dish.advance(25)
        return dish.fields["u"].shape, dish.metrics["u_max"] <= 1

    twin = dish.branch()
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(80))) == {((32, 48), True)}
    assert dish.state_hash == twin.advance(2000).state_hash


def test_python_may_end_while_a_thread_solves(python):
    python(START + "threading.Thread(target=run.advance, args=(10**12,), daemon=True).start()\ntime.sleep(0.3)")


def test_a_forked_worker_can_solve_after_its_parent_has(python):
    code = """
import dynascope as ds, multiprocessing
def solve(scene):
    return ds.Run(scene, backend="cpu", threads=2).advance(50).state_hash
scene = ds.Scene("reaction/gray-scott")
expected = solve(scene)
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(solve, [scene] * 2) == [expected] * 2
assert solve(scene) == expected
"""
    python(code, env=os.environ | {"OMP_NUM_THREADS": "2"})


def test_a_notebook_shows_a_bar_and_a_picture():
    nbclient = pytest.importorskip("nbclient")
    import nbformat

    stopped = (
        "threading.Timer(1.5, os.kill, (os.getpid(), signal.SIGINT)).start()\n"
        "try: run.advance(10**12)\nexcept KeyboardInterrupt: pass\n"
    )
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code) for code in (START + stopped, "run")])
    client = nbclient.NotebookClient(book, timeout=200)
    shown = []
    process = client.process_message
    client.process_message = lambda message, *more: (shown.append(str(message["content"])), process(message, *more))[1]
    client.execute()
    assert any("<progress value=" in content for content in shown)
    assert book.cells[1].outputs[0].data["image/png"].startswith("iVBOR")


def test_show_opens_the_window_on_the_state(dish, monkeypatch, tmp_path):
    if not os.environ.get("DISPLAY") or not shutil.which("xdotool"):
        pytest.skip("no display")
    for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    window = dish.advance(123).show()
    checkpoint = Path(window.args[-1])
    try:
        assert ds.Run(checkpoint).state_hash == dish.state_hash
        search = ["xdotool", "search", "--sync", "--all", "--pid", str(window.pid), "--name", " Dynascope$"]
        # A search fails if some window closes during it.
        assert any(subprocess.run(search, timeout=120).returncode == 0 for _ in range(10))
    finally:
        window.kill()
        window.wait()
    for _ in range(600):
        if checkpoint.parent.exists():
            time.sleep(0.1)
    assert not checkpoint.parent.exists()
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(ds.ResourceError, match="no display"):
        dish.show()
