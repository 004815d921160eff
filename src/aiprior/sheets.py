"""Spreadsheets for people to label, and their way back into the table.

They are Excel workbooks, whose cells have types. So there is no separator or encoding to get
wrong, and no spreadsheet takes "=1+1" for a formula or "007" for a number.
"""

import io
import re
import warnings
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Alignment, Font
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.datavalidation import DataValidation

from aiprior.inputs.columns import key, number
from aiprior.inputs.tables import column
from aiprior.inputs.votes import Declared
from aiprior.support.checks import listing
from aiprior.support.frames import as_frame

ALLOWED = "Allowed labels"  # the second worksheet; the first is named after its coder
LONGEST = 32_767  # characters in one of Excel's cells
UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")  # in XML, or lost in it
OTHER_FORMATS = {".csv", ".tsv", ".txt", ".xls", ".xlsb", ".xlsm", ".ods", ".numbers"}


class Sheets:
    """A folder of labelling sheets for one question about one table.

    A row is known by what its sheet shows, so the table and the sheets may be sorted freely.
    A line that matches no row of the table is refused, and no file is ever overwritten.

    Parameters
    ----------
    folder
        Where the sheets go, and where the coders return them. It holds no other spreadsheet.
    data
        A DataFrame with one row per item.
    show
        The only columns that coders see. Together they must tell the rows apart, so include an
        identifier if a text may repeat. Leave out every model's answers.
    question
        The heading of the column that they fill in.
    classes, scale
        The labels that they may give, or the range of their numbers, as for ``mean``.

    Examples
    --------
    >>> import tempfile, pandas as pd
    >>> from aiprior.sheets import Sheets
    >>> df = pd.DataFrame({"text": ["Thanks!", "Fix it.", "Please?"], "gpt": ["yes", "no", "yes"]})
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sheets = Sheets(folder, df, "text", "Is it polite?", classes=["yes", "no"])
    ...     files = sheets.write(df.sample(2, random_state=0), ["ann", "bo"], shared=1)
    ...     [file.name for file in files], sheets.handed_out().tolist()
    (['ann_1.xlsx', 'bo_1.xlsx'], [False, True, True])
    """

    def __init__(
        self,
        folder: str | Path,
        data: Any,
        show: Any,
        question: str,
        *,
        classes: Any = None,
        scale: Any = None,
    ) -> None:
        self.folder, self.question = Path(folder), question
        self.data = as_frame(data).copy()  # which its user may go on to sort in place
        self.show = list(show) if pd.api.types.is_list_like(show) else [show]
        self.declared = Declared.of(None, classes, scale)
        self.headings = _identity([*self.show, question])
        if classes is None and scale is None:
            raise ValueError("Say which labels coders may give, with classes= or scale=.")
        if not self.show or len(set(self.headings) - {""}) < len(self.headings):
            raise ValueError("show must name columns, which differ from each other and question.")

    def write(self, rows: Any, coders: Any, *, shared: int = 0) -> list[Path]:
        """Deal a batch to the coders, in the order given, and return the new files.

        A coder never gets a row twice, so the same call again writes nothing.

        Parameters
        ----------
        rows
            Some rows of the table, in random order, such as ``data.sample(200)``.
        coders
            A name, or several. Each gets a file, whose first worksheet carries the name.
        shared
            How many of the first rows go to every coder, to measure their agreement.
        """
        coders = [coders] if isinstance(coders, str) else list(coders)
        names = {key(name) for name in coders if re.fullmatch(r"\w[\w-]{0,30}", str(name))}
        if len(names) < len(coders):
            raise ValueError(f"coders need different one-word names, not {listing(coders)}.")
        if shared < 0:
            raise ValueError(f"shared must be a number of rows, not {shared!r}.")
        lines = self._shown(as_frame(rows)) if coders else []
        if unknown := [line for line in lines if _identity(line) not in self._positions]:
            raise ValueError(f"rows holds {listing(unknown[0])}, which is no row of the table.")
        if long := [text for line in lines for text in line if len(text) > LONGEST]:
            raise ValueError(f"{listing(long, 1)} is longer than a cell's {LONGEST:,} characters.")

        given, files = {(coder, at) for coder, at, _, _ in self._lines()}, []
        for j, name in enumerate(coders):
            dealt = lines[:shared] + lines[shared + j :: len(coders)]
            own = {self._positions[_identity(line)]: line for line in dealt}
            if new := [line for at, line in own.items() if (key(name), at) not in given]:
                self.folder.mkdir(parents=True, exist_ok=True)
                free = (self.folder / f"{name}_{batch}.xlsx" for batch in count(1))
                files.append(next(file for file in free if not file.exists()))
                self._workbook(str(name), new).save(files[-1])
        return files

    def handed_out(self) -> pd.Series:
        """Whether each row of the table is on a sheet, labelled or not."""
        on_a_sheet = [at for _, at, _, _ in self._lines()]
        return pd.Series(np.isin(np.arange(len(self.data)), on_a_sheet), self.data.index)

    def read(self) -> pd.DataFrame:
        """The labels from every batch: the table's index, and a column for each coder.

        The columns are named in lower case. It warns of lines that are still blank.
        """
        labels: dict[str, dict[int, Any]] = {}
        for coder, at, cell, place in self._lines():
            own, label = labels.setdefault(coder, {}), self._label(cell, place)
            if own.get(at) is None:
                own[at] = label
            elif label not in (None, own[at]):
                raise ValueError(
                    f"{place} has {label!r}, but {coder} also gave that row {own[at]!r}. Remove "
                    "the older copy. If another coder filled this one in, rename its worksheet."
                )
        table = pd.DataFrame(index=range(len(self.data)))
        for coder, own in sorted(labels.items()):
            given = pd.Series(own, dtype=object if self.declared.classes else float).dropna()
            if len(given) < len(own):
                warnings.warn(
                    f"{coder} has left {len(own) - len(given):,} of {len(own):,} lines blank. "
                    "Stopping early does no harm, but skipping hard texts biases the result.",
                    stacklevel=2,
                )
            if len(given):
                table[coder] = given
        return table.set_axis(self.data.index)

    def _shown(self, rows: pd.DataFrame) -> list[tuple[str, ...]]:
        return list(zip(*(map(_text, column(rows, name)) for name in self.show), strict=True))

    @cached_property
    def _positions(self) -> dict[tuple[str, ...], int]:
        positions: dict[tuple[str, ...], int] = {}
        for at, line in enumerate(self._shown(self.data)):
            if positions.setdefault(_identity(line), at) != at or not any(_identity(line)):
                raise ValueError(
                    f"Several lines would show {listing(line)}, so a label could belong to any. "
                    "Add an identifier to show=. If there is none, number the rows in the file."
                )
        return positions

    def _workbook(self, coder: str, lines: list[tuple[str, ...]]) -> Workbook:
        book, classes, width = Workbook(), self.declared.classes, len(self.headings)
        sheet, allowed = book.active, book.create_sheet(ALLOWED)
        sheet.title, sheet.freeze_panes = coder, "A2"
        _fill(sheet, [(*self.show, self.question), *((*line, None) for line in lines)])
        for cell in sheet[1]:
            cell.font = Font(bold=True)
        if classes:
            _fill(allowed, [[name] for name in classes])
            rule = DataValidation("list", formula1=f"'{ALLOWED}'!$A$1:$A${len(classes)}")
        else:
            low, high = self._ends
            _fill(allowed, [[f"A number from {low:g} to {high:g}"]])
            rule = DataValidation("decimal", *np.nan_to_num([low, high]).clip(-1e300, 1e300))
        rule.allowBlank = rule.showErrorMessage = True
        rule.error = f"See the worksheet '{ALLOWED}'."
        for row in range(2, len(lines) + 2):  # as text, a class such as "1-2" becomes no date
            sheet.cell(row, width).number_format = "@" if classes else "General"
        rule.add(f"{sheet.cell(2, width).coordinate}:{sheet.cell(row, width).coordinate}")
        sheet.add_data_validation(rule)
        return book

    def _lines(self) -> Iterator[tuple[str, int, Any, str]]:
        """Each line of each sheet: its coder, its row's position, its label's cell, its place."""
        for file in sorted(self.folder.glob("[!.~]*")):  # the others are spreadsheets' own locks
            if file.suffix.lower() not in {".xlsx", *OTHER_FORMATS}:
                continue
            coder, (first, *lines) = _worksheet(file)
            headings = _identity(first)
            if any(headings.count(heading) != 1 for heading in self.headings):
                raise ValueError(
                    f"{file.name} must have the headings {listing([*self.show, self.question])} "
                    "on its first line, once each. If it asks another question, move it away."
                )
            columns = [headings.index(heading) for heading in self.headings]
            for row, line in enumerate(lines, 2):
                *shown, cell = (line[j] for j in columns)
                place, identity = f"Line {row} of {file.name}", _identity(shown)
                if identity in self._positions:
                    yield coder, self._positions[identity], cell, place
                elif any(_identity([*shown, cell])):
                    raise ValueError(
                        f"{place} shows {listing(shown)}, which is no row of the table. If the "
                        "sheet is another table's, move it away. If the sheet or the table has "
                        "been edited, or one column sorted alone, put that back."
                    )

    def _label(self, cell: Any, place: str) -> Any:
        (text,), classes = _identity([cell]), self.declared.classes
        known = dict(zip(_identity(classes), classes, strict=True))
        if not text or text in known:
            return known.get(text)
        low, high = self._ends
        if not classes and np.isfinite(number(text)) and low <= number(text) <= high:
            return number(text)
        allowed = f"one of {listing(classes)}" if classes else f"a number from {low:g} to {high:g}"
        raise ValueError(f"{place} has the label {listing([cell])}, which is not {allowed}.")

    @property
    def _ends(self) -> tuple[float, float]:
        return self.declared.scale or (-np.inf, np.inf)


