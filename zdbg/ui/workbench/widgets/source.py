"""The PHP file of the selected frame."""

from __future__ import annotations

from zdbg.ui.workbench.widgets.code_pane import CodePane


def short_path(path: str) -> str:
    """The end of a long path says more than its start."""
    parts = path.split("/")
    return "/".join(["…", *parts[-2:]]) if len(parts) > 3 else path


class SourcePane(CodePane):
    NAME, TITLE = "src", "PHP"

    def prepare(self) -> None:
        self.follow(self.model.snapshot.php, self.model.mistake)
        if self.model.chosen_line not in (0, self.chosen):
            self.reveal_line(self.model.chosen_line)
        self.chosen = self.model.chosen_line

    def choose(self, line: int) -> None:
        self.chosen = line
        self.model.choose(line)

    def toggle_breakpoint(self) -> None:
        self.source, self.chosen = self.model.snapshot.php, self.model.chosen_line
        super().toggle_breakpoint()

    def toggle_line(self, line: int) -> None:
        """A click on a line without code means the next that has some, as `break` does."""
        code = self.model.listing
        first_of = code.first_of if code else {}
        line = min((known for known in first_of if known >= line), default=line)
        if self.source and self.source.location:
            super().toggle_line(line)
        elif line in first_of:
            self.model.toggle_breakpoint(self.stops_on(line), f"*{first_of[line].address:#x}")

    def subtitle(self) -> str:
        source = self.source
        return f"{short_path(source.name)}  {source.function}".rstrip() if source else ""

    def placeholder(self) -> str:
        return "This file is empty or cannot be read. `file NAME.php` names another." * bool(
            self.source
        )
