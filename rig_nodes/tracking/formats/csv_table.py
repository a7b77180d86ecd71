"""Streams columns of numbers from a CSV file, in the forms that people and spreadsheets save."""

import codecs
import csv
import itertools
import logging
import math
import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TextIO

from rig_nodes.errors import InputError
from rig_nodes.files import check_readable, quoted

MAX_LINE_CHARACTERS = 262_144
MAX_COLUMNS = 16_384
MAX_LINES_TO_HEADER = 50

_log = logging.getLogger(__name__)
_MAX_LISTED = 40
_LABEL = re.compile(r"(?!(nan|true|false)$)[^\W\d]", re.IGNORECASE)
_SEPARATORS = ",;\t| "
_UNIT = re.compile(r"[(\[].*")
_WORD_BREAK = re.compile(r"[\s._\-]+")
_DECIMAL = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?")
_GROUPED = re.compile(
    r"[+-]?\d{1,3}(?P<mark>[.,' \xa0\u202f])\d{3}((?P=mark)\d{3})*(?!(?P=mark))[.,]\d+"
)
_UNITS = ("", "-", "s", "ms", "m", "cm", "mm", "deg")
_TRUTH_VALUES = {"true": 1.0, "false": 0.0}


class Row(NamedTuple):
    line: int
    """Counted from 1, as an editor does."""

    values: list[float | None]
    """The required columns, then the optional ones. None for an empty cell or an absent column."""


class ForeignColumnsError(InputError):
    """The header has too few of the required columns to be a misspelt file of ours."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = columns


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    *,
    switches: Collection[str] = (),
    poses: Collection[str] = (),
    nan_is_empty: bool = False,
) -> Iterator[Row]:
    """The named columns of each row. There is at least one row, and every number is finite.

    Columns in `switches` may also say true or false. For text in one of `poses`, the error says
    how lost tracking is written.
    """
    check_readable(path)
    try:
        with open_text(path) as file:
            lines = _lines(path, file)
            wanted = (*required, *optional)
            header = _find_header(path, lines, required, wanted)
            indices = _column_indices(path, header, wanted)
            found = {name for name, at in zip(wanted, indices, strict=True) if at is not None}
            begun = {name.rpartition("_")[0] for name in found.intersection(poses)}
            lacking = [n for n in poses if n not in found and n.rpartition("_")[0] in begun]
            if lacking:
                _warn_of_incomplete_poses(path, header.line, ", ".join(lacking))
            row = None
            for line, cells in _records(path, lines, header, indices):
                texts = ["" if place is None else cells[place] for place in indices]
                if nan_is_empty:
                    texts = ["" if text.strip().lower() == "nan" else text for text in texts]
                values = _plain_numbers(texts) or [
                    _number(f"{path}, line {line}: {name}", text, name in switches, name in poses)
                    for name, text in zip(wanted, texts, strict=True)
                ]
                yield (row := Row(line, values))
            if row is None:
                raise InputError(f"{path}: has a header but no rows")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None


@lru_cache(1)  # A recording is read twice.
def _warn_of_incomplete_poses(path: Path, line: int, lacking: str) -> None:
    _log.warning("%s, line %d: lacks %s, so that device is not tracked", path, line, lacking)


def has_columns(path: Path, names: Sequence[str]) -> bool:
    """Whether a file is a CSV whose header has these columns, whatever its rows hold."""
    try:
        check_readable(path)
        with open_text(path) as file:
            _find_header(path, _lines(path, file), names, names)
    except (InputError, OSError):
        return False
    return True


def open_text(path: Path) -> TextIO:
    with path.open("rb") as file:
        wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    # Only ASCII is meaningful here, so undecodable bytes in a comment are harmless.
    return path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace")


def _lines(path: Path, file: TextIO) -> Iterator[str]:
    for number in itertools.count(1):
        line = file.readline(MAX_LINE_CHARACTERS + 1)
        if not line:
            return
        if "\0" in line:
            raise InputError(f"{path}, line {number}: is binary data; expected a CSV text file")
        if len(line) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{path}, line {number}: is longer than {MAX_LINE_CHARACTERS} characters"
            )
        yield line


def _find_header(
    path: Path, lines: Iterator[str], required: Sequence[str], wanted: Sequence[str]
) -> _Header:
    """The first line that names every required column, whichever separator that takes."""
    missing, best_line, best_cells = list(required), 0, list[str]()
    blank = True
    for number, line in enumerate(itertools.islice(lines, MAX_LINES_TO_HEADER), 1):
        blank = blank and not line.strip()
        for separator in _SEPARATORS:
            reader = csv.reader([line.lstrip("#")], delimiter=separator, skipinitialspace=True)
            try:
                cells = next(reader)
            except csv.Error:  # A cell far too long for a name.
                continue
            if len(cells) > MAX_COLUMNS:
                if separator == " ":
                    continue
                raise InputError(f"{path}, line {number}: has more than {MAX_COLUMNS} columns")
            header = _Header(number, separator, _column_names(cells, wanted))
            absent = [name for name in required if name not in header.names]
            if not absent:
                return header
            labels = [cell.strip() for cell in cells if _LABEL.match(cell.strip())]
            # Spaces would split a title, or names that hold one, into more cells.
            is_wider = len(labels) > max(len(best_cells), 1) and separator != " "
            if len(absent) < len(missing) or (len(absent) == len(missing) and is_wider):
                missing, best_line, best_cells = absent, number, labels
    if blank:
        raise InputError(f"{path}: is empty; expected a header row and then rows of numbers")
    if not best_line:
        raise InputError(
            f"{path}: has no header row in its first {MAX_LINES_TO_HEADER} lines; "
            f"expected the columns {_listed(required)}"
        )
    place, known = f"{path}, line {best_line}", _column_names(best_cells, wanted)
    others = [cell for cell, name in zip(best_cells, known, strict=True) if not name]
    if 2 * len(missing) > len(required) and len(others) > len(best_cells) / 2:
        message = f"{place}: lacks {_listed(missing, 3)}; its columns are {_listed(best_cells)}"
        raise ForeignColumnsError(message, best_cells)
    message = f"{place}: missing column{'s' * (len(missing) > 1)} {_listed(missing)}"
    message += f"; its other columns are {_listed(others)}" * bool(others)
    if len(others) >= len(missing):
        raise ForeignColumnsError(message, best_cells)
    raise InputError(message)


def _listed(names: Sequence[str], limit: int = _MAX_LISTED) -> str:
    shown = (quoted(name)[1:-1] for name in names[:limit])
    return ", ".join(shown) + f" and {len(names) - limit} more" * (len(names) > limit)


def _column_names(cells: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The wanted name that each cell spells, or "". `Head X (m)` and `headX` are `head_x`."""
    written = [cell.strip().lower() for cell in cells]
    exact = {name.lower(): name for name in wanted}
    # Names such as `pos[0]` must match exactly, or the index would be dropped as a unit.
    loose = {_letters(name): name for name in wanted if not _UNIT.search(name)}
    return [exact.get(cell) or loose.get(_letters(_UNIT.sub("", cell)), "") for cell in written]