def _worksheet(file: Path) -> tuple[str, list[tuple[Any, ...]]]:
    """A file's coder, and its lines."""
    content = io.BytesIO(file.read_bytes())
    try:
        book = load_workbook(content, data_only=True)
    except (BadZipFile, KeyError, OSError) as error:
        raise ValueError(
            f"{file.name} is not an Excel workbook. If it is a coder's sheet, save it as .xlsx. "
            "Then, or if it is not, move it out of the folder."
        ) from error
    sheets = [sheet for sheet in book.worksheets if sheet.title != ALLOWED]
    if len(sheets) != 1:
        raise ValueError(f"{file.name} must have one worksheet to label, not {len(sheets)}.")
    return key(sheets[0].title), list(sheets[0].values) or [()]


def _fill(sheet: Any, lines: list[Any]) -> None:
    """Write every value as text, in columns wide enough to read."""
    for line in lines:
        sheet.append([_text(value) or None for value in line])
    for cells in sheet.columns:
        longest = max(len(cell.value or "") for cell in cells)
        sheet.column_dimensions[cells[0].column_letter].width = min(longest + 4, 80)
        for cell in cells:
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            if cell.value:
                cell.data_type, cell.quotePrefix = "s", True  # and it stays text when edited


def _text(value: Any) -> str:
    return "" if pd.isna(value) is True else UNWRITABLE.sub(" ", str(value))


def _identity(cells: Any) -> tuple[str, ...]:
    """What a spreadsheet leaves unchanged in these cells."""
    return tuple(key(_text(unescape(_text(cell)))) for cell in cells)
