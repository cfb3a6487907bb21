<?php
// instanceof.php

interface Pet {}
class Animal implements Pet {}
class Dog extends Animal {}
class Cat extends Animal {}

$dog = new Dog;
$cat = new Cat;
var_dump($dog instanceof Animal);
var_dump($dog instanceof Pet);
var_dump($dog instanceof $cat);
