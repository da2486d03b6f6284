import pytest

import trialwise


@pytest.fixture
def saved(tmp_path):
    """Writes a table, or several files by name, into a new folder."""

    def write(content):
        files = content if isinstance(content, dict) else {"trials.csv": content}
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return folder

    return write


@pytest.fixture
def load(saved):
    def read(content, task="bandit", **settings):
        folder = saved(content)
        if "participants" in settings:
            settings["participants"] = {
                "path": str(folder / "people.csv"),
                "columns": settings["participants"],
            }
        return trialwise.load(folder, task, **settings)

    return read
