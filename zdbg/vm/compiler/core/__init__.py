"""What every part of the compiler uses: its state, znodes, and the emitting of oplines."""
