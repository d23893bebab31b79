"""From a file's bytes to text that YAML accepts."""

from __future__ import annotations

import json
import re

from generator.findings import Finding, Location, finding, rule
from generator.findings.common import LIMIT_EXCEEDED
from generator.folders import MAX_FILE_BYTES
from generator.source import Source

FILE_ENCODING = rule(
    "file-encoding",
    summary="A file is not UTF-8, UTF-16 or UTF-32 text.",
    reason="opgen does not guess other encodings, and YAML does not allow control"
    " characters.",
    fix="Save the file as UTF-8.",
    is_essential=True,
)

_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_BLANK_START = re.compile(r"^[ \t]+(?=#|$)", re.MULTILINE)
_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)


def decode(path: str, data: bytes, findings: list[Finding]) -> str | None:
    """The file's text with LF line ends, or None if it is not valid text."""
    if len(data) > MAX_FILE_BYTES:
        message = f"the file is larger than {MAX_FILE_BYTES // 2**20} MiB"
        findings.append(finding(LIMIT_EXCEEDED, Location(path), message))
        return None
    # YAML detects UTF-8, UTF-16 and UTF-32 in the same way as JSON.
    encoding = json.detect_encoding(data).removesuffix("-sig")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        index = len(_normal(data[: error.start].decode(encoding, "replace")))
        shown = Source(path, _normal(data.decode(encoding, "replace")))
        message = (
            f"byte 0x{data[error.start]:02x} is not valid {encoding.upper()}: the file"
            " is in a legacy encoding, such as GBK or Windows-1252; save it as UTF-8"
        )
        findings.append(finding(FILE_ENCODING, shown.locate(index), message))
        return None
    text = _normal(text)
    if _CONTROL.search(text):  # the parser rejects them even in a comment
        text = _COMMENT_LINE.sub(lambda comment: _CONTROL.sub(" ", comment[0]), text)
        if control := _CONTROL.search(text):
            message = f"YAML does not allow control character U+{ord(control[0]):04X}"
            at = Source(path, text).locate(control.start())
            findings.append(finding(FILE_ENCODING, at, message))
            return None
    return text


def _normal(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\t" in text:  # the parser rejects a tab even on a blank line
        text = _BLANK_START.sub(lambda blank: " " * len(blank[0]), text)
    # Joining files leaves their byte order marks at the starts of lines.
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")
