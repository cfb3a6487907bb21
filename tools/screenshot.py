"""Makes the README's picture from a real session: `python tools/screenshot.py`."""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from zdbg.headless import workbench

PICTURE = Path(__file__).resolve().parent.parent / "docs" / "images" / "workbench.svg"
SCRIPT = """\
<?php
function total(array $stock, &$sum) {
    foreach ($stock as $fruit => $count) {
        $sum += $count;
        echo "$fruit: $count\\n";
    }
}
$stock = ["fig" => 1, "pear" => 3];
$stock["kiwi"] = 8;
$stock["plum"] = 5;
unset($stock["pear"]);
$label = str_repeat("ab", 3);
$sum = 0;
total($stock, $sum);
$copy = $stock;
$copy["lime"] = 4;
echo count($copy), "\\n";
"""


async def take() -> str:
    async with workbench("-q", "stock.php", size=(164, 46)) as user:
        await user.enter("break 15", "run", "next", "holders $copy")
        await user.pilot.pause()
        return user.app.export_screenshot(title="zdbg stock.php")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        os.environ.pop("NO_COLOR", None)
        os.environ.pop("COLORFGBG", None)
        os.chdir(folder)
        Path("stock.php").write_text(SCRIPT)
        svg = asyncio.run(take())
    # A README's images may not load fonts, so the picture names some that readers have.
    svg = re.sub(r"(?s)@font-face \{.*?\}\s*", "", svg)
    svg = svg.replace("Fira Code,", "DejaVu Sans Mono, Menlo, Consolas,")
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    PICTURE.parent.mkdir(exist_ok=True)
    PICTURE.write_text(svg)


if __name__ == "__main__":
    main()
