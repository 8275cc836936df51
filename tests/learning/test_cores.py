import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from threadpoolctl import threadpool_limits

from core.learning.cores import _libraries, on_all_cores
from tests.helpers import ROOT


def test_parts_run_side_by_side_on_one_thread_each_and_come_back_in_order(two_cores):
    both_are_running = threading.Barrier(2, timeout=20)

    def work(part):
        both_are_running.wait()
        return part, torch.get_num_threads(), torch.is_grad_enabled()

    assert list(on_all_cores(work, range(4))) == [(part, 1, False) for part in range(4)]
    with ThreadPoolExecutor(1) as later:
        assert (torch.get_num_threads(), later.submit(torch.get_num_threads).result()) == (2, 2)


def test_a_failure_comes_through_and_leaves_the_threads_as_they_were(two_cores):
    with pytest.raises(ZeroDivisionError):
        list(on_all_cores(lambda part: 1 / part, [1, 0, 2]))
    with ThreadPoolExecutor(1) as later:
        assert later.submit(torch.get_num_threads).result() == 2


def test_a_gpu_is_fed_by_the_caller_alone(two_cores):
    found = on_all_cores(lambda _: threading.get_ident(), range(4), torch.device("cuda"))
    assert set(found) == {threading.get_ident()}


def test_a_process_that_has_set_no_threads_is_not_slowed_by_the_setter():
    code = """
import torch
from core.learning.cores import on_all_cores
torch.set_num_threads = None
before = torch.get_num_threads()
print(*on_all_cores(lambda _: torch.get_num_threads(), range(2)), torch.get_num_threads() == before)
"""
    environment = {name: value for name, value in os.environ.items() if "THREADS" not in name}
    said = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment)
    assert said.split() == [b"1", b"1", b"True"]


def blas_threads():
    return {one["num_threads"] for one in _libraries().select(user_api="blas").info()}


def test_pools_that_overlap_leave_other_threads_and_numpy_as_they_were(two_cores):
    both_have_started = threading.Barrier(2, timeout=20)
    with threadpool_limits(2, "blas"):
        first, second = (on_all_cores(lambda _: both_have_started.wait(), "ab") for _ in range(2))
        next(first)
        next(second)
        first.close()
        assert blas_threads() == {1}
        with ThreadPoolExecutor(1) as meanwhile:
            assert meanwhile.submit(torch.get_num_threads).result() == 2
        second.close()
        assert blas_threads() == {2}
