"""What the command line asks for."""

from __future__ import annotations

from zdbg.system.command_line import CommandLine, UsageError, parse_command_line

USAGE = """\
Usage: zdbg [OPTIONS] [SCRIPT [ARGUMENTS]]

gdb for PHP's Zend Engine, with nothing to build.

Debugging:
  --php PHP       Debug on that PHP, a path or a name on the PATH, and not on the built-in 7.0.
  -p PID          Look at a running php or php-fpm worker, and never write to it. Also --pid.
  -c CORE         Look at a core file. --php names its binary, if that has moved. Also --core.
  -nw             Use a plain prompt instead of the full-screen workbench.
  -ex COMMAND     Execute a command. May be given several times.
  -x FILE         Execute the commands in a file.
  -batch          Leave once those commands are done.
  -q              Do not print the greeting.
  -nx             Do not read the init file.
  --args          Everything after SCRIPT is an argument of the script.
                  `--args php ...` takes php's own -d, -f and -r.
  -d NAME=VALUE   Set an ini setting, as php does.

Without the debugger:
  --run           Run SCRIPT as php would.
  --trace FILE    With --run, write one line for each opline that runs.
  --recount       With --run, check every refcount before each opline.
  --dump          Print every op array of SCRIPT without running it.
  --json          Write --dump or --trace as JSON Lines.

  --help, --version
"""

TITLE = "zdbg 0.1.0: gdb for PHP's Zend Engine"

_SWITCHES = {
    **{name: name for name in ("run", "dump", "json", "recount", "batch", "help", "version")},
    **dict.fromkeys(("q", "quiet", "silent"), "quiet"),
    **dict.fromkeys(("nx", "n", "nh"), "skip_init"),
    **dict.fromkeys(("nw", "nowindows"), "plain"),
    "args": "rest_is_arguments",
    "h": "help",
    "v": "version",
}
_LOOKING = {"p": "attach", "pid": "attach", "c": "core-file", "core": "core-file"}
_WITH_VALUE = ("ex", "eval-command", "x", "command", "d", "trace", "php", *_LOOKING)


class Options:
    run = dump = json = recount = help = version = False
    batch = quiet = skip_init = plain = rest_is_arguments = False
    #: Whether someone is there to answer questions.
    terminal = False
    trace: str | None = None
    #: The `php` that `--php` names. None is the built-in engine.
    engine: str | None = None
    #: From -p or -c: the command and its argument.
    looking: tuple[str, str] | None = None

    def __init__(self, words: list[str]) -> None:
        #: What php would be given.
        self.php = CommandLine()
        #: Ini settings for every run, as NAME=VALUE.
        self.settings: list[str] = []
        #: From -ex and -x, in order.
        self.commands: list[str] = []
        words = words[::-1]
        while words:
            self._take(words.pop(), words)
        self.php = self.php.with_defaults(self.settings)
        self._check()
        if self.looking:
            self._look_first(*self.looking)

    def _take(self, word: str, rest: list[str]) -> None:
        name, equals, value = word.lstrip("-").partition("=")
        has_script = self.php.script is not None
        if not word.startswith("-") or (has_script and (self.run or self.rest_is_arguments)):
            self._take_operand(word, rest)
        elif word == "--":
            self.rest_is_arguments = True
            if has_script:
                self._take_operand(word, rest)
        elif name in _SWITCHES and not equals:
            setattr(self, _SWITCHES[name], True)
        elif name in _WITH_VALUE:
            if not (equals or rest):
                raise UsageError(f"option '{word}' requires an argument")
            self._take_value(name, value if equals else rest.pop())
        elif has_script:
            self._take_operand(word, rest)
        elif word.startswith("-d") and equals:
            self.settings.append(word[2:])
        else:
            raise UsageError(f"unrecognized option '{word}'")

    def _take_operand(self, word: str, rest: list[str]) -> None:
        """Under gdb the program is php, and the script is its argument."""
        is_php = word.rpartition("/")[2].rstrip("0123456789.") == "php"
        if self.php.script is not None:
            self.php = self.php._replace(arguments=(*self.php.arguments, word))
        elif self.run or self.dump or not is_php:
            self.php = CommandLine(word)
        elif self.rest_is_arguments:
            self.php = parse_command_line(reversed(rest))
            rest.clear()

    def _take_value(self, name: str, value: str) -> None:
        if name == "d":
            self.settings.append(value)
        elif name == "php":
            self.engine = value
        elif name in _LOOKING:
            if self.looking:
                raise UsageError("only one process or core file can be looked at")
            self.looking = _LOOKING[name], value
        elif name == "trace":
            self.trace = value
        else:
            self.commands.append(f"source {value}" if name in ("x", "command") else value)

    @property
    def has_workbench(self) -> bool:
        return self.terminal and not (self.plain or self.batch)

    def _look_first(self, command: str, argument: str) -> None:
        """A core's binary is only read, so it need not be a PHP that zdbg could run."""
        import shlex

        words = [argument]
        if command == "core-file" and self.engine:
            import shutil

            words.append(shutil.which(self.engine) or self.engine)
            self.engine = None
        self.commands.insert(0, f"{command} {shlex.join(words)}")

    def _check(self) -> None:
        if self.looking and (self.run or self.dump):
            raise UsageError("-p and -c cannot be combined with --run or --dump")
        if self.run and self.dump:
            raise UsageError("--run and --dump cannot be combined")
        if (self.run or self.dump) and self.php.script is None:
            raise UsageError(f"--{'run' if self.run else 'dump'} needs a script")
        if (self.trace is not None or self.recount) and not self.run:
            raise UsageError(f"--{'recount' if self.recount else 'trace'} needs --run")
        if self.run and self.engine:
            raise UsageError("--run is for the built-in engine, and cannot be combined with --php")
        if self.json and not self.dump and self.trace is None:
            raise UsageError("--json needs --dump or --trace")


def greeting(options: Options) -> str:
    is_loaded = options.php.is_runnable
    first = "`start` stops at the first line" if is_loaded else "`run FILE.php` starts a script"
    if options.looking:
        first = "`bt` shows the calls under way"
    title = TITLE.partition(" of PHP")[0] if options.engine else TITLE
    return f"{title}\n{first}; `help` lists the commands."
