"""The front ends: the Textual workbench, the prompt and the batch runner."""