def _letters(name: str) -> str:
    return _WORD_BREAK.sub("", name.lower())


def _column_indices(path: Path, header: _Header, wanted: Sequence[str]) -> list[int | None]:
    for name in wanted:
        if header.names.count(name) > 1:
            raise InputError(f"{path}, line {header.line}: more than one column is named {name}")
    return [header.names.index(name) if name in header.names else None for name in wanted]


def _records(
    path: Path, lines: Iterator[str], header: _Header, indices: Sequence[int | None]
) -> Iterator[tuple[int, list[str]]]:
    needed = 1 + max(place for place in indices if place is not None)
    width = len(header.names)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    while True:
        line = header.line + reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            raise InputError(f"{path}, line {line}: a quote is out of place ({error})") from None
        if not any(map(str.strip, cells)):
            continue
        # A spreadsheet's #DIV/0! at the start of a whole row is not a comment.
        if cells[0].startswith("# ") or (cells[0].startswith("#") and len(cells) < needed):
            continue
        if line == header.line + 1 and all(cell.strip(" ()[]") in _UNITS for cell in cells):
            continue
        if len(cells) < needed or any(map(str.strip, cells[width:])):
            cause = "is the row cut short?" if len(cells) < needed else "is a separator in a cell?"
            raise InputError(
                f"{path}, line {line}: has {len(cells)} cells and the header {width}; {cause}"
            )
        yield line, cells


def _plain_numbers(texts: Sequence[str]) -> list[float | None] | None:
    """The fast path for a clean row. None if any cell needs `_number`."""
    try:
        values = [float(text.replace(",", ".")) if text else None for text in texts]
    except ValueError:
        return None
    # Python also reads nan, inf and 1_000.
    plain = math.isfinite(sum(filter(None, values))) and "_" not in "".join(texts)
    return values if plain else None


def _number(place: str, cell: str, is_switch: bool, is_pose: bool) -> float | None:
    text = cell.strip().lower().replace("\N{MINUS SIGN}", "-")
    if not text:
        return None
    if is_switch and text in _TRUTH_VALUES:
        return _TRUTH_VALUES[text]
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped["mark"], "")
    if _DECIMAL.fullmatch(text) and math.isfinite(value := float(text.replace(",", "."))):
        return value
    hint = ", or an empty cell for lost tracking" if is_pose else ""
    raise InputError(f"{place} is {quoted(cell.strip())}; expected a number{hint}")
