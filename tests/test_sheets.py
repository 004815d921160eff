"""Labelling sheets go out, pass through a spreadsheet, and come back to the right rows."""

import shutil
import subprocess

import pandas as pd
import pytest
from openpyxl import load_workbook

from aiprior.sheets import Sheets

TEXTS = [
    "=1+1",
    "+44 20",
    "-ish",
    "@you",
    "#N/A",
    "'tis",
    "Ça va; 好 😀",
    "a\r\nb\x00",
    "x_x000D_y",
]
IDS = ["007", "7", "1E5", "1234567890123456789", "1234567890123456780", "MARCH1", "1/2", "", "TRUE"]
CLASSES = ["1-2", "né", "=no", "None"]


@pytest.fixture
def df():
    table = pd.DataFrame({"id": IDS * 2, "text": TEXTS + ["Thanks"] * 9, "gpt": "hidden"})
    return table.assign(truth=(CLASSES * 5)[:18]).set_axis(range(100, 118))


def sheets_of(df, folder, question="Which?"):
    return Sheets(folder, df, ["id", "text"], question, classes=CLASSES)


def edit(file, change, to=None):
    """Has ``change`` rework the lines under the headings, as lists of values."""
    book = load_workbook(file)
    lines = change([list(line) for line in book.active.values][1:])
    book.active.delete_rows(2, book.active.max_row)
    for row, line in enumerate(lines, 2):
        for place, value in enumerate(line, 1):
            cell = book.active.cell(row, place, value)
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
    book.save(to or file)


def fill(file, labels, to=None):
    edit(file, lambda ls: [[*a[:-1], b] for a, b in zip(ls, labels, strict=True)], to)


@pytest.fixture
def done(df, tmp_path):
    """Ann's finished sheet of every row."""
    (file,) = sheets_of(df, tmp_path).write(df, "ann")
    fill(file, df["truth"])
    return file


def test_a_sheet_shows_only_what_was_named_and_all_as_text(df, tmp_path):
    (file,) = sheets_of(df, tmp_path).write(df, "ann")
    sheet, allowed = load_workbook(file)
    assert next(sheet.values) == ("id", "text", "Which?")
    assert [line[1] for line in sheet.values][1:8] == TEXTS[:7]
    assert [line[0] for line in allowed.values] == CLASSES
    cells = [cell for each in (sheet, allowed) for line in each for cell in line if cell.value]
    assert {cell.data_type for cell in cells} == {"s"}
    (menu,) = sheet.data_validations.dataValidation
    assert (str(menu.sqref), menu.formula1) == ("C2:C19", "'Allowed labels'!$A$1:$A$4")


def test_two_waves_merge_and_overwrite_nothing(df, tmp_path):
    sheets, coders = sheets_of(df, tmp_path), ["Ann", "bo"]
    first = sheets.write(df[:8], coders, shared=2)
    fill(first[0], df["truth"].iloc[[0, 1, 2, 4, 6]])
    fill(first[1], df["truth"].iloc[[0, 1, 3, 5, 7]])
    work = [file.read_bytes() for file in first]
    assert sheets.write(df[:8], coders, shared=2) == []

    (second,) = sheets.write(df[~sheets.handed_out()][:4], "ann")
    fill(second, df["truth"][8:12])
    labels = sheets.read()
    assert labels.count().to_dict() == {"ann": 9, "bo": 5}
    assert labels["ann"].fillna(labels["bo"]).dropna().to_dict() == df["truth"][:12].to_dict()
    assert [file.read_bytes() for file in first] == work


def test_the_table_and_the_sheet_may_be_sorted_and_untidy(df, done):
    def untidy(lines):
        return [[None], *([*line[:2], f" {line[2].upper()} ", "a remark"] for line in lines[::-1])]

    edit(done, untidy)
    done.rename(done.with_name("Final (2).XLSX"))
    done.with_name("~$ann_1.xlsx").write_text("Excel's lock")
    shuffled = df.sample(frac=1, random_state=0).reset_index(drop=True).assign(llama="new")
    assert sheets_of(shuffled, done.parent).read()["ann"].tolist() == shuffled["truth"].tolist()


def test_blanks_and_spaces_are_no_labels_and_are_counted(df, done):
    fill(done, [" ", "\xa0", None, *df["truth"][3:]])
    with pytest.warns(UserWarning, match="ann has left 3 of 18 lines blank"):
        assert sheets_of(df, done.parent).read()["ann"].dropna().index.tolist() == [*df.index[3:]]


