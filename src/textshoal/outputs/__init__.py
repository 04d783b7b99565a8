"""The tables, the workbook and the report, which are written from a Study."""
