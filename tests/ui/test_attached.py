"""The workbench on a PHP that runs without zdbg."""

from outside import finishes

from zdbg.headless import workbench


async def test_the_panes_show_an_attached_process(one_php, standalone):
    worker = standalone(one_php)
    async with workbench("-p", str(worker.pid)) as user:
        await user.settle()
        assert "$line = fgets(STDIN);" in user.sees("src")
        assert '["a", "b", "c"]' in user.sees("variables")
        assert "Job::work" in user.sees("stack")
        assert "CALL" in user.sees("asm")
        timeline = user.screen.query_one("Timeline")
        assert f"no history: zdbg only looks at process {worker.pid}" in timeline.text
        await user.press("f6")
        assert '"next" does not work' in user.sees("cmd")
        user.screen.press("f5")
        await user.until(lambda: f"RUNNING  process {worker.pid}" in user.screen.status.text)
        await user.press("ctrl+c")
        assert "STOPPED" in user.screen.status.text and "SIGINT" in user.sees("cmd")
        await user.enter("detach")
        assert "nothing has run yet" in timeline.text
    assert finishes(worker)
