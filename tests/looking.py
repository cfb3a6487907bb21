"""Stops a script at its first `echo $variable`, and gives what commands print there."""

import re

from support import debug

STOP = ("b ZEND_ECHO_SPEC_CV_HANDLER", "r")


def at_echo(folder, code, *commands):
    """Each command's text, without history numbers and with addresses as `@`."""
    return [tidy(text) for text in debug(folder, code, *STOP, *commands)[len(STOP) :]]


def tidy(text):
    text = re.sub(r"^\$\d+ = ", "", text)
    return re.sub(r"0x[57][0-9a-f]{11}\b", "@", text).rstrip("\n")


def without_notes(text):
    return re.sub(r"\n?note: .*", "", text)


def check(folder, code, table, notes=False):
    """`table` has a command on each line that starts with `>`, and then what it prints."""
    cases = [case.rstrip("\n").partition("\n") for case in re.split(r"(?m)^> ", table)[1:]]
    printed = at_echo(folder, code, *(command for command, _, _ in cases))
    printed = printed if notes else [without_notes(text) for text in printed]
    pairs = zip(cases, printed, strict=True)
    wrong = [
        f"> {command}\n{text}\nnot\n{wanted}"
        for (command, _, wanted), text in pairs
        if text != wanted
    ]
    assert not wrong, "\n".join(wrong)
