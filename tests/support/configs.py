"""Config files that a test expects to be sound."""

from transformd.config.files import read


def load(paths):
    """Raises the first fault."""
    loaded = read(paths)
    if loaded.faults:
        raise loaded.faults[0].error
    return loaded.files
