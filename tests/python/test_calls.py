"""Long calls: the GIL, Ctrl-C, progress, threads, forks and memory."""

import fcntl
import gc
import multiprocessing
import os
import pty
import signal
import termios
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
from cases import run_python

import exactmat as em

PATIENCE = 300  # seconds, after which a test has hung

away_from_a_named_gpu = pytest.mark.skipif(
    os.environ.get("EXACTMAT_DEVICE", "").startswith("gpu"),
    reason="the default context is to be on the CPU, or automatic",
)


class Stop(Exception):
    pass


def long_job(progress):
    """A matrix whose determinant takes far longer than any test waits for it."""
    context = em.Context("cpu", threads=1, progress=progress)
    return em.random(400, 400, bits=2000, seed=1, context=context)


@contextmanager
def running_in_a_thread():
    """Gives a matrix whose context is busy until the block ends, or the event is set."""
    started, finish = threading.Event(), threading.Event()

    def progress(done):
        started.set()
        if finish.is_set():
            raise Stop

    m = long_job(False)
    m.context.configure(progress=progress)
    with ThreadPoolExecutor() as pool:
        future = pool.submit(m.det)
        assert started.wait(PATIENCE)
        try:
            yield m, finish
        finally:
            finish.set()
        assert isinstance(future.exception(), Stop)


def test_the_gil_is_released():
    """The other thread counts only while it has the GIL, and no report hands it over."""
    run_python("""
        import sys, threading, time, exactmat as em
        sys.setswitchinterval(1000)
        m = em.random(400, 400, seed=1, context=em.Context("cpu", progress=False))
        ticks = []
        def count():
            while True:
                ticks.append(time.sleep(0.001))
        threading.Thread(target=count, daemon=True).start()
        before = len(ticks)
        m.det()
        assert len(ticks) > before
    """)


def test_ctrl_c_ends_a_call_and_spares_its_operands():
    sent = []

    def interrupt():
        assert started.wait(PATIENCE)
        sent.append(time.process_time())
        os.kill(os.getpid(), signal.SIGINT)

    m, started = long_job(False), threading.Event()
    saved = m.copy()
    m.context.configure(progress=lambda done: started.set())
    thread = threading.Thread(target=interrupt)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        m.det()
    assert time.process_time() - sent[0] < 1  # of work, however busy the machine is
    thread.join()
    assert m == saved
    assert m[:2, :2].det() == m[0, 0] * m[1, 1] - m[0, 1] * m[1, 0]


def test_ctrl_c_ends_the_wait_for_another_thread():
    with running_in_a_thread() as (m, _), pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
        m.trace()


def test_contexts_work_side_by_side():
    with running_in_a_thread():
        assert em.Matrix([[1, 2], [3, 4]]).det() == -2


def test_progress_rises_and_may_not_use_its_context():
    shares, m = [], long_job(False)

    def progress(done):
        shares.append(done)
        if len(shares) == 3:
            m.trace()

    m.context.configure(progress=progress)
    with pytest.raises(RuntimeError, match="cannot use the context"):
        m.det()
    assert shares == sorted(shares) and len(shares) == 4 and shares[2] < shares[3] == 1


INTERRUPTED = """
    import signal, exactmat as em
    m = em.random(400, 400, bits=2000, context=em.Context("cpu", threads=1))
    report = em.Context._report
    def report_and_interrupt(context, done, seconds):
        report(context, done, seconds)
        if done < 1 and seconds > 0.5:
            signal.raise_signal(signal.SIGINT)
    em.Context._report = report_and_interrupt
    try:
        m.det()
    except KeyboardInterrupt:
        pass
"""


def test_a_bar_is_drawn_only_on_a_terminal_and_then_erased():
    assert run_python(INTERRUPTED).stderr == ""
    ours, theirs = pty.openpty()

    def attach():
        os.setsid()
        fcntl.ioctl(theirs, termios.TIOCSCTTY)
        os.dup2(theirs, 2)

    run_python(INTERRUPTED, preexec_fn=attach, env={**os.environ, "TERM": "xterm"})
    os.close(theirs)
    drawn = b""
    with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while chunk := terminal.read(4096):
            drawn += chunk
    assert drawn.startswith(b"[") and b"%" in drawn and drawn.endswith(b"\r\033[K")


