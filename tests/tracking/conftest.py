import csv

import pytest

STANDING = {"head": (0, 0, 1.638), "left": (0.3, 0.2, 1.1), "right": (0.3, -0.2, 1.1)}
FIELDS = ("x", "y", "z", "qx", "qy", "qz", "qw")


@pytest.fixture
def write_rows(tmp_path):
    """Writes a standing player at 90 Hz. A row's dict changes cells, or a device's position."""

    def cells(number, changes):
        row = {"t": number / 90}
        for device, position in STANDING.items():
            pose = (*changes.get(device, position), 0, 0, 0, 1)
            row.update({f"{device}_{f}": value for f, value in zip(FIELDS, pose, strict=False)})
        return row | {name: value for name, value in changes.items() if name not in STANDING}

    def write(rows):
        table = [cells(number, changes) for number, changes in enumerate(rows)]
        path = tmp_path / "walk.csv"
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list({name: 0 for row in table for name in row}))
            writer.writeheader()
            writer.writerows(table)
        return path

    return write
