"""Changing the engine, at the user's word or because the script needs it."""

from __future__ import annotations

from zdbg.debugger.breakpoints import Breakpoint
from zdbg.debugger.locations import Locator
from zdbg.debugger.session import Session
from zdbg.debugger.sources import printable_text
from zdbg.errors import DebuggerError


def suit_engine_to_script(session: Session) -> None:
    """Turns to the `php` on the PATH if the script needs a later PHP, unless the user chose."""
    state, path = session.state, session.program.path
    if state.is_engine_chosen or session.inferior or not path:
        return
    if (need := session.target.lacks(state.php, path)) is None:
        return
    import shutil

    if not shutil.which(state.real_php):
        return
    try:
        switch_target(session, state.real_php)
    except DebuggerError as error:
        state.is_engine_chosen = True
        session.console.note(f"{need}, but {printable_text(error.message)}")
    else:
        session.console.note(
            f"{need}, so the engine is {printable_text(session.target.description)}"
        )


def switch_target(session: Session, php: str | None) -> None:
    session.switch_to(session.open_target(session.console, php))
    session.state.listed, session.state.ended = None, False
    session.state.is_engine_chosen = True
    session.state.real_php, session.state.is_real = php or session.state.real_php, php is not None
    for breakpoint in session.state.breakpoints:
        _carry_over(session, breakpoint)


def try_engine(session: Session, php: str | None) -> str:
    """Its name. It is opened on the side, since a PHP that cannot be used must not cost the run."""
    import signal

    from zdbg.system.forks import in_throwaway_fork

    def name() -> str:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        return session.open_target(session.console, php).name

    return in_throwaway_fork(name)


def _carry_over(session: Session, breakpoint: Breakpoint) -> None:
    """Addresses, and the engine's own names, are not the same in another engine."""
    breakpoint.set_in, watch = None, breakpoint.watch
    if (watch and (watch.pinned or watch.frame)) or (breakpoint.php and breakpoint.php.address):
        session.state.breakpoints.remove(breakpoint)
        session.console.note(f"{breakpoint.title} is deleted: it was tied to an address")
    elif breakpoint.kind in ("breakpoint", "dprintf"):
        locator = Locator(session)
        breakpoint.disabled_places = set()
        try:
            spec = breakpoint.php
            found = locator.in_php(breakpoint.what, spec) if spec else locator.find(breakpoint.what)
            breakpoint.places = found.places
        except DebuggerError:
            breakpoint.places = []
            what = printable_text(breakpoint.what)
            session.console.note(f"{breakpoint.title} is pending: this engine has no {what}")