def test_a_copy_is_not_a_second_coder(df, done):
    fill(done, [None, *df["truth"][1:]], to=done.with_name("older.xlsx"))
    assert list(sheets_of(df, done.parent).read()) == ["ann"]
    fill(done, ["None", *df["truth"][1:]], to=done.with_name("older.xlsx"))
    with pytest.raises(ValueError, match=r"Line 2 of older.xlsx has 'None', but ann also gave"):
        sheets_of(df, done.parent).read()


def test_sheets_of_another_table_or_question_are_refused(df, done):
    for other in (df.assign(text=df["text"] + " too"), df.assign(id=IDS[::-1] * 2), df[1:]):
        with pytest.raises(ValueError, match=r"Line 2 of ann_1.xlsx .* no row of the table"):
            sheets_of(other, done.parent).read()
    with pytest.raises(ValueError, match="another question"):
        sheets_of(df, done.parent, "Is it spam?").read()


def test_a_column_that_was_sorted_alone_is_refused(df, done):
    edit(done, lambda lines: [[a[0], *b[1:]] for a, b in zip(lines, lines[::-1], strict=True)])
    with pytest.raises(ValueError, match="one column sorted alone"):
        sheets_of(df, done.parent).read()


@pytest.mark.parametrize(
    ("name", "sep", "encoding"),
    [("ann.csv", ";", "cp1252"), ("ann.txt", "\t", "utf-16"), ("ann.xlsx", ",", "utf-8-sig")],
)
def test_a_sheet_that_was_saved_as_text_is_refused_by_name(df, done, name, sep, encoding):
    df.to_csv(done.with_name(name), sep=sep, encoding=encoding, errors="replace")
    with pytest.raises(ValueError, match=f"{name} is not an Excel workbook"):
        sheets_of(df, done.parent).read()


def test_a_label_that_is_not_allowed_is_refused_by_its_line(df, done):
    fill(done, ["né", "skip", *df["truth"][2:]])
    with pytest.raises(ValueError, match=r"Line 3 of ann_1.xlsx has the label 'skip'"):
        sheets_of(df, done.parent).read()


def test_numbers_keep_to_their_scale(df, tmp_path):
    sheets = Sheets(tmp_path, df, ["id", "text"], "How many?", scale=(0, None))
    (file,) = sheets.write(df[:3], "ann")
    fill(file, [0, 2.5, " 3"])
    assert sheets.read()["ann"].dropna().tolist() == [0, 2.5, 3]
    for wrong in (-99, "1,5", "inf"):
        fill(file, [0, 2.5, wrong])
        with pytest.raises(ValueError, match=r"Line 4 .* not a number from 0 to inf"):
            sheets.read()


def test_a_row_that_would_show_nothing_is_refused(tmp_path):
    df = pd.DataFrame({"text": ["Thanks", None]})  # it would match any empty line
    with pytest.raises(ValueError, match="Several lines would show ''"):
        Sheets(tmp_path, df, "text", "Which?", classes=CLASSES).write(df[:1], "ann")


def test_bad_requests_write_nothing(df, tmp_path):
    with pytest.raises(ValueError, match="Several lines would show 'Thanks'"):
        Sheets(tmp_path, df, "text", "Which?", classes=CLASSES).write(df[:2], "ann")
    for coders in (["../ann"], ["ann", "Ann"]):
        with pytest.raises(ValueError, match="different one-word names"):
            sheets_of(df, tmp_path).write(df, coders)
    with pytest.raises(ValueError, match="no row of the table"):
        sheets_of(df[1:], tmp_path).write(df, "ann")
    long = df.assign(text="x" * 40_000)[:2]
    with pytest.raises(ValueError, match="longer than a cell"):
        sheets_of(long, tmp_path).write(long, "ann")
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(not shutil.which("soffice"), reason="no LibreOffice")
def test_a_sheet_survives_libreoffice(df, done, tmp_path_factory):
    out, profile = tmp_path_factory.mktemp("saved"), tmp_path_factory.mktemp("profile")
    start = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless"]
    subprocess.run([*start, "--convert-to", "xlsx", "--outdir", out, done], check=True)
    assert sheets_of(df, out).read()["ann"].tolist() == df["truth"].tolist()


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_a_table_that_is_sorted_in_place_keeps_its_labels(tmp_path):
    table = pd.DataFrame({"text": ["Thanks!", "Fix it.", "Please?"], "truth": ["yes", "no", "yes"]})
    sheets = Sheets(tmp_path, table, "text", "Polite?", classes=["yes", "no"])
    (file,) = sheets.write(table, "ann")
    edit(file, lambda lines: [[text, "no" if "Fix" in text else "yes"] for text, _ in lines])
    table.sort_values("text", inplace=True)
    assert table.join(sheets.read())["ann"].tolist() == table["truth"].tolist()
