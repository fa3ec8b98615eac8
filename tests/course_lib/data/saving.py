"""Tables as Excel saves them."""

import io

import pandas as pd


def as_workbook(frame):
    """An .xlsx file with a sheet of notes first, and a title above the table."""
    saved = io.BytesIO()
    with pd.ExcelWriter(saved, engine="openpyxl") as writer:
        writer.book.create_sheet("Notes").append(["Collected in 2026", "by hand"])
        frame.to_excel(writer, sheet_name="Data", index=False, startrow=2)
        writer.sheets["Data"]["A1"] = "Our data"
    return saved.getvalue()
