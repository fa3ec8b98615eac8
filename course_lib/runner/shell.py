"""An IPython shell that acts as JupyterLab's kernel does, with nobody at the keyboard."""

import ast
import builtins
import getpass
import linecache
import os
import subprocess
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NoReturn

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from course_lib.checks.kernel import keep_line_numbers
from course_lib.locations import DEAL_VARIABLE
from course_lib.runner.answers import Answers
from course_lib.runner.definitions import definitions_in, is_definition, names_defined
from course_lib.runner.gathering import Gathered, Stream
from course_lib.runner.interface import Limits
from course_lib.runner.own_files import place_files

_MAGICS_AROUND_PYTHON = ("%%time", "%%capture", "%%prun")


class _Results(DisplayHook):
    shell: Any

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.gathered.show(format_dict)


class _Displays(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        self.shell.gathered.show(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


def _no_keyboard(*args: Any, **kwargs: Any) -> NoReturn:
    raise EOFError("nobody can type an answer to input() while a notebook is graded")


class Shell(InteractiveShell):
    limits: Limits
    gathered: Gathered
    spool: int | None = None  # a file that receives what programs and C code print
    announce: Callable[[int], None] | None = None  # told which statement of a cell starts
    _stopped: Sequence[int] = ()
    _depth = 0
    _error = ""

    @classmethod
    def start(cls, limits: Limits) -> "Shell":
        config = Config({"HistoryManager": {"enabled": False}})
        # Cropping a figure to its contents means drawing it twice.
        config.InlineBackend.print_figure_kwargs = {"bbox_inches": None}
        shell = cls.instance(config=config, displayhook_class=_Results, display_pub_class=_Displays)
        shell.limits = limits
        keep_line_numbers(shell)
        builtins.input = getpass.getpass = _no_keyboard
        shell._begin_step()
        shell.forget_definitions()
        return shell

    def run(self, source: str, stopped: Sequence[int] = (), deal: str = "") -> dict[str, Any]:
        """Run a cell. Past an error, or a statement in `stopped`, only its definitions run."""
        os.environ[DEAL_VARIABLE] = deal
        self._begin_step()
        self._stopped = stopped
        result = self.run_cell(source, store_history=True)
        wrapped = source.lstrip().startswith(_MAGICS_AROUND_PYTHON)
        if result.error_before_exec or (wrapped and (stopped or self._error)):
            self._stopped = ()
            for definition in definitions_in(source):
                self.run_cell(definition)
        self._drain()
        return {"outputs": self.gathered.items, "error": self._error}

    def answer(self, request: dict[str, Any]) -> dict[str, Any]:
        """Reply to a request: to run a cell, or to call, diagnose or draw an answer."""
        if "source" in request:
            return self.run(**request)
        if "own_files" in request:
            return place_files(**request)
        self._begin_step()
        reply = {}
        with self.builtin_trap:
            if "function" in request:
                reply = self._answers.call(**request)
            with suppress(Exception):  # these add to a verdict, which stands without them
                if "diagnose" in request:
                    reply = self._answers.diagnose(request["diagnose"])
                elif "draw" in request:
                    self._answers.draw(request["draw"], request["call"])
                    reply = {"outputs": self.gathered.items}
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        self._drain()
        return reply

    def forget_definitions(self) -> None:
        self._defined: dict[str, Any] = {}
        self._answers = Answers(self.user_ns, self._defined)

    def _begin_step(self) -> None:
        self.gathered, self._error, self._stopped = Gathered(self.limits), "", ()
        sys.stdout, sys.stderr = Stream("stdout", self), Stream("stderr", self)

    def _drain(self) -> None:
        if self.spool is not None and os.fstat(self.spool).st_size:
            os.lseek(self.spool, 0, os.SEEK_SET)
            printed = os.read(self.spool, self.limits.output_kb * 1000)
            os.ftruncate(self.spool, 0)
            os.lseek(self.spool, 0, os.SEEK_SET)
            print(printed.decode(errors="replace"), end="")

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: str = "last_expr",
        compiler: Any = compile,
        result: Any = None,
    ) -> bool:
        outermost, failed = self._depth == 0, False
        stopped = self._stopped if outermost else ()
        self._depth += 1
        try:
            for index, node in enumerate(nodelist):
                broken = failed or any(stop <= index for stop in stopped)
                # A definition gets two tries: the first stop may have been the line above's doing.
                if broken and (stopped.count(index) > 1 or not is_definition(node)):
                    continue
                if outermost and self.announce:
                    self.announce(index)
                shown = interactivity if node is nodelist[-1] else "none"
                if await super().run_ast_nodes([node], cell_name, shown, compiler, result):
                    failed = True
                else:
                    self._defined.update({n: self.user_ns.get(n) for n in names_defined(node)})
        finally:
            self._depth -= 1
        return failed

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """Keep the cell's first error, with the notebook's own lines and not a library's."""
        _, error, stack = exc_tuple or sys.exc_info()
        lines = [
            linecache.getline(frame.f_code.co_filename, number).strip()
            for frame, number in traceback.walk_tb(stack)
            if frame.f_globals is self.user_ns
        ]
        if isinstance(error, SyntaxError):
            lines.append((error.text or "").strip())
        summary = f"{type(error).__name__}: {getattr(error, 'msg', error)}"[:1000].rstrip(": ")
        where = [f"  in the line: {line[:200]}" for line in lines[-5:] if line]
        self._error = self._error or "\n".join([summary, *where])

    def showsyntaxerror(self, *args: Any, **kwargs: Any) -> None:
        self.showtraceback()

    def showindentationerror(self) -> None:
        self.showtraceback()

    def system(self, cmd: str) -> None:
        """`!command`, without the terminal device that IPython would open."""
        command = self.var_expand(cmd, depth=1)
        self.user_ns["_exit_code"] = subprocess.call(command, shell=True)
        self._drain()

    def ask_exit(self) -> NoReturn:
        raise SystemExit

    def enable_gui(self, gui: str | None = None) -> None:
        pass

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        return super().enable_matplotlib("inline")

    def init_virtualenv(self) -> None:
        pass
