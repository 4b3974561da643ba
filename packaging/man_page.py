"""Writes postern(1) from the --help of the program that is named."""

import sys

from help_text import Command, Entry, commands, output_of

END = r""".SH SIGNALS
.TP
SIGHUP
Reloads the policy and the certificate.
.TP
SIGTERM, SIGINT
Stops accepting mail, finishes what was taken, and exits.
.SH EXIT STATUS
0 on success, 1 on an error, 2 on wrong usage, and 3 if a check found a fault.
.SH FILES
.TP
.I /etc/postern/postern.yaml
The service's configuration. Name it with \fB\-\-config\fR, and run commands as the user postern.
.TP
.I /var/lib/postern
The store, with held mail and the audit record.
.SH SEE ALSO
.I /usr/share/doc/postern/README.md"""


def escape(text: str) -> str:
    return r"\&" + text.replace("\\", r"\e").replace("-", r"\-").replace("`", "")


def print_entries(entries: list[Entry]) -> None:
    for entry in entries:
        names = escape(", ".join(entry.names))
        print(f".TP\n\\fB{names}\\fR {escape(entry.value)}\n{escape(entry.description)}")


def print_command(command: Command, common: list[Entry]) -> None:
    print(f".SS {escape(command.usage)}\n{escape(command.summary)}.")
    print_entries(command.positionals + [one for one in command.options if one not in common])
    print_entries([one for one in command.subcommands if len(one.names) > 1])


def main(program: str) -> None:
    top, *others = commands(program)
    print(f'.TH POSTERN 1 "" "{output_of(program, "--version").strip()}"\n.nh\n.ad l')
    print(f".SH NAME\npostern \\- {top.summary.removeprefix('Postern: ').rstrip('.')}")
    print(f".SH SYNOPSIS\n{escape(top.usage)}\n.SH OPTIONS")
    print_entries(top.options)
    print(".SH COMMANDS")
    for command in others:
        print_command(command, top.options)
    print(END)


if __name__ == "__main__":
    main(sys.argv[1])
