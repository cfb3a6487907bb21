--TEST--
What a generator refuses
--FILE--
<?php
function two() { yield 1; yield 2; return 3; }
function attempt($action) { try { $action(); } catch (Throwable $e) { echo get_class($e), ": ", $e->getMessage(), "\n"; } }
$g = two();
attempt(function () use ($g) { $g->getReturn(); });
$g->next();
attempt(function () use ($g) { $g->rewind(); });
attempt(function () use ($g) { clone $g; });
attempt(function () use ($g) { serialize($g); });
attempt(function () { foreach (two() as &$v); });
attempt(function () { new Generator; });
$g->next();
attempt(function () use ($g) { foreach ($g as $v); });
$self = (function () use (&$self) { yield $self->next(); })();
attempt(function () use ($self) { $self->current(); });
var_dump($g->getReturn());
--EXPECT--
Exception: Cannot get return value of a generator that hasn't returned
Exception: Cannot rewind a generator that was already run
Error: Trying to clone an uncloneable object of class Generator
Exception: Serialization of 'Generator' is not allowed
Exception: You can only iterate a generator by-reference if it declared that it yields by-reference
Error: The "Generator" class is reserved for internal use and cannot be manually instantiated
Exception: Cannot traverse an already closed generator
Error: Cannot resume an already running generator
int(3)
