import datetime
import io
import json
import os
import zipfile

import openpyxl
import pytest
import xlsxwriter

from plumbing.errors import UnusableFile
from plumbing.tables import Row, limits, read_table, records

EXPECT = ["id", "answer_type", "source"]
CLEAN = [{"id": "1", "answer_type": "a, b"}, {"id": "2", "answer_type": "力"}]


def read(data, name, expect=EXPECT):
    data = data.encode() if isinstance(data, str) else data
    return list(read_table(io.BytesIO(data), name=name, expect=expect))


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", 'id,answer_type\n1,"a, b"\n2,力'),
        ("T.CSV", '\ufeff ID , Answer Type\r\n1, "a, b"\r\n\r\n,\r\n2,力\r\n'),
        ("t.csv", "id;answer-type;\r1;a, b;\r2;力;\r"),
        ("t.csv", "sep=;\nid;answer_type\n1;a, b\n2;力\n"),
        ("t.txt", "id\tanswer_type\n1\ta, b\n2\t力\n"),
        ("t.csv", "Problems, spring, final\nSource;our lab\n\nid;answer_type\n---;---\n1;a, b\n2;力\n"),
        ("t.csv", ',id,answer_type\n0,1,"a, b"\n,id,answer_type\n1,2,力\n'),
        ("t.csv", '```csv\nid,answer_type\n1,"a, b"\n2,力\n```\n'),
        ("t.csv", "|id|answer_type|\n|:--|--:|\n|1|a, b|\n|2|力|\n"),
        ("t.json", json.dumps(CLEAN, indent=2)),
        ("t.jsonl", json.dumps(CLEAN)),
        ("t.json", json.dumps({"version": 1, "problems": CLEAN})),
        ("", '\ufeff{"ID": "1", "answerType": "a, b"}\r\n\n{"id": "2", "Answer Type": "力"}'),
    ],
)
def test_files_as_people_save_them(name, text):
    assert [row.values for row in read(text, name)] == CLEAN


def test_a_title_and_separator_are_found_without_expected_names():
    assert [row.values for row in read("Title\nid;answer_type\n1;a, b\n2;力\n", "t.csv", ())] == CLEAN


def test_the_table_is_found_on_a_later_sheet_under_a_title():
    table = [["Spring round"], [], [None, "ID", "Answer type"], [None, "1", "a, b"], [], [None, "2", "力"]]
    rows = read(workbook([["Read me"]], table), "t.xlsx")
    assert rows == [Row(4, CLEAN[0]), Row(6, CLEAN[1])]


def test_a_formula_gives_its_result_or_else_its_text():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "source"])
        sheet.write_formula(1, 0, "=1+1", value=2)
        sheet.write_formula(1, 1, "=-mgh", value="#NAME?")
    assert read(file.getvalue(), "t.xlsx")[0].values == {"id": 2, "source": "=-mgh"}


