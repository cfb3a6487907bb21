--TEST--
Imports of functions and constants, in groups, end with their namespace
--FILE--
<?php
namespace Lib;
function twice($n) { return 2 * $n; }
const LIMIT = 21;
class Box {}

namespace App;
use Lib\{Box, function twice as double, const LIMIT};
echo DOUBLE(LIMIT), " ", get_class(new box), "\n";
echo limit, "\n";

namespace Next;
echo Box::class, "\n";
--EXPECT--
42 Lib\Box

Notice: Use of undefined constant limit - assumed 'limit' in test.php on line 10
limit
Next\Box
