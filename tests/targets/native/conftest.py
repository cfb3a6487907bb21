from phps import one_php, php
from targets.native.tracing import runs

__all__ = ["one_php", "php", "runs"]
