from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from typing import Any

from django.http import FileResponse, HttpRequest

from plumbing.tables import format_of, write_table


def table_download(
    request: HttpRequest, rows: Iterable[Mapping[str, Any]], *, name: str, columns: Sequence[str]
) -> FileResponse:
    """In the format that `?format=` asks for, or as CSV."""
    format = format_of(f"{name}.{request.GET.get('format', 'csv')}")
    file = BytesIO()
    write_table(rows, file, format=format, columns=columns)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.{format}")