@pytest.mark.filterwarnings("ignore")
def test_a_notebook_shows_a_bar_and_is_interrupted():
    pytest.importorskip("ipykernel")
    from jupyter_client.manager import start_new_kernel

    manager, client = start_new_kernel(startup_timeout=PATIENCE)
    seen = []

    def note(message):
        seen.append((message["msg_type"], message["content"]))
        if message["msg_type"] == "display_data":
            manager.interrupt_kernel()

    try:
        for cell in (
            "import exactmat as em; em.random(400, 400, bits=2000).det()",
            "em.hilbert(2)",
        ):
            client.execute_interactive(cell, output_hook=note, timeout=PATIENCE)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    last = dict(seen)
    assert "<progress" in last["display_data"]["data"]["text/html"]
    assert last["update_display_data"]["data"] == {"text/plain": ""}
    assert last["error"]["ename"] == "KeyboardInterrupt"
    assert "pmatrix" in last["execute_result"]["data"]["text/latex"]


def test_threads_share_and_change_matrices():
    a, shared = em.random(12, 12, seed=1), em.zeros(4, 50)
    expected = int(a.to_flint().det())

    def work(row):
        for col in range(50):
            shared[row, col] = 2 ** (40 * col)
            assert a.det() == expected and (shared @ shared.T).shape == (4, 4)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert shared.tolist() == [[2 ** (40 * col) for col in range(50)]] * 4


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_fork_waits_for_the_calls_of_other_threads():
    with running_in_a_thread() as (m, finish):
        threading.Timer(0.2, finish.set).start()
        child = os.fork()
        if child == 0:
            signal.alarm(PATIENCE)
            os._exit(m[:1, :1].det() != m[0, 0])
    assert os.waitpid(child, 0)[1] == 0


@away_from_a_named_gpu
def test_ctrl_c_during_a_fork_leaves_no_lock_held():
    run_python("""
        import _thread, os, signal
        # Of the hooks after the fork, this one runs just before ours.
        os.register_at_fork(after_in_parent=_thread.interrupt_main)
        import exactmat as em
        m = em.Matrix([[7]])
        signal.alarm(20)
        try:
            if os.fork() == 0:
                os._exit(m.det() != 7)
        except KeyboardInterrupt:
            pass
        assert m.det() == 7 and os.wait()[1] == 0
    """)


@away_from_a_named_gpu
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing(method):
    a = em.random(300, 300, "GF(65521)", seed=1)
    expected = a.to_flint().inv()
    assert a.inv().to_flint() == expected  # The library's threads exist by now.
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert (
            pool.apply_async(em.Matrix.inv, (a,)).get(PATIENCE).to_flint() == expected
        )


def test_the_interpreter_exits_while_a_daemon_thread_computes():
    program = """
        import threading, exactmat as em
        started = threading.Event()
        m = em.random(400, 400, bits=2000)
        m.context.configure(progress=lambda done: started.set())
        threading.Thread(target=m.det, daemon=True).start()
        started.wait()
    """
    assert run_python(program).stderr == ""


@away_from_a_named_gpu
def test_memory_goes_back_without_the_collector():
    run_python("""
        import gc, pickle, exactmat as em
        gc.disable()
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * 4096
        def work():
            a = em.Matrix([[3**3000, 1], [2, 3]], context=em.Context("cpu"))
            a.tolist(), a.lu().L, pickle.loads(pickle.dumps(a)), a.context.info()
            try:
                a @ a[:1]
            except ValueError:
                pass
        work()
        start = resident()
        for _ in range(500):
            work()
        assert resident() < start + 2**19, resident() - start
        for side, trims in (6000, False), (2000, True):
            large = em.random(side, side)
            assert resident() > start + 30 * 10**6
            del large
            if trims:
                em.default_context().trim()
            assert resident() < start + 10 * 10**6, resident() - start
    """)


def test_a_cycle_through_a_progress_function_is_collected():
    held = []
    held.append(em.identity(2, context=em.Context(progress=held.append)))
    matrix = weakref.ref(held[0])
    del held
    gc.collect()
    assert matrix() is None
