"""Values as text, in gdb's formats, and the notes that decode them."""

from zdbg.cview.formatting.notes import notes_for
from zdbg.cview.formatting.values import format_value, print_value, variable_text
from zdbg.php.text import php_text

__all__ = ["variable_text", "format_value", "notes_for", "php_text", "print_value"]
