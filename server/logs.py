"""Keeps participants' tokens, which are part of their addresses, out of the log."""

import logging
import re

_TOKEN_IN_PATH = re.compile(r"(/participate/|/api/v1/participation/)[^/\s]+")


class HideTokens(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        record.msg, record.args = _TOKEN_IN_PATH.sub(r"\1…", record.getMessage()), ()
        return True
