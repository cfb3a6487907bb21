<?php
function fresh($n = 1) { return str_repeat("s", 3) . $n; }
function all(...$rest) { return $rest; }
enum Suit: string { case Hearts = "hearts"; case Spades = "spades"; const ALL = [self::Hearts, self::Spades]; }
class Card { const TRUMPS = Suit::Spades; public $suits = Suit::ALL; static $top = Suit::Hearts;
    function __construct(public readonly Suit $suit = Suit::Hearts, $note = new stdClass) {}
    function method() { static $kept = [1]; $kept[] = fresh(); } }
class Joker extends Card {}
function waits() { yield all(fresh(), Fiber::suspend(fresh())); }
function through() { yield from waits(); }

$s = fresh();
$card = new Joker(Suit::from("spades")); $cases = [Suit::cases(), Joker::TRUMPS, Joker::$top];
$method = $card->method(...); $function = strlen(...); $method(); $kept = all(fresh(), all(...));
$fiber = new Fiber(function () use ($s) {
    $local = all(fresh(), Fiber::suspend(fresh()));
    foreach (through() as $value) {}
    return $local;
});
$fiber->start(); $fiber->resume(fresh()); $idle = new Fiber($method); $w = 1; $fiber->resume();
echo "done";
