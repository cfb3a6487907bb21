"""A stock `php` under ptrace: counted, trapped, recorded and replayed. It knows no debugger.

`probe` finds a PHP and `launch` starts it. That gives the `Present`, one of three kinds of
`Process`: a `Replay` runs the past again from a `Checkpoint`, and a `Sandbox` is a fork to try
things in. Each has `resume`, which gives one of `events`, and `traps`, `breakpoints` and
`barrier` to say where it should stop.
"""
