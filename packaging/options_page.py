"""The manual's list of options, in Markdown."""

import itertools

from program_help import Command, Option, Program

OPENING = """# Options

This page is made from the schema of options by `./dev options`. Each option is also a key of a
[configuration file](formats.md#configuration), and the command line wins over the file. An option
that does not apply is an error. Defaults are in brackets.
"""


def entry(option: Option) -> str:
    form = f" {option.form}" if option.form else ""
    return f"- `--{option.name}{form}`: {option.text}.\n"


def own_options(command: Command) -> list[Option]:
    return [option for option in command.options if option.name != "help"]


def section(command: Command, run: Command) -> str:
    """What differs from `run` in full, and the rest by name."""
    text = f"\n## shoal {command.name}\n\n{command.job}."
    if command.options == run.options:
        return text + " It takes the options of `run`.\n"
    shared = [option for option in own_options(command) if option in run.options]
    names = []
    for group, options in itertools.groupby(shared, lambda option: option.group):
        taken = [f"`--{option.name}`" for option in options]
        others = [
            f"`--{one.name}`"
            for one in own_options(run)
            if one.group == group and one not in shared
        ]
        if len(taken) > len(others) + 3 or (len(taken) > 1 and not others):
            names.append(f"all under {group}" + (f" but {', '.join(others)}" if others else ""))
        else:
            names.append(", ".join(taken))
    if names:
        text += f" From `run` it takes {'; '.join(names)}."
    own = "".join(entry(option) for option in own_options(command) if option not in shared)
    return f"{text}\n\n{own}" if own else f"{text}\n"


def options_page(program: Program) -> str:
    run = next(command for command in program.commands if command.name == "run")
    text = f"{OPENING}\n## shoal run\n\n{run.job}.\n"
    for group, options in itertools.groupby(own_options(run), lambda option: option.group):
        text += f"\n### {group}\n\n" + "".join(map(entry, options))
    return text + "".join(section(one, run) for one in program.commands if one is not run)
