--TEST--
ArrayObject as an array, as properties, and over another object
--FILE--
<?php
$list = new ArrayObject(['b' => 2, 'a' => null], ArrayObject::ARRAY_AS_PROPS);
$list[] = 3;
$list['deep']['er'] = 4;
$list->name = 'n';
var_dump(isset($list['a']), $list->offsetExists('a'), $list['missing'], count($list));
$clone = clone $list;
$list->uksort('strcmp');
unset($list['b']);
foreach ($list as $key => $value) echo $key, ' ';
print_r($clone);
echo $text = serialize($list), "\n";
var_dump(unserialize($text) == $list);

class Account { public $name = 'a'; private $secret = 1; }
$view = new ArrayObject($account = new Account);
$view['added'] = 1;
echo count($view), json_encode(iterator_to_array($view)), json_encode($account), "\n";
try {
    new ArrayObject(1);
} catch (InvalidArgumentException $e) {
    echo $e->getMessage(), "\n";
}
--EXPECT--
Notice: Undefined index: missing in test.php on line 6
bool(false)
bool(true)
NULL
int(5)
0 a deep name ArrayObject Object
(
    [storage:ArrayObject:private] => Array
        (
            [b] => 2
            [a] => 
            [0] => 3
            [deep] => Array
                (
                    [er] => 4
                )

            [name] => n
        )

)
C:11:"ArrayObject":88:{x:i:2;a:4:{i:0;i:3;s:1:"a";N;s:4:"deep";a:1:{s:2:"er";i:4;}s:4:"name";s:1:"n";};m:a:0:{}}
bool(true)
2{"name":"a","added":1}{"name":"a","added":1}
Passed variable is not an array or object, using empty array instead
