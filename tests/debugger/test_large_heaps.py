"""A command that takes long on a large heap heeds Ctrl+C."""

from phps import on_one_php


@on_one_php
def test_a_census_shows_its_progress_and_can_be_interrupted(client):
    code = """<?php ini_set("memory_limit", "-1");
        for ($i = 0; $i < 3000000; $i++) { $all[] = "s$i"; }
        echo 1;"""
    zdbg = client(code)
    zdbg("break 3", "run")
    zdbg.send("info heap")
    assert "1,000,000 values so far" in zdbg.read(until=b"Ctrl+C stops\n")
    assert "Alive" not in zdbg.interrupt()
    assert "3000000" in zdbg("p $i")
