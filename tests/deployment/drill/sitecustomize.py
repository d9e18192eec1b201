"""With this folder on PYTHONPATH, a portal's one study is the drill, and no worker loads torch."""

from pathlib import Path

from analytics import studies
from analytics.studies.registry import STUDIES

studies.__path__.append(str(Path(__file__).parent))
STUDIES.clear()
STUDIES["drill"] = "drill"
