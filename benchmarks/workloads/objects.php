<?php
// Objects: constructors, properties, methods, inheritance, and a tree that is built and freed.
interface Shape { public function area(); }
class Vector {
    public $x, $y;
    public function __construct($x, $y) { $this->x = $x; $this->y = $y; }
    public function plus(Vector $other) { return new Vector($this->x + $other->x, $this->y + $other->y); }
}
class Rectangle implements Shape {
    const SIDES = 4;
    public static $made = 0;
    protected $size;
    public function __construct(Vector $size) { $this->size = $size; self::$made++; }
    public function area() { return $this->size->x * $this->size->y; }
}
class Square extends Rectangle {
    public function __construct($side) { parent::__construct(new Vector($side, $side)); }
}
class Node {
    private $left, $right;
    public static function tree($depth) {
        $node = new self;
        if ($depth > 0) {
            $node->left = self::tree($depth - 1);
            $node->right = self::tree($depth - 1);
        }
        return $node;
    }
    public function size() { return $this->left ? 1 + $this->left->size() + $this->right->size() : 1; }
}
$position = new Vector(0, 0);
$step = new Vector(1, 2);
$total = 0;
for ($i = 0; $i < 30000; $i++) {
    $position = $position->plus($step);
    $shape = $i % 2 ? new Square($i % 10) : new Rectangle($step);
    if ($shape instanceof Shape) $total += $shape->area() + $shape::SIDES;
}
$result = "$position->y $total " . Rectangle::$made . ' ' . Node::tree(14)->size();
echo $result, "\n";
