"""An export as a response."""

from fastapi import Response

from notebook_core.api.base import attachment
from notebook_core.workbench.exports import File


def download(file: File) -> Response:
    return Response(file.content, media_type=file.media_type, headers=attachment(file.name))
