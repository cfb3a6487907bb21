"""`python -m zdbg`."""

from zdbg.cli import main

main()
