import pytest
import torch

from core.errors import InputError
from core.learning import devices


@pytest.fixture
def old_card(monkeypatch):
    """Torch calls it available. Every operation on it fails."""
    answers = {"is_available": True, "device_count": 1, "get_device_name": "GTX 1080"}
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    capabilities = {None: (6, 1), 0: (6, 1), 1: (9, 0)}
    monkeypatch.setattr(
        torch.cuda, "get_device_capability", lambda card=None: capabilities[card and card.index]
    )
    ones = torch.ones

    def failing(*shape, device):
        if device.startswith("cuda"):
            raise RuntimeError("no kernel image is available for execution on the device")
        return ones(*shape)

    monkeypatch.setattr(torch, "ones", failing)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    for cached in (devices.failure_on, devices.has_bfloat16):
        cached.cache_clear()
    yield
    for cached in (devices.failure_on, devices.has_bfloat16):
        cached.cache_clear()


def test_a_card_that_the_build_cannot_use_gives_way_to_the_cpu(old_card):
    chosen = devices.pick_device("auto")
    assert chosen.type == "cpu"
    assert "cu126" in devices.device_advice(chosen)
    with pytest.raises(InputError, match="too new for the GTX 1080"):
        devices.pick_device("cuda")


def test_the_chosen_card_is_asked_about_bfloat16(old_card):
    assert [devices.has_bfloat16(torch.device("cuda", card)) for card in (0, 1)] == [False, True]


@pytest.mark.parametrize(
    ("wanted", "cuda", "cause"),
    [("cuda", None, "has no CUDA"), ("cuda", "13.0", "no such NVIDIA GPU"), ("mps", None, "a Mac")],
)
def test_a_device_that_is_missing_is_refused_with_the_cause(monkeypatch, wanted, cuda, cause):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    with pytest.raises(InputError, match=cause):
        devices.pick_device(wanted)


@pytest.fixture
def unusable_card(monkeypatch):
    """The driver's tools are installed, and torch is built for CUDA, but it can use no card."""
    monkeypatch.setattr(devices.shutil, "which", lambda name: f"/usr/bin/{name}")
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)


@pytest.mark.parametrize("visible", ["", "-1", "3"])
def test_a_hidden_card_needs_no_new_driver(unusable_card, monkeypatch, visible):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    advice = devices.device_advice(devices.pick_device("auto"))
    assert f"CUDA_VISIBLE_DEVICES is set to '{visible}'" in advice
    assert "driver" not in advice
    with pytest.raises(InputError, match="CUDA_VISIBLE_DEVICES"):
        devices.pick_device("cuda")


def test_a_visible_card_with_an_old_driver_needs_a_new_one(unusable_card, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert "update its driver" in devices.device_advice(torch.device("cpu"))


@pytest.mark.parametrize(("visible", "is_cuda"), [("", False), ("-1", False), ("1", True)])
def test_a_run_does_not_queue_for_a_hidden_card(unusable_card, monkeypatch, visible, is_cuda):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert (devices.likely_device("auto") == "cuda") == is_cuda


def test_visible_cards_are_said_to_be_numbered_anew(old_card, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "1")
    with pytest.raises(InputError, match=r"CUDA_VISIBLE_DEVICES.*numbered from 0"):
        devices.pick_device("cuda:1")


def test_a_full_card_is_called_full(old_card, monkeypatch):
    def failing(*shape, device):
        raise RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate`")

    monkeypatch.setattr(torch, "ones", failing)
    assert "no free memory" in devices.device_advice(torch.device("cpu"))
