import pytest
import torch

from core.errors import InputError
from core.preparation import prepare
from core.runs.create import create_run
from core.runs.train import claim_run
from tests.helpers import sequence_recipe


@pytest.fixture
def run(tmp_path):
    return create_run(prepare(sequence_recipe(tmp_path)))


@pytest.mark.parametrize(
    "message",
    [
        "Invalid buffer size: 18.63 GiB",
        "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`",
        "cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED",
        "Insufficient Memory (00000008:kIOGPUCommandBufferCallbackErrorOutOfMemory)",
        "std::bad_alloc",
    ],
)
def test_each_librarys_words_for_no_memory_get_the_advice(run, message):
    with pytest.raises(InputError, match="Lower dim or batch_size"), claim_run(run):
        raise RuntimeError(message)
    assert "Memory ran out" in run.failure


def test_another_fault_is_not_blamed_on_memory(run):
    with pytest.raises((RuntimeError, InputError)), claim_run(run):
        raise RuntimeError("CUDA error: an illegal memory access was encountered")
    assert "Memory ran out" not in run.failure


def test_a_command_that_does_not_train_says_so_too(command, monkeypatch):
    def too_large(wanted):
        return torch.empty(2**60, dtype=torch.uint8)

    monkeypatch.setattr("core.jobs.doctor.examine", too_large)
    status, _, said = command("doctor")
    assert status == 2
    assert "Memory ran out" in said
