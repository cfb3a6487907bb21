"""The life of the php process: start-up, running the script, shutdown."""
