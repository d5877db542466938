"""What a fit does to the process that it runs in."""

import os
import sys
import threading

import numpy as np
import pytest
from support import QUICK, blobs, python

from genboost import Booster, GenBoostClassifier

FIT = """
    import numpy as np
    from genboost import Booster, GenBoostClassifier
    X = np.random.default_rng(0).normal(size=(3000, 8))
    y = X[:, 0] * X[:, 1] > 0
    def fit():
        return GenBoostClassifier(effort="fast", epochs=2, rounds=2, width=16).fit(X, y)
"""


@pytest.mark.parametrize("estimator", ["GenBoostClassifier", "Booster"])
def test_ctrl_c_ends_a_fit_that_would_take_hours_and_its_threads(estimator):
    # The signal comes from a Python thread, which runs only if the fit has released the lock.
    script = f"""{FIT}
    import os, signal, threading, time
    signal.signal(signal.SIGINT, signal.default_int_handler)
    model = {estimator}(epochs=10**6)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        model.fit(X, y)
    except KeyboardInterrupt:
        print("stopped", hasattr(model, "_model"))
    for _ in range(100):
        used = time.process_time()
        time.sleep(0.2)
        if time.process_time() - used < 0.02:
            print("idle", fit().score(X, y) > 0.8)
            break
    """
    assert python(script) == "stopped False\nidle True\n"


@pytest.mark.skipif(sys.platform != "linux", reason="it counts threads in /proc")
def test_no_thread_outlives_a_call_so_a_fork_can_work():
    script = f"""{FIT}
    import multiprocessing, os, time
    def work(_):
        model = fit()
        model.explain(X[:2]), model.transform(X), model.feature_importances_, model.predict(X[:511])
        model.predict(X[:1]), Booster(rounds=1, epochs=1).fit(X, y).predict(X)
        return model.predict_proba(X)
    def threads():
        return len(os.listdir("/proc/self/task"))
    before, expected = threads(), work(0)
    print(any(time.sleep(0.1) or threads() <= before for _ in range(100)))
    with multiprocessing.get_context("fork").Pool(2) as pool:
        print(all(np.array_equal(found, expected) for found in pool.map(work, range(2))))
    """
    assert python(script) == "True\nTrue\n"


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize(
    ("library", "use"),
    [
        ("torch", "torch.ones(300, 300).matmul(torch.ones(300, 300)).sum() == 27e6"),
        ("lightgbm", "lightgbm.LGBMClassifier(verbose=-1).fit(X, y).score(X, y) > 0.8"),
        ("polars", "polars.from_numpy(X).sort('column_0').height == 3000"),
    ],
)
def test_it_lives_beside_other_native_libraries(library, use, is_first):
    packages = os.environ.get("GENBOOST_TEST_TORCH", "")
    if library == "torch" and not packages:
        pytest.importorskip("torch")
    names = ["genboost", library] if is_first else [library, "genboost"]
    script = f"""
    import sys
    sys.path.append({packages!r})
    import {", ".join(names)}
    {FIT}
    print(bool({use}), fit().score(X, y) > 0.8, bool({use}))
    """
    assert python(script) == "True True True\n"


def test_a_fit_writes_no_file_and_needs_no_frame_library(tmp_path):
    script = f"""
    import os, sys
    os.chdir({str(tmp_path)!r})
    os.environ["TMPDIR"] = "absent"
    class Absent:
        def find_spec(name, *_):
            if name in ("pandas", "polars", "pyarrow", "torch"):
                raise ModuleNotFoundError(name)
    sys.meta_path.insert(0, Absent)
    import genboost.__main__
    print("sklearn" in sys.modules)
    {FIT}
    print(fit().score(X, y) > 0.8, os.listdir())
    """
    assert python(script) == "False\nTrue []\n"


def test_threads_fit_and_predict_side_by_side():
    X, y = blobs()
    alone, found = GenBoostClassifier(**QUICK).fit(X, y), []

    def work():
        found.append(GenBoostClassifier(**QUICK).fit(X, y).predict_proba(X))
        found.append(alone.predict_proba(X))

    workers = [threading.Thread(target=work) for _ in range(3)]
    [worker.start() for worker in workers], [worker.join() for worker in workers]
    assert len(found) == 6 and all(np.array_equal(own, alone.predict_proba(X)) for own in found)


def test_progress_is_shown_when_asked(capsys):
    GenBoostClassifier(**QUICK, verbose=True).fit(*blobs())
    assert ", round 1: training " in capsys.readouterr().err
    Booster(rounds=2, epochs=1, verbose=True).fit(*blobs())
    assert capsys.readouterr().err.count(": training ") == 2


def test_a_time_limit_ends_a_fit_with_a_model():
    with pytest.warns(UserWarning, match="time limit ended the fit early"):
        model = GenBoostClassifier(epochs=10**6, time_limit=1).fit(*blobs())
    assert model.summary()["cut_short"]
