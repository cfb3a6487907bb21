<?php
class Cart
{
    const TAX = 0.2;
    public static $made = 0;
    private $lines = [];

    public function add($sku, $cents)
    {
        $this->lines[$sku] = ["cents" => $cents];
    }

    public function discount($sku, $cents)
    {
        $this->lines[$sku]["cents"] -= $cents;
    }
}

$cart = new Cart();
Cart::$made++;

$cart->add("pen", 150);
$cart->add("pot", 3000);
$cart->discount("pot", 300);
