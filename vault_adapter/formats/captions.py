"""WebVTT and SRT captions, and text files that are transcripts with times."""

import re
from dataclasses import replace
from html import unescape
from itertools import pairwise

from vault_adapter.formats.source import Cue, File, Format, Source
from vault_adapter.patterns import lazy

_TIME = r"(?:\d{1,3}:)?\d{1,3}:\d\d(?:[.,]\d{1,3})?"
_TIMING = lazy(rf"\s*({_TIME})\s*-->\s*({_TIME})")
_MARKUP = lazy(r"</?[A-Za-z\d][^<>]{0,200}>|\{\\[^{}]{0,200}\}")
_VOICE = lazy(r"<v(?:\.[\w.-]+)? +([^<>]{1,80})>")
_LATER_VOICE = lazy(rf"(?<=\S)( ?){_VOICE.pattern}")
_STAMP = lazy(
    rf"^[ \t>*-]{{0,8}}(?:[\[(]({_TIME})(?: ?(?:-->|[-–]) ?{_TIME})?[\])](?:\(http\S+\))?"
    rf"|({_TIME})(?![^\s*]))\**",
    re.MULTILINE,
)
_ANY_STAMP = lazy(rf"{_STAMP.pattern}|(?<= )\[({_TIME})\]", re.MULTILINE)
"""Some transcripts run on, with times in the middle of their lines."""
_AUTOMATIC = lazy(
    r"<\d\d:\d\d:\d\d\.\d{3}><c|auto(?:matic(?:ally)?)?[- ](?:generated|transcri|captions)"
    r"|-orig\.\w+$|\.auto\.|(?:NOTE|by|with|model:|source:) (?:\w+[ -])?whisper|otter\.ai",
    re.IGNORECASE | re.MULTILINE,
)
"""Timings for each word, or a header or file name that says that a machine wrote the text."""
_ROLLING_GAP = 0.1
"""Rolling captions repeat a line in a cue that starts as the last one ends."""


def read_captions(source: Source, file: File) -> Source:
    """Keep the spoken words, once each and on their own lines, and leave every other line empty."""
    if "-->" not in source.text:
        return read_transcript(source, file)
    lines = source.text.split("\n")
    spoken: list[str] = []
    cues: list[Cue] = []
    size, start, end = 0, 0.0, -1.0
    in_cue, repeats, speaker = False, 0, ""
    shown: list[str] = []
    may_repeat: list[str] = []
    for number, line in enumerate(lines):
        words = ""
        if "-->" in line and (timing := _TIMING.match(line)):
            start = _seconds(timing[1])
            may_repeat = shown if start - end <= _ROLLING_GAP else []
            shown, end, in_cue = [], _seconds(timing[2]), True
        elif not line:
            in_cue = False
        elif in_cue and not _is_cue_number(lines, number) and (words := _words(line)):
            shown.append(words)
            if words in may_repeat:
                may_repeat, words = may_repeat[may_repeat.index(words) + 1 :], ""
                repeats += 1
            else:
                may_repeat = []
                # Where the speaker changes the name stays, so that no quote can join the two.
                if (voice := _VOICE.search(line)) and voice[1] != speaker:
                    speaker = voice[1]
                    words = f"{speaker}: {words}"
                if not cues or start > cues[-1].seconds:
                    cues.append(Cue(size, start))
        spoken.append(words)
        size += len(words) + 1
    if lines[-1] and not spoken[-1]:
        spoken[-1] = " "
    automatic = repeats > len(cues) / 4 or bool(_AUTOMATIC.search(f"{source.path}\n{source.text[:1000]}"))
    return replace(source, text="\n".join(spoken), cues=tuple(cues), automatic=automatic)


def read_transcript(source: Source, file: File) -> Source:
    """Turn the times that open the lines to spaces, if the text is a transcript.

    A timetable or a log opens its lines with times too, and there they are content. A transcript's
    times run upward from near zero.
    """
    text = source.text
    first = _STAMP.search(text, 0, 4000)
    if not first or _seconds(first[1] or first[2]) > (600 if first[1] else 59):
        return source
    for pattern in (_ANY_STAMP, _STAMP):
        stamps = [(stamp.start(), next(filter(None, stamp.groups()))) for stamp in pattern.finditer(text)]
        cues = tuple(Cue(start, _seconds(time)) for start, time in stamps)
        if len(cues) >= (2 if first[1] else 3) and all(a.seconds <= b.seconds for a, b in pairwise(cues)):
            automatic = bool(_AUTOMATIC.search(f"{source.path}\n{text[: first.start()]}"))
            spoken = pattern.sub(lambda stamp: " " * len(stamp[0]), text)
            return replace(source, text=spoken, cues=cues, automatic=automatic)
    return source


def _words(line: str) -> str:
    if "<" in line or "{" in line:
        line = _LATER_VOICE.sub(r"\1 \2: ", line)
        line = _MARKUP.sub("", line)
    return " ".join(unescape(line).split())


def _is_cue_number(lines: list[str], number: int) -> bool:
    """Tell a cue's number from speech, as some SRT files have no empty line between cues."""
    return lines[number].strip().isdecimal() and number + 1 < len(lines) and "-->" in lines[number + 1]


def _seconds(time: str) -> float:
    seconds = 0.0
    for part in time.replace(",", ".").split(":"):
        seconds = seconds * 60 + float(part)
    return seconds


_OPENING = re.compile(rf"(?:\xef\xbb\xbf)?\s*(?:WEBVTT|\d+[ \t]*[\r\n]{_TIMING.pattern})".encode("latin-1"))
CAPTIONS = Format("captions", (".vtt", ".srt"), read_captions, _OPENING, times=True)
