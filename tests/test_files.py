import pytest

from counterflow import files, progress
from counterflow.errors import CancelledError, InputError


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, failure):
    path = tmp_path / "out.csv"
    path.write_text("earlier")
    with pytest.raises((KeyboardInterrupt, InputError)), files.replacing(path) as scratch:
        scratch.write_text("half")
        raise failure
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("out.csv", "earlier")]


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "model.json"
    path.touch(0o600)
    files.write_text(path, "new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot write .*nowhere"):
        files.write_text(tmp_path / "nowhere" / "out.txt", "text")


def test_a_listener_can_cancel():
    def cancel(stage, done, total):
        raise CancelledError(stage)

    with pytest.raises(CancelledError, match="Learning"), progress.listening(cancel):
        progress.report("Learning")
