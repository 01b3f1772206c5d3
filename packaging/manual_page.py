"""The manual page, shoal(1)."""

from program_help import Command, Option, Program

DESCRIPTION = """\
.SH DESCRIPTION
.B shoal
runs many independent chains of SGLD, SGD or Metropolis on a table, on SIMD cores or a CUDA GPU.
From them it computes bounds on the KL divergence to the prior, and a certificate:
an upper bound on the risk on unseen rows that holds with probability 1 \\- delta.
Results go to standard output and to a folder, and progress and warnings to standard error.
"""

ENDING = """\
.SH EXIT STATUS
.TP
.B 0
Done.
.TP
.B 2
Bad options or input.
.TP
.B 3
Chains diverged. The results were written, and say so.
.TP
.B 4
A device or the disk failed.
.TP
.B 130
Stopped by SIGINT, SIGTERM or SIGHUP.
.B shoal resume
finishes a run, a sweep or a search.
.SH EXAMPLES
.TP
.B shoal run
Certify the embedded example.
.TP
.B shoal certify \\-\\-data table.csv \\-\\-target outcome \\-\\-out results
Choose the settings for a table of your own, and certify its models.
.TP
.B shoal predict results \\-\\-data new.csv
Apply those models to new rows.
.SH SEE ALSO
The whole manual starts at
.I share/doc/shoal/README.md
under the folder that shoal is installed in, such as
.IR /usr .
"""


def roff(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("`", '"')


def option_entry(option: Option) -> str:
    form = f" \\fI{roff(option.form)}\\fR" if option.form else ""
    return f".TP\n\\fB{roff('--' + option.name)}\\fR{form}\n{roff(option.text)}\n"


def synopsis(command: Command) -> str:
    dots = "..." if command.repeats_operand else ""
    operand = {"": "", "CONFIG": " [\\fICONFIG\\fR]"}.get(
        command.operand, f" \\fI{command.operand}\\fR{dots}"
    )
    return f"\\fBshoal {roff(command.name)}\\fR{operand} [\\fIOPTIONS\\fR]\n"


def command_section(command: Command, earlier: list[Command]) -> str:
    text = f".SH SHOAL {roff(command.name.upper())}\n{roff(command.job)}.\n"
    twin = next((other for other in earlier if other.options == command.options), None)
    if command.operand:
        text += f".TP\n.I {command.operand}\n{roff(command.operand_text)}\n"
    if twin:
        return text + f".PP\nThe options are those of \\fBshoal {roff(twin.name)}\\fR.\n"
    group = ""
    for option in command.options:
        if option.name == "help":
            continue
        if option.group != group:
            group = option.group
            text += f".SS {roff(group)}\n"
        text += option_entry(option)
    return text


def manual_page(program: Program) -> str:
    commands = program.commands
    return "".join(
        [
            f'.TH SHOAL 1 "" "shoal {program.version}" "User Commands"\n.nh\n.ad l\n',
            f".SH NAME\nshoal \\- {program.job[0].lower()}{program.job[1:]}\n",
            ".SH SYNOPSIS\n" + ".br\n".join(map(synopsis, commands)),
            DESCRIPTION,
            ".SH OPTIONS\n" + "".join(map(option_entry, program.options)),
            *(command_section(command, commands[:i]) for i, command in enumerate(commands)),
            ENDING,
        ]
    )
