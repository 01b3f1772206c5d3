"""The command's options as Python keywords. All that is known of them comes from the schema."""

import keyword
import os
import re
import textwrap
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, TypeVar

import numpy as np

from shoal import _core

Function = TypeVar("Function", bound=Callable[..., Any])


def keyword_for(option: str) -> str:
    name = option.replace("-", "_")
    return name + "_" if keyword.iskeyword(name) else name


def as_text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, Iterable):
        return ",".join(as_text(item) for item in value)
    return str(value)


@cache
def _known() -> dict[str, tuple[str, str]]:
    commands = ("predict", "flow", "certify", "run")
    return {name: (form, text) for one in commands for name, form, text in _core.schema(one)}


def respelt(message: str) -> str:
    """Turns `--group none` into `group="none"`, and `--prior-std` into `prior_std`."""

    def spell(found: re.Match[str]) -> str:
        option, word = found["option"], found["word"] or ""
        if option not in _known():
            return found[0]
        form, text = _known()[option]
        name = keyword_for(option)
        if not form:
            return f"{name}=True {word}".rstrip()
        if word[:1].isdigit():
            return f"{name}={word}"
        choices = re.split(r", | or | \(", text) if form == "NAME" else form.split("|")
        return f'{name}="{word}"' if word in choices else f"{name} {word}".rstrip()

    option = r'(?<![\w"-])--(?P<option>[a-z][a-z0-9-]*)(?: (?P<word>[a-z0-9]+(?:[.-][a-z0-9]+)*))?'
    message = re.sub(
        r"`shoal (\w+) --help`(, without the dashes in front)?", r"help(shoal.\1)", message
    )
    return re.sub(option, spell, message).replace("shoal::", "shoal.")


def documented(command: str) -> Callable[[Function], Function]:
    """Appends the command's options to a docstring."""

    def append(function: Function) -> Function:
        entries = [
            f"{keyword_for(name)} : {form or 'bool'}\n    {respelt(text)}"
            for name, form, text in _core.schema(command)
            if name != "data"
        ]
        options = textwrap.indent("Options\n-------\n" + "\n".join(entries), "    ")
        function.__doc__ = f"{(function.__doc__ or '').rstrip()}\n\n{options}\n"
        return function

    return append
