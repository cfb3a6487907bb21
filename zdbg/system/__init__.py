"""The operating system's side: processes, signals, pipes, files and command lines."""
