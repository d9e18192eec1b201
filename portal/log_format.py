"""The portal's own log: one JSON object a line, with no secret in it."""

import json
import logging
import re
from datetime import UTC, datetime

# A long random part of a path is a token; what stands before @ in a URL is a password.
SECRETS = re.compile(r"(?<=/)(?=[a-z_-]*[A-Z\d])[\w-]{22,}|(?<=://)[^/@\s]+(?=@)")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "process": record.process,
            "message": SECRETS.sub("***", record.getMessage()),
        }
        # Fields to search by, given as `extra={"facts": ...}`.
        entry |= getattr(record, "facts", {})
        if record.exc_info:
            entry["traceback"] = SECRETS.sub("***", self.formatException(record.exc_info))
        return json.dumps(entry, ensure_ascii=False)
