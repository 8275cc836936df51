import pytest

import launch


@pytest.mark.parametrize(
    ("computer", "said"),
    [
        (((3, 10), "Linux", "x86_64", ""), "this is 3.10"),
        (((3, 15), "Linux", "x86_64", ""), "3.11 to 3.14"),
        (((3, 12), "Darwin", "x86_64", "14.2"), "Intel Macs"),
        (((3, 12), "Darwin", "arm64", "13.6"), "macOS 14"),
        (((3, 12), "Windows", "arm64", ""), "also runs on ARM"),
    ],
)
def test_a_computer_without_a_wheel_is_told_what_to_do(computer, said):
    assert said in launch.obstacle(*computer)


def test_usual_computers_pass():
    usual = [("Linux", "aarch64", ""), ("Darwin", "arm64", "26.0"), ("Windows", "amd64", "")]
    assert [launch.obstacle((3, 14), *computer) for computer in usual] == [None] * 3


@pytest.fixture
def made(tmp_path, monkeypatch):
    """The environments that were made."""
    environment = tmp_path / ".venv"
    calls = []

    def create(folder, with_pip, clear):
        calls.append(clear)
        folder.mkdir(exist_ok=True)
        (folder / "python").touch()

    (tmp_path / "requirements.txt").write_text("torch==1")
    for name, value in (("ROOT", tmp_path), ("ENVIRONMENT", environment)):
        monkeypatch.setattr(launch, name, value)
    monkeypatch.setattr(launch, "PYTHON", environment / "python")
    monkeypatch.setattr(launch.venv, "create", create)
    return calls


def test_only_an_environment_whose_first_install_failed_is_made_anew(made, monkeypatch):
    for status in (1, 0, 1, 0):
        monkeypatch.setattr(launch.subprocess, "call", lambda *_, s=status, **__: s)
        (launch.ROOT / "requirements.txt").write_text(f"torch=={len(made)}{status}")
        if status:
            with pytest.raises(SystemExit, match="installation failed"):
                launch.install("requirements.txt")
        else:
            launch.install("requirements.txt")
    assert made == [True, True]


def test_a_failed_cuda_install_is_not_passed_over(made, monkeypatch):
    monkeypatch.setattr(launch, "needs_cuda_build", lambda: True)
    monkeypatch.setattr(launch.subprocess, "call", lambda words, **_: "--index-url" in words)
    with pytest.raises(SystemExit, match="PATHLENS_CPU_ONLY"):
        launch.install("requirements.txt")


def test_a_long_path_on_windows_is_refused_before_anything_is_installed(made, monkeypatch):
    monkeypatch.setattr(launch, "allows_long_paths", lambda: False)
    monkeypatch.setattr(launch, "LONGEST_WINDOWS_PATH", 5)
    with pytest.raises(SystemExit, match="short path"):
        launch.install("requirements.txt")
    assert made == []


def test_an_extra_is_installed_when_asked_for_and_then_follows_its_pins(made, monkeypatch):
    calls = []
    monkeypatch.setattr(launch.subprocess, "call", lambda words, **_: calls.append(words[-1]) or 0)
    extra = launch.ROOT / "requirements-text.txt"
    extra.write_text("-r requirements.txt\nencoders==1")
    for words, installs in ((["doctor"], 0), (["install", "text"], 1), (["doctor"], 1)):
        assert launch.main(words) == 0
        assert calls.count(str(extra)) == installs
    extra.write_text("-r requirements.txt\nencoders==2")
    launch.main(["doctor"])
    assert calls.count(str(extra)) == 2
    with pytest.raises(SystemExit, match="Choose from: text"):
        launch.main(["install", "txet"])
