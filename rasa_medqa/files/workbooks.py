"""Reads the sheets of .xlsx, .xls and .ods files, with all that changes how a cell looks."""

from __future__ import annotations

import io
import re
import warnings
import zipfile
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any

from rasa_medqa.errors import MedqaError

from .archives import OLD_OFFICE_SIGNATURE, checked_members, first_bytes
from .cells import Cell, Run, Sheet, number_cell, text_cell
from .number_formats import EPOCH, LOCAL_FORMATS, shown_text

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
# Every cell within the used range is built in memory.
_MOST_CELLS = 10_000_000
_MAC_EPOCH = datetime(1904, 1, 1)
_XLS_POSITIONS = {1: "superscript", 2: "subscript"}
_FORMULA_TAG = re.compile(rb"<(?:\w+:)?f[ >]")
_LINK_FORMULA = re.compile(r'=HYPERLINK\(\s*"([^"]+)"\s*(?:[,;]\s*"([^"]*)")?\s*\)', re.IGNORECASE)
# How WPS Office puts a picture into a cell.
_PICTURE_FORMULA = re.compile(r"=(?:_xlfn\.)?DISPIMG\(", re.IGNORECASE)
_PICTURE_ADVICE = "add it to the answer in the console"
_PICTURE_CELL = Cell(fault=f"is a picture; {_PICTURE_ADVICE}")


def read_sheets(path: Path) -> list[Sheet]:
    """Return every sheet. The format is told by the content, since people rename files."""
    is_old = first_bytes(path).startswith(OLD_OFFICE_SIGNATURE)
    if not is_old:
        checked_members(path)
    try:
        with warnings.catch_warnings():
            # About parts that openpyxl could not write back.
            warnings.simplefilter("ignore")
            if is_old:
                return _xls_sheets(path)
            return _ods_sheets(path) if path.suffix.lower() == ".ods" else _xlsx_sheets(path)
    except MedqaError:
        raise
    except Exception as error:
        # The libraries raise many kinds of error on damaged data.
        raise MedqaError(
            f"{path}: cannot be opened as a spreadsheet ({error}). "
            "Save it as .xlsx, without a password."
        ) from None


def _xlsx_sheets(path: Path) -> list[Sheet]:
    import openpyxl

    content = io.BytesIO(path.read_bytes())
    book = openpyxl.load_workbook(content, data_only=True, rich_text=True)
    with zipfile.ZipFile(content) as archive:
        parts = [name for name in archive.namelist() if "/worksheets/" in name]
        has_formulas = any(_FORMULA_TAG.search(archive.read(name)) for name in parts)
    # One reading gives the results of formulas, and another the formulas themselves.
    formulas = openpyxl.load_workbook(content) if has_formulas else book
    sheets = []
    for source in book.worksheets:
        if source.max_row * source.max_column > _MOST_CELLS:
            raise MedqaError(
                f"{path}: the sheet {source.title} spans more than {_MOST_CELLS:,} cells. "
                "Delete its empty rows and columns, or save it as CSV."
            )
        sheets.append(_xlsx_sheet(source, formulas[source.title], book.epoch))
    return sheets


def _xlsx_sheet(source: Any, formulas: Any, epoch: datetime) -> Sheet:
    sheet = Sheet(source.title, [], source.sheet_state != "visible")
    for row in source.iter_rows():
        twins = [formulas.cell(cell.row, cell.column) for cell in row]
        sheet.rows.append([_xlsx_cell(*pair, epoch) for pair in zip(row, twins, strict=True)])
    # openpyxl has no public name for a sheet's pictures.
    for image in source._images:
        corner = getattr(image.anchor, "_from", None)
        if corner and corner.row < len(sheet.rows):
            row = sheet.rows[corner.row]
            column = min(corner.col, len(row) - 1)
            row[column] = replace(row[column], note=f"a picture is left out; {_PICTURE_ADVICE}")
    for span in source.merged_cells.ranges:
        sheet.merge(range(span.min_row - 1, span.max_row), range(span.min_col - 1, span.max_col))
    sheet.hidden_rows = {number - 1 for number, row in source.row_dimensions.items() if row.hidden}
    for columns in source.column_dimensions.values():
        if columns.hidden:
            sheet.hidden_columns.update(range(columns.min - 1, columns.max))
    return sheet


