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
    assert (chosen := devices.pick_device("auto")).type == "cpu"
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
