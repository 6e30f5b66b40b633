"""The completions, in the real shells."""

import os
import pty
import subprocess

import harness

PACKAGING = harness.ROOT / "packaging"

# A command line up to the cursor, and what is offered there.
CASES = [
    ("--sym", {"--symfs", "--symdir", "--symbol-dir"}),
    ("--record", {"--record-file"}),
    ("ba", {"batch"}),
    ("--to fl", {"flamegraph"}),
    ("--from hiperf-", {"hiperf-proto"}),
    ("--to hiperf-", set()),
    ("--granularity ", {"address", "line", "function"}),
    ("batch --time", {"--time", "--timeout"}),
    ("diff --time", {"--time"}),
]

BASH = """
source "$1"
COMP_WORDS=("${@:2}") COMP_CWORD=$(($# - 2))
_perfconv "$2" "${COMP_WORDS[COMP_CWORD]}" "${COMP_WORDS[COMP_CWORD - 1]}"
echo "${COMPREPLY[@]}"
"""

# Completion needs the line editor. Ctrl-A puts all the matches on the line, and Return then runs it.
ZSH = """
fpath=($PWD/functions $fpath)
autoload -U compinit && compinit -u -D
zle -C all-matches complete-word _generic
zstyle ':completion:all-matches::::' completer _all_matches _complete
zstyle ':completion:all-matches:*' insert true
zstyle ':completion:all-matches:*' old-matches false
keep() { print -r -- $BUFFER >> $HOME/lines; BUFFER= }
zle -N keep
bindkey '^A' all-matches '^B' keep
"""

POWERSHELL = """
. $args[0]
foreach ($line in Get-Content $args[1]) {
    (TabExpansion2 $line $line.Length).CompletionMatches.CompletionText -join ' '
}
"""


class Completion(harness.TestCase):
    def test_bash(self):
        for line, wanted in CASES:
            with self.subTest(line):
                words = [harness.PERFCONV, *line.split(" ")]
                result = harness.run(harness.require("bash"), "-c", BASH, "bash", PACKAGING / "perfconv.bash", *words)
                self.assertEqual((set(result.stdout.decode().split()), result.stderr), (wanted, b""))

    def test_zsh(self):
        zsh = harness.require("zsh")
        self.write("functions/_perfconv", (PACKAGING / "perfconv.zsh").read_text())
        keys = "".join(f"{harness.PERFCONV} {line}\x01\x02" for line, _ in CASES) + "exit\n"
        self.write(
            ".zshrc",
            ZSH + f"zle-line-init() {{ zle -U $'{keys.encode('unicode_escape').decode()}' }}\nzle -N zle-line-init\n",
        )
        screen, device = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, device)
        environment = os.environ | {"HOME": str(self.scratch), "ZDOTDIR": str(self.scratch), "TERM": "dumb"}
        streams = {"stdin": device, "stdout": device, "stderr": device}
        subprocess.run([zsh, "-di"], env=environment, cwd=self.scratch, timeout=60, start_new_session=True, **streams)
        for (line, wanted), result in zip(CASES, (self.scratch / "lines").read_text().splitlines(), strict=True):
            with self.subTest(line):
                *before, partial = line.split(" ")
                self.assertEqual(set(result.split()[1 + len(before) :]), wanted or {partial})

    def test_powershell(self):
        lines = self.write("lines", "".join(f"perfconv {line}\n" for line, _ in CASES))
        environment = os.environ | {
            "PATH": os.path.dirname(harness.PERFCONV) + os.pathsep + os.environ["PATH"],
            "HOME": str(self.scratch),
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
        }
        script = self.write("complete.ps1", POWERSHELL)
        words = [harness.require("pwsh"), "-NoProfile", "-File", script, PACKAGING / "perfconv.ps1", lines]
        result = harness.run(*words, env=environment, cwd=self.scratch)
        offered = [set(line.split()) for line in result.stdout.decode().splitlines()]
        self.assertEqual((offered, result.stderr), ([wanted for _, wanted in CASES], b""))
