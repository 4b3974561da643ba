"""Writes bash completion from the --help of the program that is named."""

import shlex
import sys

from help_text import commands

SCRIPT = """\
_postern() {
  local -A words=(%(words)s)
  local -A below=(%(below)s)
  local -A values=(%(values)s)
  local path=postern word option= offer current=${COMP_WORDS[COMP_CWORD]}
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $option ]]; then
      [[ $word == = ]] || option=
    elif [[ ${values["$path $word"]+set} ]]; then
      option=$word
    else
      path=${below["$path $word"]-$path}
    fi
  done
  if [[ $option ]]; then
    offer=${values["$path $option"]}
    current=${current#=}
  elif [[ $current == -* ]]; then
    offer=${words["$path -"]}
  else
    offer=${words[$path]}
  fi
  mapfile -t COMPREPLY < <(compgen -W "$offer" -- "$current")
}
complete -o default -F _postern postern"""


def array(table: dict[str, str]) -> str:
    rows = (f"\n    [{shlex.quote(key)}]={shlex.quote(value)}" for key, value in table.items())
    return "".join(rows) + "\n  "


def main(program: str) -> None:
    words, below, values = {}, {}, {}
    for command in commands(program):
        path = " ".join(["postern", *command.path])
        names = [name for one in command.subcommands for name in one.names]
        words[path] = " ".join(names + [c for one in command.positionals for c in one.choices])
        words[f"{path} -"] = " ".join(name for one in command.options for name in one.names)
        for one in command.subcommands:
            below.update({f"{path} {name}": f"{path} {one.names[0]}" for name in one.names})
        for one in command.options:
            if one.value:
                values.update({f"{path} {name}": " ".join(one.choices) for name in one.names})
    print(SCRIPT % {"words": array(words), "below": array(below), "values": array(values)})


if __name__ == "__main__":
    main(sys.argv[1])