def _xlsx_cell(source: Any, twin: Any, epoch: datetime) -> Cell:
    """`twin` is the same cell with its formula, if it has one."""
    formula = str(twin.value) if twin.data_type == "f" else ""
    if _PICTURE_FORMULA.match(formula):
        return _PICTURE_CELL
    if link := _LINK_FORMULA.fullmatch(formula):
        return Cell(link[2] or link[1], link[1])
    if source.value is None:
        # A formula whose result is empty text has the type `str`.
        if formula and source.data_type != "str":
            return Cell(fault="is a formula without a saved result; open the file and save it")
        return Cell()
    if source.data_type == "e":
        return Cell(fault=f"shows the error {source.value}")
    cell = _xlsx_value(source, epoch)
    if source.hyperlink and source.hyperlink.target:
        anchor = f"#{source.hyperlink.location}" if source.hyperlink.location else ""
        return replace(cell, link=source.hyperlink.target + anchor)
    if "HYPERLINK(" in formula.upper():
        return replace(cell, note="a link that a formula makes is left out")
    if source.comment:
        return replace(cell, note=cell.note or "a comment is left out")
    return cell


def _xlsx_value(source: Any, epoch: datetime) -> Cell:
    from openpyxl.utils.datetime import to_excel
    from openpyxl.utils.escape import unescape

    value = source.value
    font = source.font
    # openpyxl calls a format General if it does not know its number.
    number = source._style.numFmtId if source.has_style else 0
    code = LOCAL_FORMATS.get(number, source.number_format)
    if isinstance(value, bool):
        value = str(value).upper()
    if isinstance(value, date | time | timedelta):
        value = to_excel(value, epoch)
    if isinstance(value, int | float):
        return number_cell(value, code, epoch, is_struck=bool(font.strike))
    if isinstance(value, str):
        if _PICTURE_FORMULA.match(value):
            return _PICTURE_CELL
        value = [shown_text(value, code)]
    runs = []
    for part in value:
        own_font = getattr(part, "font", font)
        runs.append(Run(unescape(str(part)), bool(own_font.strike), own_font.vertAlign))
    return text_cell(runs)


def _xls_sheets(path: Path) -> list[Sheet]:
    import xlrd

    book = xlrd.open_workbook(str(path), formatting_info=True, logfile=io.StringIO())
    sheets = []
    for source in book.sheets():
        sheet = Sheet(source.name, [], bool(source.visibility))
        for row in range(source.nrows):
            sheet.rows.append([_xls_cell(source, row, column) for column in range(source.ncols)])
        for top, bottom, left, right in source.merged_cells:
            sheet.merge(range(top, bottom), range(left, right))
        sheet.hidden_rows = {at for at, row in source.rowinfo_map.items() if row.hidden}
        sheet.hidden_columns = {at for at, column in source.colinfo_map.items() if column.hidden}
        sheets.append(sheet)
    return sheets


def _xls_cell(source: Any, row: int, column: int) -> Cell:
    import xlrd

    book = source.book
    stored = source.cell(row, column)
    style = book.xf_list[stored.xf_index]
    code = LOCAL_FORMATS.get(style.format_key) or book.format_map[style.format_key].format_str or ""
    if stored.ctype == xlrd.XL_CELL_ERROR:
        return Cell(fault=f"shows the error {xlrd.error_text_from_code[stored.value]}")
    if stored.ctype == xlrd.XL_CELL_BOOLEAN:
        return Cell(str(bool(stored.value)).upper())
    if stored.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        is_struck = bool(book.font_list[style.font_index].struck_out)
        epoch = _MAC_EPOCH if book.datemode else EPOCH
        return number_cell(stored.value, code, epoch, is_struck=is_struck)
    if _PICTURE_FORMULA.match(stored.value):
        return _PICTURE_CELL
    starts = [(0, style.font_index), *source.rich_text_runlist_map.get((row, column), ())]
    ends = [start for start, _ in starts[1:]] + [len(stored.value)]
    runs = []
    for (start, font_number), end in zip(starts, ends, strict=True):
        font = book.font_list[font_number]
        text = stored.value[start:end]
        runs.append(Run(text, bool(font.struck_out), _XLS_POSITIONS.get(font.escapement)))
    cell = text_cell(runs)
    link = source.hyperlink_map.get((row, column))
    text = shown_text(cell.text, code) if cell.text else ""
    return replace(cell, text=text, link=(link and link.url_or_path) or "")


def _ods_sheets(path: Path) -> list[Sheet]:
    """Calamine reads no formats, so a number, whose look is unknown, is refused."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    unknown = Cell(fault="is a number, whose format is not read from .ods; save the file as .xlsx")
    book = CalamineWorkbook.from_path(path)
    sheets = []
    for about in book.sheets_metadata:
        sheet = Sheet(about.name, [], about.visible != SheetVisibleEnum.Visible)
        for row in book.get_sheet_by_name(about.name).to_python(skip_empty_area=False):
            sheet.rows.append([Cell(value) if isinstance(value, str) else unknown for value in row])
        sheets.append(sheet)
    return sheets
