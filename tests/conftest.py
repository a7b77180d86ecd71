import os
from pathlib import Path

import pytest

DATA = Path(os.environ.get("RIG_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """Other people's recordings and motion capture, which the repository does not hold."""
    if not DATA.is_dir():
        pytest.skip(f"no recordings at {DATA}; set RIG_DATA to the folder that holds them")
    return DATA
