<?php
// subtypes.php

interface Walks {}
interface Runs extends Walks {}
class E {}
class D extends E {}
class C extends D implements Runs {}
class B extends C {}
class A extends B {}

$a = new A;
var_dump($a instanceof E);
