--TEST--
Queues, stacks and lists
--FILE--
<?php
function attempt($action) {
    try { $action(); } catch (Exception $e) { echo get_class($e), ': ', $e->getMessage(), "\n"; }
}
$stack = new SplStack;
foreach (['a', 'b', 'c'] as $letter) $stack[] = $letter;
echo $stack[0], json_encode(iterator_to_array($stack)), serialize($stack), "\n";
$copy = clone $stack;
$stack->pop();
unset($copy[1]);
print_r($copy);
$queue = new SplQueue;
$queue->enqueue(1);
$queue->setIteratorMode(SplQueue::IT_MODE_DELETE);
foreach ($queue as $number) if ($number < 4) $queue->enqueue($number + 1);
var_dump($number, $queue->isEmpty());
attempt([$queue, 'dequeue']);
attempt(function () use ($stack) { $stack->setIteratorMode(SplStack::IT_MODE_FIFO); });
attempt(function () use ($stack) { $stack[5]; });
--EXPECT--
c{"2":"c","1":"b","0":"a"}C:8:"SplStack":31:{i:6;:s:1:"a";:s:1:"b";:s:1:"c";}
SplStack Object
(
    [flags:SplDoublyLinkedList:private] => 6
    [dllist:SplDoublyLinkedList:private] => Array
        (
            [0] => a
            [1] => c
        )

)
int(4)
bool(true)
RuntimeException: Can't shift from an empty datastructure
RuntimeException: Iterators' LIFO/FIFO modes for SplStack/SplQueue objects are frozen
OutOfRangeException: Offset invalid or out of range
