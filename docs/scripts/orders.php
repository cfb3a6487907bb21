<?php

final class Order
{
    public function __construct(public int $id, public array $items = []) {}
}

$order = new Order(1, range(1, 3));
$items = $order->items;
$items[] = random_int(4, 9);
echo count($items), "\n";
