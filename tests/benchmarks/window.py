"""Measures the window's start-up time and keystroke latency, idle and while indexing.

    python -m tests.benchmarks.window FOLDER [--home DIR] [--synthetic]

`--home` is a library that has FOLDER indexed, or is to have; without it one is built first.
The real `leafmark` is started, on the display if there is one, and typed into.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

KEY_MS, PAUSE_MS, TICK_MS = 120, 900, 2  # key interval, pause after a query, stall timer interval
START_COUNT = 5
STEP_COUNT = 5


def sample_queries(directory, count):
    """Return up to `count` random phrases from `directory`. They vary per run to avoid cache hits."""
    files = [path for path in Path(directory).rglob("*") if path.suffix in (".md", ".txt", ".rst")]
    queries = []
    for path in random.choices(files, k=count * 5):
        text = path.read_text(encoding="utf-8", errors="ignore")
        if runs := re.findall(r"[一-鿿]{6,10}|\b[a-z]{4,} [a-z]{3,} [a-z]{4,}\b", text):
            queries.append(random.choice(runs))
    return queries[:count]


def run_probe():
    """Start the window normally in this process, with simulated typing added."""
    from desktop_app.cli import main
    from desktop_app.ui import launch

    def create_instrumented_client(data_directory, start=launch.RpcClient):
        client = start(data_directory)
        from desktop_app.ui.app import ApplicationController

        def handle_and_type(controller, request, show=ApplicationController.handle_launch_request):
            show(controller, request)
            run_steps(simulate_typing(controller, **json.loads(os.environ["LEAFMARK_PROBE"])))

        ApplicationController.handle_launch_request = handle_and_type
        return client

    launch.RpcClient = create_instrumented_client
    sys.argv[1:] = []
    main()


def run_steps(steps):
    """Run a generator on the event loop. It yields the milliseconds to wait."""
    from PySide6.QtCore import QCoreApplication, QTimer

    if (wait := next(steps, None)) is None:
        QCoreApplication.exit()
    else:
        QTimer.singleShot(wait, lambda: run_steps(steps))


def simulate_typing(controller, queries, indexing):
    from PySide6.QtCore import QEvent, Qt, QTimer
    from PySide6.QtGui import QKeyEvent
    from PySide6.QtWidgets import QApplication

    from desktop_app.ui.rpc.stubs import remote_library

    window, session = controller.window, controller.session
    yield 0
    while not window.windowHandle().isExposed():
        yield 1
    window.repaint()
    metrics = {"startup": time.time(), "latencies": [], "stall": 0, "stall_cpu": 0}
    last, typed, page = [time.perf_counter(), time.thread_time()], [], window.pages["search"]

    def measure_stall():
        now = time.perf_counter(), time.thread_time()
        metrics["stall"] = max(metrics["stall"], (now[0] - last[0]) * 1000 - TICK_MS)
        metrics["stall_cpu"] = max(metrics["stall_cpu"], (now[1] - last[1]) * 1000)
        last[:] = now

    def record_latency(_, is_new_query):
        if is_new_query and typed:  # a superseded keystroke is timed to the next result
            page.list_view.viewport().repaint()
            metrics["latencies"] += [(time.perf_counter() - typed_at) * 1000 for typed_at in typed]
            typed.clear()

    stall_timer = QTimer(interval=TICK_MS, timerType=Qt.PreciseTimer, timeout=measure_stall)
    stall_timer.start()
    page.search_controller.result_ready.connect(record_latency)
    if queries:  # stalls count from here on, while the models load
        warm = []
        session.client.call_in_queue("warming", remote_library.warm_up).add_callbacks(session, warm.append)
        while not warm or not any(folder.passages for folder in session.status.folders):
            yield 50
    for query in queries:
        if indexing and not session.status.activity:
            break
        page.query_input.clear()
        for letter in query:
            typed.append(time.perf_counter())
            QApplication.postEvent(page.query_input, QKeyEvent(QEvent.KeyPress, 0, Qt.NoModifier, letter))
            yield KEY_MS
        yield PAUSE_MS
        while typed:
            yield 10
        yield from step_through_passages(page)
    print(json.dumps(metrics), flush=True)


def step_through_passages(page):
    """Expand the selected hit, and preview its first passages, so that their stalls are measured too."""
    page.list_view.expand_requested.emit()
    while page.passages.is_loading:
        yield 10
    for _ in page.passages.list_view.excerpts[:STEP_COUNT]:
        page.move_selection(1)
        yield KEY_MS


def measure_window(data_directory, queries=(), indexing=False):
    env = {**os.environ, "LEAFMARK_HOME": str(data_directory)}
    env["LEAFMARK_PROBE"] = json.dumps({"queries": queries, "indexing": indexing})
    if sys.platform == "linux" and not (env.get("DISPLAY") or env.get("WAYLAND_DISPLAY")):
        env["QT_QPA_PLATFORM"] = "offscreen"
    started = time.time()
    output = subprocess.check_output([sys.executable, "-m", __spec__.name], env=env)
    metrics = json.loads(output)
    return {**metrics, "startup": metrics["startup"] - started}


def report_metrics(name, data_directory, queries, indexing):
    startup_times = [measure_window(data_directory)["startup"] for _ in range(START_COUNT - 1)]
    metrics = measure_window(data_directory, queries, indexing)
    startup_times.append(metrics["startup"])
    times = metrics["latencies"]
    if len(times) < 2:
        print(f"{name}: indexing ended before anything was typed; give a larger folder")
        return
    p95 = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(
        f"{name}: window up {statistics.median(startup_times):.2f} s "
        f"(slowest of {START_COUNT}: {max(startup_times):.2f}); "
        f"keystroke to results p50 {statistics.median(times):.0f} ms, p95 {p95:.0f} ms ({len(times)} keys); "
        f"longest stall {metrics['stall']:.0f} ms (most CPU in one: {metrics['stall_cpu']:.0f} ms)",
        flush=True,
    )


def main():
    from desktop_app import Library
    from tests.benchmarks import synthetic

    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--home")
    parser.add_argument("--queries", type=int, default=30)
    parser.add_argument("--synthetic", action="store_true", help="invent the idle library's vectors")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        indexed_library, indexing_library = options.home or Path(scratch, "full"), Path(scratch, "filling")
        with Library(indexed_library) as library:
            if options.synthetic and library.index(options.folder, vectors=False).read:
                _, key, (_, real) = synthetic.load_real_vectors()
                synthetic.synthesize_vectors(library.home, key, real)
            library.index(options.folder)
        report_metrics("idle", indexed_library, sample_queries(options.folder, options.queries), False)
        with Library(indexing_library) as library:
            library.add_folder(options.folder)
        report_metrics("indexing", indexing_library, sample_queries(options.folder, options.queries), True)


if __name__ == "__main__":
    run_probe() if "LEAFMARK_PROBE" in os.environ else main()
