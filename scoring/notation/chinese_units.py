"""Writes a unit that is named in Chinese, such as 米每二次方秒, in symbols."""

import re

_PREFIXES = {
    "吉": "G",
    "兆": "M",
    "千": "k",
    "厘": "c",
    "毫": "m",
    "微": "μ",
    "纳": "n",
    "皮": "p",
    "飞": "f",
}
_UNITS = {
    "米": "m", "公里": "km", "克": "g", "公斤": "kg", "吨": "tonne", "秒": "s", "分钟": "min",
    "小时": "h", "天": "day", "年": "yr", "光年": "ly", "牛顿": "N", "牛": "N", "焦耳": "J", "焦": "J",
    "瓦特": "W", "瓦": "W", "伏特": "V", "伏": "V", "电子伏特": "eV", "电子伏": "eV", "安培": "A",
    "安": "A", "欧姆": "ohm", "欧": "ohm", "库仑": "C", "库": "C", "法拉": "F", "法": "F", "亨利": "H",
    "亨": "H", "特斯拉": "T", "特": "T", "韦伯": "Wb", "赫兹": "Hz", "赫": "Hz", "帕斯卡": "Pa",
    "帕": "Pa", "开尔文": "K", "开": "K", "摩尔": "mol", "升": "L", "摄氏度": "°C", "弧度": "rad",
    "度": "°", "转": "rev", "分贝": "dB",
}  # fmt: skip
_POWERS = {"平方": "^2", "二次方": "^2", "立方": "^3", "三次方": "^3"}
_UNIT = re.compile(
    f"(每)?({'|'.join(_POWERS)})?([{''.join(_PREFIXES)}])?({'|'.join(sorted(_UNITS, key=len, reverse=True))})"
)
# Most of these characters also start ordinary words, so only a direction or the like may follow a unit.
_PHRASE = re.compile(f"(?:{_UNIT.pattern}){{1,6}}(?=[向沿方的左以角]|$)")


def leading_unit(characters: str) -> tuple[str, str]:
    """The unit that these characters start with, or nothing, and the characters after it."""
    phrase = _PHRASE.match(characters)
    if not phrase:
        return "", characters
    symbols = (
        f"{'/' if per else ' '}{_PREFIXES.get(prefix, '')}{_UNITS[unit]}{_POWERS.get(power, '')}"
        for per, power, prefix, unit in _UNIT.findall(phrase[0])
    )
    return "".join(symbols), characters[phrase.end() :]