@pytest.mark.parametrize(
    ("name", "text", "numbers"),
    [
        ("t.csv", 'Title\nid,source\n1,"two\nlines"\n\n2,b\n', [3, 5]),
        ("t.jsonl", '\n{"id": 1}\n\n{"id": 2}\n', [2, 4]),
        ("t.json", '[\n\n{"id": 1},\n\n{"id": 2}]', [1, 2]),
    ],
)
def test_rows_are_numbered_as_people_see_them(name, text, numbers):
    assert [row.number for row in read(text, name)] == numbers


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("t.csv", "id\n力".encode("gbk"), "not UTF-8.*CSV UTF-8"),
        ("t.json", "[]".encode("utf-16"), "not UTF-8"),
        ("t.csv", "id,source\n1,a\n2,f(a,b)\n", "Row 3: This row has 3 cells"),
        ("t.csv", 'id,source\n1,"open\n2,b\n', "Row 2: .*quotes do not match"),
        ("t.csv", "ID,Id\n1,2\n", "Row 1: There are two columns named “id”"),
        ("t.jsonl", '{"id": 1}\n{"id": "\\alpha"}\n', "Row 2: .*backslash of LaTeX"),
        ("t.jsonl", '{"id": 1}\n{"id": 2\n{"id": 3}', "Row 2: This is not valid JSON"),
        ("t.json", '[{"id": 1},', "Row 2: .*cut off"),
        ("t.json", '[{"id": 1}] x', "more text after"),
        ("t.json", "[1]", "Row 1: Each row must be a JSON object"),
        ("t.json", "[" * 100_000, "nested more than"),
        ("t.json", '{"a":' * 60 + "1" + "}" * 60, "nested more than"),
        ("t.json", '{"id": ' + "9" * 5000 + "}", "too many digits"),
        ("t.xlsx", "id,source", "not an XLSX workbook"),
        ("t.xlsx", workbook([["id"], [datetime.date(2026, 1, 2)]]), "Row 2: .*“id” into a date"),
        ("t.xlsx", workbook([["id"], ["#REF!"]]), "Row 2: .*#REF!"),
        ("t.xls", "", "Save the table as"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_an_unusable_file_names_the_row_and_cause(name, data, message):
    with pytest.raises(UnusableFile, match=message):
        read(data, name)


def test_a_missing_file(tmp_path):
    with pytest.raises(UnusableFile, match="cannot be opened"):
        list(read_table(tmp_path / "absent.csv"))


def test_a_workbook_that_unpacks_to_too_much_is_refused_unopened():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * (20 * limits.MEGABYTE))
    with pytest.raises(UnusableFile, match="unpacks to 20 MB"):
        read(file.getvalue(), "t.xlsx")


@pytest.mark.parametrize(
    ("limit", "name", "text", "message"),
    [
        ("FILE_BYTES", "t.csv", "id\n" + "1\n" * 9, "larger than"),
        ("ROWS", "t.csv", "id\n" + "1\n" * 11, "Row 12: .*more than 10 rows"),
        ("COLUMNS", "t.csv", "a," * 11 + "id\n", "more than 10 columns"),
        ("ROW_CHARACTERS", "t.csv", "id\n" + "1" * 11, "longer than"),
        ("ROW_CHARACTERS", "t.json", '[{"id": "' + "1" * 11, "longer than"),
    ],
)
def test_limits(monkeypatch, limit, name, text, message):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(UnusableFile, match=message):
        read(text, name)


@pytest.mark.parametrize("chunk", [1, 3, 7])
def test_records_may_straddle_the_window(monkeypatch, chunk):
    monkeypatch.setattr(records, "CHUNK", chunk)
    rows = [{"id": 1e-5, "a": [True, None, "力🙂\\n"]}] * 5
    assert [row.values for row in read(json.dumps(rows, indent=1), "t.json")] == rows


def test_json_that_could_not_be_stored_is_mended():
    [row] = read(r'{"id": NaN, "source": "a\ud83d \ud83d\ude42"}', "t.jsonl")
    assert row.values == {"id": None, "source": "a\ufffd 🙂"}


def test_a_pipe_is_read_and_an_open_file_stays_open():
    reader, writer = os.pipe()
    os.write(writer, b'{"id": 1}')
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        assert list(read_table(pipe)) == [Row(1, {"id": 1})]
    file = io.BytesIO(b"id\n1")
    assert list(read_table(file)) == list(read_table(file)) == [Row(2, {"id": "1"})]


@pytest.mark.parametrize(
    ("cell", "number"), [("46,5", 46.5), (" −1 ", -1), (3, 3), ("0,125", 0.125), ("", None)]
)
def test_numbers(cell, number):
    assert Row(1, {"eed": cell}).decimal("eed") == number


@pytest.mark.parametrize("cell", ["1,250", "n/a", "inf", True])
def test_what_is_not_plainly_a_number_is_refused(cell):
    with pytest.raises(UnusableFile, match="Row 7: “eed” must be a number"):
        Row(7, {"eed": cell}).decimal("eed")


@pytest.mark.parametrize(
    "text", ['```json\n[{"id": 1},\n{"id": 2}]\n```', '// exported today\n{"id": 1}\n// more\n{"id": 2}\n']
)
def test_json_is_read_inside_a_fence_and_between_comments(text):
    assert [row.values for row in read_table(io.BytesIO(text.encode()), name="a.json")] == [
        {"id": 1},
        {"id": 2},
    ]
