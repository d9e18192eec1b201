"""Files as vessels write them, to one stored log.

sources -> formats -> intake -> timing -> arrange -> join -> store
archives   tables     numbers   times     one clock   rows
"""

from analytics.logs.reading.options import Limits, ReadOptions
from analytics.logs.reading.read import read_files
from analytics.logs.reading.report import QuestionError, Reading
from analytics.logs.reading.sources import LogFile

__all__ = ["Limits", "LogFile", "QuestionError", "ReadOptions", "Reading", "read_files"]
