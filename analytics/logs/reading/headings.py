"""What the words of a heading say about its column, in English, Chinese, Dutch and German."""

import re
import unicodedata

from analytics.logs.reading.options import TimeUnit


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_TIME = r"time|stamp|date|epoch|unix|clock|utc|tijd|datum|zeit|时间|时刻|日期"
MENTIONS_TIME = _words(_TIME)
MENTIONS_DATE = _words(r"\bdate\b(?! time)|datum\b|日期")
# A heading that is nothing but a time; "Dredging time" is a channel.
TIME = _words(
    r"((elapsed|relative|rel|log|sample|local|system|gps|utc|sim|记录|采集|采样|系统) ?)?"
    rf"({_TIME}|date ?(and )?time|time ?stamp|tijdstip|uhrzeit|zeitstempel|时间戳|elapsed)( utc)?"
)
# These could also be a temperature or a counter, so the values must agree.
PERHAPS_TIME = _words(r"t|ts|")
TIME_UNITS: dict[TimeUnit, re.Pattern[str]] = {
    "seconds": _words(r"s|secs?|seconds?|seconden|sekunden|秒"),
    "milliseconds": _words(r"ms|msec|millis|milliseconds?|毫秒"),
    "minutes": _words(r"mins?|minutes?|minuten|分|分钟"),
    "hours": _words(r"h|hrs?|hours?|uur|stunden|小时"),
    "days": _words(r"d|days?|dagen|tage|天"),
}
DATE_PARTS = [
    _words(part)
    for part in (
        "year|yr|yy|yyyy|jaar|jahr|年",
        "month|mon?|mm|maand|monat|月",
        "day|dy|dd|dag|tag|日",
        "hour|hr|hh|uur|stunde|时",
        "minute|min|mm|mn|minuut|分",
        "second|sec|ss|seconde|sekunde|秒",
    )
]
ROW_INDEX = _words(r"|column 1|unnamed 0|index")
_ANY_DATE = r"\W*(\d+\W\d+\W\d+\W*)?"
SUMMARY = (
    rf"(?i)^{_ANY_DATE}"
    r"((grand |sub)?totals?|sum|mean|average|avg|min(imum)?|max(imum)?|count|median|std\w*"
    r"|standard deviation|(number of )?(rows|records|samples)"
    r"|totaal|som|gemiddelde?|summe|gesamt|mittelwert|合计|总计|平均值?|最大值|最小值)"
    rf"{_ANY_DATE}$"
)
# What a line beneath the data says of the file. Its time is that of the export.
FOOTER = (
    r"(?i)\b(export|generat|creat|print|report|saved|end of|erstellt|gedruckt|geëxport|aangemaakt)"
    r"|导出|生成|打印|制表"
)
# The only numbers that a list of alarms or events has.
EVENT_NUMBER = _words(
    r"\b(id|no|nr|number|code|duration|priority|severity|class|state|duur|dauer|nummer)\b"
    r"|码|时长|编号|序号|级别|等级"
)
EVENT_RANK = _words(r"priority|severity|prioriteit|priorität|(报警|告警)?(级别|等级)")
MILLISECONDS = _words(r"ms|msec|millitm|millisec(onds?)?|毫秒")
TAG = _words(
    r"(tag|var|variable|signal|channel|parameter|point|item|sensor|metric|kanaal|kanal|signaal)"
    r" ?(name|id|naam)?|name|naam|位号|测点(名称?)?|变量名?|标签名?|点名|名称"
)
VALUE = _words(r"(var|tag|real|measured)? ?(value|val)|reading|(meet)?waarde|(mess)?wert|数?值")
VALIDITY = _words(r"(is ?)?valid(ity)?|geldig|gültig|有效性?")
QUALITY = _words(r"quality ?(code)?|status|kwaliteit|qualität|质量码?")
UNITS = _words(r"(eng ?)?units?|uom|eenheid|einheit|单位")

_UNIT = (
    r"[kmcdµμhM]?(?:m|g|s|l|pa|bar|w|wh|v|a|n|nm|hz|j)|t|h|hr|min|sec|rpm|r|rev|deg ?[cf]?|°[cfk]?"
    r"|[cfk]|%|‰|ft|in|inhg|psi[ag]?|kn|kts?|knots|sg|ph|ppm|gpm|yd|cy|hp|rad|1|-|mh2o|mwc|arb"
    r"|[立平]方米|[千厘毫]?米|[千兆]?帕|千?瓦|小时|分钟?|秒|度|转|吨|安培?|伏特?|节|u|tpm|omw"
)
_UNIT_CELL = _words(rf"[(\[].*[)\]]|(?:{_UNIT})\^?[23]?(?: ?[/·*] ?(?:{_UNIT})\^?[23]?)*")


def plain(heading: str) -> str:
    """A heading as lower-case words: `GPS_Time(s)` is `gps time s`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", heading))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def is_unit(cell: str) -> bool:
    return len(cell) < 30 and bool(_UNIT_CELL.fullmatch(unicodedata.normalize("NFKC", cell)))


def time_heading(heading: str) -> tuple[str, TimeUnit | None]:
    """A heading's words without the unit of time that they end in, and that unit."""
    words = plain(heading)
    rest, _, last = words.rpartition(" ")
    for unit, spellings in TIME_UNITS.items():
        if spellings.fullmatch(last):
            return rest.removesuffix(" in"), unit
    return words, None


def names_time(heading: str) -> bool:
    return bool(TIME.fullmatch(time_heading(heading)[0]))
