"""One request layer over a pool of workspaces. docs/protocol.md describes the wire."""

from ..errors import SurefindError

PROTOCOL = 1


class ProtocolError(SurefindError):
    """An error that only its code tells apart: the protocol's own, or one that a reply brought."""

    def __init__(self, code: str, message: str, request_id: int | str | None = None) -> None:
        super().__init__(message)
        self.code, self.request_id = code, request_id
