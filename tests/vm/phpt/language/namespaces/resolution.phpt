--TEST--
Names resolve through the namespace and its imports
--FILE--
<?php
namespace Shop\Cart;
use Shop\Stock, Other\Thing as Alias;
echo Item::class, "\n", \Item::class, "\n", namespace\Item::class, "\n";
echo Stock::class, "\n", STOCK\Shelf::class, "\n", alias::class, "\n", Sub\Stock::class, "\n";
function where() { return [__NAMESPACE__, __FUNCTION__, __METHOD__, (function () { return __FUNCTION__; })()]; }
print_r(where());
--EXPECT--
Shop\Cart\Item
Item
Shop\Cart\Item
Shop\Stock
Shop\Stock\Shelf
Other\Thing
Shop\Cart\Sub\Stock
Array
(
    [0] => Shop\Cart
    [1] => Shop\Cart\where
    [2] => Shop\Cart\where
    [3] => Shop\Cart\{closure}
)
