from phps import on_both_engines


@on_both_engines
async def test_draw_centres_the_heap_pane_even_on_a_value_that_it_had_left_out(debugging):
    many = "".join(f"$v{n} = new stdClass;" for n in range(60))
    async with debugging(f"<?php {many}\necho 1;", size=(120, 35)) as user:
        await user.enter("break 2", "run")
        for number in (21, 58):
            await user.enter(f"draw $v{number - 1}")
            await user.settle()
            assert f"stdClass#{number}" in user.sees("heap") and "{main}" not in user.sees("heap")
            assert f"stdClass#{number}" in user.sees("cmd") and user.screen.active == "cmd"
