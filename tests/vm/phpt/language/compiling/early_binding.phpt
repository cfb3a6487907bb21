--TEST--
Which declarations exist before the script reaches them
--FILE--
<?php
foreach (["Plain", "Child", "BeforeParent", "WithInterface", "Conditional"] as $name) {
    echo $name, ": ", class_exists($name) ? "yes" : "no", "\n";
}
var_dump(function_exists("top"), function_exists("nested"));
class BeforeParent extends Plain {}
class Plain {}
class Child extends Plain {}
interface Marker {}
class WithInterface implements Marker {}
if (true) { class Conditional {} }
function top() { function nested() {} }
top();
var_dump(class_exists("BeforeParent"), function_exists("nested"));
--EXPECT--
Plain: yes
Child: yes
BeforeParent: no
WithInterface: no
Conditional: no
bool(true)
bool(false)
bool(true)
bool(true)
